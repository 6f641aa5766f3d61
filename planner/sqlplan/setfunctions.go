package sqlplan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/sql"
)

var setFunctions = func() map[string]SetFunction {
	all := map[string]SetFunction{
		"generateseries":     generateSeries,
		"generatesubscripts": generateSubscripts,
		"unnest":             unnest,
		"pgexpandarray":      expandArray,
		"regexpsplittotable": unnestOf("regexp_split_to_array"),
		"stringtotable":      unnestOf("string_to_array"),
		"regexpmatches":      regexpMatches,
	}
	key, value, text := column.Field{Name: "key", Type: column.String},
		column.Field{Name: "value", Type: column.Object}, column.Field{Name: "value", Type: column.String}
	for _, prefix := range []string{"json", "jsonb"} {
		all[prefix+"each"], all[prefix+"eachtext"] = jsonMembers("object", key, value), jsonMembers("object", key, text)
		all[prefix+"arrayelements"], all[prefix+"arrayelementstext"] = jsonMembers("array", value), jsonMembers("array", text)
		all[prefix+"objectkeys"] = jsonMembers("object", column.Field{Type: column.String})
	}
	return all
}()

func wrongArguments(call *sql.Call, args []*scalar.Expr, parameters string) error {
	types := mapped(args, func(e *scalar.Expr) string { return e.Type.String() })
	return sql.Errorf(call.Pos, sql.UndefinedFunction, "function %s does not take (%s)", call.Name.Text, strings.Join(types, ", ")).
		WithHint("write %s(%s)", call.Name.Text, parameters)
}

func assignAll(b *scalar.Binder, args []*scalar.Expr, types ...column.Type) (converted []*scalar.Expr, err error) {
	converted = make([]*scalar.Expr, len(args))
	for i := 0; i < len(args) && err == nil; i++ {
		converted[i], err = b.Assign(args[i], types[i])
	}
	return converted, err
}

// listed is a call whose rows take no more memory than its arguments, so that fill can make them at once.
func listed(args []*scalar.Expr, columns column.Schema, fill func(out []column.Vector, args []column.Value) error) *SetCall {
	rows := column.NewBatch(columns)
	return &SetCall{args, columns, func(_ *relational.Exec, args []column.Value) (relational.MoreRows, error) {
		rows.Reset()
		return relational.RowsOf(rows), fill(rows.Cols, args)
	}}
}

func unnest(_ *scalar.Binder, call *sql.Call, args []*scalar.Expr) (*SetCall, error) {
	if len(args) != 1 || !args[0].Type.IsArray() {
		return nil, wrongArguments(call, args, "array")
	}
	return listed(args, column.Schema{{Type: args[0].Type.Elem()}}, func(out []column.Vector, args []column.Value) error {
		out[0].Unpack(args[0].Text)
		return nil
	}), nil
}

func unnestOf(function string) SetFunction {
	return func(b *scalar.Binder, call *sql.Call, args []*scalar.Expr) (*SetCall, error) {
		array, err := b.Apply(call.Pos, function, args...)
		if err != nil {
			return nil, err
		}
		return unnest(b, call, []*scalar.Expr{array})
	}
}

// expandArray is information_schema._pg_expandarray, which JDBC lists the columns of keys with.
func expandArray(_ *scalar.Binder, call *sql.Call, args []*scalar.Expr) (*SetCall, error) {
	if len(args) != 1 || !args[0].Type.IsArray() {
		return nil, wrongArguments(call, args, "array")
	}
	columns := column.Schema{{Name: "x", Type: args[0].Type.Elem()}, {Name: "n", Type: column.Int}}
	return listed(args, columns, func(out []column.Vector, args []column.Value) error {
		out[0].Unpack(args[0].Text)
		for i := range out[0].Len() {
			out[1].AppendWord(int64(i + 1))
		}
		return nil
	}), nil
}

func generateSubscripts(b *scalar.Binder, call *sql.Call, args []*scalar.Expr) (*SetCall, error) {
	if len(args) != 2 || !args[0].Type.IsArray() {
		return nil, wrongArguments(call, args, "array, dimension")
	}
	length, err := b.Apply(call.Pos, "array_length", args...)
	if err != nil {
		return nil, err
	}
	return generateSeries(b, call, []*scalar.Expr{scalar.Constant(column.IntValue(1)), length})
}

// jsonMembers lists the members of an object or an array. A column that is not called value has the keys.
func jsonMembers(kind string, columns ...column.Field) SetFunction {
	return func(b *scalar.Binder, call *sql.Call, args []*scalar.Expr) (*SetCall, error) {
		if len(args) != 1 || args[0].Type != column.Object && args[0].Type != column.String && args[0].Type != column.Unknown {
			return nil, wrongArguments(call, args, "json")
		}
		args, err := assignAll(b, args, column.Object)
		return listed(args, columns, func(out []column.Vector, args []column.Value) error {
			whole := gjson.Parse(args[0].Text)
			if kind == "array" && !whole.IsArray() || kind == "object" && !whole.IsObject() {
				return sql.Errorf(call.Pos, sql.InvalidParameterValue, "%s needs a JSON %s", call.Name.Text, kind)
			}
			for key, value := range whole.ForEach {
				for i, field := range columns {
					out[i].Append(memberCell(field, key, value))
				}
			}
			return nil
		}), err
	}
}

func memberCell(field column.Field, key, value gjson.Result) column.Value {
	switch {
	case field.Name != "value":
		return column.StringValue(key.Str)
	case field.Type == column.String && value.Type == gjson.String:
		return column.StringValue(value.Str)
	}
	return column.Value{Text: value.Raw, Null: field.Type == column.String && value.Type == gjson.Null}
}

func regexpMatches(_ *scalar.Binder, call *sql.Call, args []*scalar.Expr) (*SetCall, error) {
	if len(args) < 2 || len(args) > 3 ||
		slices.ContainsFunc(args, func(e *scalar.Expr) bool { return cmp.Or(e.Type, column.String) != column.String }) {
		return nil, wrongArguments(call, args, "text, pattern [, flags]")
	}
	args, appendMatches := append(args, scalar.Constant(column.StringValue("")))[:3], scalar.RegexpMatches(call.Pos)
	return listed(args, column.Schema{{Type: column.ArrayOf(column.String)}}, func(out []column.Vector, args []column.Value) error {
		return appendMatches(&out[0], args[0].Text, args[1].Text, args[2].Text)
	}), nil
}
