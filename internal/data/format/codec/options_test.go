package codec

import (
	"strings"
	"testing"
	"testing/iotest"

	"github.com/freshet-sql/freshet/internal/data/format"
)

type readCase struct{ schema, options, text, want string }

// expectRead compares lines, less the tabs that indent them.
func expectRead(t *testing.T, cases map[string]readCase, alsoByteByByte bool) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			want := strings.FieldsFunc(c.want, func(r rune) bool { return r == '\n' || r == '\t' })
			o := optionsOf(t, c.options)
			o.FilePath = "bars/day=2024-03-25/BRK%2FB.csv"
			expectLines(t, readAll(strings.NewReader(c.text), schemaOf(c.schema), o), want)
			if alsoByteByByte {
				expectLines(t, readAll(iotest.OneByteReader(strings.NewReader(c.text)), schemaOf(c.schema), o), want)
			}
		})
	}
}

func TestOptionsFindTheColumns(t *testing.T) {
	expectRead(t, map[string]readCase{
		"missing":          {trade, "missing=null", "size,price\n1,2\n,\n3,4\n", "NULL|2|1\nNULL|4|3"},
		"aligned":          {trade, "separator=spaces", " sym \t price  size \r\n\"a b\"   1.5 2\n\n  c\t-3  \"4\" \nd 1\n", "a b|1.5|2\nc|-3|4\nline 5: expected 3 fields, found 2"},
		"unnamed":          {"at long, x long", "column.at=0", ",x\n0,2\n", "0|2"},
		"unnamed and last": {"x long, c2 long", "", "x,\n1,2\n", "1|2"},
		"unnamed, no hint": {"at long, x long", "", ",x\n0,2\n", `failed: there is no column "at" among , x; The option column.at=0 ...`},
		"only places":      {"a long, b long", "column.a=2 column.b=0", "7;8;9;10\n2;5;0;1\n", "9|7\n0|2"},
		"a name of digits": {"s string, n long", "column.n=0", "s,0\na,5\n", "a|5"},
		"path": {"day date, n long, sym string", `path=day=(?P<day>.*)/(?P<sym>.*)\.csv`, "n\n1\nx\n2\n",
			"2024-03-25|1|BRK/B\nline 3: column n...\n2024-03-25|2|BRK/B"},
		"another path": {"n long, sym string", `path=(?P<sym>\w+)\.json`, "n\n1\n", "failed: its path does not match..."},
		"whole lines":  {"line string", "format=lines", "a,\"b\r\n\n{c\n", "a,\"b\n{c"},
		"log lines": {"ms double, level string", `line=^(?P<level>[A-Z]+)(?:.(?P<ms>\S+)ms)?`, "INFO\n  at x\nWARN 1.5ms \"\nWARN ?ms\n",
			"NULL|INFO\nline 2: the line does not match the option line\n1.5|WARN\nline 4: column ms: ..."},

		"array rows": {trade, "header=false", `[["a",1.5,2], ["b","]",3],["c"],` + "\n" + `[null,null,4]]`,
			"a|1.5|2\nline 1: column price...\nline 1: expected 3 values, found 1...\nNULL|NULL|4"},
		"array lines":    {trade, "header=false", "[\"a\",1,2]\n[\"b\",\n[\"c\",3,4]\n", "a|1|2\nline 2: the JSON is cut short\nc|3|4"},
		"array header":   {trade, "", `[["size","x","sym","price"],` + "\n" + `[2,0,"a",1.5]]`, "a|1.5|2"},
		"array paths":    {"a long, b long", "column.a=$[1][1] column.b=0", "[7,[8,9],10]\n", "9|7"},
		"array records":  {"a long, b long", "records=r header=false", `{"r":[[1,2],[3,4]]}`, "1|2\n3|4"},
		"arrays cut":     {"a long, b long", "header=false", `[[1,2],[`, "1|2\nfailed: the JSON array is cut short..."},
		"arrays unasked": {"a long, b long", "", `[[1]]`, "line 1: a row must be a JSON object; for rows that are arrays, set the option header=false"},
		"document":       {"n long", "records=r", "{\"r\":[\n{\"n\":1},\n{\"n\":2}\n]}\n", "1\n2"},
		"a cut line":     {"n long", "", "{\"r\":[\n{\"n\":1}\n{\"n\":2}\n", "line 1: the JSON is cut short\n1\n2"},
		"outer": {trade, "records=m.data outer.sym=m.s", `{"m":{"s":"a","data":[{"size":1},{"x":2}]}}` + "\n" + `{"m":{"data":[{"size":3,"sym":"x"}]}}`,
			"a|NULL|1\nline 1: the object has none of the columns...\nNULL|NULL|3"},
		"case twins": {"e string, t long", "format=jsonl", `{"e":"a","T":1,"t":2}` + "\n" + `{"E":"b","T":3}`, "a|2\nb|NULL"},
	}, true)
}

