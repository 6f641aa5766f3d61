package scalar

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

func jsonBuilder(isObject bool) *overload {
	return general(column.Object, of(anyType), func(s *site, args []column.Value) (column.Value, error) {
		if isObject && len(args)%2 != 0 {
			return null, problem(sql.InvalidParameterValue, "json_build_object needs a value for each key")
		}
		var list []jsonMember
		for size := 0; len(args) > 0; args = args[1:] {
			var m jsonMember
			if isObject {
				if args[0].Null {
					return null, unfit(sql.NullValueNotAllowed, "the key of a JSON object cannot be null")
				}
				m.key = args[0].String()
				args = args[1:]
			}
			m.raw = string(args[0].AppendJSON(nil))
			list = append(list, m)
			size += len(m.key) + len(m.raw)
			if size > maxValueBytes {
				return null, errTooLarge
			}
		}
		return s.text(appendMembers(s.buf[:0], list, isObject))
	}).repeated().with(seesNulls)
}

// jsonMember is a member of an object, or without a key an item of an array.
type jsonMember struct{ key, raw string }

func members(object gjson.Result) []jsonMember {
	if !object.IsObject() {
		return nil
	}
	return children(object)
}

// children takes a plain value for an array of one. A key that comes again gives its value to the first.
func children(value gjson.Result) (list []jsonMember) {
	places := map[string]int{}
	for key, child := range value.ForEach {
		if at, seen := places[key.Str]; seen {
			list[at].raw = child.Raw
			continue
		}
		if value.IsObject() {
			places[key.Str] = len(list)
		}
		list = append(list, jsonMember{key.Str, child.Raw})
	}
	return list
}

