package scalar

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// testSchema has two columns of each type, named like int1 and double2, and then arrays and refined types.
var testSchema = func() (schema column.Schema) {
	for t := column.Bool; t <= column.Interval; t++ {
		schema = append(schema, column.Field{Name: t.String() + "1", Type: t}, column.Field{Name: t.String() + "2", Type: t})
	}
	for _, t := range of(column.Int, column.Double, column.String) {
		schema = append(schema, column.Field{Name: t.String() + "s", Type: column.ArrayOf(t)})
	}
	return append(schema, column.Schema{
		{Name: "fine", Type: column.TimestampNanos}, {Name: "fine_time", Type: column.TimeNanos},
		{Name: "bytes", Type: column.Bytes}, {Name: "padded", Type: column.Char},
		{Name: "price", Type: column.DecimalOf(18, 4)}, {Name: "rate", Type: column.DecimalOf(5, 3)}, {Name: "balance", Type: column.DecimalOf(38, 18)},
	}...)
}()

func testBinder(d Dialect, functions ...*UserFunction) *Binder {
	return &Binder{
		Dialect: d,
		Column: func(c *sql.Column) (*Expr, error) {
			i := testSchema.Index(c.Name.Text)
			if i < 0 {
				return nil, fmt.Errorf("no column %s", c.Name.Text)
			}
			return Column(i, testSchema[i].Type), nil
		},
		User: func(name string) *UserFunction {
			for _, f := range functions {
				if f.Name == name {
					return f
				}
			}
			return nil
		},
	}
}

func bindText(b *Binder, text string) (*Expr, error) {
	if b.Dialect == Streaming {
		e, err := sql.ParseExpression(&sql.Source{Text: text})
		if err != nil {
			return nil, err
		}
		return b.Bind(e)
	}
	statements, err := sql.Parse(&sql.Source{Text: "select " + text})
	if err != nil {
		return nil, err
	}
	return b.Bind(statements[0].(*sql.Select).Body.(*sql.SelectCore).Items[0].Expr)
}

