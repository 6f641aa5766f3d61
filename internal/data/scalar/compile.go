package scalar

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// Failure is an expression's error for one row.
type Failure struct {
	Row int32
	Err error // a *sql.Error
}

// Program evaluates one expression. It is a tree of nodes that reuse their
// vectors from batch to batch, so it is not safe for concurrent use.
type Program struct {
	root     node
	frame    frame
	run      run
	out      column.Vector // the result with the failed rows made null
	inflates bool          // it may build far more text than it reads
}

// Compile prepares an expression for evaluation.
func Compile(e *Expr) (*Program, error) {
	if e.form != callForm {
		return &Program{root: leaf(e)}, nil
	}
	l := &lowering{overloads: map[callee]*overload{}, variables: map[int]*letNode{}}
	root := l.lower(e).node
	return &Program{root: root, inflates: l.inflates}, nil
}

// Eval returns a cell for each row of b, which is null where the row failed.
// The result is valid until the next call, and while b is.
func (p *Program) Eval(b *column.Batch, env *Env) *column.Vector {
	// Field by field: copying a struct that was just written stalls, which batches of one row feel.
	p.run.batch = b
	p.run.env = env
	p.run.failures = p.run.failures[:0]
	p.frame.run = &p.run
	p.frame.n = b.Len()
	p.run.interrupt().Poll()
	result := p.root.eval(&p.frame)
	if len(p.run.failures) == 0 {
		return result
	}
	// A row keeps its first failure, as it would if it were evaluated alone.
	slices.SortStableFunc(p.run.failures, func(a, b Failure) int { return cmp.Compare(a.Row, b.Row) })
	p.run.failures = slices.CompactFunc(p.run.failures, func(a, b Failure) bool { return a.Row == b.Row })
	copyVector(&p.out, result)
	for _, failure := range p.run.failures {
		p.out.SetNull(int(failure.Row))
	}
	return &p.out
}

// Failures lists the rows that failed in the last Eval, in order.
func (p *Program) Failures() []Failure { return p.run.failures }

// lowering turns one expression into nodes, arguments before their call and from left to right.
type lowering struct {
	overloads map[callee]*overload // made once for all calls of a callee
	variables map[int]*letNode     // by the index of a variableForm
	draws     drawIDs
	at        cursor // shared by all sites
	inflates  bool   // one of the calls so far does
}

func leaf(e *Expr) node {
	switch e.form {
	case columnForm:
		return &columnNode{index: e.index}
	case paramForm:
		return newConstantNode(column.NullOf(e.Type))
	default:
		return newConstantNode(e.value)
	}
}

func (l *lowering) lower(e *Expr) operand {
	switch {
	case e.form == variableForm:
		return l.variables[e.index].variable()
	case e.form != callForm:
		return operand{node: leaf(e), typ: e.Type}
	case e.callee == withControl:
		let := &letNode{value: l.lower(e.args[0])}
		l.variables[e.index] = let
		return let.in(l.lower(e.args[1]))
	}
	args := make([]operand, len(e.args))
	for i, arg := range e.args {
		args[i] = l.lower(arg)
	}
	switch {
	case e.callee == ifControl:
		return branch(args[0], true, args[1], args[2])
	case e.callee == coalesceControl:
		return operand{node: &coalesceNode{first: args[0], second: args[1]}, typ: args[0].typ, costly: anyCostly(args...)}
	case e.isConnective() && e.args[1].traits&costly != 0:
		return l.shortCircuit(e, args[0], args[1])
	}
	return l.call(e, args...)
}

func (e *Expr) isConnective() bool {
	_, builtIn := e.callee.(libraryCallee)
	return builtIn && (e.name == "and" || e.name == "or")
}

// shortCircuit evaluates the right side of and or or only for the rows that the left side does not settle.
func (l *lowering) shortCircuit(e *Expr, left, right operand) operand {
	decisive := e.name == "or"
	let := &letNode{value: left}
	settled := operand{node: newConstantNode(column.BoolValue(decisive)), typ: column.Bool}
	unsettled := l.call(e, let.variable(), right)
	return let.in(branch(let.variable(), decisive, settled, unsettled))
}

func branch(test operand, wanted bool, yes, no operand) operand {
	n := &branchNode{test: test, wanted: column.BoolWord(wanted), yes: yes, no: no, out: column.Vector{Type: yes.typ}}
	return operand{node: n, typ: yes.typ, costly: anyCostly(test, yes, no)}
}

func (l *lowering) call(e *Expr, args ...operand) operand {
	fn := l.overloads[e.callee]
	if fn == nil {
		fn = e.callee.overload()
		l.overloads[e.callee] = fn
	}
	s := &site{call: e, fn: fn, at: &l.at, out: column.Vector{Type: e.Type}}
	s.id = l.draws.assign(e)
	n := &callNode{site: s, values: make([]*column.Vector, len(args)), kernel: fn.kernel(s), inflates: e.inflates()}
	l.inflates = l.inflates || n.inflates
	for _, arg := range args {
		n.args = append(n.args, arg.node)
	}
	return operand{node: n, typ: e.Type, costly: fn.traits&costly != 0 || anyCostly(args...)}
}

func anyCostly(operands ...operand) bool {
	return slices.ContainsFunc(operands, func(o operand) bool { return o.costly })
}

// drawIDs counts the calls of an expression that take random numbers. Checkpoints
// store how far each has come under its id, so the way to make one cannot change.
type drawIDs uint64

// assign returns the id of the next call, or 0 if it draws nothing. The id follows
// from the rest of the call's statement, which unlike its offset is the same in a
// file and in a checkpoint.
func (count *drawIDs) assign(call *Expr) uint64 {
	if call.ownTraits&draws == 0 {
		return 0
	}
	*count++
	var place uint64
	if source := call.Pos.Source; source != nil {
		rest, _, _ := strings.Cut(source.Text[min(call.Pos.Offset, len(source.Text)):], ";")
		place = xxhash.Sum64String(strings.TrimSpace(rest))
	}
	return mix(place + uint64(*count))
}
