package aggregate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// Call is a checked call of an aggregate, with one result.
type Call struct {
	Name string
	Type column.Type
	// Meaning names the call's state, as in "sum(qty)". It is the same however the call is spelled.
	Meaning string
	// Args are what it reads of each row: its arguments, its order by, its filter.
	// A planner may replace one by an equal expression over other columns.
	Args []*scalar.Expr
	// PerRow is set if the result depends on the row that asks, as that of rank does.
	PerRow bool

	fn         *function
	pos        sql.Pos
	inSQL      bool
	values     int // how many of Args are arguments
	strict     int // a row counts only if so many of the first are not null
	distinct   bool
	filtered   bool
	descending bool // within group (order by ... desc)
	orderBy    []column.SortKey
	setting    column.Value // a constant argument, such as k
}

// Pos returns where the call is first written.
func (c *Call) Pos() sql.Pos { return c.pos }

// describe works out the Meaning. result tells the results of a user's aggregate apart.
func (c *Call) describe(result int, text func(*scalar.Expr) string) string {
	var parts []string
	for _, arg := range c.Args[:c.values] {
		parts = append(parts, text(arg))
	}
	if c.setting != (column.Value{}) {
		parts = append(parts, c.setting.String())
	}
	inside := strings.Join(parts, ", ")
	if c.distinct {
		inside = "distinct " + inside
	}
	for _, key := range c.orderBy {
		inside += fmt.Sprintf(" order by %s (desc %t, nulls first %t)", text(c.Args[key.Column]), key.Desc, key.NullsFirst)
	}
	meaning := sql.Fold(c.Name) + "(" + inside + ")"
	if c.descending {
		meaning += " desc"
	}
	if c.filtered {
		meaning += " filter " + text(c.Args[len(c.Args)-1])
	}
	if result > 0 {
		meaning += " result " + strconv.Itoa(result+1)
	}
	return meaning
}

// KeepsRows reports whether the call's state grows with rows that never leave.
func (c *Call) KeepsRows() bool { return c.fn.keepsRows || c.distinct || len(c.orderBy) > 0 }

func (c *Call) argumentSchema() column.Schema {
	schema := make(column.Schema, len(c.Args))
	for i, arg := range c.Args {
		schema[i].Type = arg.Type
	}
	return schema
}

// newState returns the function's own state if it has one for the job, and otherwise a replay.
func (c *Call) newState(removal Removal, env *scalar.Env) state {
	if c.fn.forever {
		removal = Never
	}
	if len(c.orderBy) > 0 || removal != Never && (c.fn.addOnly || c.distinct && c.fn.ordered) {
		return newReplay(c, removal, c.ownState(Never, env))
	}
	return c.ownState(removal, env)
}

func (c *Call) ownState(removal Removal, env *scalar.Env) state {
	if !c.distinct {
		return c.fn.state(job{c, removal, env})
	}
	if removal != Never {
		removal = AnyOrder // a value leaves with the last of its rows
	}
	return newDistinct(c, c.fn.state(job{c, removal, env}))
}
