package sql

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/testkit/bounded"
)

func mustParse(t testing.TB, text string) Statement {
	t.Helper()
	list, err := Parse(&Source{Text: text})
	if err != nil || len(list) != 1 {
		t.Fatalf("%.200s: %d statements, error %v", text, len(list), err)
	}
	return list[0]
}

func codeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return ""
}

// checkStatement checks what holds for every statement that parses.
func checkStatement(t *testing.T, s Statement) {
	t.Helper()
	if again := mustParse(t, s.Text()); !equalValues(reflect.ValueOf(s), reflect.ValueOf(again)) {
		t.Errorf("%s: its text parses to another tree", s.Text())
	}
	checkPrint(t, s)
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer, reflect.Interface:
			if e, ok := v.Interface().(Expr); ok && !v.IsNil() && (e.Position().Source == nil || Format(e) == "") {
				t.Errorf("%s: a %T has no place or no spelling", s.Text(), e)
			}
			visit(v.Elem())
		case reflect.Slice:
			for i := range v.Len() {
				visit(v.Index(i))
			}
		case reflect.Struct:
			for field, value := range v.Fields() {
				if field.IsExported() && field.Type != reflect.TypeFor[Pos]() {
					visit(value)
				}
			}
		}
	}
	visit(reflect.ValueOf(s))
}

