package scalar

import (
	"cmp"
	"reflect"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// translation is an expression as expr sees it. expr's own operators are not
// SQL's, so all but the forms that choose what to evaluate become typed calls.
type translation struct {
	config    *conf.Config
	samples   map[string]any   // a value of each input's type, for the checker
	inputs    map[string]*Expr // columns and nulls
	sites     map[string]*site
	variables map[string]*letNode
	shared    map[int]string // the variable that stands for each variableForm
	overloads map[callee]*overload
	declared  int
	drawing   int
	at        cursor
	err       error
}

func newTranslation() *translation {
	return &translation{
		config:  &conf.Config{Functions: conf.FunctionsTable{}, ShortCircuit: true},
		samples: map[string]any{}, inputs: map[string]*Expr{}, sites: map[string]*site{},
		variables: map[string]*letNode{}, shared: map[int]string{}, overloads: map[callee]*overload{},
	}
}

func (t *translation) emit(e *Expr) ast.Node {
	switch {
	case e.form == callForm:
		return t.emitCall(e)
	case e.form == variableForm:
		return &ast.IdentifierNode{Value: t.shared[e.index]}
	case e.form == constantForm && !e.value.Null:
		return &ast.ConstantNode{Value: box(e.value)}
	}
	// A null is an input too, since expr's nil has no type.
	name := "in" + strconv.Itoa(len(t.inputs))
	t.inputs[name], t.samples[name] = e, box(column.Value{Type: e.Type})
	return &ast.IdentifierNode{Value: name}
}

func (t *translation) emitCall(e *Expr) ast.Node {
	if e.callee == withControl {
		let := t.declare(t.emit(e.args[0]))
		t.shared[e.index] = let.Name
		let.Expr = t.emit(e.args[1])
		return let
	}
	args := make([]ast.Node, len(e.args))
	for i, arg := range e.args {
		args[i] = t.emit(arg)
	}
	switch {
	case e.callee == ifControl:
		return choice(args[0], true, args[1], args[2])
	case e.callee == coalesceControl:
		return &ast.BinaryNode{Operator: "??", Left: args[0], Right: args[1]}
	case (e.name == "and" || e.name == "or") && e.args[1].traits&costly != 0:
		let, decisive := t.declare(args[0]), e.name == "or"
		let.Expr = choice(&ast.IdentifierNode{Value: let.Name}, decisive,
			&ast.ConstantNode{Value: decisive}, t.call(e, &ast.IdentifierNode{Value: let.Name}, args[1]))
		return let
	}
	return t.call(e, args...)
}

func (t *translation) declare(value ast.Node) *ast.VariableDeclaratorNode {
	t.declared++
	return &ast.VariableDeclaratorNode{Name: "var" + strconv.Itoa(t.declared), Value: value}
}

func choice(test ast.Node, wanted bool, yes, no ast.Node) ast.Node {
	cond := &ast.BinaryNode{Operator: "==", Left: test, Right: &ast.BoolNode{Value: wanted}}
	return &ast.ConditionalNode{Cond: cond, Exp1: yes, Exp2: no}
}

// mostTypedArguments is what reflect.FuncOf allows. Longer calls are checked by the Binder alone.
const mostTypedArguments = 100

func (t *translation) call(e *Expr, args ...ast.Node) ast.Node {
	s := &site{call: e, fn: t.overload(e.callee), at: &t.at, out: column.Vector{Type: e.Type}}
	if e.ownTraits&draws != 0 {
		t.drawing++
		s.id = mix(siteOf(e.Pos) + uint64(t.drawing))
	}
	name := "fn" + strconv.Itoa(len(t.sites))
	t.sites[name] = s
	t.config.Functions[name] = &builtin.Function{Name: name, Types: []reflect.Type{signature(e)}, Func: func(boxed ...any) (any, error) {
		values := make([]column.Value, len(boxed))
		for i, arg := range boxed {
			values[i] = unbox(arg)
			values[i].Type = e.args[i].Type
		}
		result, err := s.apply(values)
		return box(result), err
	}}
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: name}, Arguments: args}
}

// overload makes the code of a callee once for all its calls.
func (t *translation) overload(c callee) *overload {
	if t.overloads[c] == nil {
		t.overloads[c] = c.overload()
	}
	return t.overloads[c]
}

// siteOf identifies a call by the rest of its statement, which unlike its
// offset is the same in a file and in a checkpoint.
func siteOf(pos sql.Pos) uint64 {
	if pos.Source == nil {
		return 0
	}
	rest := pos.Source.Text[min(pos.Offset, len(pos.Source.Text)):]
	rest, _, _ = strings.Cut(rest, ";")
	return xxhash.Sum64String(strings.TrimSpace(rest))
}

func signature(e *Expr) reflect.Type {
	goType := func(e *Expr) reflect.Type { return reflect.TypeOf(box(column.Value{Type: e.Type})) }
	result := []reflect.Type{goType(e)}
	if len(e.args) > mostTypedArguments {
		return reflect.FuncOf([]reflect.Type{reflect.TypeFor[[]any]()}, result, true)
	}
	params := make([]reflect.Type, len(e.args))
	for i, arg := range e.args {
		params[i] = goType(arg)
	}
	return reflect.FuncOf(params, result, false)
}

// box returns a value as the VM holds it.
func box(v column.Value) any {
	switch {
	case v.Null:
		return nil
	case v.Type == column.Bool:
		return v.True()
	case v.Type == column.Int:
		return int32(v.Word)
	case v.Type == column.Long:
		return v.Word
	case v.Type == column.Double:
		return v.Float()
	case v.Type == column.String:
		return v.Text
	}
	return v
}

func unbox(boxed any) column.Value {
	switch v := boxed.(type) {
	case bool:
		return column.BoolValue(v)
	case int32:
		return column.IntValue(v)
	case int64:
		return column.LongValue(v)
	case float64:
		return column.DoubleValue(v)
	case string:
		return column.StringValue(v)
	case column.Value:
		return v
	}
	return null
}

// vmNode runs a tree in expr's VM, one row at a time.
type vmNode struct {
	program *vm.Program
	machine vm.VM
	at      *cursor
	names   []string
	inputs  []node
	values  []*column.Vector
	row     map[string]any
	out     column.Vector
}

func (t *translation) interpret(n ast.Node, result column.Type, names []string, inputs []node) node {
	program, err := compiler.Compile(&parser.Tree{Node: n}, t.config)
	t.err = cmp.Or(t.err, err)
	return &vmNode{
		program: program, at: &t.at, names: names, inputs: inputs, values: make([]*column.Vector, len(inputs)),
		row: map[string]any{}, out: column.Vector{Type: result},
	}
}

func (n *vmNode) eval(f *frame) *column.Vector {
	for i, input := range n.inputs {
		n.values[i] = input.eval(f)
	}
	n.out.Reset()
	for row := range f.n {
		for i, name := range n.names {
			n.row[name] = box(n.values[i].Value(row))
		}
		*n.at = cursor{f, row}
		result, err := n.machine.Run(n.program, n.row)
		if err != nil {
			f.fail(row, placed(sql.Pos{}, err))
		}
		n.out.Append(unbox(result))
	}
	return &n.out
}
