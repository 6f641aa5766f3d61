package scalar

import (
	"github.com/freshet-sql/freshet/internal/data/column"
)

// run is one call of Eval.
type run struct {
	batch    *column.Batch
	env      *Env
	failures []Failure
	built    int // the bytes of the results of calls that inflate, until a Pacer resets it
}

// frame is the rows that reach a node. The node's result has a cell for each.
type frame struct {
	*run
	n    int
	rows []int32 // their places in the batch; nil if they are all of it
}

func (f *frame) source(row int) int {
	if f.rows == nil {
		return row
	}
	return int(f.rows[row])
}

func (f *frame) fail(row int, err error) {
	f.failures = append(f.failures, Failure{int32(f.source(row)), err})
}

// narrow makes f the frame of some rows of outer.
func (f *frame) narrow(outer *frame, rows []int32) *frame {
	f.run = outer.run
	f.n = len(rows)
	f.rows = sized(f.rows, len(rows))
	for i, row := range rows {
		f.rows[i] = int32(outer.source(int(row)))
	}
	return f
}

// pick returns the frame's cells of a vector that has one for each row of the batch.
func (f *frame) pick(all, scratch *column.Vector) *column.Vector {
	if f.rows == nil {
		return all
	}
	scratch.Reset()
	scratch.Type = all.Type
	scratch.Gather(all, f.rows)
	return scratch
}

// node computes a vector, which is valid until its next eval.
type node interface {
	eval(f *frame) *column.Vector
}

// operand is a node with what its parent needs to know of it.
type operand struct {
	node
	typ    column.Type
	costly bool // it, or a node below it, should run only for the rows that need it
}

// columnNode reads a column of the batch.
type columnNode struct {
	index  int
	picked column.Vector
}

func (n *columnNode) eval(f *frame) *column.Vector { return f.pick(&f.batch.Cols[n.index], &n.picked) }

// constantNode fills its cells once, so a constant operand costs nothing per batch.
type constantNode struct {
	value       column.Value
	cells, view column.Vector
}

func newConstantNode(value column.Value) *constantNode {
	return &constantNode{value: value, cells: column.Vector{Type: value.Type}}
}

func (n *constantNode) eval(f *frame) *column.Vector {
	if missing := f.n - n.cells.Len(); missing > 0 {
		n.cells.Repeat(n.value, missing)
	}
	n.view = n.cells.Slice(0, f.n)
	return &n.view
}

// letNode computes a value once, for the variableNodes in its body.
type letNode struct {
	value, body operand
	current     *column.Vector // by row of the batch
	spread      column.Vector
}

// variable returns a new reader of the value.
func (n *letNode) variable() operand { return operand{node: &variableNode{let: n}, typ: n.value.typ} }

// in completes the node with its body.
func (n *letNode) in(body operand) operand {
	n.body = body
	return operand{node: n, typ: body.typ, costly: true}
}

func (n *letNode) eval(f *frame) *column.Vector {
	n.current = n.value.eval(f)
	if f.rows != nil {
		n.spread.Type = n.value.typ
		n.spread.Resize(f.batch.Len())
		scatter(&n.spread, n.current, f.rows)
		n.current = &n.spread
	}
	return n.body.eval(f)
}

// variableNode reads the value of a letNode above it.
type variableNode struct {
	let    *letNode
	picked column.Vector
}

func (n *variableNode) eval(f *frame) *column.Vector { return f.pick(n.let.current, &n.picked) }

// callNode applies an overload to the vectors of its arguments: by its tight loop
// if it has one that succeeds, and otherwise by its kernel.
type callNode struct {
	*site
	args     []node
	values   []*column.Vector // of args, in this eval
	kernel   kernel
	all      []int32 // 0, 1, 2 and so on
	known    []int32 // the rows without a null argument
	inflates bool
}

func (n *callNode) eval(f *frame) *column.Vector {
	for i, arg := range n.args {
		n.values[i] = arg.eval(f)
	}
	fn := n.fn
	n.out.Resize(f.n)
	if f.n == 0 {
		return &n.out
	}
	if fn.traits&seesNulls == 0 {
		for _, arg := range n.values {
			addNulls(&n.out, arg)
		}
	}
	done := false
	if fn.loop != nil {
		done = fn.loop(&n.out, n.values)
	}
	if !done {
		n.at.frame = f
		n.live = n.liveRows(f.n)
		n.kernel(n.values)
		if n.inflates {
			f.built += n.out.Bytes()
		}
	}
	if fn.onNull != nil {
		for row, isNull := range n.out.Nulls {
			if isNull {
				n.out.Words[row] = fn.onNull.Word
			}
		}
		n.out.Nulls = n.out.Nulls[:0]
	}
	return &n.out
}

