package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unsafe"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

const small = "define stream S (a long, s string);"

// times joins n copies of a text, in which # is the number of the copy and § that of the next.
func times(n int, text, separator string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = strings.NewReplacer("#", fmt.Sprint(i), "§", fmt.Sprint(i+1)).Replace(text)
	}
	return strings.Join(copies, separator)
}

// execute runs a script up to its first error, and returns the warnings.
func execute(host *host.Host, script string) (warnings string, err error) {
	s := session.New(host, session.Options{Notify: func(notice *sql.Error) { warnings += notice.Message }})
	defer s.Close()
	for parsed := range sql.Statements(&sql.Source{Text: script}) {
		err = parsed.Err
		if err == nil {
			err = s.Run(context.Background(), parsed.Statement, nil)
		}
		if err != nil {
			break
		}
	}
	return warnings, err
}

func executeAnew(script string) (warnings string, err error) {
	host := host.New(engine.Options{ManualClock: true})
	defer host.Close()
	return execute(host, script)
}

func TestLimitsOfDefinitions(t *testing.T) {
	number := func(query string) func(int) string {
		return func(n int) string { return small + strings.ReplaceAll(query, "?", fmt.Sprint(n)) + " insert into Out" }
	}
	list := func(query, item, separator string) func(int) string {
		return func(n int) string { return small + strings.ReplaceAll(query, "?", times(n, item, separator)) }
	}
	for name, test := range map[string]struct {
		limit  int
		script func(n int) string
	}{
		"definitions":       {10_000, func(n int) string { return times(n, "define stream S# (a long)", ";") }},
		"columns":           {1600, list("define table T (?)", "c# long", ",")},
		"selected columns":  {1600, list("from S select ? insert into Out", "a as c#", ",")},
		"columns of groups": {1600, list("from S select count() as n group by ? insert into Out", "a + #", ",")},
		"stages":            {200, list("from ? select e0.a insert into Out", "e#=S", " -> ")},
		"searches":          {100, list("define table T (a long); from S? insert into Out", "[(T.a == a) in T]", "")},
		"row of a count":    {999, number("from e=S<1:> -> f=S select e[?].a")},
		"previous":          {1 << 24, number("from S let p = previous(a, ?)")},
		"window size":       {1<<30 - 1, number("from S#window.length(?)")},
		"years of a window": {1000, number("from S#window.time(? * 366L * 86400000L)")},
		"rows of a guard":   {1_000_000, number("from S#reorder:guard(a, 10, ?)")},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := executeAnew(test.script(test.limit)); err != nil {
				t.Errorf("at the limit: %v", err)
			}
			_, err := executeAnew(test.script(test.limit + 1))
			if refusal, ok := errors.AsType[*sql.Error](err); !ok || refusal.Pos.Source == nil || refusal.Code == sql.InternalError {
				t.Errorf("past the limit: got %v, want a refusal with a place", err)
			}
		})
	}
}

func TestLimitsOfTheParser(t *testing.T) {
	untouched := make([]byte, 1<<30+1) // costs no memory unless it is read
	for text, want := range map[*sql.Source]string{
		{Text: unsafe.String(&untouched[0], len(untouched))}: "longer than 1024 MiB",
		{Text: "select $65536"}:                              "to $65535",
	} {
		if _, err := sql.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWarningsOfLimits(t *testing.T) {
	for want, script := range map[string]string{
		"kept causing more rows": "from freshet.rejected select repeat(reason, 99999999) as text insert into Echo;" +
			"from S#reorder:bounded(a, 0) insert into Out; insert into S values (null, 'a')",
		"fill": "from S#window.tumble(a, 1) with (fill = true) select count() as n insert into Out;" +
			"insert into S values (0, 'a'), (100005, 'a')",
		"filled": "from S#window.tumble(a, 1) with (fill = true) select count() as n group by s insert into Out;" +
			"insert into S select 0, n::text from generate_series(1, 200) n; insert into S values (60000, 'a')",
	} {
		if warnings, err := executeAnew(small + script); err != nil || !strings.Contains(warnings, want) {
			t.Errorf("%s: got %v and the warnings %s, want %q", script, err, warnings, want)
		}
	}
}

func TestRejectedRowsAreBoundedAndCounted(t *testing.T) {
	const rows, kept = 120_000, 100_000
	logged := 0
	host := host.New(engine.Options{ManualClock: true, Log: func(engine.Message) { logged++ }})
	defer host.Close()
	_, err := execute(host, "define stream S (a long); from S#reorder:bounded(a, 0) insert into Out; insert into S values (1)")
	if err != nil {
		t.Fatal(err)
	}
	late := column.NewBatch(column.Schema{{Type: column.Long}})
	for range rows {
		late.AppendRow(column.LongValue(0))
	}
	if _, err := host.Submit(engine.Entry{Rows: &engine.Rows{Parts: []engine.Part{{Target: "S", Batch: late}}}}); err != nil {
		t.Fatal(err)
	}
	view, err := host.View("freshet.rejected")
	if err != nil {
		t.Fatal(err)
	}
	listed := 0
	counted := int64(0)
	for _, b := range view.Rows[0].Resident() {
		listed += b.Len()
	}
	for _, status := range host.Operators() {
		counted += status.Rejected
	}
	if listed == 0 || listed > kept || counted != rows || logged > 1 {
		t.Errorf("of %d rows, %d are listed, %d counted and %d logged", rows, listed, counted, logged)
	}
}

func TestTimersCatchUpOnlySoFar(t *testing.T) {
	host := host.New(engine.Options{ManualClock: true, Retains: func(string) bool { return false }})
	defer host.Close()
	if _, err := execute(host, "define trigger T at every 1 ms; advance clock by 100 years"); err != nil {
		t.Fatal(err)
	}
	for _, status := range host.Operators() {
		if status.Out > 1_000_001 {
			t.Errorf("%s fired %d times", status.Node.Name, status.Out)
		}
	}
}

func TestAPanicUnderTheLockIsAnError(t *testing.T) {
	armed := false
	host := host.New(engine.Options{ManualClock: true, Connectors: func() []engine.ConnectorStatus { panic("bug") },
		Instantiate: func(node *operators.Node, ctx operators.Context) (operators.Operator, error) {
			if armed {
				panic("bug")
			}
			return node.New(ctx)
		}})
	defer host.Close()
	armed = true
	_, defining := execute(host, small)
	_, reading := host.View("freshet.connectors")
	for _, err := range []error{defining, reading} {
		if err == nil || !strings.Contains(err.Error(), "bug") {
			t.Errorf("got %v, want the cause", err)
		}
	}
	armed = false
	if _, err := execute(host, small+"insert into S values (1, 'a')"); err != nil {
		t.Errorf("afterwards: %v", err)
	}
}

// BenchmarkLargePlans defines what is near the limits, and sends a row through it.
func BenchmarkLargePlans(b *testing.B) {
	for name, script := range map[string]string{
		"chain": "from S insert into O0;" + times(4000, "from O# insert into O§;", ""),
		"wide": "define stream W (" + times(1600, "c# long",
			",") + "); from W as x asof join W as y on x.c0 == y.c0 time c1 insert into Pairs;" +
			"from W select " + times(1600, "sum(c#) as s#", ",") + " insert into Sums; insert into W (c0) values (1);",
		"let": "from S let v0 = a, " + times(700, "v§ = sum(v#) over (by s last § rows)", ",") + " select v5 insert into Out;",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := executeAnew(small + script + "insert into S values (1, 'a')"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
