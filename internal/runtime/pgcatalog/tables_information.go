package pgcatalog

import "github.com/freshet-sql/freshet/internal/data/column"

// informationTables are the views of information_schema.
func informationTables() []*table {
	const (
		ofTable      = ` *table_catalog *table_schema:name *table_name:name `
		ofConstraint = ` *constraint_catalog *constraint_schema:name *constraint_name:name `
	)
	view := func(name, columns string, fill func(*View, addRow)) *table {
		return newTable(information, name, 0, columns, fill)
	}
	return []*table{
		view("schemata", `*catalog_name *schema_name:name *schema_owner default_character_set_catalog default_character_set_schema
			default_character_set_name sql_path`, func(v *View, add addRow) {
			for _, space := range namespaces {
				add(text(v.client.Database()), text(space.name), text(v.client.User()))
			}
		}),
		view("tables", ofTable+`*table_type self_referencing_column_name reference_generation user_defined_type_catalog
			user_defined_type_schema user_defined_type_name *is_insertable_into is_typed=NO commit_action`, func(v *View, add addRow) {
			for c := range v.relations() {
				add(v.identify(c, text(choose(c.kind == tableClass, "BASE TABLE", "VIEW")), yesOrNo(c.isWritable()))...)
			}
		}),
		view("views", ofTable+`*view_definition check_option=NONE is_updatable=NO is_insertable_into=NO is_trigger_updatable=NO
			is_trigger_deletable=NO is_trigger_insertable_into=NO`, func(v *View, add addRow) {
			for c := range v.classes(viewClass) {
				add(v.identify(c, column.StringOrNull(c.definition()))...)
			}
		}),
		view("columns", ofTable+`*column_name:name *ordinal_position:int *column_default *is_nullable *data_type
			character_maximum_length:int=null character_octet_length:int=null *numeric_precision:int *numeric_precision_radix:int
			*numeric_scale:int *datetime_precision:int interval_type interval_precision:int=null character_set_catalog
			character_set_schema character_set_name collation_catalog collation_schema collation_name domain_catalog domain_schema
			domain_name *udt_catalog udt_schema=pg_catalog *udt_name scope_catalog scope_schema scope_name maximum_cardinality:int=null
			dtd_identifier is_self_referencing=NO *is_identity *identity_generation identity_start identity_increment identity_maximum
			identity_minimum identity_cycle=NO is_generated=NEVER generation_expression *is_updatable`, fillColumns),
		view("table_constraints", ofConstraint+ofTable+`*constraint_type is_deferrable=NO initially_deferred=NO enforced=YES
			nulls_distinct`, func(v *View, add addRow) {
			for key := range v.keys() {
				add(v.identify(key, v.identify(key.table, text(key.constraint))...)...)
			}
			for _, c := range v.all().checks() {
				add(v.identify(&class{space: c.owner.space, name: c.name}, v.identify(c.owner, text("CHECK"))...)...)
			}
		}),
		view("key_column_usage", ofConstraint+ofTable+`*column_name:name *ordinal_position:int position_in_unique_constraint:int=null`,
			func(v *View, add addRow) {
				for key := range v.keys() {
					for i, field := range key.schema {
						add(v.identify(key, v.identify(key.table, text(field.Name), integer(i+1))...)...)
					}
				}
			}),
		view("constraint_column_usage", ofTable+`*column_name:name`+ofConstraint, func(v *View, add addRow) {
			for key := range v.keys() {
				for _, field := range key.schema {
					add(append(v.identify(key.table, text(field.Name)), v.identify(key)...)...)
				}
			}
		}),
		view("routines", `*specific_catalog *specific_schema:name *specific_name:name *routine_catalog *routine_schema:name *routine_name:name
			routine_type=FUNCTION *data_type routine_body=EXTERNAL *routine_definition`, func(v *View, add addRow) {
			for _, p := range v.procedures() {
				database, space, name := text(v.client.Database()), text(p.space.name), text(p.Name)
				add(database, space, name, database, space, name, column.StringOrNull(p.result()), text(p.Help))
			}
		}),
		view("referential_constraints", ofConstraint+`unique_constraint_catalog unique_constraint_schema unique_constraint_name
			match_option update_rule delete_rule`, nil),
		view("sequences", `sequence_catalog sequence_schema sequence_name data_type numeric_precision:int numeric_precision_radix:int
			numeric_scale:int start_value minimum_value maximum_value increment cycle_option`, nil),
	}
}

// identify returns the database, schema and name of c, and then the rest of a row.
func (v *View) identify(c *class, rest ...column.Value) []column.Value {
	return append([]column.Value{text(v.client.Database()), text(c.space.name), text(c.name)}, rest...)
}

func (c *class) isWritable() bool { return c.kind == tableClass && c.space == public }

func yesOrNo(b bool) column.Value { return text(choose(b, "YES", "NO")) }

var precisionBits = map[column.Type]int{column.Int: 32, column.Long: 64, column.Float: 24, column.Double: 53}

var identityGenerations = map[string]string{"a": "ALWAYS", "d": "BY DEFAULT"}

func fillColumns(v *View, add addRow) {
	const binary, microseconds, nanoseconds = 2, 6, 9
	database := text(v.client.Database())
	for c := range v.relations() {
		for i, field := range c.schema {
			t, scale, digits := typeOf(field.Type), integer(0), integer(choose(field.Type == column.Date, 0, microseconds))
			scale.Null = !field.Type.IsInteger()
			digits.Null = !field.Type.IsTemporal() && field.Type != column.Interval
			precision, radix := precisionBits[field.Type], choose(field.Type.IsNumber(), binary, 0)
			switch {
			case field.Type.IsDecimal():
				precision, radix = field.Type.Precision(), 10
				scale = integer(field.Type.Scale())
			case field.Type.IsNanos():
				digits = integer(nanoseconds)
			}
			generation := identityGenerations[c.identityOf(i)]
			add(database, text(c.space.name), text(c.name), text(field.Name),
				integer(i+1), column.StringOrNull(c.defaultOf(i)), yesOrNo(!c.isNotNull(i)),
				text(choose(field.Type.IsArray(), "ARRAY", t.sqlName)), integerOrNull(precision),
				integerOrNull(radix), scale, digits, database, text(t.name),
				yesOrNo(generation != ""), column.StringOrNull(generation), yesOrNo(c.isWritable()))
		}
	}
}
