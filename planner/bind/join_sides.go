package bind

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/probe"
	"github.com/freshet-sql/freshet/sql"
)

// sideFields returns the fields of probe.SideColumns, which stand for eventTimestamp(side) and side is null.
// A side that has the name of a column cannot be asked about, since the name means the column.
func sideFields(sides [2]*joinSide, joined rows) []field {
	var fields []field
	for i, s := range sides {
		stamp := unnamedField(probe.SideColumns[2*i].Name, column.Long)
		absent := unnamedField(probe.SideColumns[2*i+1].Name, column.Bool)
		if s.in != nil {
			name := &sql.Column{Name: sql.Name{Text: cmp.Or(s.in.Alias.Text, s.in.Stream.Name.Text)}}
			if joined.schema().Index(name.Name.Text) < 0 {
				stamp.spelled = &sql.Call{Name: sql.Name{Text: "eventTimestamp"}, Args: []sql.Expr{name}}
				absent.spelled = &sql.IsNull{X: name}
			}
		}
		fields = append(fields, stamp, absent)
	}
	return fields
}

// mentionsAny reports whether the clauses after a query's input spell any of some fields.
func mentionsAny(q *sql.StreamQuery, fields []field) bool {
	found := false
	for _, clause := range slices.Concat(middleClauses(q), laterClauses(q)) {
		sql.Walk(clause, func(e sql.Expr) bool {
			if test, ok := e.(*sql.IsNull); ok {
				e = &sql.IsNull{X: test.X} // also for is not null
			}
			found = found || rows{fields: fields}.spelledAs(e) >= 0
			return !found
		})
	}
	return found
}
