package scalar

import (
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// AssignPart is the operator of update ... set x[i] = value. Its arguments are x, the value and the subscripts.
const AssignPart = "assign_part"

func assignPart() *function {
	return operator(AssignPart,
		general(anyArray, of(anyArray, anyElement, column.Long), assignElement).with(seesNulls),
		general(column.Object, of(column.Object, column.Object, column.String), assignMember).repeated().with(seesNulls),
	).since(sql.Level2)
}

var errNullSubscript = unfit(sql.NullValueNotAllowed, "a subscript in an assignment must not be null")

// maxPadding bounds the nulls that are put before a position past the end.
const maxPadding = 1 << 20

func assignElement(s *site, args []column.Value) (column.Value, error) {
	array, value, position := args[0], args[1], args[2]
	if position.Null {
		return null, errNullSubscript
	}
	if array.Null {
		array = column.ArrayValue(value.Type)
	}
	list := s.elements(array)
	switch {
	case position.Word < 1:
		return null, unfit(sql.InvalidParameterValue, "the positions of an array count from 1")
	case position.Word > int64(len(list)+maxPadding):
		return null, errTooLarge
	}
	for int64(len(list)) < position.Word {
		list = append(list, column.NullOf(value.Type))
	}
	list[position.Word-1] = value
	return s.array(list)
}

func assignMember(s *site, args []column.Value) (column.Value, error) {
	var path []string
	for _, step := range args[2:] {
		if step.Null {
			return null, errNullSubscript
		}
		path = append(path, step.Text)
	}
	var doc gjson.Result
	if !args[0].Null {
		doc = gjson.Parse(args[0].Text)
	}
	text, err := withMember(doc, path, string(args[1].AppendJSON(nil)))
	if err != nil {
		return null, err
	}
	return s.text(append(s.buf[:0], text...))
}

// withMember is like json_set, but makes what is missing on the way: an array for a number, and else an object.
func withMember(doc gjson.Result, path []string, raw string) (string, error) {
	if len(path) == 0 {
		return raw, nil
	}
	if !doc.Exists() {
		doc = gjson.Parse("{}")
		if _, err := strconv.Atoi(path[0]); err == nil {
			doc = gjson.Parse("[]")
		}
	}
	list := children(doc)
	at, ok := placeOfStep(doc, list, path[0])
	switch {
	case !ok || doc.IsArray() && (at < 0 || at > len(list)+maxPadding):
		return "", unfit(sql.InvalidParameterValue, "cannot assign to %q of a JSON %s", path[0], jsonType(jsonText(doc.Raw)))
	case at < 0:
		at = len(list)
		list = append(list, jsonMember{key: path[0]})
	case at >= len(list):
		list = append(list, slices.Repeat([]jsonMember{{raw: "null"}}, at-len(list))...)
		list = append(list, jsonMember{})
	}
	inner, err := withMember(gjson.Parse(list[at].raw), path[1:], raw)
	list[at].raw = inner
	return string(appendMembers(nil, list, doc.IsObject())), err
}
