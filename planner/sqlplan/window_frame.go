package sqlplan

import (
	"cmp"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// windowSpec sets the partition, the order and the frame of w.
func (c *clause) windowSpec(w *windowCall, spec *sql.WindowSpec) error {
	var err error
	w.partition, err = c.binder.BindAll(spec.PartitionBy...)
	if err != nil {
		return err
	}
	w.order, err = sortKeys(spec.OrderBy, c.binder.Bind)
	if err != nil {
		return err
	}
	frame := cmp.Or(spec.Frame, &sql.Frame{Unit: sql.RangeFrame, End: sql.FrameBound{Kind: sql.CurrentRow}})
	if frame.Unit == sql.GroupsFrame && len(spec.OrderBy) == 0 {
		return sql.Errorf(spec.Pos, sql.WindowingError, "groups mode requires an order by clause")
	}
	start, err := c.frameBound(frame.Start, frame.Unit, w.order)
	if err != nil {
		return err
	}
	end, err := c.frameBound(frame.End, frame.Unit, w.order)
	w.Frame = relation.Frame{Unit: frame.Unit, Start: start, End: end, Exclude: frame.Exclude}
	return err
}

func (c *clause) frameBound(written sql.FrameBound, unit sql.FrameUnit, order []relation.SortKey) (relation.FrameBound, error) {
	bound := relation.FrameBound{Kind: written.Kind}
	if written.Offset == nil {
		return bound, nil
	}
	pos := written.Offset.Position()
	offset, err := c.within("a frame", 0).binder.Bind(written.Offset)
	switch {
	case err != nil:
		return bound, err
	case relation.ReadBy(offset).Meets(c.names.node.Columns()):
		return bound, sql.Errorf(pos, sql.InvalidColumnReference, "the offset of a frame must not contain columns")
	case unit != sql.RangeFrame:
		bound.Offset, err = c.binder.Assign(offset, column.Long)
		return bound, err
	case len(order) != 1:
		return bound, sql.Errorf(pos, sql.WindowingError, "range with an offset requires exactly one order by column")
	}
	operands, err := rangeOperands(c.binder, pos, order[0].Value, offset)
	if err != nil {
		return bound, err
	}
	op := sql.Add
	if (written.Kind == sql.Preceding) != order[0].Desc {
		op = sql.Sub
	}
	bound.Key, bound.Offset = operands[0], operands[1]
	bound.Limit, err = c.binder.Apply(pos, string(op), operands...)
	return bound, err
}

// rangeOperands converts a key and an offset, so that adding them keeps the key's type and neither overflows nor wraps at midnight.
func rangeOperands(b *scalar.Binder, pos sql.Pos, key, offset *scalar.Expr) ([]*scalar.Expr, error) {
	operands := []*scalar.Expr{key, offset}
	switch {
	case key.Type.IsInteger() && !offset.Type.IsFloating() && !offset.Type.IsDecimal():
		return assignAll(b, operands, column.Long, column.Long)
	case key.Type.IsDecimal():
		common, err := b.Unify(operands...)
		if err != nil || !common[0].Type.IsDecimal() {
			return common, err
		}
		widest := column.DecimalOf(decimal.MaxDigits, common[0].Type.Scale())
		return assignAll(b, operands, widest, widest)
	case key.Type == column.TimestampNanos:
		return assignAll(b, operands, key.Type, column.Interval)
	case key.Type.IsNumber():
		return assignAll(b, operands, column.Double, column.Double)
	case key.Type == column.Date || key.Type == column.Timestamp:
		return assignAll(b, operands, column.Timestamp, column.Interval)
	case key.Type == column.Interval:
		return assignAll(b, operands, column.Interval, column.Interval)
	case key.Type.InMicros() == column.Time:
		sinceMidnight, err := b.Apply(pos, string(sql.Sub), key, scalar.Constant(column.Value{Type: column.Time}))
		if err != nil {
			return nil, err
		}
		return rangeOperands(b, pos, sinceMidnight, offset)
	}
	return nil, sql.Errorf(pos, sql.FeatureNotSupported, "range with an offset is not supported for a column of type %s", key.Type)
}
