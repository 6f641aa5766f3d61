package bind

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/sql"
)

// selectedAs returns the item of the select list that a bare name stands for, or else e itself.
func selectedAs(q *sql.StreamQuery, e sql.Expr) sql.Expr {
	name, ok := e.(*sql.Column)
	for _, item := range q.Items {
		if ok && name.Qualifier.Text == "" && item.Alias.Is(name.Name.Text) {
			return item.Expr
		}
	}
	return e
}

// SelectsAll reports whether a query has a *, or no select list.
func SelectsAll(q *sql.StreamQuery) bool {
	return q.Items == nil || slices.ContainsFunc(q.Items, isStar)
}

func isStar(item sql.SelectItem) bool {
	_, star := item.Expr.(*sql.Star)
	return star
}

func itemName(item sql.SelectItem) string {
	if item.Alias.Text != "" {
		return item.Alias.Text
	}
	switch e := item.Expr.(type) {
	case *sql.Column:
		return e.Name.Text
	case *sql.Call:
		return e.Name.Text
	}
	return sql.Format(item.Expr)
}

func formatAll(list []sql.Expr) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = sql.Format(e)
	}
	return strings.Join(texts, ", ")
}

// laterClauses lists the expressions of a query that come after its input and its let.
func laterClauses(q *sql.StreamQuery) []sql.Expr {
	list := slices.Concat(q.GroupBy, []sql.Expr{q.Where, q.Having})
	for _, item := range q.Items {
		list = append(list, item.Expr)
	}
	for _, item := range q.OrderBy {
		list = append(list, item.Expr)
	}
	return list
}

// middleClauses lists the expressions of a query's cross section or let.
func middleClauses(q *sql.StreamQuery) (list []sql.Expr) {
	if q.Section != nil {
		list = append(list, q.Section.Keys...)
	}
	for _, c := range q.Let {
		list = append(list, c.Expr)
		if c.Over != nil {
			list = append(append(list, c.Over.By...), c.Over.Until)
		}
	}
	return list
}

func isWindow(step sql.Step) bool { return step.Kind == sql.WindowStep }

// includes reports whether a node is an expression or a part of it.
func includes(e, part sql.Expr) (found bool) {
	sql.Walk(e, func(e sql.Expr) bool {
		found = found || e == part
		return !found
	})
	return found
}
