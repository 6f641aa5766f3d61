package sqlplan

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// calls is a set of the kinds of call that need an operator of their own.
type calls uint8

const (
	aggregates calls = 1 << iota
	windows
	sets
)

// spelling is a call as it was written. A repeated call is computed once.
type spelling struct {
	syntax *sql.Call
	folded string // tells most calls apart much faster than sql.Equal does
}

func spell(call *sql.Call) spelling { return spelling{call, sql.FoldCall(sql.Format(call))} }

func (s spelling) is(other spelling) bool {
	return s.folded == other.folded && sql.Equal(s.syntax, other.syntax)
}

// clause binds the expressions of one part of a statement.
type clause struct {
	*planner
	name    string
	names   *namespace
	binder  *scalar.Binder
	allowed calls
	found   *selection // takes the allowed calls
	// distinctRow is that of count(distinct (a, b)), the one place where a row is a value.
	distinctRow *sql.Row
}

func (p *planner) newClause(name string, s *namespace) *clause {
	c := &clause{planner: p, name: name, names: s}
	c.binder = &scalar.Binder{Dialect: scalar.SQL, Intercept: c.intercept, User: p.env.User, Params: p.env.Params}
	c.binder.Column = func(ref *sql.Column) (*scalar.Expr, error) { return p.resolve(s, ref) }
	return c
}

// collect allows some kinds of call, which go into a selection.
func (c *clause) collect(into *selection, allowed calls) *clause {
	c.found = into
	c.allowed = allowed
	return c
}

func (c *clause) as(name string) *clause { return c.within(name, c.allowed) }

// within returns a clause for a part of c, where no other calls than these are allowed.
func (c *clause) within(name string, allowed calls) *clause {
	return c.newClause(name, c.names).collect(c.found, c.allowed&allowed)
}

// conditions binds a condition, which may be nil, and splits it at each and.
func (c *clause) conditions(e sql.Expr) ([]*scalar.Expr, error) {
	if e == nil {
		return nil, nil
	}
	condition, err := c.binder.Condition(e)
	return plan.Conjuncts(condition), err
}

func (c *clause) intercept(e sql.Expr) (*scalar.Expr, error) {
	switch e := e.(type) {
	case *sql.Subquery:
		return c.subqueryOnce(e)
	case *sql.Quantified:
		if e.Query != nil {
			return c.quantified(e)
		}
	case *sql.Binary:
		if comparesRowWithSubquery(e) {
			return c.rowComparison(e)
		}
	case *sql.Field:
		return c.field(e)
	case *sql.Row:
		if e == c.distinctRow {
			return c.rowValue(e)
		}
	case *sql.Call:
		if value, err := c.call(e); value != nil || err != nil {
			return value, err
		}
	}
	if c.env.Intercept == nil {
		return nil, nil
	}
	return c.env.Intercept(c.binder, e)
}

// call binds the calls that the library of scalar functions does not know, and declines the others.
func (c *clause) call(call *sql.Call) (*scalar.Expr, error) {
	name := sql.FoldCall(call.Name.Text)
	switch {
	case call.Over != nil:
		return c.window(call)
	case c.isAggregate(call) && (windowFunctions[name].signature == "" || len(call.Args) > 0):
		results, err := c.aggregate(call, 1)
		if err != nil {
			return nil, err
		}
		return results[0], nil
	case windowFunctions[name].signature != "":
		return nil, sql.Errorf(call.Pos, sql.WrongObjectType, "window function %s requires an over clause", call.Name.Text)
	case name == "grouping":
		return c.groupingCall(call)
	case c.setFunction(call) != nil:
		return c.setValue(call)
	case len(call.Args) == 0 && (name == "rowid" || name == "eventtimestamp"):
		return c.rowProperty(call, name == "rowid")
	case len(call.Args) == 1 && name == "rowtojson":
		return c.binder.Bind(call.Args[0])
	}
	return nil, nil
}

// rowProperty binds row_id() or eventTimestamp().
func (c *clause) rowProperty(call *sql.Call, isID bool) (*scalar.Expr, error) {
	if len(c.names.tables) != 1 || c.names.tables[0].scan == nil {
		return nil, sql.Errorf(call.Pos, sql.FeatureNotSupported, "%s() needs a from clause of one stream", call.Name.Text).
			WithHint("select it in a subquery of that stream")
	}
	id := c.names.tables[0].scan.Arrival
	if isID {
		id = c.names.tables[0].scan.RowID
	}
	return c.readAt(id, call.Pos), nil
}

func (c *clause) field(e *sql.Field) (*scalar.Expr, error) {
	record, err := c.binder.Bind(e.X)
	if err != nil {
		return nil, err
	}
	fields := c.records[record]
	if fields == nil {
		return c.binder.Apply(e.Pos, string(sql.JSONGet), record, scalar.Constant(column.StringValue(e.Name.Text)))
	}
	if found := named(fields, e.Name); len(found) > 0 {
		return c.readOutput(found[0], e.Pos), nil
	}
	return nil, sql.Errorf(e.Name.Pos, sql.UndefinedColumn, "the record has no field %q", e.Name.Text).Suggest(e.Name.Text, namesOf(fields))
}

func (c *clause) rowValue(row *sql.Row) (*scalar.Expr, error) {
	fields, err := c.binder.BindAll(row.Fields...)
	if err != nil {
		return nil, err
	}
	return c.binder.Apply(row.Pos, "jsonb_build_array", fields...)
}
