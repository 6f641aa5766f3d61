package scalar

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/parser"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// Failure is an expression's error for one row.
type Failure struct {
	Row int32
	Err error // a *sql.Error
}

// Program evaluates one expression. It is not safe for concurrent use.
type Program struct {
	root  node
	frame frame
	run   run
	out   column.Vector
}

// Compile prepares an expression for evaluation.
func Compile(e *Expr) (*Program, error) { return compile(e, (*translation).lower) }

func compile(e *Expr, lower func(*translation, ast.Node) operand) (*Program, error) {
	if e.form != callForm {
		return &Program{root: leaf(e)}, nil
	}
	t := newTranslation()
	root := t.emit(e)
	t.config.WithEnv(t.samples)
	if _, t.err = checker.Check(&parser.Tree{Node: root}, t.config); t.err == nil {
		if program := (&Program{root: lower(t, root).node}); t.err == nil {
			return program, nil
		}
	}
	return nil, sql.Errorf(e.Pos, sql.InternalError, "cannot compile %s: %v", e, t.err)
}

// Eval returns a cell for each row of b, which is null where the row failed.
// The result is valid until the next call, and while b is.
func (p *Program) Eval(b *column.Batch, env *Env) *column.Vector {
	// Field by field: copying a struct that was just written stalls, which batches of one row feel.
	p.run.batch, p.run.env, p.run.failures = b, env, p.run.failures[:0]
	p.frame.run, p.frame.n = &p.run, b.Len()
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

// lower turns a node of expr's checked tree into kernels.
func (t *translation) lower(n ast.Node) operand {
	switch n := n.(type) {
	case *ast.IdentifierNode:
		if v, ok := t.variables[n.Value]; ok {
			return operand{node: &variableNode{let: v}, typ: v.value.typ}
		}
		return operand{node: leaf(t.inputs[n.Value]), typ: t.inputs[n.Value].Type}
	case *ast.ConstantNode:
		value := unbox(n.Value)
		return operand{node: newConstantNode(value), typ: value.Type}
	case *ast.VariableDeclaratorNode:
		let := &letNode{value: t.lower(n.Value)}
		t.variables[n.Name] = let
		let.body = t.lower(n.Expr)
		return operand{let, let.body.typ, true}
	case *ast.ConditionalNode:
		test := n.Cond.(*ast.BinaryNode)
		branch := &branchNode{test: t.lower(test.Left), yes: t.lower(n.Exp1), no: t.lower(n.Exp2)}
		branch.wanted = column.BoolWord(test.Right.(*ast.BoolNode).Value)
		branch.out.Type = branch.yes.typ
		return operand{branch, branch.yes.typ, branch.test.costly || branch.yes.costly || branch.no.costly}
	case *ast.BinaryNode:
		first, second := t.lower(n.Left), t.lower(n.Right)
		return operand{&coalesceNode{first: first, second: second}, first.typ, first.costly || second.costly}
	default:
		return t.lowerCall(n.(*ast.CallNode))
	}
}

func (t *translation) lowerCall(n *ast.CallNode) operand {
	s := t.sites[n.Callee.String()]
	fn := s.fn
	result := operand{typ: s.call.Type, costly: fn.traits&costly != 0}
	args := make([]node, len(n.Arguments))
	for i, arg := range n.Arguments {
		lowered := t.lower(arg)
		args[i], result.costly = lowered.node, result.costly || lowered.costly
	}
	if fn.kernel != nil {
		result.node = &callNode{site: s, args: args, values: make([]*column.Vector, len(args)), kernel: fn.kernel(s)}
		return result
	}
	names := make([]string, len(args))
	for i := range args {
		names[i] = "arg" + strconv.Itoa(i)
		n.Arguments[i] = &ast.IdentifierNode{Value: names[i]}
	}
	result.node = t.interpret(n, s.call.Type, names, args)
	return result
}
