package let

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// Independent reports whether the plan has slices that depend on nothing but their own rows.
func (p *Plan) Independent() bool {
	return p.Slice > 0 && p.Purge == 0 && !p.draws &&
		!slices.ContainsFunc(p.groupings, func(g *Grouping) bool { return g.Timeout > 0 }) &&
		!slices.ContainsFunc(p.computed, func(e *scalar.Expr) bool { return e != nil && e.Volatile() })
}

// SliceOf returns the number of the slice that a row of the input is in, or -1.
func (p *Plan) SliceOf(b *column.Batch, row int) int64 {
	times := &b.Cols[p.Time]
	if t := times.Type.Unit().Micros(times.Words[row]); t >= p.From && t < p.To && !times.IsNull(row) {
		return (t - p.From) / p.Slice
	}
	return -1
}
