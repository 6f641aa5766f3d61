package sqlplan

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/sql"
)

type windowFunction struct {
	function     relational.WindowFunction
	signature    string
	fewest, most int
	result       column.Type // Unknown for that of the first argument
}

var windowFunctions = map[string]windowFunction{
	"rownumber":   {relational.RowNumber, "row_number()", 0, 0, column.Long},
	"rank":        {relational.Rank, "rank()", 0, 0, column.Long},
	"denserank":   {relational.DenseRank, "dense_rank()", 0, 0, column.Long},
	"percentrank": {relational.PercentRank, "percent_rank()", 0, 0, column.Double},
	"cumedist":    {relational.CumeDist, "cume_dist()", 0, 0, column.Double},
	"ntile":       {relational.Ntile, "ntile(n)", 1, 1, column.Int},
	"lag":         {relational.Lag, "lag(x [, offset [, default]])", 1, 3, column.Unknown},
	"lead":        {relational.Lead, "lead(x [, offset [, default]])", 1, 3, column.Unknown},
	"firstvalue":  {relational.FirstValue, "first_value(x)", 1, 1, column.Unknown},
	"lastvalue":   {relational.LastValue, "last_value(x)", 1, 1, column.Unknown},
	"nthvalue":    {relational.NthValue, "nth_value(x, n)", 2, 2, column.Unknown},
}

// windowCall is a call with over, and the column that stands for its result.
type windowCall struct {
	spelling
	id        int
	function  relational.WindowFunction
	aggregate *aggregate.Call
	args      []*scalar.Expr

	keys        []sortKey // of the partition, then of the order
	partitioned int
	frame       sql.Frame
	offsets     [2]*scalar.Expr
	limits      []*scalar.Expr // a key and a limit for each bound of a range that has an offset
}

func (c *clause) window(call *sql.Call) (*scalar.Expr, error) {
	if c.allowed&windows == 0 {
		return nil, sql.Errorf(call.Pos, sql.WindowingError, "window functions are not allowed in %s", c.name).
			WithHint("compute it in a subquery, and use its column here")
	}
	written := spell(call)
	i := slices.IndexFunc(c.found.windows, func(other *windowCall) bool { return written.is(other.spelling) })
	if i < 0 {
		w, inner := &windowCall{spelling: written}, c.within("a window function", aggregates)
		result, err := inner.windowFunction(w)
		if err != nil {
			return nil, err
		}
		if err := inner.windowSpec(w, call.Over); err != nil {
			return nil, err
		}
		switch name := call.Name.Text + "()"; {
		case w.aggregate != nil:
			w.id = c.resultOf(w.aggregate, name)
		case len(w.args) > 0 && w.args[0].Type == result:
			w.id = c.columnLike(w.args[0], name)
		default:
			w.id = c.newColumn(name, result)
		}
		i, c.found.windows = len(c.found.windows), append(c.found.windows, w)
	}
	return c.readOutput(output{id: c.found.windows[i].id}, call.Pos), nil
}

func (c *clause) windowFunction(w *windowCall) (result column.Type, err error) {
	call := w.syntax
	f, known := windowFunctions[sql.FoldCall(call.Name.Text)]
	switch {
	case !known && c.isAggregate(call):
		bound, err := c.bindAggregate(call, 1)
		if err != nil {
			return 0, err
		}
		w.aggregate, w.args = bound[0], bound[0].Args
		return w.aggregate.Type, nil
	case !known && scalar.IsFunction(call.Name.Text):
		return 0, sql.Errorf(call.Pos, sql.WrongObjectType,
			"over specified, but %s is not a window function nor an aggregate function", call.Name.Text)
	case !known:
		return 0, sql.Errorf(call.Pos, sql.UndefinedFunction, "there is no window function %s", call.Name.Text).
			Suggest(call.Name.Text, windowNames())
	case len(call.Args) < f.fewest || len(call.Args) > f.most || call.Star || call.Distinct || call.Filter != nil || len(call.OrderBy) > 0:
		return 0, sql.Errorf(call.Pos, sql.UndefinedFunction, "wrong arguments for %s", call.Name.Text).
			WithHint("write %s over (...)", f.signature)
	}
	w.function = f.function
	if w.args, err = c.binder.BindAll(call.Args...); err != nil {
		return 0, err
	}
	if err := c.completeArguments(w); err != nil || f.result != column.Unknown {
		return f.result, err
	}
	return w.args[0].Type, nil
}

