package scalar

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/types"
	"github.com/expr-lang/expr/vm"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// Names that the compiler adds to a body. The space keeps them from any that a user can write.
const (
	runName     = " run"
	stepName    = " step"
	libraryName = " library"
)

// check has expr check the body against the declared types, and inlines it if it is plain arithmetic.
func (b *body) check() error {
	checked, err := b.compileFor(b.declaredTypes())
	if err != nil {
		return err
	}
	if err := b.checkResult(checked.Node().Type()); err != nil {
		return err
	}
	if !b.aggregate && len(b.params) > 0 && b.results[0].Type == column.Double {
		b.inlined = b.inline(checked.Node())
	}
	return nil
}

// compile returns the program that runs. It knows no types, since code that expr specialises to a type fails on nil.
func (b *body) compile() (*vm.Program, error) {
	env := b.declaredTypes()
	for name := range env {
		env[name] = types.Any
	}
	return b.compileFor(env)
}

func (b *body) declaredTypes() types.Map {
	env := types.Map{runName: types.Any}
	if b.usesData {
		env["data"] = types.TypeOf([]any{})
	}
	for _, param := range b.params {
		switch {
		case b.aggregate || param.Type.IsArray():
			env[param.Name] = types.TypeOf([]any{})
		case param.Type == column.Object:
			env[param.Name] = types.Any
		default:
			env[param.Name] = types.TypeOf(toBody(column.Value{Type: param.Type}))
		}
	}
	return env
}

func (b *body) compileFor(env types.Map) (*vm.Program, error) {
	var patch bodyPatch
	options := []expr.Option{
		expr.Env(env), expr.MaxNodes(maxBodyNodes), expr.Patch(&patch),
		expr.Function(stepName, func(args ...any) (any, error) { return nil, args[0].(*bodyRun).spend(1) }),
		expr.Function(libraryName, callLibrary),
	}
	// These read the machine's clock or zone, or walk a map in an order that varies.
	for _, name := range []string{"now", "date", "timezone", "keys", "values", "toPairs"} {
		options = append(options, expr.DisableBuiltin(name))
	}
	options = append(options, expr.Function("keys", sortedMap(false)), expr.Function("values", sortedMap(true)))
	program, err := expr.Compile(b.text, options...)
	err = cmp.Or(patch.err, err)
	if err != nil {
		return nil, b.inBody(err, sql.InvalidFunctionDefinition)
	}
	return program, nil
}

// checkResult refuses a body whose type, as far as expr knows it, cannot become the declared one.
func (b *body) checkResult(t reflect.Type) error {
	if t == nil || len(b.results) > 1 || b.results[0].Type == column.Object {
		return nil
	}
	sample, ok := plainValue(reflect.Zero(t).Interface())
	if !ok || sample.Null {
		return nil
	}
	want := b.results[0].Type
	fits := assignable(sample.Type, want)
	if sample.Type == column.String { // which may spell a time, an array or JSON
		fits = want.IsDecimal() || !want.IsNumber() && want != column.Bool
	}
	if !fits {
		return b.inBody(fmt.Errorf("the body gives %s, but the result is declared as %s", sample.Type, want), sql.InvalidFunctionDefinition)
	}
	return nil
}

// bodyPatch counts the turns of loops, and sends calls that expr does not know to the library.
type bodyPatch struct{ err error }