// TestMutations damages good statements.
func TestMutations(t *testing.T) {
	var statements [][]string
	for _, src := range goldenFiles(t) {
		for parsed := range Statements(src) {
			var words []string
			for _, word := range tokensOf(src.Text[parsed.Start:parsed.End]) {
				words = append(words, word)
			}
			statements = append(statements, words)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		checkText(t, mutate(random, statements))
	}
}

// TestNoise gives the lexer the beginnings and ends of tokens in any order, and stray bytes.
func TestNoise(t *testing.T) {
	pieces := strings.Split(`select |from |'|"|e'|\|\u|\x|$$|$a$|$|$1|${|{|}|/*|*/|--|(|)|[|]|;|.|::|@|#|-|1|1e|0x|99999999999999999999|é|a| `, "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		text := []byte("select ")
		for range random.IntN(12) {
			text = append(text, pieces[random.IntN(len(pieces))]...)
			if random.IntN(10) == 0 {
				text = append(text, byte(random.Uint32()))
			}
		}
		checkText(t, string(text))
	}
}

// checkText wants sound trees, or errors of our own with a place, soon and in little memory.
func checkText(t *testing.T, text string) {
	const maxBytes = 4 << 20
	bounded.Run(t, text, maxBytes, func() {
		Incomplete(text)
		checkLayout(t, &Source{Text: text})
		for parsed := range Statements(&Source{Text: text}) {
			if parsed.Err == nil {
				checkStatement(t, parsed.Statement)
			} else if e, ok := errors.AsType[*Error](parsed.Err); !ok || e.Code == InternalError || e.Pos.Source == nil || Report(e) == "" {
				t.Fatalf("%q\n%v", text, parsed.Err)
			}
		}
	})
}

func mutate(random *rand.Rand, statements [][]string) string {
	words := slices.Clone(statements[random.IntN(len(statements))])
	for range 1 + random.IntN(2) {
		other := statements[random.IntN(len(statements))]
		from, at := random.IntN(len(other)), random.IntN(len(words)+1)
		inserted := other[from:min(from+random.IntN(4), len(other))]
		words = slices.Replace(words, at, min(at+random.IntN(3), len(words)), inserted...)
	}
	text := strings.Join(words, " ")
	if random.IntN(10) == 0 {
		text = text[:random.IntN(len(text)+1)]
	}
	return text
}

func TestPositions(t *testing.T) {
	const text = "select 'é', f(a)::int\n  + -b from t where x not in (1) and y"
	core := mustParse(t, text).(*Select).Body.(*SelectCore)
	var got []string
	for _, e := range []Expr{core.Items[1].Expr, core.Where} {
		Walk(e, func(e Expr) bool {
			rest := text[e.Position().Offset:]
			got = append(got, e.Position().Location()+" "+rest[:tokenLength(rest)])
			return true
		})
	}
	want := []string{"2:3 +", "1:17 ::", "1:13 f", "1:15 a", "2:5 -", "2:6 b", "2:34 and", "2:23 not", "2:21 x", "2:31 1", "2:38 y"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLimits(t *testing.T) {
	repeat := strings.Repeat
	for _, c := range []struct {
		start, unit, middle, closer string
		allowed, refused            int
		code                        Code
	}{
		{"select ", "(", "1", ")", 240, maxNesting, StatementTooComplex},
		{"select ", "(select ", "1", ")", 120, maxNesting, StatementTooComplex},
		{"select * from ", "(", "a cross join b", ")", 240, maxNesting, StatementTooComplex},
		{"select ", "not ", "a", "", 240, maxNesting, StatementTooComplex},
		{"select ", "a between ", "a", " and a", 240, maxNesting, StatementTooComplex},
		{"from S select ", "f(", "1", ")", 240, maxNesting, StatementTooComplex},
		{"from ", "(", "a=A", ")", 240, maxNesting, StatementTooComplex},
		{"", "explain ", "select 1", "", 240, maxNesting, StatementTooComplex},
		{"select a", " + a", "", "", maxChain - 10, maxChain + 1, StatementTooComplex},
		{"select a", "::int", "", "", maxChain - 10, maxChain + 1, StatementTooComplex},
		{"select 1", " union select 1", "", "", maxChain - 10, maxChain + 1, StatementTooComplex},
		{"select * from t", " join t on a", "", "", maxChain - 10, maxChain + 1, StatementTooComplex},
		{"from S select a", " or a", "", "", maxChain - 10, maxChain + 1, StatementTooComplex},
		{"from S select ", "(", "a", repeat("+a", 100) + ")", 90, 101, StatementTooComplex},
		{"select 1", ",1", "", "", 50_000, maxTokens / 2, ProgramLimitExceeded},
		{"insert into t select 1", ",1", "", "", 1000, maxTokens, ProgramLimitExceeded},
		{"insert into t values (1)", ",(1)", "", "", maxTokens / 2, maxInsertTokens / 4, ProgramLimitExceeded},
		{"select ", "a", "", "", maxNameBytes, maxNameBytes + 1, ProgramLimitExceeded},
		{"select ", repeat(" ", 1<<20), "1", "", 1, maxStatementBytes >> 20, ProgramLimitExceeded},
		{"select 1", ",f() over w", " window w as (order by a" + repeat(",a", 999) + ")", "", 400, 600, StatementTooComplex},
	} {
		t.Run(fmt.Sprintf("%s%.12s", c.start, c.unit), func(t *testing.T) {
			mustParse(t, c.start+repeat(c.unit, c.allowed)+c.middle+repeat(c.closer, c.allowed))
			_, err := Parse(&Source{Text: c.start + repeat(c.unit, c.refused) + c.middle + repeat(c.closer, c.refused)})
			if codeOf(err) != c.code {
				t.Errorf("got %v, want code %s", err, c.code)
			}
		})
	}
}

func TestIncomplete(t *testing.T) {
	for text, want := range map[string]bool{
		"partition with (k of S) begin":                                            true,
		"flush; @purge(a = 1) partition with (k of S) begin from S insert into O;": true,
		"partition with (k of S) begin from S delete T on case when a then b end;": true,
		"partition with (k of S) begin from S insert into O; end;":                 false,
		"partition with (k of S) begin from S insert into O end":                   false,
		"partition with (k of S) begin from S insert into O; select 1;":            false,
		"define function f() return int { let x = 1;":                              true,
		"define function f() return int { let x = '}'; x };":                       false,
		"begin;":        false,
		"select '{', {": false,
		"":              false,
	} {
		if Incomplete(text) != want {
			t.Errorf("Incomplete(%q) is not %v", text, want)
		}
	}
}

func TestExpandEnv(t *testing.T) {
	lookup := func(name string) (string, bool) {
		value, ok := map[string]string{"N": "5", "TEXT": `it's $$ \`}[name]
		return value, ok
	}
	got, err := ExpandEnv(&Source{Text: "select t${N}, '${TEXT}', E'${TEXT}' -- ${NONE}"}, lookup)
	if want := `select t5, 'it''s $$ \', E'it''s $$ \\' -- ${NONE}`; err != nil || got.Text != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
	got, err = ExpandEnv(&Source{Text: "@Sink(a = '${TEXT}', @map(b = ')'), c = ${NONE}) @retain(rows = ${N})"}, lookup)
	if want := "@Sink(a = '${TEXT}', @map(b = ')'), c = '${NONE}') @retain(rows = 5)"; err != nil || got.Text != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
	for text, want := range map[string]Code{"select '${NONE}'": UndefinedObject, "select $$ ${TEXT} $$": InvalidParameterValue} {
		if _, err := ExpandEnv(&Source{Text: text}, lookup); codeOf(err) != want {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestCanonicalAndMentions(t *testing.T) {
	s := mustParse(t, "FROM  Trades[Sym=='A'] /* all */\ninsert into `Out`;")
	if got, want := Canonical(s), "from trades [ sym == 'A' ] insert into `out`"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := Mentions(s), []string{"from", "insert", "into", "out", "sym", "trades"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkParse(b *testing.B) {
	const row = "('2020-01-01 09:30:00', 'ACME', 101.25, 300, true)"
	for _, c := range []struct{ name, text string }{
		{"one row", "insert into Trades values " + row},
		{"1000 rows", "insert into Trades values " + row + strings.Repeat(","+row, 999)},
		{"select", "select sym, avg(price) from Trades where volume > 100 group by sym order by 2 desc limit 10"},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(c.text)))
			for src := (&Source{Text: c.text}); b.Loop(); {
				if _, err := Parse(src); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
