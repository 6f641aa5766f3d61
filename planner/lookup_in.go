package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/probe"
	"github.com/freshet-sql/freshet/sql"
)

// maxSearches bounds the uses of "in" on tables in one query. Each later node compiles them all.
const maxSearches = 100

// inTable binds (cond) in T. The parts of cond that do not read T are bound by
// outer, and their values make the row that probes the table.
func (b *builder) inTable(outer *scalar.Binder, e *sql.InTable) (*scalar.Expr, error) {
	t, err := b.relation(sql.RelationName{Name: e.Table})
	if err != nil {
		return nil, err
	}
	if !holdsRows(t) {
		return nil, sql.Errorf(e.Table.Pos, sql.WrongObjectType, "%s %q is not a table, so \"in\" cannot search it", t.Kind, t.Name)
	}
	if len(b.query.searches) >= maxSearches {
		return nil, sql.Errorf(e.Pos, sql.StatementTooComplex, "a query can search tables with \"in\" at most %d times", maxSearches)
	}
	condition := searchCondition(outer, t, e)
	parts := outerParts(outer, t, condition)
	args, probing := make([]*scalar.Expr, len(parts)), make(column.Schema, len(parts))
	for i, part := range parts {
		if args[i], err = outer.Bind(part); err != nil {
			return nil, err
		}
		probing[i] = column.Field{Name: sql.Format(part), Type: args[i].Type}
	}
	pair := rows{fields: slices.Concat(make([]field, len(parts)), fieldsAs(t, sql.Name{}))}
	binder := intercepting(b.binder(pair), func(e sql.Expr) (*scalar.Expr, error) {
		if i := slices.Index(parts, e); i >= 0 {
			return scalar.Column(i, args[i].Type), nil
		}
		return nil, nil
	})
	var m match
	if err := m.require(binder, condition); err != nil {
		return nil, err
	}
	lookup, how := m.lookup(probing, heldIn(t))
	exists := probe.Exists{Name: fmt.Sprintf("in_%s_%d", t.Name, len(b.query.searches)+1), Holder: t.Node, Lookup: lookup}
	b.query.searches = append(b.query.searches, &search{Exists: exists, detail: "(" + t.Name + " " + how + ")"})
	return scalar.Provided(exists.Name, column.Bool, args), nil
}

// searchCondition reads x in T, where x is no condition, as asking for the primary key x.
func searchCondition(outer *scalar.Binder, t *catalog.Relation, e *sql.InTable) sql.Expr {
	if key, err := outer.Bind(e.Cond); err != nil || key.Type == column.Bool || len(t.PrimaryKey) != 1 {
		return e.Cond
	}
	own := &sql.Column{Pos: e.Pos, Qualifier: e.Table, Name: sql.Name{Pos: e.Pos, Text: t.Schema[t.PrimaryKey[0]].Name}}
	return &sql.Binary{Pos: e.Pos, Op: sql.Eq, Left: own, Right: e.Cond}
}

// search is an "in" that has been bound.
type search struct {
	probe.Exists
	detail string // for explain, until a node has shown it
}

// allowSearches lets a node compute the searches that its query has bound so far.
func (q *query) allowSearches(node *operators.Node) {
	for _, s := range q.searches {
		if !slices.Contains(node.Reads, s.Holder) {
			node.Reads = append(node.Reads, s.Holder)
		}
		node.Detail, s.detail = strings.TrimSpace(node.Detail+" "+s.detail), ""
		node.Provides = append(node.Provides, s.Exists)
	}
}

// outerParts returns the columns and calls of a condition that do not read the table.
// A bare name is the table's only if outer does not know it.
func outerParts(outer *scalar.Binder, t *catalog.Relation, condition sql.Expr) (parts []sql.Expr) {
	readsTable := func(e sql.Expr) (found bool) {
		sql.Walk(e, func(e sql.Expr) bool {
			if c, ok := e.(*sql.Column); ok {
				_, unknown := outer.Bind(c)
				found = found || c.Qualifier.Is(t.Name) || c.Qualifier.Text == "" && unknown != nil && t.Schema.Index(c.Name.Text) >= 0
			}
			return !found
		})
		return found
	}
	sql.Walk(condition, func(e sql.Expr) bool {
		switch e.(type) {
		case *sql.Column, *sql.Call, *sql.InTable:
			if !readsTable(e) {
				parts = append(parts, e)
				return false
			}
		}
		return true
	})
	return parts
}