func mustCompile(t testing.TB, b *Binder, text string) *Program {
	t.Helper()
	e, err := bindText(b, text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	program, err := Compile(e)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// outcome is the text of an expression without columns, or of its error.
func outcome(b *Binder, text string) string {
	e, err := bindText(b, text)
	if err != nil {
		return "error: " + err.Error()
	}
	program, err := Compile(e)
	if err != nil {
		return "error: " + err.Error()
	}
	return outcomes(program, &column.Batch{Meta: make([]column.Meta, 1)}, &Env{})[0]
}

func outcomes(p *Program, b *column.Batch, env *Env) []string {
	result := p.Eval(b, env)
	texts := make([]string, result.Len())
	for row := range texts {
		texts[row] = result.Value(row).String()
	}
	for _, failure := range p.Failures() {
		texts[failure.Row] = "error: " + failure.Err.Error()
	}
	return texts
}

func TestEveryExampleGivesItsResult(t *testing.T) {
	for _, f := range Functions() {
		d := SQL
		if strings.Contains(f.Name, ":") {
			d = Streaming
		}
		if got := outcome(testBinder(d), f.Example); got != f.Result || f.Help == "" || !strings.Contains(f.Example, f.Name) {
			t.Errorf("%s: %s gives %s, want %s", f.Name, f.Example, got, f.Result)
		}
	}
}

var update = flag.Bool("update", false, "rewrite docs/functions.md")

func TestFunctionsPageIsCurrent(t *testing.T) {
	const path, marker = "../../../docs/functions.md", "<!-- The rest is written by: go test ./internal/data/scalar -run FunctionsPage -update -->\n"
	current, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	intro, _, _ := strings.Cut(string(current), marker)
	page := bytes.NewBufferString(intro + marker)
	cell := strings.NewReplacer("|", `\|`).Replace
	for _, g := range groups()[1:] {
		fmt.Fprintf(page, "\n## %s\n\n| Function | Gives | Example | Result |\n|---|---|---|---|\n", g.title)
		for _, f := range library.listed {
			if f.Group != g.title {
				continue
			}
			help := f.Help
			if names := slices.DeleteFunc(slices.Clone(f.Aliases), isOperator); len(names) > 0 {
				help += " Also named `" + strings.Join(names, "`, `") + "`."
			}
			fmt.Fprintf(page, "| `%s` | %s | `%s` | `%s` |\n", cell(f.Signature), cell(help), cell(f.Example), cell(f.Result))
		}
	}
	if *update {
		if err := os.WriteFile(path, page.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if page.String() != string(current) {
		t.Error("docs/functions.md is out of date; run this test with -update")
	}
}

func TestParametersTakeTheTypeOfTheirPlace(t *testing.T) {
	b := testBinder(SQL)
	b.Params = &Params{}
	if _, err := bindText(b,
		"timestamp1 > $1 and long1 + $2 in ($3, 2) and string1 like $4 and int1 = any($5) and sqrt($6) > 1 and $7"); err != nil {
		t.Fatal(err)
	}
	want := of(column.Timestamp, column.Long, column.Long, column.String, column.ArrayOf(column.Int), column.Double, column.Bool)
	if !slices.Equal(b.Params.Types, want) {
		t.Errorf("inferred %v, want %v", b.Params.Types, want)
	}
}

func TestExternalSeesOnlyTheRowsThatReachIt(t *testing.T) {
	var seen []int64
	b := testBinder(SQL)
	b.Intercept = func(e sql.Expr) (*Expr, error) {
		if _, ok := e.(*sql.Call); !ok {
			return nil, nil
		}
		return External("probe", column.Long, []*Expr{Column(testSchema.Index("long1"), column.Long)}, func(args []column.Vector, _ int, out *column.Vector) error {
			seen = append(seen, args[0].Words...)
			out.AppendAll(&args[0])
			return nil
		}), nil
	}
	batch := column.NewBatch(testSchema)
	batch.Meta = make([]column.Meta, 6)
	for i := range batch.Cols {
		batch.Cols[i].Resize(6)
	}
	batch.Cols[testSchema.Index("long1")].Words = []int64{0, 1, 2, 3, 4, 5}
	got := outcomes(mustCompile(t, b, "case when long1 > 1 then long1 = 3 or probe() = 4 end"), batch, &Env{})
	if !slices.Equal(seen, []int64{2, 4, 5}) || !slices.Equal(got, []string{"NULL", "NULL", "f", "t", "t", "f"}) {
		t.Errorf("saw %v and gave %v", seen, got)
	}
}

func TestRandomIgnoresBatchingAndRestarts(t *testing.T) {
	const text = "case random_int(1, 3) when 1 then random() when 2 then -random() when 3 then 7 end"
	rows := func(n int) *column.Batch { return &column.Batch{Meta: make([]column.Meta, n)} }
	whole := outcomes(mustCompile(t, testBinder(Streaming), text), rows(100), &Env{Seed: 1})
	var pieces []string
	var saved column.Encoder
	new(Env).Save(&saved)
	for _, n := range []int{1, 36, 63} {
		env := &Env{Seed: 1}
		env.Load(column.NewDecoder(saved.Bytes()))
		pieces = append(pieces, outcomes(mustCompile(t, testBinder(Streaming), text), rows(n), env)...)
		saved.Reset()
		env.Save(&saved)
	}
	if !slices.Equal(whole, pieces) || slices.Contains(whole, "NULL") || len(slices.Compact(slices.Sorted(slices.Values(whole)))) < 50 {
		t.Errorf("at once: %v\nin pieces: %v", whole, pieces)
	}
}

var registered = sync.OnceValue(func() error {
	return Register(Function{Name: "nth_char", Help: "For a test.", Example: "nth_char('ab', 1)", Result: "b"},
		func(s string, i int32) string { return s[i : i+1] })
})

func TestRegisteredFunctionFailsOnlyItsRow(t *testing.T) {
	if err := registered(); err != nil {
		t.Fatal(err)
	}
	batch := column.NewBatch(column.Schema{{Type: column.Int}})
	for _, v := range []column.Value{column.IntValue(0), column.IntValue(9), column.NullOf(column.Int)} {
		batch.AppendRow(v)
	}
	e, err := testBinder(SQL).Apply(sql.Pos{}, "nthChar", Constant(column.StringValue("ab")), Column(0, column.Int))
	if err != nil {
		t.Fatal(err)
	}
	program, err := Compile(e)
	if err != nil {
		t.Fatal(err)
	}
	if got := outcomes(program, batch, &Env{}); got[0] != "a" || !strings.Contains(got[1], "nth_char panicked") || got[2] != "NULL" {
		t.Errorf("gave %q", got)
	}
	if Register(Function{Name: "abs"}, math.Abs) == nil || Register(Function{Name: "odd"}, func(chan int) int { return 0 }) == nil {
		t.Error("a taken name or an unknown type was accepted")
	}
}

func TestLimits(t *testing.T) {
	for text, want := range map[string]string{
		"repeat('x', 20000000)":                                                             "larger than 16 MiB",
		"lpad('x', 9223372036854775807)":                                                    "larger than 16 MiB",
		"array_fill(1, 9000000000)":                                                         "larger than 16 MiB",
		"replace(repeat('x', 9000), 'x', repeat('y', 9000))":                                "larger than 16 MiB",
		"regexp_replace(repeat('x', 9000), 'x', repeat('y', 9000), 'g')":                    "larger than 16 MiB",
		"json_pretty((repeat('[', 9000) || repeat(']', 9000))::json)":                       "larger than 16 MiB",
		"'a' ~ repeat('x', 70000)":                                                          "at most 64 KiB",
		"'a' like repeat('x', 70000)":                                                       "at most 64 KiB",
		"levenshtein('a', repeat('x', 5000))":                                               "at most 4096 characters",
		"score_lucene_query('a', repeat('(', 200))":                                         "more than 100 deep",
		"score_lucene_query('a', repeat('a ', 9000))":                                       "longer than 16 KiB",
		"score_lucene_query('a', 'a~101')":                                                  "up to 100",
		"timestamp '9999-12-31' + interval '1 day'":                                         "out of range",
		"interval '1 year' * 60000":                                                         "out of range",
		strings.Repeat("(", 20) + "bool1" + strings.Repeat(" between bool1 and bool2)", 20): "more than 250000 parts",
	} {
		if got := outcome(testBinder(SQL), text); !strings.Contains(got, want) {
			t.Errorf("%.60s gives %.100s, want %s", text, got, want)
		}
	}
	_, err := DefineFunction(&sql.DefineFunction{Results: []sql.ColumnDef{{Type: sql.TypeName{Name: "int"}}},
		Body: strings.Repeat("1+", maxBodyNodes) + "1"})
	if err == nil || !strings.Contains(err.Error(), "nodes") {
		t.Errorf("a huge body gives %v", err)
	}
}
