package bind

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// maxSearches bounds the uses of "in" on tables in one query. Each later node compiles them all.
const maxSearches = 100

// bindInTable binds (cond) in T. The parts of cond that do not read T are bound by
// outer, and their values make the row that probes the table.
func bindInTable(b *queryBinder, outer *scalar.Binder, e *sql.InTable) (*scalar.Expr, error) {
	t, err := b.relation(sql.RelationName{Name: e.Table})
	if err != nil {
		return nil, err
	}
	if !holdsRows(t) {
		return nil, sql.Errorf(e.Table.Pos, sql.WrongObjectType, "%s %q is not a table, so \"in\" cannot search it", t.Kind, t.Name)
	}
	if len(b.searches) >= maxSearches {
		return nil, sql.Errorf(e.Pos, sql.StatementTooComplex, "a query can search tables with \"in\" at most %d times", maxSearches)
	}
	condition := searchCondition(outer, t, e)
	parts := outerParts(outer, t, condition)
	args, probing := make([]*scalar.Expr, len(parts)), make(column.Schema, len(parts))
	for i, part := range parts {
		args[i], err = outer.Bind(part)
		if err != nil {
			return nil, err
		}
		probing[i] = column.Field{Name: sql.Format(part), Type: args[i].Type}
	}
	pair := rows{fields: slices.Concat(make([]field, len(parts)), b.hideUnseen(t, sql.Name{}))}
	binder := intercepting(b.binder(pair), func(e sql.Expr) (*scalar.Expr, error) {
		if i := slices.Index(parts, e); i >= 0 {
			return scalar.Column(i, args[i].Type), nil
		}
		return nil, nil
	})
	search := plan.Search{Function: fmt.Sprintf("in_%s_%d", t.Name, len(b.searches)+1), Lookup: newLookup(probing, t.Schema, t)}
	search.Label = t.Name
	err = require(&search.Lookup, binder, condition)
	if err != nil {
		return nil, err
	}
	b.searches = append(b.searches, search)
	return scalar.Provided(search.Function, column.Bool, args), nil
}

// searchCondition reads x in T, where x is no condition, as asking for the primary key x.
func searchCondition(outer *scalar.Binder, t *catalog.Relation, e *sql.InTable) sql.Expr {
	if key, err := outer.Bind(e.Cond); err != nil || key.Type == column.Bool || len(t.PrimaryKey) != 1 {
		return e.Cond
	}
	own := &sql.Column{Pos: e.Pos, Qualifier: e.Table, Name: sql.Name{Pos: e.Pos, Text: t.Schema[t.PrimaryKey[0]].Name}}
	return &sql.Binary{Pos: e.Pos, Op: sql.Eq, Left: own, Right: e.Cond}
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
