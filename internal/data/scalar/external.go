package scalar

import (
	"errors"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// SomeFailed is the error of an External that has given every row a cell, and fails only these.
type SomeFailed []Failure

func (some SomeFailed) Error() string { return some[0].Err.Error() }
func (some SomeFailed) Unwrap() error { return some[0].Err }

// externalCallee calls own, or without it what the Env provides under the name.
type externalCallee struct {
	name string
	own  *externalFunc
}

func (c externalCallee) overload() *overload {
	name := c.name
	run := func(s *site, args []column.Vector, rows int) error {
		out := &s.out
		var fn externalFunc
		if c.own != nil {
			fn = *c.own
		} else {
			fn = s.env().provided[name]
		}
		if fn == nil {
			return problem(sql.FeatureNotSupported, "%s cannot be computed here", name)
		}
		out.Reset()
		err := fn(args, rows, out)
		if err == nil && out.Len() != rows {
			return problem(sql.InternalError, "%s gave %d values for %d rows", name, out.Len(), rows)
		}
		return err
	}
	row := func(s *site, values []column.Value) (column.Value, error) {
		args := make([]column.Vector, len(values))
		for i, value := range values {
			args[i].Type = value.Type
			args[i].Append(value)
		}
		if err := run(s, args, 1); err != nil {
			return null, err
		}
		return s.out.Value(0), nil
	}
	return &overload{callee: c, name: name, traits: volatile | costly | seesNulls, row: row, kernel: func(s *site) kernel {
		views := make([]column.Vector, len(s.call.args))
		return func(args []*column.Vector) {
			for i, arg := range args {
				views[i] = *arg
			}
			err := run(s, views, len(s.live))
			if some, ok := errors.AsType[SomeFailed](err); ok {
				for _, failure := range some {
					s.fail(s.live[failure.Row], failure.Err)
				}
			} else if err != nil {
				s.out.Resize(len(s.live))
				for _, i := range s.live {
					s.fail(i, err)
				}
			}
		}
	}}
}

// External returns an expression that its caller computes. fn gets only the rows
// that reach it, null arguments included, and appends a cell for each to out,
// which is empty. An error other than SomeFailed fails all of those rows.
// The expression holds fn, so a plan that must be plain data uses [Provided].
func External(name string, result column.Type, args []*Expr, fn func(args []column.Vector, rows int, out *column.Vector) error) *Expr {
	return newCall(sql.Pos{}, externalCallee{name, &fn}.overload(), result, args...)
}

type externalFunc = func(args []column.Vector, rows int, out *column.Vector) error

// Provided is External for a plan that several engines may run. Each gives the
// function, under the same name, to the Env that the expression runs in.
func Provided(name string, result column.Type, args []*Expr) *Expr {
	return newCall(sql.Pos{}, externalCallee{name: name}.overload(), result, args...)
}

// Provide sets the function of a Provided expression.
func (e *Env) Provide(name string, fn externalFunc) {
	if e.provided == nil {
		e.provided = map[string]externalFunc{}
	}
	e.provided[name] = fn
}
