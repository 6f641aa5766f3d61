package scalar

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// samples are the awkward values of each type, as text. The first four are ordinary.
var samples = map[column.Type][]string{
	column.Bool:   {"t", "f", "t", "f"},
	column.Int:    {"1", "2", "7", "-3", "0", "-1", "2147483647", "-2147483648"},
	column.Long:   {"1", "2", "12", "-5", "0", "-1", "3000000000", "9223372036854775807", "-9223372036854775808"},
	column.Float:  {"0.1", "2", "-7.25", "3", "0", "NaN", "Infinity", "3e38"},
	column.Double: {"0.5", "2", "-2.5", "100", "0", "-0", "NaN", "-Infinity", "Infinity", "1e308", "1e-300"},
	column.Timestamp: {"2024-02-29 09:30:00.25", "2024-03-31 01:30",
		"1969-12-31 23:59:59.5", "1970-01-01", "0001-01-01", "9999-12-31 23:59"},
	column.Date:     {"2024-02-29", "2024-03-02", "1969-12-31", "2000-01-01", "9999-12-31"},
	column.Time:     {"00:00", "09:30:01.5", "23:59:59", "12:00"},
	column.Interval: {"1 day", "1 mon 2 days", "-90 min", "1 sec", "0", "9000 years"},
	column.Object:   {`{"a":[1,{"b":null}],"day":"x"}`, `[1,"a"]`, `"a"`, "7", "null", "{}", "true"},
	column.String: {
		"a", "day", "naïve a", "12", "", "%a_", "(a)|[", `\`, "Asia/Tokyo", "YYYY-MM-DD", "yyyy-MM-dd", "2024-02-29", "9,990.09", "$.a[0]",
		"call", "%2$s %L", "{{1}}{{", `+a* -"b c"~2`, "192.0.2.0/24",
	},
	column.TimestampNanos:         {"2024-02-29 09:30:00.000000001", "2024-03-31 01:30", "1969-12-31 23:59:59.999999999", "1678-01-01", "2261-12-31 23:59"},
	column.TimeNanos:              {"00:00", "09:30:01.500000007", "23:59:59.999999999", "12:00"},
	column.Bytes:                  {`\x00ff`, "hi", "", `\xc3a9`},
	column.Char:                   {"a  ", "day", "12", ""},
	column.DecimalOf(18, 4):       {"0.5", "2", "-2.5", "100.0001", "0", "99999999999999.9999"},
	column.DecimalOf(5, 3):        {"0.175", "-1", "99.999", "0"},
	column.DecimalOf(38, 18):      {"0.5", "-3", "1e-18", "0", "-99999999999999999999.999999999999999999"},
	column.ArrayOf(column.Int):    {"{1,2,1}", "{2}", "{7,1,-3}", "{1}", "{}", "{NULL,2}"},
	column.ArrayOf(column.Double): {"{1,2.5}", "{-100,60,70}", "{2}", "{0,1}", "{}", "{NaN,NULL}"},
	column.ArrayOf(column.String): {"{a,1}", "{day}", "{a,a}", "{a,1,b}", "{}", `{"",NULL}`},
}

// randomBatch is either tame, which the tight loops take, or has nulls and awkward values.
func randomBatch(t testing.TB, random *rand.Rand, rows int, tame bool) *column.Batch {
	batch := column.NewBatch(testSchema)
	for i, f := range testSchema {
		texts := samples[f.Type]
		if tame {
			texts = texts[:4]
		}
		for row := range rows {
			value, err := column.Parse(f.Type, texts[random.IntN(len(texts))])
			if err != nil {
				t.Fatal(err)
			}
			batch.Cols[i].Append(value)
			if !tame && random.IntN(8) == 0 {
				batch.Cols[i].SetNull(row)
			}
		}
	}
	return batch
}

func checkAgainstVM(t *testing.T, e *Expr, batches []*column.Batch) {
	t.Helper()
	kernels, err := Compile(e)
	if err != nil {
		t.Fatal(err)
	}
	reference, err := compileInVM(e)
	if err != nil {
		t.Fatal(err)
	}
	for _, batch := range batches {
		got, want := outcomes(kernels, batch, &Env{}), outcomes(reference, batch, &Env{})
		for row := range want {
			if got[row] != want[row] || !utf8.ValidString(got[row]) || strings.Contains(got[row], "runtime error") {
				var inputs []column.Value
				for _, i := range e.Columns() {
					inputs = append(inputs, batch.Cols[i].Value(row))
				}
				t.Errorf("%s on %v: kernels give %s, the VM %s", e.Describe(testSchema), inputs, got[row], want[row])
				return
			}
		}
	}
}

func testBatches(t *testing.T, random *rand.Rand) []*column.Batch {
	return []*column.Batch{randomBatch(t, random, 150, false), randomBatch(t, random, 20, true),
		randomBatch(t, random, 0, true), randomBatch(t, random, 2, false)}
}

func randomColumn(random *rand.Rand, t column.Type) *Expr {
	for {
		if i := random.IntN(len(testSchema)); testSchema[i].Type == t || t == anyType {
			return Column(i, testSchema[i].Type)
		}
	}
}

func TestEveryOverloadAgreesWithTheVM(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	batches := testBatches(t, random)
	for _, g := range groups() {
		for _, f := range g.define() {
			for _, o := range lookup(f.Name).overloads {
				for _, d := range []Dialect{Streaming, SQL} {
					element := of(column.Int, column.Double, column.String)[random.IntN(3)]
					args := make([]*Expr, len(o.params))
					for i, param := range o.params {
						args[i] = randomColumn(random, settle(param, element))
					}
					e, err := testBinder(d).invoke(sql.Pos{}, o, element, args)
					if err != nil {
						t.Fatalf("%s: %v", f.Name, err)
					}
					checkAgainstVM(t, e, batches)
				}
			}
		}
	}
}

func TestEveryCastAgreesWithTheVM(t *testing.T) {
	batches := testBatches(t, rand.New(rand.NewPCG(3, 4)))
	for i, from := range testSchema {
		for to := range samples {
			for _, d := range []Dialect{Streaming, SQL} {
				if e, err := testBinder(d).cast(sql.Pos{}, Column(i, from.Type), to); err == nil {
					checkAgainstVM(t, e, batches[:2])
				}
			}
		}
	}
}

// grammar has the forms of a number (N) and a condition (B). The first of each list are leaves.
var grammar = map[rune][]string{
	'N': {
		"int1", "int2", "long1", "float1", "double1", "double2", "2", "0", "1.5", "cast(null as int)",
		"(N + N)", "(N - N)", "(N * N)", "(N / N)", "(N % N)", "(- N)", "abs(N)",
		"sqrt(N)", "coalesce(N, N, N)", "nullif(N, N)", "maximum(N, N)",
		"case when B then N else N end", "case when B then N when B then N end", "case N when N then N else N end", "cast(N as int)",
	},
	'B': {
		"bool1", "bool2", "true", "false", "cast(null as bool)", "(string1 < string2)", "(string1 = 'a')", "(string1 like 'n%')", "(date1 <= timestamp1)", "(int1 > 1)",
		"(B and B)", "(B or B)", "(not B)", "(N = N)", "(N <> N)", "(N < N)", "(N <= N)", "(N > N)", "(N >= N)", "(N is null)", "(B is not null)",
		"(N between N and N)", "(N not in (N, N))", "(N in (0, 1, 2, 3, 4, 5, 6, null))", "case when B then B else B end",
	},
}

func randomText(random *rand.Rand, kind rune, depth int) string {
	const leaves = 10
	forms := grammar[kind][:leaves]
	if depth > 0 && random.IntN(5) > 0 {
		forms = grammar[kind][leaves:]
	}
	var text strings.Builder
	for _, r := range forms[random.IntN(len(forms))] {
		if grammar[r] != nil {
			text.WriteString(randomText(random, r, depth-1))
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

func TestRandomExpressionsAgreeWithTheVM(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	batches := testBatches(t, random)
	for i := range 1000 {
		text := randomText(random, rune("NB"[i%2]), 4)
		e, err := bindText(testBinder(Dialect(i/2%2)), text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		checkAgainstVM(t, e, batches)
	}
}

func defineFunction(t testing.TB, text string) *UserFunction {
	statements, err := sql.Parse(&sql.Source{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	f, err := DefineFunction(statements[0].(*sql.DefineFunction))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

const spread = "define function spread(bid double, ask double) return double { (ask - bid) / ask * 100 + 1 / 2 }"

func TestInlinedBodyAgreesWithTheVM(t *testing.T) {
	f := defineFunction(t, spread)
	e, err := bindText(testBinder(Streaming, f), "spread(coalesce(double1, 1), coalesce(double2, 0)) + spread(double2, int1)")
	if err != nil || f.overloads[0].callee.(bodyCallee).body.inlined == nil {
		t.Fatalf("not inlined: %v", err)
	}
	checkAgainstVM(t, e, testBatches(t, rand.New(rand.NewPCG(7, 8))))
}

var hotExpressions = []string{
	"double1 * 0.9 + double2", "double1 * long1 > 100 and string1 = 'a'", "case when int1 > 1 then double1 else 0 end", "long1 % 10",
	"ln(double1)", "time_bucket(1 min, timestamp1)", "upper(string1)", "string1 like 'n%'", "spread(double1, double2)",
}

func TestHotPathsDoNotAllocateForEachRow(t *testing.T) {
	batch, env := randomBatch(t, rand.New(rand.NewPCG(9, 10)), column.BatchRows, true), &Env{}
	for _, text := range hotExpressions {
		program := mustCompile(t, testBinder(Streaming, defineFunction(t, spread)), text)
		if count := testing.AllocsPerRun(3, func() { program.Eval(batch, env) }); count > column.BatchRows/100 {
			t.Errorf("%s allocates %v times for a batch", text, count)
		}
	}
}

func BenchmarkKernelsBesideTheVM(b *testing.B) {
	batch, env := randomBatch(b, rand.New(rand.NewPCG(9, 10)), column.BatchRows, true), &Env{}
	for _, text := range hotExpressions {
		e, err := bindText(testBinder(Streaming, defineFunction(b, spread)), text)
		if err != nil {
			b.Fatal(err)
		}
		for i, compile := range []func(*Expr) (*Program, error){Compile, compileInVM} {
			b.Run(text+[]string{"/kernels", "/vm"}[i], func(b *testing.B) {
				program, err := compile(e)
				if err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					program.Eval(batch, env)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*batch.Len()), "ns/row")
			})
		}
	}
}