func (p *bodyPatch) Visit(node *ast.Node) {
	refuse := func(what string) {
		p.err = cmp.Or[error](p.err,
			&file.Error{Location: (*node).Location(), Message: what + " depends on more than the arguments; pass its value in"})
	}
	switch n := (*node).(type) {
	case *ast.PredicateNode:
		step := &ast.CallNode{Callee: &ast.IdentifierNode{Value: stepName}, Arguments: []ast.Node{&ast.IdentifierNode{Value: runName}}}
		step.SetLocation(n.Node.Location())
		n.Node = &ast.SequenceNode{Nodes: []ast.Node{step, n.Node}}
	case *ast.IdentifierNode:
		if n.Value == "$env" {
			refuse(n.Value)
		}
	case *ast.MemberNode:
		if name, ok := n.Property.(*ast.StringNode); ok && name.Value == "Local" {
			refuse(name.Value)
		}
	case *ast.CallNode:
		callee, ok := n.Callee.(*ast.IdentifierNode)
		if !ok || callee.Value == "keys" || callee.Value == "values" || !IsFunction(callee.Value) {
			return
		}
		if slices.ContainsFunc(lookup(callee.Value).overloads, func(o *overload) bool { return o.traits&volatile != 0 }) {
			refuse(callee.Value + "()")
		}
		n.Arguments = append([]ast.Node{&ast.IdentifierNode{Value: runName}, &ast.StringNode{Value: callee.Value}}, n.Arguments...)
		callee.Value = libraryName
	}
}

// callLibrary gets the run, a function's name and its arguments.
func callLibrary(given ...any) (any, error) {
	args, err := mapAll(given[2:], func(arg any) (*Expr, error) {
		value, err := fromBody(arg, column.Unknown)
		e := Constant(value)
		e.untyped = value.Type == column.String
		return e, err
	})
	if err != nil {
		return nil, err
	}
	e, err := new(Binder).builtin(sql.Pos{}, given[1].(string), args...)
	if err == nil && e.form != constantForm {
		err = whyNotFolded(e)
		err = cmp.Or(err, problem(sql.DataException, "%s cannot be computed from these arguments alone", given[1]))
	}
	if err != nil {
		return nil, err
	}
	if err := given[0].(*bodyRun).spend(len(e.value.Text) / bytesPerStep); err != nil {
		return nil, err
	}
	return toBody(e.value), nil
}

// whyNotFolded returns the failure of a call whose arguments are constants.
func whyNotFolded(e *Expr) error {
	if _, isControl := e.callee.(control); isControl {
		return nil
	}
	_, err := fold(e, e.callee.overload())
	return err
}

// sortedMap returns the function keys, or values, which lists a map in the order of its keys.
func sortedMap(values bool) func(...any) (any, error) {
	return func(args ...any) (any, error) {
		if len(args) != 1 || reflect.ValueOf(args[0]).Kind() != reflect.Map {
			return nil, errors.New("keys and values take one map")
		}
		m := reflect.ValueOf(args[0])
		keys := m.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int {
			return strings.Compare(fmt.Sprintf("%v %[1]T", a.Interface()), fmt.Sprintf("%v %[1]T", b.Interface()))
		})
		list := make([]any, len(keys))
		for i, key := range keys {
			if values {
				list[i] = m.MapIndex(key).Interface()
			} else {
				list[i] = key.Interface()
			}
		}
		return list, nil
	}
}

// inline lowers a body of + - * / on doubles, or returns nil.
func (b *body) inline(n ast.Node) *Expr {
	switch n := n.(type) {
	case *ast.IntegerNode:
		return Constant(column.DoubleValue(float64(n.Value)))
	case *ast.FloatNode:
		return Constant(column.DoubleValue(n.Value))
	case *ast.IdentifierNode:
		if i := b.params.Index(n.Value); i >= 0 && b.params[i].Type == column.Double {
			return Column(i, column.Double)
		}
	case *ast.BinaryNode:
		_, known := bodyOperations[n.Operator]
		left, right := b.inline(n.Left), b.inline(n.Right)
		if known && left != nil && right != nil {
			return newCall(sql.Pos{}, bodyOperator(n.Operator).overload(), column.Double, left, right)
		}
	}
	return nil
}

var bodyOperations = map[string]operation{"+": addition, "-": subtraction, "*": multiplication, "/": division}

// bodyOperator is arithmetic on doubles as expr does it, where a division by zero is no error.
type bodyOperator string

func (c bodyOperator) overload() *overload {
	op := bodyOperations[string(c)]
	return fn2(op.real).fast(binaryLoop(floats, floats, op.realLoop)).implements(c, string(c))
}
