package sqlplan

import (
	"cmp"

	"github.com/freshet-sql/freshet/sql"
)

// itemName returns the name that PostgreSQL gives a column of the result. Only
// the spelling differs: a column keeps that of its definition.
func (c *clause) itemName(entry sql.SelectItem) string {
	if entry.Alias.Text != "" {
		return entry.Alias.Text
	}
	if ref, ok := entry.Expr.(*sql.Column); ok {
		for _, t := range c.names.tables {
			if found := named(t.columns, ref.Name); len(found) > 0 && (ref.Qualifier.Text == "" || ref.Qualifier.Is(t.name.Text)) {
				return found[0].name
			}
		}
	}
	name, _ := impliedName(entry.Expr)
	return cmp.Or(name, "?column?")
}

// typeNames has PostgreSQL's own names of the types that SQL spells otherwise.
var typeNames = map[string]string{
	"int": "int4", "integer": "int4", "bigint": "int8", "long": "int8", "smallint": "int2", "boolean": "bool",
	"real": "float4", "float": "float8", "double": "float8", "double precision": "float8", "decimal": "numeric",
	"string": "text", "character varying": "varchar", "char": "bpchar", "character": "bpchar",
	"timestamp with time zone": "timestamptz", "timestamp without time zone": "timestamp", "time without time zone": "time",
}

// impliedName says also whether the name is firm: a cast or case names only what has no firm one.
func impliedName(e sql.Expr) (name string, firm bool) {
	switch e := e.(type) {
	case *sql.Column:
		return e.Name.Text, true
	case *sql.Field:
		return e.Name.Text, true
	case *sql.Call:
		return sql.Fold(e.Name.Text), true
	case *sql.Subscript:
		return impliedName(e.X)
	case *sql.Array:
		return "array", true
	case *sql.Row:
		return "row", true
	case *sql.Cast:
		if name, firm := impliedName(e.X); firm {
			return name, true
		}
		return cmp.Or(typeNames[e.Type.Name], e.Type.Name), false
	case *sql.Case:
		if name, firm := impliedName(e.Else); firm {
			return name, true
		}
		return "case", false
	case *sql.Subquery:
		return subqueryName(e), true
	}
	return "", false
}

func subqueryName(e *sql.Subquery) string {
	switch e.Kind {
	case sql.ExistsSubquery:
		return "exists"
	case sql.ArraySubquery:
		return "array"
	}
	if _, isList := e.Query.Body.(*sql.Values); isList {
		return "column1"
	}
	core, ok := e.Query.Body.(*sql.SelectCore)
	if !ok || len(core.Items) == 0 {
		return ""
	}
	name, _ := impliedName(core.Items[0].Expr)
	return cmp.Or(core.Items[0].Alias.Text, name)
}
