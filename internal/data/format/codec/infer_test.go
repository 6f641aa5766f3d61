package codec

import (
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/format"
)

func TestInfer(t *testing.T) {
	const table = "year,mean,error\n2000,370.5,1\n2001,372.5,1\n"
	const columns = "(year long, mean double, error long)"
	for name, c := range map[string]struct{ options, text, want string }{
		"a title":   {"", "Report;;\nid;price;when\n007;1,5;2024-01-02\n8;2;NA\n", "(id string, price double, when date)"},
		"types":     {"", "a,b,c,d\n1,1.0,true,2024-01-02 03:04\n2,,false,2024-01-02\n", "(a long, b double, c bool, d timestamp)"},
		"no header": {"", "1\tx y\t09:30\n", "(c1 long, c2 string, c3 time)\nthe first line is not a header..."},
		"compact":   {"", "at,day\n20240325T000000Z,20240325\n", "(at timestamp, day long)"},
		"a pattern": {"times=yyyyMMddHHmmss", "at,n\n20240325093000,1\n", "(at timestamp, n long)"},
		"comments":  {"", strings.Repeat("# one, two, three\n", 9) + table, columns},
		"prose":     {"", strings.Repeat("Provisional; may change; see below; or not\n", 9) + table, columns},
		"settings":  {"", strings.Repeat("gain,5\n", 9) + table, columns},
		"a footer":  {"", table + "Source: the station\nMade: 2024\n", columns},
		"too long":  {"", strings.Repeat("# note\n", 150) + table, columns + "\nthe header is below more than 100 title rows, so set the option skip=150"},
		"units":     {"", strings.Replace(table, "\n", "\n,ppm,ppm\n", 1), columns + "\nline 2 has words where the rows below have values..."},
		"groups":    {"", "when,,how much\n" + table, columns},
		"an index":  {"", ",x,\n2024-03-25,1,\n", "(c1 date, x long)\nfield 3 is left out..."},
		"aligned":   {"separator=spaces", "hour  wind\n   9   4.5\n", "(hour long, wind double)"},
		"a log":     {`line=(?P<n>\d+):(?P<text>.*) path=(?P<host>\w+)\.log`, "1:a,b\n", "(host string, n long, text string)"},
		"JSON": {"", `{"a":{"b":1},"l":[1.5],"s":"1"}` + "\n" + `{"o":[{}],"t":"2024-01-02","S":"x"}`,
			"(a.b long, l double[], s string, o object, t date)"},
		"case twins": {"", strings.Repeat(`{"e":"trade","E":1}`+"\n", 2),
			"(e string, E_2 long)\n" + `the key "E" differs from "e" only in letter case, so set the option column.E_2=E`},
		"arrays":       {"", `[[1,"a"],[2.5,"b"]]`, "(c1 double, c2 string)\nthe rows are arrays, so set the option header=false"},
		"array header": {"", `[["n","s"],[1,"a"]]`, "(n long, s string)"},
	} {
		t.Run(name, func(t *testing.T) {
			o := optionsOf(t, c.options)
			o.FilePath = "logs/alpha.log"
			schema, notes, err := Infer(strings.NewReader(c.text), o)
			if err != nil {
				t.Fatal(err)
			}
			expectLines(t, append([]string{schema.String()}, notes...), strings.Split(c.want, "\n"))
		})
	}
}

func TestInferLooksOnlyAtTheStart(t *testing.T) {
	for lines, want := range map[int]string{inferBytes / 200: "(n string)", 2 * inferBytes / 100: "(n double)"} {
		text := "n\n" + strings.Repeat("1."+strings.Repeat("5", 97)+"\n", lines) + "word\n"
		if got, _, err := Infer(strings.NewReader(text), format.Options{}); err != nil || got.String() != want {
			t.Errorf("with a word after %d lines: got %v, %v; want %s", lines, got, err, want)
		}
	}
}
