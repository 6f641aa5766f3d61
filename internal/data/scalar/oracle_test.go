package scalar

import (
	"strconv"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// oracle evaluates an expression one row at a time in expr's VM, as the reference
// for the kernels. expr decides what is evaluated; its own operators are not SQL's,
// so each of ours is a call of the overload's row function.
type oracle struct {
	config  *conf.Config
	program *vm.Program
	machine vm.VM

	inputs map[string]node // columns and constants, by their names in the program
	shared map[int]string  // the variable of the program for each variableForm
	names  int             // how many have been made up
	draws  drawIDs
	at     cursor
	out    column.Vector
}

func compileInVM(e *Expr) (*Program, error) {
	o := &oracle{
		config: &conf.Config{Functions: conf.FunctionsTable{}, ShortCircuit: true},
		inputs: map[string]node{}, shared: map[int]string{}, out: column.Vector{Type: e.Type},
	}
	var err error
	o.program, err = compiler.Compile(&parser.Tree{Node: o.translate(e)}, o.config)
	return &Program{root: o}, err
}

func (o *oracle) newName() string {
	o.names++
	return "name" + strconv.Itoa(o.names)
}

func named(name string) ast.Node { return &ast.IdentifierNode{Value: name} }

func (o *oracle) translate(e *Expr) ast.Node {
	switch {
	case e.form == variableForm:
		return named(o.shared[e.index])
	case e.form != callForm:
		name := o.newName()
		o.inputs[name] = leaf(e)
		return named(name)
	case e.callee == withControl:
		let := &ast.VariableDeclaratorNode{Name: o.newName(), Value: o.translate(e.args[0])}
		o.shared[e.index] = let.Name
		let.Expr = o.translate(e.args[1])
		return let
	}
	args := make([]ast.Node, len(e.args))
	for i, arg := range e.args {
		args[i] = o.translate(arg)
	}
	switch {
	case e.callee == ifControl:
		return choice(args[0], true, args[1], args[2])
	case e.callee == coalesceControl:
		return &ast.BinaryNode{Operator: "??", Left: args[0], Right: args[1]}
	case e.isConnective():
		decisive := e.name == "or"
		let := &ast.VariableDeclaratorNode{Name: o.newName(), Value: args[0]}
		let.Expr = choice(named(let.Name), decisive, &ast.BoolNode{Value: decisive}, o.call(e, named(let.Name), args[1]))
		return let
	}
	return o.call(e, args...)
}

func choice(test ast.Node, wanted bool, yes, no ast.Node) ast.Node {
	cond := &ast.BinaryNode{Operator: "==", Left: test, Right: &ast.BoolNode{Value: wanted}}
	return &ast.ConditionalNode{Cond: cond, Exp1: yes, Exp2: no}
}

func (o *oracle) call(e *Expr, args ...ast.Node) ast.Node {
	s := &site{call: e, fn: e.callee.overload(), at: &o.at, out: column.Vector{Type: e.Type}}
	s.id = o.draws.assign(e)
	name := o.newName()
	o.config.Functions[name] = &builtin.Function{Name: name, Func: func(boxed ...any) (any, error) {
		values := make([]column.Value, len(boxed))
		for i, arg := range boxed {
			values[i] = unbox(arg)
			values[i].Type = e.args[i].Type
		}
		result, err := s.apply(values)
		return box(result), err
	}}
	return &ast.CallNode{Callee: named(name), Arguments: args}
}

func (o *oracle) eval(f *frame) *column.Vector {
	inputs := map[string]*column.Vector{}
	for name, input := range o.inputs {
		inputs[name] = input.eval(f)
	}
	o.out.Reset()
	env := map[string]any{}
	for row := range f.n {
		for name, cells := range inputs {
			env[name] = box(cells.Value(row))
		}
		o.at = cursor{f, row}
		result, err := o.machine.Run(o.program, env)
		if err != nil {
			f.fail(row, placed(sql.Pos{}, err))
		}
		o.out.Append(unbox(result))
	}
	return &o.out
}

// box returns a value as the VM holds it. The VM has to see only nulls and truth values.
func box(v column.Value) any {
	switch {
	case v.Null:
		return nil
	case v.Type == column.Bool:
		return v.True()
	}
	return v
}

func unbox(boxed any) column.Value {
	switch v := boxed.(type) {
	case bool:
		return column.BoolValue(v)
	case column.Value:
		return v
	}
	return null
}
