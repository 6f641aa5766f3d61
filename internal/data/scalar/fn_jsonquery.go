package scalar

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/theory/sqljson/path"
	"github.com/theory/sqljson/path/exec"

	"github.com/freshet-sql/freshet/sql"
)

func queryFunctions() []*function {
	const sample = `('{"a":[7,2,9]}', `
	first := func(doc jsonText, q jsonQuery) (jsonText, error) {
		found, err := q.findOrFollow(doc)
		if len(found) == 0 {
			return "", cmp.Or(err, errNull)
		}
		return found[0], nil
	}
	exists := func(doc jsonText, q jsonQuery) (bool, error) {
		found, err := q.findOrFollow(doc)
		return len(found) > 0, err
	}
	all := func(doc jsonText, q jsonQuery) (jsonText, error) {
		found, err := q.find(doc)
		if err != nil {
			return "", err
		}
		items := make([]jsonMember, len(found))
		for i, value := range found {
			items[i].raw = string(value)
		}
		text, err := withinLimit(string(appendMembers(nil, items, false)))
		return jsonText(text), err
	}
	return []*function{
		def("jsonb_path_query_array(doc, path)", "All that a SQL/JSON path finds, as a JSON array.",
			"jsonb_path_query_array"+sample+"'$.a[*] ? (@ > 5)')", "[7,9]", overDocuments(all)...).since(sql.Level2),
		def("jsonb_path_query_first(doc, path)", "The first value that a SQL/JSON path finds.",
			"jsonb_path_query_first"+sample+"'$.a[*] ? (@ < 5)')", "2", overDocuments(first)...),
		def("jsonb_path_exists(doc, path)", "Whether a SQL/JSON path finds anything; also doc @? path.",
			"jsonb_path_exists"+sample+"'$.a[*] ? (@ > 9)')", "f", overDocuments(exists)...),
		def("jsonb_path_match(doc, path)", "The outcome of a SQL/JSON path that is a condition; also doc @@ path.",
			"jsonb_path_match"+sample+"'$.a[*] > 8')", "t", overDocuments(pathMatches)...).since(sql.Level2),
		operator("@?", try2(nullIfUnfit(exists))).since(sql.Level2),
		operator("@@", try2(nullIfUnfit(pathMatches))).since(sql.Level2),
	}
}

func pathMatches(doc jsonText, q jsonQuery) (bool, error) {
	found, err := q.find(doc)
	switch {
	case err != nil:
		return false, err
	case slices.Equal(found, []jsonText{"null"}):
		return false, errNull
	case len(found) != 1 || jsonType(found[0]) != "boolean":
		return false, unfit(sql.InvalidParameterValue, "the JSON path does not give one boolean")
	}
	return found[0] == "true", nil
}

// nullIfUnfit is for the operators, which in PostgreSQL do not fail on a document of another shape.
func nullIfUnfit(f func(jsonText, jsonQuery) (bool, error)) func(jsonText, jsonQuery) (bool, error) {
	return func(doc jsonText, q jsonQuery) (bool, error) {
		result, err := f(doc, q)
		if _, isUnfit := errors.AsType[unfitError](err); isUnfit {
			return false, errNull
		}
		return result, err
	}
}

// jsonQuery is a path in the language of SQL/JSON, or one of keys and indexes as json_get_object takes, or both.
type jsonQuery struct {
	path     *path.Path // nil if it is only plain
	plain    jsonPath
	isPlain  bool
	wildcard bool // it visits the members of objects, which the library does in no fixed order
}

const (
	maxQueryBytes = 4 << 10
	maxQuerySteps = 10_000_000
)

func parseJSONQuery(text string) (jsonQuery, error) {
	plain, err := parseJSONPath(text)
	q := jsonQuery{plain: plain, isPlain: err == nil}
	if len(text) > maxQueryBytes {
		return q, err
	}
	parsed, err := path.Parse(text)
	switch {
	case err != nil && q.isPlain:
		return q, nil
	case err != nil:
		return q, problem(sql.SyntaxError, "cannot read the JSON path %q; write one like $.items[*] ? (@.qty > 5).name", text)
	case strings.Contains(parsed.String(), ".keyvalue()"): // whose ids are addresses in memory
		return q, problem(sql.FeatureNotSupported, "keyvalue() is not supported in a JSON path; use jsonb_each")
	}
	q.path = parsed
	q.wildcard = strings.Contains(parsed.String(), ".*")
	return q, nil
}

// findOrFollow takes the short cut of a plain path where that leads to a value.
func (q jsonQuery) findOrFollow(doc jsonText) ([]jsonText, error) {
	if !q.isPlain {
		return q.find(doc)
	}
	if found := q.follow(doc); found != nil || q.path == nil {
		return found, nil
	}
	found, err := q.find(doc)
	if _, isUnfit := errors.AsType[unfitError](err); isUnfit {
		return nil, nil
	}
	return found, err
}

func (q jsonQuery) follow(doc jsonText) []jsonText {
	if value := descend(doc, q.plain); value.Exists() {
		return []jsonText{jsonText(value.Raw)}
	}
	return nil
}

func (q jsonQuery) find(doc jsonText) ([]jsonText, error) {
	if q.path == nil {
		return q.follow(doc), nil
	}
	decoder := json.NewDecoder(strings.NewReader(string(doc)))
	decoder.UseNumber()
	var root any
	if err := decoder.Decode(&root); err != nil {
		return nil, unfit(sql.InvalidTextRepresentation, "%v", err)
	}
	budget := &stepBudget{Context: context.Background(), left: maxQuerySteps}
	values, err := q.path.Query(budget, root)
	switch {
	case budget.left < 0:
		return nil, problem(sql.ProgramLimitExceeded, "the JSON path takes more than %d steps", maxQuerySteps)
	case err != nil:
		return nil, unfit(sql.InvalidParameterValue, "%s", strings.TrimPrefix(err.Error(), exec.ErrExecution.Error()+": "))
	}
	found, err := encodeAll(values)
	if q.wildcard {
		slices.Sort(found)
	}
	return found, err
}

func encodeAll(values []any) ([]jsonText, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	texts := make([]jsonText, len(values))
	for i, value := range values {
		start := out.Len()
		if err := encoder.Encode(value); err != nil {
			return nil, unfit(sql.InvalidParameterValue, "%v", err)
		}
		if out.Len() > maxValueBytes {
			return nil, errTooLarge
		}
		texts[i] = jsonText(bytes.TrimSpace(out.Bytes()[start:]))
	}
	return texts, nil
}

// stepBudget is a context that ends once it has been asked so often. The library asks at
// each step, so this bounds a query's work without a clock.
type stepBudget struct {
	context.Context
	left int
}

func (b *stepBudget) Done() <-chan struct{} {
	b.left--
	if b.left >= 0 {
		return nil
	}
	ended := make(chan struct{})
	close(ended)
	return ended
}

func (b *stepBudget) Err() error {
	if b.left < 0 {
		return context.Canceled
	}
	return nil
}
