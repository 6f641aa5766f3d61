package scalar

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// jsonPath is the keys and indexes of a path such as $.a['b c'][0].
type jsonPath []string

var pathStep = regexp.MustCompile(`^(?:\.([^.\[\]*]+)|\[(-?\d+)\]|\['([^']*)'\]|\["([^"]*)"\])`)

func parseJSONPath(text string) (path jsonPath, _ error) {
	rest, rooted := strings.CutPrefix(text, "$")
	if !rooted {
		rest = "." + rest
	}
	for rest != "" {
		step := pathStep.FindStringSubmatch(rest)
		if step == nil {
			return nil, problem(sql.InvalidParameterValue,
				"cannot read the JSON path %q; write keys and indexes, as in $.items[0].name", text)
		}
		path = append(path, strings.Join(step[1:], "")) // only one of the groups has matched
		rest = rest[len(step[0]):]
	}
	return path, nil
}

// overDocuments makes the overloads of f for an object, and for a text that should be JSON.
func overDocuments[P, R any](f func(jsonText, P) (R, error)) []*overload {
	return []*overload{
		try2(f),
		try2(func(doc string, path P) (none R, err error) {
			if _, err := parse(column.Object, doc); err != nil {
				return none, err
			}
			return f(jsonText(doc), path)
		}),
	}
}

// atPath makes the overloads that give f the value at a path.
func atPath[R any](f func(gjson.Result) (R, error)) []*overload {
	return overDocuments(func(doc jsonText, path jsonPath) (R, error) { return f(descend(doc, path)) })
}

func getter[R any]() []*overload {
	result := codecOf[R]()
	return atPath(func(value gjson.Result) (none R, _ error) {
		converted, err := fromJSON(value, result.typ)
		if err != nil || converted.Null {
			return none, errNull
		}
		converted.Type = result.typ
		return result.from(converted), nil
	})
}

// itemsAs lists the items of an array but for nulls. Any other value is a list of itself.
func itemsAs[T any](as func(gjson.Result) (T, error)) func(gjson.Result) ([]T, error) {
	return func(value gjson.Result) (list []T, _ error) {
		if !value.Exists() {
			return nil, errNull
		}
		for _, item := range value.Array() {
			if converted, err := as(item); err == nil {
				list = append(list, converted)
			}
		}
		return list, nil
	}
}

func pathFunctions() []*function {
	const sample = `('{"a":[7,true]}', `
	typed := func(name, kind, path, result string, overloads []*overload) *function {
		name = "json_get_" + name
		return def(name+"(doc, path)", "The value at a path as "+kind+", or null.", name+sample+path+")", result, overloads...)
	}
	return []*function{
		typed("object", "JSON", "'$.a'", "[7,true]", atPath(asJSON)).also("json_extract", "json_query"),
		typed("string", "text", "'$.a[0]'", "7", atPath(asPlainText)).also("json_value"),
		typed("int", "an int", "'$.a[0]'", "7", getter[int32]()),
		typed("long", "a long", "'$.a[0]'", "7", getter[int64]()),
		typed("float", "a float", "'$.a[0]'", "7", getter[float32]()),
		typed("double", "a double", "'$.a[0]'", "7", getter[float64]()),
		typed("bool", "a bool", "'$.a[1]'", "t", getter[bool]()),
		typed("objects", "an array of its items", "'$.a'", "{7,true}", atPath(itemsAs(asJSON))),
		typed("strings", "an array of its items as text", "'$.a'", "{7,true}", atPath(itemsAs(asPlainText))),
		def("json_exists(doc, path)", "Whether there is a value at a path.", "json_exists"+sample+"'$.b')", "f",
			atPath(func(value gjson.Result) (bool, error) { return value.Exists(), nil })...).also("json:isExists"),
		operator("json:toString", fn1(func(doc jsonText) string { return string(doc) })),
		operator("json:toObject").rewritten(1, 1, convertTo(column.Object)),
	}
}
