package sqlplan

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// jsonRecords binds jsonb_to_recordset(array) as t (name type, ...), or jsonb_to_record(object).
// It reads each column from the member that has its name.
func (c *clause) jsonRecords(item *sql.FunctionTable) (source, error) {
	call := item.Call
	name := strings.Replace(sql.FoldCall(call.Name.Text), "jsonb", "json", 1)
	if name != "jsontorecord" && name != "jsontorecordset" || item.Ordinality {
		return source{}, sql.Errorf(item.Definitions[0].Name.Pos, sql.SyntaxError,
			"only jsonb_to_record and jsonb_to_recordset take a list of columns with types, and not with ordinality")
	}
	if _, err := scalar.ResolveColumns(item.Definitions); err != nil {
		return source{}, err
	}
	args := call.Args
	if name == "jsontorecord" && len(args) == 1 {
		asObject := &sql.Cast{Pos: call.Pos, X: args[0], Type: sql.TypeName{Pos: call.Pos, Name: "object"}}
		args = []sql.Expr{&sql.Call{Pos: call.Pos, Name: sql.Name{Pos: call.Pos, Text: "json_build_array"}, Args: []sql.Expr{asObject}}}
	}
	records, err := c.bindSetCallOf(setFunctions["jsonarrayelements"], &sql.Call{Pos: call.Pos, Name: call.Name, Args: args})
	if err != nil {
		return source{}, err
	}
	rows := query{node: expanded(oneRow(), []*setCall{records}, relation.NoColumn)}
	var values []*scalar.Expr
	for _, definition := range item.Definitions {
		value, err := c.member(c.read(records.IDs[0]), definition)
		if err != nil {
			return source{}, err
		}
		values = append(values, value)
		rows.outputs = append(rows.outputs, output{name: definition.Name.Text})
	}
	return aliased(c.converted(rows, values), item.Alias, call.Name)
}

// member reads a column from a JSON object. As in PostgreSQL, the key is the name in lower case unless that is quoted.
func (c *clause) member(object *scalar.Expr, definition sql.ColumnDef) (*scalar.Expr, error) {
	pos, key := definition.Name.Pos, definition.Name.Text
	if !definition.Name.IsQuoted() {
		key = strings.ToLower(key)
	}
	standIn := &sql.Column{Pos: pos}
	get := func(op sql.Operator) sql.Expr {
		return &sql.Binary{Pos: pos, Op: op, Left: standIn, Right: &sql.Literal{Pos: pos, Kind: sql.StringLiteral, Text: key}}
	}
	value := get("->>")
	if t, _ := scalar.ResolveType(definition.Type); t == column.Object || t.IsArray() {
		// Going by its text would lose the quotes of a string, but only the text of a JSON null is null.
		isGiven := &sql.IsNull{Pos: pos, X: value, Not: true}
		value = &sql.Case{Pos: pos, Whens: []sql.When{{Cond: isGiven, Result: get(sql.JSONGet)}}}
	}
	return c.bindWith(&sql.Cast{Pos: pos, X: value, Type: definition.Type}, map[sql.Expr]*scalar.Expr{standIn: object})
}
