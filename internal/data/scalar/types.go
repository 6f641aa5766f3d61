package scalar

import (
	"maps"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

var typeNames = func() map[string]column.Type {
	names := map[string]column.Type{}
	for t, spellings := range map[column.Type]string{
		column.Bool:      "bool,boolean",
		column.Int:       "int,integer,int4,int2,smallint",
		column.Long:      "long,bigint,int8,oid",
		column.Float:     "float,real,float4",
		column.Double:    "double,double precision,float8,numeric,decimal",
		column.String:    "string,text,varchar,symbol,character varying,character,char,bpchar,name,uuid",
		column.Timestamp: "timestamp,timestamptz,timestamp with time zone,timestamp without time zone",
		column.Date:      "date",
		column.Time:      "time,time without time zone",
		column.Interval:  "interval",
		column.Object:    "object,json,jsonb",
	} {
		for name := range strings.SplitSeq(spellings, ",") {
			names[name] = t
		}
	}
	return names
}()

// ResolveType returns the type that a name stands for.
func ResolveType(name sql.TypeName) (column.Type, error) {
	t, ok := typeNames[name.Name]
	switch {
	case !ok:
		return 0, sql.Errorf(name.Pos, sql.UndefinedObject, "there is no type %q", name.Name).
			WithHint("the types are bool, int, long, float, double, string, timestamp, date, time, interval and object").
			Suggest(name.Name, slices.Collect(maps.Keys(typeNames)))
	case name.Array:
		return column.ArrayOf(t), nil
	}
	return t, nil
}

// typeArgument reads a type that is named in quotes, as in convert(x, 'long').
func typeArgument(e *Expr) (column.Type, error) {
	value, ok := e.AsConstant()
	if !ok || value.Null || value.Type != column.String {
		return 0, sql.Errorf(e.Pos, sql.DatatypeMismatch, "expected the name of a type in quotes, such as 'long'")
	}
	return TypeNamed(e.Pos, value.Text)
}

// TypeNamed is ResolveType for a name in a string, such as 'double[]'.
func TypeNamed(pos sql.Pos, text string) (column.Type, error) {
	name, isArray := strings.CutSuffix(sql.Fold(strings.TrimSpace(text)), "[]")
	return ResolveType(sql.TypeName{Pos: pos, Name: name, Array: isArray})
}

// ResolveColumns checks the names and types of a definition's columns or parameters.
func ResolveColumns(defs []sql.ColumnDef) (schema column.Schema, err error) {
	for _, def := range defs {
		if schema.Index(def.Name.Text) >= 0 {
			return nil, sql.Errorf(def.Name.Pos, sql.DuplicateColumn, "column %q is repeated", def.Name.Text)
		}
		t, err := ResolveType(def.Type)
		if err != nil {
			return nil, err
		}
		schema = append(schema, column.Field{Name: def.Name.Text, Type: t})
	}
	return schema, nil
}
