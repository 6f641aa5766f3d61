package pgcatalog

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// Function is a function of one-off SQL that looks at the catalog or the session.
type Function struct {
	Params   []column.Type // Unknown takes any type
	Optional int           // how many of the last arguments may be left out
	Result   column.Type
	// Volatile keeps a call of constants from being made while the statement is planned.
	Volatile bool
	// Call is not called if the first argument is null: then so is the result.
	Call func(args []column.Value) (column.Value, error)
}

// Bind checks a call of f.
func (f Function) Bind(b *scalar.Binder, call *sql.Call) (*scalar.Expr, error) {
	return f.bindWith(b, call, func(_ int, e sql.Expr) (*scalar.Expr, error) { return b.Bind(e) })
}

func (f Function) bindWith(b *scalar.Binder, call *sql.Call, bind func(place int, e sql.Expr) (*scalar.Expr, error)) (*scalar.Expr, error) {
	if n := len(call.Args); n > len(f.Params) || n < len(f.Params)-f.Optional {
		return nil, sql.Errorf(call.Pos, sql.UndefinedFunction, "function %s does not take %d arguments", call.Name.Text, n)
	}
	args := make([]*scalar.Expr, len(call.Args))
	for i, arg := range call.Args {
		bound, err := bind(i, arg)
		if err == nil && f.Params[i] != column.Unknown {
			bound, err = b.Assign(bound, f.Params[i])
		}
		if err != nil {
			return nil, err
		}
		args[i] = bound
	}
	return f.apply(call.Name.Text, args...)
}

// apply returns a call of f. If it can be made now, that is its result.
func (f Function) apply(name string, args ...*scalar.Expr) (*scalar.Expr, error) {
	values, isConstant := make([]column.Value, len(args)), !f.Volatile
	for i := 0; i < len(args) && isConstant; i++ {
		values[i], isConstant = args[i].AsConstant()
	}
	if isConstant {
		value, err := f.callWith(values)
		return scalar.Constant(value), err
	}
	return scalar.External(name, f.Result, args, func(args []column.Vector, rows int, out *column.Vector) error {
		for row := range rows {
			for i := range args {
				values[i] = args[i].Value(row)
			}
			value, err := f.callWith(values)
			if err != nil {
				return err
			}
			out.Append(value)
		}
		return nil
	}), nil
}

func (f Function) callWith(args []column.Value) (column.Value, error) {
	if len(args) > 0 && args[0].Null {
		return column.NullOf(f.Result), nil
	}
	return f.Call(args)
}

func (v *View) bindCall(b *scalar.Binder, call *sql.Call) (*scalar.Expr, error) {
	name := sql.Fold(call.Name.Text)
	if call.Namespace.Text != "" || b.User(name) != nil {
		return nil, nil
	}
	if kind, ok := strings.CutPrefix(name, "to_"); ok && references[kind] != nil {
		return v.bindLookup(b, call, references[kind])
	}
	if name == "pg_typeof" && len(call.Args) == 1 {
		operand, err := b.Bind(call.Args[0])
		if err != nil {
			return nil, err
		}
		return scalar.Constant(text(typeOf(operand.Type).sqlName)), nil
	}
	f, ok := functions[name]
	if !ok {
		return nil, nil
	}
	bound := Function{Params: f.params, Optional: f.optional, Result: f.result, Volatile: f.volatile}
	bound.Call = func(args []column.Value) (column.Value, error) { return f.call(v, args) }
	return bound.bindWith(b, call, func(place int, e sql.Expr) (*scalar.Expr, error) {
		arg, err := v.bindOperand(b, e)
		if err == nil && place == 0 && f.takesName {
			return references["regclass"].toOID(v, b, arg)
		}
		return arg, err
	})
}
