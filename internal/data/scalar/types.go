package scalar

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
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
		column.Bytes:     "bytea",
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
	if !ok {
		return 0, sql.Errorf(name.Pos, sql.UndefinedObject, "there is no type %q", name.Name).
			WithHint("the types are bool, int, long, float, double, decimal(p, s), string, bytea, timestamp, date, time, interval and object").
			Suggest(name.Name, slices.Collect(maps.Keys(typeNames)))
	}
	t, err := refine(t, name)
	if name.Array {
		return column.ArrayOf(t), err
	}
	return t, err
}

// refine returns the type that the modifiers of a name make of t. At level 1 they made no difference.
func refine(t column.Type, name sql.TypeName) (column.Type, error) {
	switch {
	case t == column.Bytes:
		return t, sql.Require(name.Pos, sql.Level2, "the type bytea")
	case !name.IsRefined() || name.Pos.Level() < sql.Level2:
		return t, nil
	case t == column.String:
		return column.Char, nil
	case t.IsTemporal():
		return t.InNanos(), nil
	}
	modifiers := append(slices.Clone(name.Modifiers), 0) // decimal(p) means decimal(p, 0)
	precision, scale := modifiers[0], modifiers[1]
	if precision > decimal.MaxDigits || scale > precision {
		return t, nil // no decimal holds it, and the first release took it as a double
	}
	if precision < 1 || len(name.Modifiers) > 2 {
		return t, sql.Errorf(name.Pos, sql.InvalidParameterValue,
			"%s(p, s) has from 1 to %d digits p, of which s lie after the point", name.Name, decimal.MaxDigits)
	}
	return column.DecimalOf(precision, scale), nil
}

// NameOf is the reverse of ResolveType.
func NameOf(t column.Type) sql.TypeName { return typeNameIn(sql.Pos{}, t.String()) }

func typeNameIn(pos sql.Pos, text string) sql.TypeName {
	name := sql.TypeName{Pos: pos}
	name.Name, name.Array = strings.CutSuffix(sql.Fold(strings.TrimSpace(text)), "[]")
	if parts := modifiedName.FindStringSubmatch(name.Name); parts != nil && pos.Level() >= sql.Level2 {
		name.Name = parts[1]
		for _, digits := range parts[2:] {
			if modifier, err := strconv.Atoi(digits); err == nil {
				name.Modifiers = append(name.Modifiers, modifier)
			}
		}
	}
	return name
}

var modifiedName = regexp.MustCompile(`^(\w+) *\( *(\d{1,9}) *(?:, *(\d{1,9}) *)?\)$`)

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
	return ResolveType(typeNameIn(pos, text))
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
