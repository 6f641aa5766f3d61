package casefile

import (
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/sql"
)

func parse(t *testing.T, text string) *File {
	t.Helper()
	file, err := Parse(&sql.Source{Name: "case.sql", Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestExpectationsThatHold(t *testing.T) {
	for _, text := range []string{
		"select 10 as a, 10.0 as b, true as c, time '09:30:00.5' as d;\n--| A | b | c | d\n--| 10.0 | 10 | t | 09:30:00.500",
		"select '' as a, 'NULL' as b, null as c, 'x|y' as d, ' it''s' as e;\n--| a | b | c | d | e\n--| '' | 'NULL' | NULL | 'x|y' | ' it''s'",
		"select 1 / 3.0 as a, array[1 / 3.0, null] as b;\n--| a | b\n--| 0.3333333333 | {0.3333333333,NULL}",
		"select * from (values (1.00000000001, 'a'), (1, 'b')) v(x, y);\n--~ x | y\n--~ 1 | a\n--~ 1 | b",
		"select '{\"b\": 1.0, \"a\": 2}'::json as j;\n--| j\n--| {\"a\":2,\"b\":1}",
		"selec 1;\n--!\nselect nope; --! NOPE\r\nselect 1",
	} {
		if err := parse(t, text).RunLocal(t.Context(), Plain, 0); err != nil {
			t.Errorf("%s\n%v", text, err)
		}
	}
}

func TestExpectationsThatFail(t *testing.T) {
	for text, want := range map[string]string{
		"select generate_series(1, 3) as n;\n--| n\n--| 1\n--| 7\n--| 3": "  n\n  1\n- 7\n+ 2\n  3",
		"select generate_series(1, 2) as n;\n--| n\n--| 2\n--| 1":        "case.sql:1:1: the result differs",
		"select generate_series(1, 2) as n;\n--~ n\n--~ 2\n--~ 2":        "- 2\n+ 1",
		"select generate_series(1, 9999) as n;\n--| n":                   "more",
		"select 1 as a;\n--| b\n--| 1":                                   "- b\n+ a",
		"select 1 as a;\n--| a\n--| 1 | 1":                               "- 1 | 1",
		"select 1 as a;\n--| a\n--| 1.5":                                 "- 1.5",
		"select 1.00000001 as a;\n--| a\n--| 1":                          "+ 1.00000001",
		"select 'Infinity'::float8 as a;\n--| a\n--| 1":                  "+ Infinity",
		"select 'NULL' as a;\n--| a\n--| NULL":                           "+ 'NULL'",
		"select 1;\n--!":                                                 "should fail",
		"select nope;\n--! case.sql":                                     "does not mention",
		"select 1;\nselect nope;":                                        "case.sql:2:8",
		"flush;\n--| a":                                                  "returns none",
	} {
		if err := parse(t, text).RunLocal(t.Context(), Plain, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v\nwant %s", text, err, want)
		}
	}
}

func TestExpectationsThatCouldNotBeChecked(t *testing.T) {
	for _, text := range []string{"--| a\nselect 1;", "select 1;\n--| a\n--! b"} {
		if _, err := Parse(&sql.Source{Text: text}); err == nil {
			t.Errorf("accepted %q", text)
		}
	}
}

func TestUpdate(t *testing.T) {
	const before = `select 1.0 as kept;
--|   kept
--|   1.000
select 'a|b' as new, E'two\nlines' as text; -- why
select 4 as first; select 2 as changed;
--~ changed
--~ 3

flush;
--! gone
`
	const after = `select 1.0 as kept;
--|   kept
--|   1.000
select 'a|b' as new, E'two\nlines' as text; -- why
--| new   | text
--| 'a|b' | "two\nlines"
select 4 as first;
--| first
--| 4
select 2 as changed;
--~ changed
--~ 2

flush;
`
	for _, text := range []string{before, after} {
		got, changed, err := parse(t, text).UpdateLocal(t.Context())
		if err != nil || got != after || changed != (text == before) {
			t.Errorf("got %v, changed %v:\n%s", err, changed, got)
		}
	}
	if _, _, err := parse(t, "select nope;").UpdateLocal(t.Context()); err == nil {
		t.Error("an unexpected error was accepted")
	}
}

func TestMarkdownKeepsLineNumbers(t *testing.T) {
	if got := sqlBlocks("# Title\n```text\nno\n```\n```sql\nselect 1;\n```\n"); got != "\n\n\n\n\nselect 1;\n\n" {
		t.Errorf("got %q", got)
	}
}
