package pgcatalog

import (
	"fmt"
	"regexp"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/sqlplan"
	"github.com/freshet-sql/freshet/sql"
)

// viewFunction is a Function before it has a View.
type viewFunction struct {
	params    []column.Type
	optional  int
	result    column.Type
	volatile  bool
	takesName bool // the first argument may be the name of a relation
	call      func(*View, []column.Value) (column.Value, error)
}

const anything = column.Unknown

// define makes a function that needs its first argument and may be given the others.
func define(result column.Type, call func(*View, []column.Value) column.Value, params ...column.Type) viewFunction {
	return viewFunction{params: params, optional: max(len(params)-1, 0), result: result,
		call: func(v *View, args []column.Value) (column.Value, error) { return call(v, args), nil }}
}

func fixed(value column.Value, params ...column.Type) viewFunction {
	return define(value.Type, func(*View, []column.Value) column.Value { return value }, params...)
}

// ofOID makes a function of an oid, and of options that it ignores. It gives null for "".
func ofOID(fact func(v *View, id int64) string) viewFunction {
	call := func(v *View, args []column.Value) column.Value { return column.StringOrNull(fact(v, args[0].Word)) }
	return define(column.String, call, column.Long, anything)
}

func ofClass(fact func(*class) string) viewFunction {
	return ofOID(func(v *View, id int64) string { return about(v.class(id), fact) })
}

func ofProcedure(fact func(*procedure) string) viewFunction {
	return ofOID(func(v *View, id int64) string { return about(v.procedure(id), fact) })
}

func (f viewFunction) ofName() viewFunction {
	f.takesName = true
	return f
}

var (
	privilege = define(column.Bool, hasPrivilege, anything, anything, anything, anything)
	size      = viewFunction{params: []column.Type{column.Long}, result: column.Long, volatile: true, takesName: true, call: relationSize}
)

var functions = map[string]viewFunction{
	"format_type":     define(column.String, formatType, column.Long, anything),
	"obj_description": ofOID(description),
	"current_schemas": define(column.ArrayOf(column.String), currentSchemas, column.Bool),
	"pg_get_userbyid": ofOID(func(v *View, _ int64) string { return v.client.User() }),

	"pg_table_is_visible":    define(column.Bool, isVisible, column.Long),
	"pg_function_is_visible": fixed(boolean(true), column.Long),
	"pg_type_is_visible":     fixed(boolean(true), column.Long),

	// The catalog holds a default as its text.
	"pg_get_expr": define(column.String,
		func(_ *View, args []column.Value) column.Value { return args[0] }, column.String, anything, anything),
	"pg_get_indexdef":      define(column.String, indexDefinition, column.Long, column.Int, column.Bool),
	"pg_get_viewdef":       ofClass((*class).definition).ofName(),
	"pg_get_constraintdef": ofOID((*View).constraintDefinition),

	"pg_get_function_arguments":          ofProcedure((*procedure).arguments),
	"pg_get_function_identity_arguments": ofProcedure((*procedure).arguments),
	"pg_get_function_result":             ofProcedure((*procedure).result),
	"pg_get_functiondef":                 ofProcedure(func(p *procedure) string { return choose(p.user != nil, p.Help, "") }),

	"pg_table_size": size, "pg_relation_size": size, "pg_total_relation_size": size,
	"pg_indexes_size":  fixed(column.LongValue(0), column.Long).ofName(),
	"pg_database_size": {params: []column.Type{anything}, result: column.Long, volatile: true, call: databaseSize},
	"pg_size_pretty":   define(column.String, prettySize, column.Long),

	"has_table_privilege": privilege, "has_column_privilege": privilege, "has_any_column_privilege": privilege,
	"has_schema_privilege": privilege, "has_database_privilege": privilege, "has_function_privilege": privilege, "pg_has_role": privilege,

	"parse_ident": {params: []column.Type{column.String, column.Bool}, optional: 1, result: column.ArrayOf(column.String), call: parseIdent},
	"acldefault":  {params: []column.Type{column.String, column.Long}, result: column.ArrayOf(column.String), call: aclDefault},

	"pg_postmaster_start_time": fixed(timeOrNull(time.Now())),
	"pg_encoding_to_char":      fixed(text("UTF8"), column.Int),
	"pg_client_encoding":       fixed(text("UTF8")),
	"pg_is_in_recovery":        fixed(boolean(false)),

	// These ask about things that Freshet does not have.
	"col_description":                 fixed(noText, column.Long, anything),
	"shobj_description":               fixed(noText, column.Long, anything),
	"pg_get_ruledef":                  fixed(noText, column.Long, anything),
	"pg_get_triggerdef":               fixed(noText, column.Long, anything),
	"pg_get_partkeydef":               fixed(noText, column.Long),
	"pg_get_function_sqlbody":         fixed(noText, column.Long),
	"pg_get_statisticsobjdef_columns": fixed(noText, column.Long),
	"pg_get_serial_sequence":          fixed(noText, column.String, anything),
	"pg_tablespace_location":          fixed(text(""), column.Long),
	"pg_relation_is_publishable":      fixed(boolean(false), column.Long),
	"pg_collation_is_visible":         fixed(boolean(true), column.Long),
	"pg_is_other_temp_schema":         fixed(boolean(false), column.Long),
	"pg_my_temp_schema":               fixed(oid(0)),
}

