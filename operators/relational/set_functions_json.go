package relational

import (
	"github.com/tidwall/gjson"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// JSONKind is a kind of JSON value that has members.
type JSONKind string

// The kinds.
const (
	JSONObject JSONKind = "object"
	JSONArray  JSONKind = "array"
)

// parse fails unless a text is of this kind.
func (kind JSONKind) parse(text string, function sql.Name) (gjson.Result, error) {
	whole := gjson.Parse(text)
	if kind == JSONArray && !whole.IsArray() || kind == JSONObject && !whole.IsObject() {
		return whole, sql.Errorf(function.Pos, sql.InvalidParameterValue, "%s needs a JSON %s", function.Text, kind)
	}
	return whole, nil
}

// JSONMembers gives a row for each member of an object or an array.
type JSONMembers struct {
	Name    sql.Name // of the function
	Of      JSONKind
	Columns column.Schema // one that is not called value has the keys
	// LastOfKey leaves out a member whose key comes again, as jsonb does.
	LastOfKey bool
}

// Prepare implements SetFunction.
func (m JSONMembers) Prepare(types []column.Type) (StartRows, error) {
	return AtOnce(types, func(rows *column.Batch, args []column.Value) error {
		whole, err := m.Of.parse(args[0].Text, m.Name)
		if err != nil {
			return err
		}
		toCome := map[string]int{}
		if m.LastOfKey && m.Of == JSONObject {
			for key := range whole.ForEach {
				toCome[key.Str]++
			}
		}
		for key, value := range whole.ForEach {
			if toCome[key.Str] > 1 {
				toCome[key.Str]--
				continue
			}
			for i, field := range m.Columns {
				rows.Cols[i].Append(memberCell(field, key, value))
			}
		}
		return nil
	})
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
