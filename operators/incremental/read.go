package incremental

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/relational"
)

// NoColumn stands where a column may be named and none is.
const NoColumn = -1

// noTime is below every time.
const noTime = math.MinInt64

// Read passes some columns of the changes of a stream, a table or a view.
type Read struct {
	Columns []int // which may be relational.RowIDColumn and relational.ArrivalColumn
	Time    int   // the column in whose order the rows come, or NoColumn
}

// New returns the operator.
func (r Read) New(ctx operators.Context) (operators.Operator, error) {
	op := &reader{Read: r, ctx: ctx, latest: noTime}
	if r.Time != NoColumn {
		state.DeclareValue(ctx.State().Single(), "latest time", &op.latest)
	}
	return op, nil
}

type reader struct {
	Read
	ctx    operators.Context
	latest int64 // no row will come with an earlier time

	view, out column.Batch
	fromMeta  []column.Vector
}

func (r *reader) Push(_ int, all *column.Batch) {
	if r.Time != NoColumn {
		r.latest = max(r.latest, all.Cols[r.Time].Words[all.Len()-1])
	}
	for b := range pieces(all, &r.view) {
		r.out.Cols = r.out.Cols[:0]
		r.out.Meta = b.Meta
		for i, col := range r.Columns {
			if col >= 0 {
				r.out.Cols = append(r.out.Cols, b.Cols[col])
			} else {
				r.out.Cols = append(r.out.Cols, *readMeta(column.At(&r.fromMeta, i), b.Meta, col))
			}
		}
		r.ctx.Emit(&r.out)
	}
}

func readMeta(dst *column.Vector, metas []column.Meta, which int) *column.Vector {
	dst.Reset()
	dst.Type = column.Long
	for _, meta := range metas {
		if which == relational.RowIDColumn {
			dst.AppendWord(meta.ID)
		} else {
			dst.AppendWord(calendar.Millis(meta.Stamp))
		}
	}
	return dst
}
