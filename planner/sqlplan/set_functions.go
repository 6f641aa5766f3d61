package sqlplan

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/sql"
)

// SetFunction checks a call of a function that returns rows.
type SetFunction func(b *scalar.Binder, call *sql.Call, args []*scalar.Expr) (*SetCall, error)

// SetCall is a checked call of a SetFunction.
type SetCall struct {
	Function relational.SetFunction
	Args     []*scalar.Expr // converted as Function needs them
	// Columns are those of the rows. A single one may have no name.
	Columns column.Schema
	Flavor  scalar.Flavor // of the first column
}

// setFunctions has the built-in ones, by sql.FoldCall of their names.
var setFunctions = func() map[string]SetFunction {
	all := map[string]SetFunction{
		"generateseries":     generateSeries,
		"generatesubscripts": generateSubscripts,
		"unnest":             unnest,
		"pgexpandarray":      expandArray,
		"regexpsplittotable": unnestOf("regexp_split_to_array"),
		"stringtotable":      unnestOf("string_to_array"),
		"regexpmatches":      regexpMatches,
		"jsonbpathquery":     jsonPathQuery,
	}
	key := column.Field{Name: "key", Type: column.String}
	value := column.Field{Name: "value", Type: column.Object}
	text := column.Field{Name: "value", Type: column.String}
	for _, prefix := range []string{"json", "jsonb"} {
		all[prefix+"each"] = jsonMembers(relational.JSONObject, key, value)
		all[prefix+"eachtext"] = jsonMembers(relational.JSONObject, key, text)
		all[prefix+"objectkeys"] = jsonMembers(relational.JSONObject, column.Field{Type: column.String})
		all[prefix+"arrayelements"] = jsonMembers(relational.JSONArray, value)
		all[prefix+"arrayelementstext"] = jsonMembers(relational.JSONArray, text)
	}
	return all
}()

func wrongArguments(call *sql.Call, args []*scalar.Expr, parameters string) error {
	types := lists.Map(args, func(e *scalar.Expr) string { return e.Type.String() })
	return sql.Errorf(call.Pos, sql.UndefinedFunction, "function %s does not take (%s)", call.Name.Text, strings.Join(types, ", ")).
		WithHint("write %s(%s)", call.Name.Text, parameters)
}

// assignAll converts each argument to its type.
func assignAll(b *scalar.Binder, args []*scalar.Expr, types ...column.Type) ([]*scalar.Expr, error) {
	converted := make([]*scalar.Expr, len(args))
	for i, arg := range args {
		value, err := b.Assign(arg, types[i])
		if err != nil {
			return nil, err
		}
		converted[i] = value
	}
	return converted, nil
}

func generateSeries(b *scalar.Binder, call *sql.Call, given []*scalar.Expr) (*SetCall, error) {
	args := given
	if len(args) == 2 {
		args = append(args, scalar.Constant(column.IntValue(1)))
	}
	isTime := slices.ContainsFunc(args, func(e *scalar.Expr) bool {
		return e.Type.InMicros() == column.Timestamp || e.Type == column.Date || e.Type == column.Interval
	})
	switch {
	case len(args) != 3 || isTime && args[2].Type.IsNumber():
		return nil, wrongArguments(call, given, "start, stop [, step]")
	case isTime:
		return timeSeries(b, call.Pos, args)
	}
	widest := column.Int
	for _, arg := range args {
		if arg.Type.IsNumber() {
			widest = max(widest, arg.Type)
		}
	}
	if !widest.IsInteger() {
		widest = column.Double
	}
	args, err := assignAll(b, args, widest, widest, widest)
	columns := column.Schema{{Type: widest}}
	return &SetCall{Function: relational.Series{Pos: call.Pos}, Args: args, Columns: columns, Flavor: scalar.CommonFlavor(given...)}, err
}

func timeSeries(b *scalar.Binder, pos sql.Pos, args []*scalar.Expr) (*SetCall, error) {
	flavor := scalar.CommonFlavor(args[:2]...)
	args, err := assignAll(b, args, column.Timestamp, column.Timestamp, column.Interval)
	if err != nil {
		return nil, err
	}
	next, err := b.Apply(pos, string(sql.Add), scalar.Column(0, column.Timestamp), scalar.Column(1, column.Interval))
	columns := column.Schema{{Type: column.Timestamp}}
	return &SetCall{Function: relational.TimeSeries{Pos: pos, Next: next}, Args: args, Columns: columns, Flavor: flavor}, err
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

func unnest(_ *scalar.Binder, call *sql.Call, args []*scalar.Expr) (*SetCall, error) {
	if len(args) != 1 || !args[0].Type.IsArray() {
		return nil, wrongArguments(call, args, "array")
	}
	return &SetCall{Function: relational.Unnest{}, Args: args, Columns: column.Schema{{Type: args[0].Type.Elem()}}, Flavor: args[0].Flavor()}, nil
}

// unnestOf returns the elements of the array that a scalar function gives.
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
	return &SetCall{Function: relational.Unnest{Numbered: true}, Args: args, Columns: columns}, nil
}

func isText(e *scalar.Expr) bool { return e.Type.IsText() || e.Type == column.Unknown }

func jsonMembers(of relational.JSONKind, columns ...column.Field) SetFunction {
	return func(b *scalar.Binder, call *sql.Call, args []*scalar.Expr) (*SetCall, error) {
		if len(args) != 1 || args[0].Type != column.Object && !isText(args[0]) {
			return nil, wrongArguments(call, args, "json")
		}
		args, err := assignAll(b, args, column.Object)
		members := relational.JSONMembers{Name: call.Name, Of: of, Columns: columns, LastOfKey: strings.HasPrefix(sql.Fold(call.Name.Text), "jsonb")}
		return &SetCall{Function: members, Args: args, Columns: columns}, err
	}
}

func jsonPathQuery(b *scalar.Binder, call *sql.Call, args []*scalar.Expr) (*SetCall, error) {
	if len(args) != 2 {
		return nil, wrongArguments(call, args, "json, path")
	}
	found, err := b.Apply(call.Pos, "jsonb_path_query_array", args...)
	if err != nil {
		return nil, err
	}
	items := relational.JSONMembers{Name: call.Name, Of: relational.JSONArray, Columns: column.Schema{{Name: "value", Type: column.Object}}}
	return &SetCall{Function: items, Args: []*scalar.Expr{found}, Columns: column.Schema{{Type: column.Object}}}, nil
}

func regexpMatches(_ *scalar.Binder, call *sql.Call, args []*scalar.Expr) (*SetCall, error) {
	if _, others := lists.Split(args, isText); len(args) < 2 || len(args) > 3 || len(others) > 0 {
		return nil, wrongArguments(call, args, "text, pattern [, flags]")
	}
	if len(args) == 2 {
		args = append(args, scalar.Constant(column.StringValue("")))
	}
	return &SetCall{Function: relational.RegexpMatches{Pos: call.Pos}, Args: args, Columns: column.Schema{{Type: column.ArrayOf(column.String)}}}, nil
}