// liveRows returns the rows whose result is not null already.
func (n *callNode) liveRows(count int) []int32 {
	for row := len(n.all); row < count; row++ {
		n.all = append(n.all, int32(row))
	}
	if !n.out.MayHaveNulls() {
		return n.all[:count]
	}
	n.known = n.known[:0]
	for row := range count {
		if !n.out.IsNull(row) {
			n.known = append(n.known, int32(row))
		}
	}
	return n.known
}

// branchNode takes yes where its test is the wanted truth value, and otherwise no.
type branchNode struct {
	test, yes, no   operand
	wanted          int64
	yesRows, noRows []int32
	inner           frame
	out             column.Vector
}

func (n *branchNode) eval(f *frame) *column.Vector {
	test := n.test.eval(f)
	if !n.yes.costly && !n.no.costly && !n.out.Type.InTexts() && !test.MayHaveNulls() {
		return n.blend(test, n.yes.eval(f), n.no.eval(f))
	}
	n.split(test)
	switch f.n {
	case len(n.yesRows):
		return n.yes.eval(f)
	case len(n.noRows):
		return n.no.eval(f)
	}
	n.out.Resize(f.n)
	scatter(&n.out, n.yes.eval(n.inner.narrow(f, n.yesRows)), n.yesRows)
	scatter(&n.out, n.no.eval(n.inner.narrow(f, n.noRows)), n.noRows)
	return &n.out
}

// split sorts the rows without a jump, which the processor could not predict.
func (n *branchNode) split(test *column.Vector) {
	yes, no := sized(n.yesRows, test.Len()), sized(n.noRows, test.Len())
	taken := 0
	for row, word := range test.Words {
		// The row is written to the end of both lists, and only one of them grows.
		yes[taken] = int32(row)
		no[row-taken] = int32(row)
		taken += int(column.BoolWord(word == n.wanted) &^ column.BoolWord(test.IsNull(row)))
	}
	n.yesRows, n.noRows = yes[:taken], no[:test.Len()-taken]
}

// blend picks from two sides that were both computed for all rows, which is faster than
// splitting if they are cheap. A test of 1 negates to a mask of all ones.
func (n *branchNode) blend(test, yes, no *column.Vector) *column.Vector {
	if n.wanted == 0 {
		yes, no = no, yes
	}
	n.out.Resize(test.Len())
	out, x, y := n.out.Words[:len(test.Words)], yes.Words[:len(test.Words)], no.Words[:len(test.Words)]
	for row, word := range test.Words {
		out[row] = x[row]&-word | y[row]&^-word
	}
	for row := range max(len(yes.Nulls), len(no.Nulls)) {
		if test.Words[row] != 0 && yes.IsNull(row) || test.Words[row] == 0 && no.IsNull(row) {
			n.out.SetNull(row)
		}
	}
	return &n.out
}

// coalesceNode evaluates second only where first is null.
type coalesceNode struct {
	first, second operand
	rows          []int32
	inner         frame
	out           column.Vector
}

func (n *coalesceNode) eval(f *frame) *column.Vector {
	first := n.first.eval(f)
	n.rows = n.rows[:0]
	for row, isNull := range first.Nulls {
		if isNull {
			n.rows = append(n.rows, int32(row))
		}
	}
	if len(n.rows) == 0 {
		return first
	}
	copyVector(&n.out, first)
	n.out.Nulls = n.out.Nulls[:0]
	scatter(&n.out, n.second.eval(n.inner.narrow(f, n.rows)), n.rows)
	return &n.out
}

func copyVector(dst, src *column.Vector) {
	dst.Reset()
	dst.Type = src.Type
	dst.AppendAll(src)
}

// scatter writes the cells of src to the given rows of dst, which are not null.
func scatter(dst, src *column.Vector, rows []int32) {
	for i, word := range src.Words {
		dst.Words[rows[i]] = word
	}
	for i, text := range src.Texts {
		dst.Texts[rows[i]] = text
	}
	for i, isNull := range src.Nulls {
		if isNull {
			dst.SetNull(int(rows[i]))
		}
	}
}

// addNulls makes dst null wherever src is.
func addNulls(dst, src *column.Vector) {
	common := min(len(dst.Nulls), len(src.Nulls))
	for row, isNull := range src.Nulls[:common] {
		dst.Nulls[row] = column.BoolWord(dst.Nulls[row])|column.BoolWord(isNull) != 0
	}
	dst.Nulls = append(dst.Nulls, src.Nulls[common:]...)
}