func description(v *View, id int64) string {
	if c := v.class(id); c != nil {
		return c.description()
	}
	return about(v.procedure(id), func(p *procedure) string { return p.Help })
}

func currentSchemas(_ *View, args []column.Value) column.Value {
	if withImplicit := args[0].True(); withImplicit {
		return column.ArrayValue(column.String, text(pgCatalog.name), text(public.name))
	}
	return column.ArrayValue(column.String, text(public.name))
}

func isVisible(v *View, args []column.Value) column.Value {
	if c := v.class(args[0].Word); c != nil {
		return boolean(c.space.searched)
	}
	return column.NullOf(column.Bool)
}

// indexDefinition gives the whole definition, or the column whose number is the second argument.
func indexDefinition(v *View, args []column.Value) column.Value {
	switch c := v.class(args[0].Word); {
	case c == nil || c.kind != indexClass:
		return noText
	case len(args) == 1 || args[1].Word == 0:
		return text(c.indexDefinition())
	case args[1].Word < 0 || args[1].Word > int64(len(c.schema)):
		return text("")
	default:
		return text(quoted(c.schema[args[1].Word-1].Name))
	}
}

var readingPrivilege = regexp.MustCompile(`(?i)select|usage|connect|execute|member`)

// hasPrivilege looks only at the privileges, which come last: a client's rights are the same for every object.
func hasPrivilege(v *View, args []column.Value) column.Value {
	return boolean(!v.client.IsReadOnly() || readingPrivilege.MatchString(args[len(args)-1].String()))
}

func relationSize(v *View, args []column.Value) (column.Value, error) {
	c := v.class(args[0].Word)
	if c == nil {
		return column.NullOf(column.Long), nil
	}
	size, err := v.size(c)
	return column.LongValue(size.Bytes), err
}

func databaseSize(v *View, _ []column.Value) (column.Value, error) {
	var total int64
	for c := range v.relations() {
		size, err := v.size(c)
		if err != nil {
			return column.Value{}, err
		}
		total += size.Bytes
	}
	return column.LongValue(total), nil
}

func (v *View) size(c *class) (Size, error) {
	if c.space != public || c.relation == nil {
		return Size{}, nil
	}
	return v.client.Size(c.relation.Name)
}

// prettySize uses the first unit in which the number is below 10,240.
func prettySize(_ *View, args []column.Value) column.Value {
	const step, most = 1024, 10 * 1024
	amount, units := args[0].Float(), []string{"bytes", "kB", "MB", "GB", "TB", "PB"}
	for len(units) > 1 && max(amount, -amount) >= most {
		amount /= step
		units = units[1:]
	}
	return text(fmt.Sprintf("%.0f %s", amount, units[0]))
}

// SetFunctions are the catalog's functions that return rows.
var SetFunctions = map[string]sqlplan.SetFunction{"pggetkeywords": keywords, "pgoptionstotable": optionsToTable}

func keywords(*scalar.Binder, *sql.Call, []*scalar.Expr) (*sqlplan.SetCall, error) {
	schema := column.Schema{{Name: "word", Type: column.String},
		{Name: "catcode", Type: column.String}, {Name: "catdesc", Type: column.String}}
	return &sqlplan.SetCall{Function: keywordRows{}, Columns: schema}, nil
}

type keywordRows struct{}

func (keywordRows) Prepare(types []column.Type) (relational.StartRows, error) {
	return relational.AtOnce(types, func(rows *column.Batch, _ []column.Value) error {
		for _, word := range sql.ReservedWords() {
			rows.AppendRow(text(word), text("R"), text("reserved"))
		}
		return nil
	})
}
