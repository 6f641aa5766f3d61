package partition

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
)

// Route describes the operator that sends each row of a stream to the partition of its key.
type Route struct {
	Partition *operators.Node
	Key       *scalar.Expr
	Ranges    []Range // if there are any, their labels are the keys
}

// Range takes the rows that meet its condition.
type Range struct {
	Condition *scalar.Expr
	Label     string
}

// New returns the operator.
func (r Route) New(ctx operators.Context) (operators.Operator, error) {
	values := []*scalar.Expr{r.Key}
	for _, part := range r.Ranges {
		values = append(values, part.Condition)
	}
	evaluator, err := operators.NewEvaluator(ctx, values...)
	return &route{Route: r, ctx: ctx, values: evaluator, keys: column.Batch{Cols: []column.Vector{{Type: r.Key.Type}}}}, err
}

type route struct {
	Route
	ctx    operators.Context
	values *operators.Evaluator

	keys   column.Batch // one for each routed row, where that is not each row once
	rows   []int32
	routed column.Batch
	out    column.Batch
}

func (r *route) Push(_ int, b *column.Batch) {
	keys := r.values.Eval(b)
	if r.Ranges != nil || keys.Len() < b.Len() || keys.Cols[0].MayHaveNulls() {
		r.choose(b, keys)
		r.routed.ResetLike(b)
		r.routed.Gather(b, r.rows)
		b, keys = &r.routed, &r.keys
	}
	if b.Len() == 0 {
		return
	}
	r.out.Cols, r.out.Meta = b.Cols, append(r.out.Meta[:0], b.Meta...)
	for row, slot := range r.ctx.Peer(r.Partition).(*keyring).slots(keys) {
		r.out.Meta[row].Part = slot
	}
	r.ctx.Emit(&r.out)
}

// choose lists each row once for each key that it has, beside that key.
func (r *route) choose(b, values *column.Batch) {
	r.rows = r.rows[:0]
	r.keys.Reset()
	for i := range values.Len() {
		row := r.values.Source(i)
		if key := values.Cols[0].Value(i); r.Ranges == nil && key.Null {
			r.ctx.Reject(operators.Rejection{Reason: operators.NullKey,
				Detail: "the key of the partition is null", Row: operators.RowOf(b, int(row))})
		} else if r.Ranges == nil {
			r.rows = append(r.rows, row)
			r.keys.Cols[0].Append(key)
		}
		for j, part := range r.Ranges {
			if values.Cols[1+j].Value(i).True() {
				r.rows = append(r.rows, row)
				r.keys.Cols[0].AppendText(part.Label)
			}
		}
	}
}

// Broadcast describes the operator that sends each row of a stream without a key to every partition.
type Broadcast struct{}

// New returns the operator.
func (Broadcast) New(ctx operators.Context) (operators.Operator, error) {
	return &broadcast{ctx: ctx}, nil
}

type broadcast struct {
	ctx   operators.Context
	rows  []int32
	parts []int32
	out   column.Batch
}

func (c *broadcast) Push(_ int, b *column.Batch) {
	for from, to := 0, 0; from < b.Len(); from = to {
		to = b.StepEnd(from)
		for part := range c.ctx.Partitions() {
			for row := from; row < to; row++ {
				c.rows, c.parts = append(c.rows, int32(row)), append(c.parts, part)
			}
			if to-from > 1 || len(c.rows) >= column.BatchRows {
				c.emit(b)
			}
		}
	}
	c.emit(b)
}

func (c *broadcast) emit(b *column.Batch) {
	c.out.ResetLike(b)
	c.out.Gather(b, c.rows)
	for i, part := range c.parts {
		c.out.Meta[i].Part = part
	}
	c.rows, c.parts = c.rows[:0], c.parts[:0]
	c.ctx.Emit(&c.out)
}
