// Package pgcatalog shows Freshet's definitions as PostgreSQL's pg_catalog and information_schema.
//
// The tables are made from the catalog when a statement reads them, and the SQL planner
// queries them like any other. No query is recognised by its text. An object's oid follows
// from its name, so it is the same in every session and after a restart.
package pgcatalog

import (
	"iter"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// Client is the session that is looking.
type Client interface {
	User() string
	Database() string
	IsReadOnly() bool
	// Settings yields names and values.
	Settings() iter.Seq2[string, string]
	Size(relation string) (Size, error)
	// Connections lists those of the server, the client's own among them.
	Connections() []Connection
	PreparedStatements() []PreparedStatement
}

// Size measures the rows that a relation holds.
type Size struct{ Rows, Bytes int64 }

// View is what one statement sees. It costs nothing until it is used.
type View struct {
	catalog   *catalog.Catalog
	client    Client
	statement sql.Statement

	objects *objects // nil until they are asked for
	read    []*table // those that the statement has named so far
	// completed has the columns that the statement matches with the start of a name in lower case.
	completed     []string
	takesOIDArray bool
}

// NewView returns the view of a statement that is about to be planned.
func NewView(c *catalog.Catalog, client Client, statement sql.Statement) *View {
	return &View{catalog: c, client: client, statement: statement}
}

// Table is a table that is computed when it is read.
type Table struct {
	Name   string // with its schema
	Schema column.Schema
	// SystemColumns is how many columns at the end of Schema are not part of *.
	SystemColumns int
	Rows          func() []*column.Batch
}

// Table finds a table. Those of pg_catalog need no schema.
func (v *View) Table(name sql.RelationName) (Table, bool) {
	t := findTable(sql.Fold(name.String()))
	if t == nil {
		return Table{}, false
	}
	if !slices.Contains(v.read, t) {
		v.read = append(v.read, t)
	}
	rows := func() []*column.Batch { return t.rows(v) }
	return Table{Name: t.space.name + "." + t.name, Schema: t.schema, SystemColumns: t.systemColumns, Rows: rows}, true
}

// Bind binds the functions, casts and comparisons that belong to the catalog, and declines anything else.
func (v *View) Bind(b *scalar.Binder, e sql.Expr) (*scalar.Expr, error) {
	switch e := e.(type) {
	case *sql.Call:
		return v.bindCall(b, e)
	case *sql.Cast:
		return v.bindCast(b, e)
	case *sql.Column:
		return v.bindColumn(b, e)
	case *sql.Subscript:
		return v.bindSubscript(b, e)
	case *sql.Binary:
		return v.bindBinary(b, e)
	case *sql.InList:
		return v.bindInList(b, e)
	case *sql.Like:
		return v.bindLike(b, e)
	}
	return nil, nil
}

// TakesOIDArray reports whether a parameter has been cast to oid[]. A driver that asks
// what an array type is can send and read no other array of numbers.
func (v *View) TakesOIDArray() bool { return v.takesOIDArray }

// isShown reports whether e is a whole column of the statement's result, and may be a name there.
// In a set operation it may not if an earlier select has put oids into that column.
func (v *View) isShown(e sql.Expr) bool {
	query, ok := v.statement.(*sql.Select)
	if !ok {
		return false
	}
	lists := selectLists(query)
	for _, items := range lists {
		if i := slices.IndexFunc(items, func(item sql.SelectItem) bool { return item.Expr == e }); i >= 0 {
			return i >= len(lists[0]) || !v.isColumn(lists[0][i].Expr, "oid")
		}
	}
	return false
}

func selectLists(body sql.SelectBody) [][]sql.SelectItem {
	switch body := body.(type) {
	case *sql.Select:
		return selectLists(body.Body)
	case *sql.SetOperation:
		return append(selectLists(body.Left), selectLists(body.Right)...)
	case *sql.SelectCore:
		return [][]sql.SelectItem{body.Items}
	}
	return nil
}