func appendMembers(dst []byte, list []jsonMember, isObject bool) []byte {
	brackets := "[]"
	if isObject {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i, m := range list {
		if i > 0 {
			dst = append(dst, ',')
		}
		if isObject {
			dst = append(column.AppendJSONString(dst, m.key), ':')
		}
		dst = append(dst, m.raw...)
	}
	return append(dst, brackets[1])
}

func jsonConcat(a, b jsonText) (jsonText, error) {
	var list []jsonMember
	isObject := a.parse().IsObject() && b.parse().IsObject()
	places := map[string]int{}
	for _, doc := range []jsonText{a, b} {
		if !isObject && doc.parse().IsObject() {
			doc = "[" + doc + "]"
		}
		for _, m := range children(doc.parse()) {
			if at, seen := places[m.key]; seen && isObject {
				list[at] = m
			} else {
				places[m.key] = len(list)
				list = append(list, m)
			}
		}
	}
	text, err := withinLimit(string(appendMembers(nil, list, isObject)))
	return jsonText(text), err
}

// placeOfStep returns where a step of a path leads among the children of doc. That may be outside them.
// It reports false if doc has no children, or is an array and the step is no number.
func placeOfStep(doc gjson.Result, list []jsonMember, step string) (int, bool) {
	if !doc.IsArray() {
		return slices.IndexFunc(list, func(m jsonMember) bool { return m.key == step }), doc.IsObject()
	}
	index, err := strconv.Atoi(step)
	if index < 0 {
		index += len(list)
	}
	return index, err == nil
}

// appendWith appends doc with raw as the value under a path, whose last step may be new.
func appendWith(dst []byte, doc gjson.Result, path []string, raw string) []byte {
	if len(path) == 0 {
		return append(dst, raw...)
	}
	list := children(doc)
	at, ok := placeOfStep(doc, list, path[0])
	switch {
	case !ok:
		return append(dst, doc.Raw...)
	case at >= 0 && at < len(list):
		list[at].raw = string(appendWith(nil, gjson.Parse(list[at].raw), path[1:], raw))
	case len(path) == 1 && doc.IsArray() && at < 0:
		list = slices.Insert(list, 0, jsonMember{raw: raw})
	case len(path) == 1:
		list = append(list, jsonMember{path[0], raw})
	}
	return appendMembers(dst, list, doc.IsObject())
}

// jsonSet is appendWith for a value that may have to be there already.
func jsonSet(doc jsonText, path []string, value jsonText, creates bool) (jsonText, error) {
	if !creates && !descend(doc, path).Exists() {
		return doc, nil
	}
	text, err := withinLimit(string(appendWith(nil, doc.parse(), path, string(value))))
	return jsonText(text), err
}

// jsonInsert puts a value before or after the item of an array under a path, or under a new key of an object.
func jsonInsert(doc jsonText, path []string, value jsonText, after bool) (jsonText, error) {
	if len(path) == 0 {
		return doc, nil
	}
	if !descend(doc, path).Exists() {
		return jsonSet(doc, path, value, true)
	}
	parentPath, step := path[:len(path)-1], path[len(path)-1]
	parent := descend(doc, parentPath)
	if parent.IsObject() {
		return "", unfit(sql.InvalidParameterValue, "the object already has the key %q; jsonb_set replaces its value", step)
	}
	items := children(parent)
	at, _ := placeOfStep(parent, items, step)
	if after {
		at++
	}
	items = slices.Insert(items, at, jsonMember{raw: string(value)})
	return jsonSet(doc, parentPath, jsonText(appendMembers(nil, items, false)), true)
}

func withoutPath(doc gjson.Result, path []string) jsonText {
	if len(path) == 0 {
		return jsonText(doc.Raw)
	}
	list := children(doc)
	at, ok := placeOfStep(doc, list, path[0])
	switch {
	case !ok || at < 0 || at >= len(list):
		return jsonText(doc.Raw)
	case len(path) == 1:
		list = slices.Delete(list, at, at+1)
	default:
		list[at].raw = string(withoutPath(gjson.Parse(list[at].raw), path[1:]))
	}
	return jsonText(appendMembers(nil, list, doc.IsObject()))
}

// jsonRemovals returns the overloads that take away one key, several, or an item by its index.
func jsonRemovals() []*overload {
	return []*overload{
		fn2(func(doc jsonText, key string) jsonText { return withoutKeys(doc, []string{key}) }),
		fn2(withoutKeys).since(sql.Level2),
		try2(func(doc jsonText, index int64) (jsonText, error) {
			if !doc.parse().IsArray() {
				return "", unfit(sql.InvalidParameterValue, "cannot delete from a JSON %s by an index", jsonType(doc))
			}
			return withoutPath(doc.parse(), []string{strconv.FormatInt(index, 10)}), nil
		}).since(sql.Level2),
	}
}

// withoutKeys takes some keys from an object, or the texts that equal them from an array.
func withoutKeys(doc jsonText, keys []string) jsonText {
	value := doc.parse()
	if value.Type != gjson.JSON {
		return doc
	}
	kept := slices.DeleteFunc(children(value), func(m jsonMember) bool {
		if value.IsObject() {
			return slices.Contains(keys, m.key)
		}
		item := gjson.Parse(m.raw)
		return item.Type == gjson.String && slices.Contains(keys, item.Str)
	})
	return jsonText(appendMembers(nil, kept, value.IsObject()))
}

func stripNulls(value gjson.Result) jsonText {
	if value.Type != gjson.JSON {
		return jsonText(value.Raw)
	}
	list := slices.DeleteFunc(children(value), func(m jsonMember) bool { return m.raw == "null" && value.IsObject() })
	for i, m := range list {
		list[i].raw = string(stripNulls(gjson.Parse(m.raw)))
	}
	return jsonText(appendMembers(nil, list, value.IsObject()))
}

func prettyJSON(doc jsonText) (string, error) {
	// Indentation grows with the square of the depth, so it is bounded before it is made.
	depth, indentation := 0, 0
	for _, c := range []byte(doc) {
		switch c {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case ',':
		default:
			continue
		}
		indentation += max(depth, 0)
		if indentation > maxValueBytes {
			return "", errTooLarge
		}
	}
	var out bytes.Buffer
	if err := json.Indent(&out, []byte(doc), "", "    "); err != nil {
		return "", err
	}
	return withinLimit(out.String())
}
