package sqlplan

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

func largeTables(n int) database {
	rng := rand.New(rand.NewPCG(1, 4))
	return database{"a": cut(rng, randomRows(rng, n, 10, n)), "b": cut(rng, randomRows(rng, n, 10, n))}
}

// Steps count rows and not time, so the test holds on any machine.
func TestWorkIsNotQuadratic(t *testing.T) {
	const rows, stepsPerRow = 5000, 60
	db := largeTables(rows)
	run := func(text string) error {
		plan, in := db.mustPlan(t, text)
		plan.exec.MaxSteps = rows * stepsPerRow
		_, err := drain(t.Context(), plan, in)
		return err
	}
	for _, text := range []string{
		"select count(*) from a, b, a c where b.id = c.v and a.id = c.id",
		"select count(*) from a full join b on a.v = b.v",
		"select count(*) from a join b on b.v between a.v and a.v + 3",
		"select count(*) from a left join b on a.v >= b.id and a.v < b.id + 3",
		"select count(*) from a asof join b on a.k = b.k and a.v >= b.v",
		"select count(*) from a join b on starts_with(a.id::text, b.id::text)",
		"select count(*) from a join b on starts_with(b.id::text, a.id::text)",
		"select (select max(v) from b where b.v = a.id) from a",
		"select (select avg(v) from b where b.k = a.k) from a",
		"select (select count(*) from b join a c on c.id = b.id where c.v = a.v) from a",
		"select (select count(*) from b, a c where b.id = a.id and c.id = a.v) from a",
		"select (select count(*) from b left join a c on c.id = a.v where b.id = a.id) from a",
		"select id from a where not exists (select 1 from b where b.v = a.v and b.k <> a.k)",
		"select id from a where v not in (select v from b) or v in (select v from b where b.k = a.k) or v > all (select v from b)",
		"select * from a, lateral (select * from b where b.v = a.v order by id limit 1) x",
		"with recursive r (n) as (select 0::bigint union all select id + 1 from b join r on id = n) select count(*) from r",
		"select max(v) over (order by id rows between 1000 preceding and 1000 following) from a",
		"select sum(v) over (order by v range between current row and unbounded following) from a",
	} {
		if err := run(text); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
	if err := run("select count(*) from a, b"); problem(err).Code != sql.ProgramLimitExceeded {
		t.Errorf("a cross join passed the bound on steps: %v", err)
	}
}

const endless = "generate_series(1, 1000000000000)"

func TestMemoryIsBounded(t *testing.T) {
	for _, text := range []string{
		"select n from ? n order by n desc",
		"select count(*) from ? n group by n",
		"select count(*) from (select distinct n from ? n) d",
		"select array_agg(n) from ? n",
		"select count(distinct n) from ? n",
		"select string_agg('text', ',') from ? n",
		"select median(n) from ? n",
		"select row_number() over () from ? n",
		"select array_agg(n) over (order by n) from generate_series(1, 5000) n",
		"select * from ? a join ? b on a = b",
		"select 1 except select * from ?",
		"select array(select * from ?)",
		"select 0 in (select * from ?)",
		"with t as (select * from ?) select * from t union all select * from t",
		"with recursive t (n) as (select 1 union all select n from t, (values (1), (2)) twice) select count(*) from t",
	} {
		plan, in := database{}.mustPlan(t, strings.ReplaceAll(text, "?", endless))
		in.MaxBytes, plan.exec.MaxSteps = 1<<20, 20_000_000
		if _, err := drain(t.Context(), plan, in); problem(err).Code != sql.OutOfMemory {
			t.Errorf("%s: got %v, want error 53200", text, err)
		}
	}
}

func TestWhatStreamsNeedsLittleMemory(t *testing.T) {
	for text, want := range map[string]string{
		"select n from generate_series(1, 500000) n order by n desc limit 1":                               "500000",
		"select count(*) from generate_series(1, 700) a, generate_series(1, 700) b":                        "490000",
		"select max((select n + 1)) from generate_series(1, 50000) n":                                      "50001",
		"select count(*) from generate_series(1, 300) n where 300 in (select generate_series(n, n + 200))": "201",
	} {
		plan, in := database{}.mustPlan(t, text)
		in.MaxBytes = 1 << 20
		if rows, err := drain(t.Context(), plan, in); err != nil || rows[0].String() != want {
			t.Errorf("%s: got %v, %v, want %s", text, rows, err, want)
		}
	}
}

// countdown is a context that is cancelled once it has been asked often enough.
type countdown struct {
	context.Context
	cancel context.CancelFunc
	left   int
}

func (c *countdown) Err() error {
	c.left--
	if c.left < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

func TestCancelStopsEveryLongLoop(t *testing.T) {
	db := largeTables(5000)
	for _, text := range []string{
		"select count(*) from " + endless,
		"select count(*) from a, b where a.v + b.v = 100000",
		"select (select count(*) from " + endless + ") from a",
		"select sum(n) from a, lateral (select count(*) n from b where b.v <> a.v) x",
		"with recursive t (n) as (select 1 union all select n from t) select count(*) from t",
		"select id from a order by (id * 7919 % 5000)::text",
		"select length(string_agg(s, '') over (order by id rows 1000 preceding)) from a",
	} {
		plan, in := db.mustPlan(t, text)
		ctx, cancel := context.WithCancel(t.Context())
		if _, err := drain(&countdown{ctx, cancel, 10}, plan, in); problem(err).Code != sql.QueryCanceled {
			t.Errorf("%s: got %v, want error 57014", text, err)
		}
	}
}

func TestASuspendedQueryGoesOnUnderANewContext(t *testing.T) {
	plan, in := database{}.mustPlan(t, "select * from "+endless)
	rows := plan.Query(in)
	defer rows.Close()
	for i := range 3 {
		ctx, cancel := context.WithCancel(t.Context())
		b, err := rows.Next(ctx)
		cancel()
		if err != nil || b.Cols[0].Words[0] != int64(1+i*column.BatchRows) {
			t.Fatalf("batch %d: %v", i, err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if _, err := rows.Next(ctx); !strings.Contains(problem(err).Message, "statement timeout") {
		t.Errorf("got %v, want a timeout", err)
	}
}

func TestRecursionIsBounded(t *testing.T) {
	plan, in := database{}.mustPlan(t, "with recursive t (n) as (select 1 union all select n from t) select count(*) from t")
	if _, err := drain(t.Context(), plan, in); !strings.Contains(problem(err).Message, "rounds") {
		t.Errorf("got %v, want the limit on rounds", err)
	}
}

func TestStatementsAreBounded(t *testing.T) {
	columns := func(n int) string { return "select 1" + strings.Repeat(", 1", n-1) }
	tables := func(n int) string {
		text := "select 1 from a t0"
		for i := 1; i < n; i++ {
			text += fmt.Sprintf(" join a t%d on t%d.id = t%d.id", i, i, i-1)
		}
		return text
	}
	cube := func(n int) string { return "select 1 from a group by cube (k" + strings.Repeat(", v", n-1) + ")" }
	for text, want := range map[string]sql.Code{
		cube(12): "", cube(13): sql.StatementTooComplex,
		columns(maxColumns): "", columns(maxColumns + 1): sql.ProgramLimitExceeded,
		tables(maxJoinedTables): "", tables(maxJoinedTables + 1): sql.StatementTooComplex,
	} {
		plan, in, err := database{}.plan(text, nil)
		if err == nil {
			_, err = drain(t.Context(), plan, in)
		}
		if problem(err).Code != want {
			t.Errorf("%.40s (%d bytes): got %v, want code %q", text, len(text), err, want)
		}
	}
}

func TestCancelStopsAnExpressionWithinItsBatch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	cancelling := func(b *scalar.Binder, e sql.Expr) (*scalar.Expr, error) {
		if call, ok := e.(*sql.Call); !ok || !call.Name.Is("cancel") {
			return nil, nil
		}
		return scalar.External("cancel", column.Long, nil, func(_ []column.Vector, rows int, out *column.Vector) error {
			calls++
			cancel()
			out.Repeat(long(0), rows)
			return nil
		}), nil
	}
	// The one batch takes a billion comparisons, and no operator looks at the context after it.
	const text = "select cancel() - n > any (array_fill(1, 1000000)) from generate_series(1, 1000) n"
	statement, err := sql.ParseOne(text, sql.Current)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := New(statement, Environment{Intercept: cancelling})
	if err != nil {
		t.Fatal(err)
	}
	rows := plan.Query(Input{})
	defer rows.Close()
	if _, err := rows.Next(ctx); calls != 1 || problem(err).Code != sql.QueryCanceled {
		t.Errorf("after %d calls: got %v, want error 57014", calls, err)
	}
}
