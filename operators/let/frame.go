package let

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
)

// seqNo numbers, from 1, all that happens to the operator: each admitted row, and each flush or timer of
// a partition. A row that has waited notes the number of what let it go on, and rows go on in that order.
// So whole batches can pass each level, and still come out as if rows had been taken one at a time.
type seqNo = int64

// frame is some rows at one level. It has a vector for each column of the plan,
// and those that are not needed at that level are empty.
type frame struct {
	cols     []column.Vector
	meta     []column.Meta
	windows  [][]int32 // by grouping: the slot of each row's window
	arrived  []seqNo   // when each row was admitted
	reached  []seqNo   // when each row got to this level
	failures []string  // by row, and mostly shorter
}

func (p *Plan) newFrame() *frame {
	f := &frame{cols: make([]column.Vector, len(p.columns)), windows: make([][]int32, len(p.groupings))}
	for i, field := range p.columns {
		f.cols[i].Type = field.Type
	}
	return f
}

func (f *frame) reset() {
	for i := range f.cols {
		f.cols[i].Reset()
	}
	for i := range f.windows {
		f.windows[i] = f.windows[i][:0]
	}
	f.arrived = f.arrived[:0]
	f.reached = f.reached[:0]
	f.failures = f.failures[:0]
}

// fail marks a row, which is rejected instead of coming out. Its first failure counts.
func (f *frame) fail(row int, detail string) {
	if first := column.At(&f.failures, row); *first == "" {
		*first = detail
	}
}

// failAll is fail for failures whose rows are counted from an offset.
func (f *frame) failAll(failures []scalar.Failure, offset int) {
	for _, failure := range failures {
		f.fail(offset+int(failure.Row), operators.DetailOf(failure.Err))
	}
}

func (f *frame) failure(row int) string {
	if row < len(f.failures) {
		return f.failures[row]
	}
	return ""
}

// view shows some columns of a frame as a batch.
type view struct {
	columns []int
	batch   column.Batch
}

func (v *view) of(f *frame, from, to int) *column.Batch {
	v.batch.Meta = f.meta[from:to]
	v.batch.Cols = v.batch.Cols[:0]
	for _, col := range v.columns {
		v.batch.Cols = append(v.batch.Cols, f.cols[col].Slice(from, to))
	}
	return &v.batch
}

func (v *view) all(f *frame) *column.Batch { return v.of(f, 0, len(f.meta)) }

// computeOp evaluates an expression, whose columns are numbered by their place in the node's reads.
type computeOp struct{ expr *scalar.Expr }

func (op computeOp) start(o *operator, n *node) (step, error) {
	program, err := scalar.Compile(op.expr)
	return &compute{ctx: o.ctx, program: program, args: view{columns: n.reads}, out: n.writes[0]}, err
}

// compute evaluates an expression.
type compute struct {
	ctx     operators.Context
	program *scalar.Program
	args    view
	out     int
}

func (c *compute) run(f *frame, from, to int) {
	f.cols[c.out].AppendAll(c.program.Eval(c.args.of(f, from, to), c.ctx.Env()))
	f.failAll(c.program.Failures(), from)
}

// stepFunc is a step whose state, if it has any, is another's.
type stepFunc func(f *frame, from, to int)

func (s stepFunc) run(f *frame, from, to int) { s(f, from, to) }

// steps is a running stage.
type steps struct{ before, loop, after []step }

func (s *steps) run(f *frame) {
	for _, step := range s.before {
		step.run(f, 0, len(f.meta))
	}
	for row := 0; row < len(f.meta) && len(s.loop) > 0; row++ {
		for _, step := range s.loop {
			step.run(f, row, row+1)
		}
	}
	for _, step := range s.after {
		step.run(f, 0, len(f.meta))
	}
}