func windowNames() (names []string) {
	for _, f := range windowFunctions {
		name, _, _ := strings.Cut(f.signature, "(")
		names = append(names, name)
	}
	for _, f := range aggregate.Functions() {
		names = append(names, f.Name)
	}
	return names
}

func (c *clause) completeArguments(w *windowCall) (err error) {
	switch w.function {
	case relational.Ntile, relational.NthValue:
		last := &w.args[len(w.args)-1]
		*last, err = c.binder.Assign(*last, column.Int)
	case relational.Lag, relational.Lead:
		defaults := []*scalar.Expr{nil, scalar.Constant(column.IntValue(1)), scalar.Constant(column.NullOf(column.Unknown))}
		w.args = append(w.args, defaults[len(w.args):]...)
		both, err := c.binder.Unify(w.args[0], w.args[2])
		if err != nil {
			return err
		}
		w.args[0], w.args[2] = both[0], both[1]
		w.args[1], err = c.binder.Assign(w.args[1], column.Int)
		return err
	}
	return err
}

func (c *clause) windowSpec(w *windowCall, spec *sql.WindowSpec) (err error) {
	partition := mapped(spec.PartitionBy, func(e sql.Expr) sql.OrderItem { return sql.OrderItem{Expr: e} })
	if w.keys, err = sortKeys(append(partition, spec.OrderBy...), c.binder.Bind); err != nil {
		return err
	}
	w.partitioned, w.frame = len(partition), sql.Frame{Unit: sql.RangeFrame, End: sql.FrameBound{Kind: sql.CurrentRow}}
	if spec.Frame != nil {
		w.frame = *spec.Frame
	}
	if w.frame.Unit == sql.GroupsFrame && len(spec.OrderBy) == 0 {
		return sql.Errorf(spec.Pos, sql.WindowingError, "groups mode requires an order by clause")
	}
	for i, bound := range []sql.FrameBound{w.frame.Start, w.frame.End} {
		if bound.Offset == nil {
			continue
		}
		if w.offsets[i], err = c.frameOffset(w, bound); err != nil {
			return err
		}
	}
	return nil
}

func (c *clause) frameOffset(w *windowCall, bound sql.FrameBound) (*scalar.Expr, error) {
	pos, b := bound.Offset.Position(), c.within("a frame", 0).binder
	offset, err := b.Bind(bound.Offset)
	switch {
	case err != nil:
		return nil, err
	case readBy(offset).meets(c.scope.node.reach().made):
		return nil, sql.Errorf(pos, sql.InvalidColumnReference, "the offset of a frame must not contain columns")
	case w.frame.Unit != sql.RangeFrame:
		return b.Assign(offset, column.Long)
	case len(w.keys) != w.partitioned+1:
		return nil, sql.Errorf(pos, sql.WindowingError, "range with an offset requires exactly one order by column")
	}
	key, offset, err := rangeOperands(b, pos, w.keys[w.partitioned].value, offset)
	if err != nil {
		return nil, err
	}
	op := sql.Add
	if (bound.Kind == sql.Preceding) != w.keys[w.partitioned].desc {
		op = sql.Sub
	}
	limit, err := b.Apply(pos, string(op), key, offset)
	w.limits = append(w.limits, key, limit)
	return offset, err
}

// rangeOperands widens a key, so that adding the offset keeps its type and neither overflows nor wraps at midnight.
func rangeOperands(b *scalar.Binder, pos sql.Pos, key, offset *scalar.Expr) (_, _ *scalar.Expr, err error) {
	wide, distance := column.Interval, column.Interval
	switch {
	case key.Type.IsInteger() && !offset.Type.IsFloating():
		wide, distance = column.Long, column.Long
	case key.Type.IsNumber():
		wide, distance = column.Double, column.Double
	case key.Type == column.Date || key.Type == column.Timestamp:
		wide = column.Timestamp
	case key.Type == column.Time:
		key, err = b.Apply(pos, string(sql.Sub), key, scalar.Constant(column.Value{Type: column.Time}))
	case key.Type != column.Interval:
		err = sql.Errorf(pos, sql.FeatureNotSupported, "range with an offset is not supported for a column of type %s", key.Type)
	}
	if err == nil {
		key, err = b.Assign(key, wide)
	}
	if err == nil {
		offset, err = b.Assign(offset, distance)
	}
	return key, offset, err
}