func TestAKeyThatAnOptionSpellsIsNoOther(t *testing.T) {
	expectRead(t, map[string]readCase{
		"in the file":     {"e long, at long", "column.at=$.T", `{"e":1,"t":2}` + "\n" + `{"e":3,"T":4}`, "1|NULL\n3|4"},
		"not in the file": {"e long, at long", "column.at=$.T", `{"e":1,"t":2}`, "1|2"},
	}, false)
}

func TestMessagesShowCaseTwinsAsTheyCome(t *testing.T) {
	decoder := NewDecoder(schemaOf("e long, t long"), format.Options{Format: format.JSON})
	for _, c := range [][2]string{{`{"e":1,"T":2}`, "1|2"}, {`{"e":1,"t":3,"T":2}`, "1|3"}, {`{"e":1,"T":2}`, "1|NULL"}} {
		block, err := decoder.Decode([]byte(c[0]))
		if err != nil {
			t.Fatal(err)
		}
		expectLines(t, describe(block), []string{c[1]})
	}
}

func TestDoubtfulTimes(t *testing.T) {
	const newYork = "zone=America/New_York"
	expectRead(t, map[string]readCase{
		"days": {"day date, at timestamp", "epoch.day=days", `{"day":19807,"at":1711359000123}`, "2024-03-25|2024-03-25 09:30:00.123+00"},
		"seconds": {"at timestamp", "", "at\n0\n1711359000\n",
			"1970-01-01 00:00:00+00\n1970-01-20 19:22:39+00\nwarning: column at: as milliseconds, its numbers are all in January 1970..."},
		"stated":    {"at timestamp", "epoch=ms", "at\n1000\n", "1970-01-01 00:00:01+00"},
		"one early": {"at timestamp", "", "at\n1000\n1711359000000\n", "1970-01-01 00:00:01+00\n2024-03-25 09:30:00+00"},
		"to the minute": {"at timestamp", "", "at\n202403250930\n",
			"1976-...\nwarning: column at: its numbers are read as milliseconds since 1970, but look like dates; set the option times=yyyyMMddHHmm, ..."},
		"to the second": {"at timestamp", "", "at\n20240325093000.25\n",
			`line 2: column at: "20240325093000.25" is ambiguous: set the option times=yyyyMMddHHmmss.SS ...`},
		"a pattern for each":  {"d date, t time", "times.t=HHmmssSSS", "d,t\n20240325,093000250\n", "2024-03-25|09:30:00.25"},
		"against the pattern": {"d date", "times=dd/MM/yyyy", "d\n03/25/2024\n", `line 2: column d: "03/25/2024" does not fit the format...`},
		"skipped":             {"at timestamp", newYork, "at\n2024-03-10 02:30\n", "2024-03-10 07:30:00+00"},
		"repeated": {"at timestamp", newYork, "at\n2024-11-03 01:30\n",
			"2024-11-03 06:30:00+00\nwarning: column at: it has times that the clocks of America/New_York show twice on 2024-11-03..."},
		"told apart": {"at timestamp", newYork, "at\n2024-11-03 01:30 EDT\n2024-11-03 01:30 EST\n", "2024-11-03 05:30:00+00\n2024-11-03 06:30:00+00"},
	}, false)
}
