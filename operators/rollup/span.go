package rollup

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// Span describes the operator that adds three columns, the Bounds of some others, to
// rows that will look into an aggregation. It rejects a row that has none.
type Span struct {
	Levels  []Level
	Columns []int
}

// New returns the operator.
func (s Span) New(ctx operators.Context) (operators.Operator, error) {
	op := &span{Span: s, ctx: ctx, values: make([]column.Value, len(s.Columns))}
	for i := range op.bounds {
		op.bounds[i].Type = column.Long
	}
	return op, nil
}

// span keeps nothing between batches.
type span struct {
	Span
	ctx    operators.Context
	values []column.Value
	bounds [3]column.Vector
	kept   []int32
	picker operators.Picker
	out    column.Batch
}

func (s *span) Push(_ int, b *column.Batch) {
	s.kept = s.kept[:0]
	for i := range s.bounds {
		s.bounds[i].Reset()
	}
	for row, meta := range b.Meta {
		for i, col := range s.Columns {
			s.values[i] = b.Cols[col].Value(row)
		}
		bounds, err := Bounds(s.Levels, s.values)
		if err != nil && meta.Kind != column.Reset {
			s.ctx.Reject(operators.Rejection{Reason: operators.Failed, Detail: operators.DetailOf(err), Row: operators.RowOf(b, row)})
			continue
		}
		s.kept = append(s.kept, int32(row))
		for i, bound := range bounds {
			s.bounds[i].AppendWord(bound)
		}
	}
	kept := s.picker.Pick(b, s.kept)
	s.out.Meta = kept.Meta
	s.out.Cols = append(s.out.Cols[:0], kept.Cols...)
	s.out.Cols = append(s.out.Cols, s.bounds[:]...)
	s.ctx.Emit(&s.out)
}
