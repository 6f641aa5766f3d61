// Package macro replaces the calls of macros in a statement by what they stand for, before it is bound.
//
// This package is part of the engine. Programs use the root package, freshet.
package macro

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/sql"
)

// maxNodes bounds what the macros of one statement may grow to, since each can double its argument.
const maxNodes = 100_000

// Expand returns a statement without calls of macros, and the definitions of those that it had.
// The given statement is left as it is. A macro can call only earlier ones, so expansion ends.
func Expand(c *catalog.Catalog, statement sql.Statement) (sql.Statement, []*catalog.Definition, error) {
	x := &expander{catalog: c}
	switch s := statement.(type) {
	case *sql.StreamQuery:
		statement = x.query(s)
	case *sql.Partition:
		partition := *s
		partition.Queries = slices.Clone(s.Queries)
		for i, q := range s.Queries {
			partition.Queries[i] = x.query(q)
		}
		partition.Keys = replace(s.Keys, x.call)
		statement = &partition
	default:
		if c.HasMacros() {
			statement = replace(statement, x.call)
		}
	}
	return statement, x.used, x.err
}

// expander holds what the expansion of one statement has found so far.
type expander struct {
	catalog *catalog.Catalog
	used    []*catalog.Definition
	nodes   int
	err     error // the first

	inQuery *sql.StreamQuery
	columns []sql.LetColumn // for the calls in that query of macros with a window of their own
}

func (x *expander) query(q *sql.StreamQuery) *sql.StreamQuery {
	if q.Position().Level() < sql.Level2 {
		return q
	}
	x.inQuery = q
	x.columns = nil
	expanded := *replace(q, x.call)
	x.inQuery = nil
	if x.columns != nil {
		expanded.Let = slices.Concat(expanded.Let, x.columns)
	}
	expanded.Items = slices.Clone(expanded.Items)
	for i, item := range q.Items { // a column keeps the name of the macro
		if call, ok := item.Expr.(*sql.Call); ok && item.Aliases == nil && expanded.Items[i].Expr != item.Expr {
			expanded.Items[i].Alias = cmp.Or(item.Alias, call.Name)
		}
	}
	return &expanded
}

// call returns what an expression stands for, whose parts have been expanded already.
func (x *expander) call(e sql.Expr) sql.Expr {
	call, isCall := e.(*sql.Call)
	if !isCall || call.Namespace.Text != "" || x.err != nil {
		return e
	}
	m := x.find(call)
	if m == nil {
		return e
	}
	if len(call.Args) != len(m.Params) || call.Star || call.Distinct || call.Filter != nil || call.Over != nil || call.OrderBy != nil {
		x.err = sql.Errorf(call.Pos, sql.UndefinedFunction, "%s takes %d arguments, and nothing else", call.Name.Text, len(m.Params))
		return e
	}
	fill := func(e sql.Expr) sql.Expr {
		if name, ok := e.(*sql.Column); ok { // Check has seen to it that each is a parameter
			return call.Args[parameterNamed(m, name.Name.Text)]
		}
		return x.call(e)
	}
	body := replace(m.Body, fill)
	x.count(call, body)
	if m.Over == nil || x.err != nil {
		return body
	}
	over := *replace(m.Over, fill)
	over.Size = x.sizeOf(m, call)
	return x.addColumn(call, body, &over)
}

// find returns the macro that a call names, or nil. A user's function hides a built-in macro.
func (x *expander) find(call *sql.Call) *sql.Macro {
	d := x.catalog.FunctionDefinition(call.Name.Text)
	if d == nil && x.inQuery != nil {
		return builtIn(call)
	}
	if d == nil || d.Macro == nil {
		return nil
	}
	if !slices.Contains(x.used, d) {
		x.used = append(x.used, d)
	}
	return d.Macro
}

func (x *expander) count(call *sql.Call, body sql.Expr) {
	sql.Walk(body, func(sql.Expr) bool {
		x.nodes++
		return x.nodes <= maxNodes
	})
	if x.nodes > maxNodes && x.err == nil {
		x.err = sql.Errorf(call.Pos, sql.StatementTooComplex, "the macros of this statement grow to more than %d terms", maxNodes).
			WithHint("give an inner call a let column of its own")
	}
}

// sizeOf returns the size of a macro's window, which may be one of its arguments.
func (x *expander) sizeOf(m *sql.Macro, call *sql.Call) *sql.Literal {
	if m.Over.Size == nil || m.Over.Size.Kind != sql.ParameterLiteral {
		return m.Over.Size
	}
	wanted, example := sql.DurationLiteral, "5 min"
	if m.Over.Kind == sql.LastRows || m.Over.Kind == sql.EveryRows {
		wanted, example = sql.IntLiteral, "20"
	}
	arg := call.Args[parameterNamed(m, m.Over.Size.Text)]
	size, isLiteral := arg.(*sql.Literal)
	if !isLiteral || size.Kind != wanted {
		x.err = sql.Errorf(arg.Position(), sql.InvalidParameterValue,
			"%s of %s is the size of a window, so it must be written out, such as %s", m.Over.Size.Text, call.Name.Text, example)
	}
	return size
}

// addColumn gives the query a let column with a window, and returns its name.
func (x *expander) addColumn(call *sql.Call, value sql.Expr, over *sql.Over) sql.Expr {
	if x.inQuery == nil || x.inQuery.Section != nil {
		x.err = cmp.Or(x.err, error(sql.Errorf(call.Pos, sql.WindowingError,
			"%s has a window of its own, so it works only in a streaming query that could have a let", call.Name.Text)))
		return call
	}
	name := sql.Name{Pos: call.Pos, Text: fmt.Sprintf("%s #%d", call.Name.Text, len(x.columns)+1)}
	x.columns = append(x.columns, sql.LetColumn{Name: name, Expr: value, Over: over, Hidden: true})
	return &sql.Column{Pos: call.Pos, Name: name}
}

func parameterNamed(m *sql.Macro, name string) int {
	return slices.IndexFunc(m.Params, func(parameter sql.Name) bool { return parameter.Is(name) })
}

// Check refuses a macro that reads anything but its parameters, or calls what is not defined yet.
// isFunction reports whether a call names a function, an aggregate or an earlier macro.
func Check(m *sql.Macro, isFunction func(*sql.Call) bool) error {
	var err error
	note := func(pos sql.Pos, format, name string) {
		if err == nil {
			err = sql.Errorf(pos, sql.InvalidObjectDefinition, format, name)
		}
	}
	const noParameter = "the macro has no parameter %q, and can read nothing else"
	for i, parameter := range m.Params {
		if parameterNamed(m, parameter.Text) != i {
			note(parameter.Pos, "the parameter %q is repeated", parameter.Text)
		}
	}
	replace(m, func(e sql.Expr) sql.Expr {
		switch e := e.(type) {
		case *sql.Column:
			if e.Qualifier.Text != "" || parameterNamed(m, e.Name.Text) < 0 {
				note(e.Pos, noParameter, sql.Format(e))
			}
		case *sql.Call:
			if e.Namespace.Text == "" && !isFunction(e) && builtIn(e) == nil {
				note(e.Pos, "there is no function or earlier macro %s", e.Name.Text)
			}
		}
		return e
	})
	if m.Over != nil && m.Over.Size != nil && m.Over.Size.Kind == sql.ParameterLiteral && parameterNamed(m, m.Over.Size.Text) < 0 {
		note(m.Over.Size.Pos, noParameter, m.Over.Size.Text)
	}
	return err
}
