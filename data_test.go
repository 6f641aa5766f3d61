package freshet_test

import (
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet"
	"github.com/freshet-sql/freshet/extensions"
)

func TestStateOutlivesTheEngine(t *testing.T) {
	options := freshet.Options{DataDir: t.TempDir(), Queries: `
		define stream S (n long);
		@info(name = 'total') from S select sum(n) as total insert into Totals;
		insert into S values (100)`}
	addOne := func(want int64) {
		t.Helper()
		engine, err := freshet.Open(options)
		if err != nil {
			t.Fatal(err)
		}
		defer engine.Close()
		if _, err := freshet.Open(options); err == nil || !strings.Contains(err.Error(), "in use") {
			t.Errorf("a second Open gave %v", err)
		}
		if err := engine.Exec(t.Context(), "insert into S values ($1)", 1); err != nil {
			t.Fatal(err)
		}
		var total int64
		if err := scanOne(t, engine, "select total from Totals order by abs(total - 50) desc limit 1", &total); err != nil ||
			total != want {
			t.Errorf("got %d, %v, want %d", total, err, want)
		}
	}
	addOne(101)
	addOne(102)
	options.Queries = strings.Replace(options.Queries, "sum(n) as total", "sum(-10 * n) as total group by n", 1)
	if _, err := freshet.Open(options); err == nil || !strings.Contains(err.Error(), "query total (changed)") {
		t.Fatalf("a changed query gave %v", err)
	}
	options.DropChanged = true
	addOne(-10)
}

// brittle passes rows on, and panics at one with a negative value.
type brittle struct {
	extensions.Stream
	value extensions.Column
}

func (b brittle) Process(row extensions.Row) {
	if b.Float(row, b.value) < 0 {
		panic("a bug")
	}
	b.Emit(row)
}

func (brittle) Save(extensions.Writer) {}
func (brittle) Load(extensions.Reader) {}

func init() {
	check(freshet.RegisterExtension(extensions.Extension{Name: "test:brittle", MinArgs: 1, MaxArgs: 1,
		Plan: func(call extensions.Call) func(extensions.Stream) extensions.Processor {
			value := call.Column(0, extensions.Double)
			return func(s extensions.Stream) extensions.Processor { return brittle{s, value} }
		}}))
}

func TestALoggedRowThatPanicsDoesNotStopARestart(t *testing.T) {
	options := freshet.Options{DataDir: t.TempDir(), Logger: slog.New(slog.DiscardHandler),
		Queries: "define stream S (x double); @info(name = 'total') from S#test:brittle(x) select sum(x) as total insert into Totals"}
	for start := range 3 {
		engine := must(freshet.Open(options))
		check(engine.Exec(t.Context(), "alter query total resume"))
		for _, x := range []float64{1, -1} {
			check(engine.Append(t.Context(), "S", []any{x}))
		}
		var totals, missed int
		check(scanOne(t, engine, "select count(*) from Totals", &totals))
		check(scanOne(t, engine, "select missed_rows from freshet.queries where suspended like '%a bug%'", &missed))
		if totals != start+1 || missed != start+1 {
			t.Errorf("at start %d there are %d totals, and %d rows are missed", start, totals, missed)
		}
		crashed := t.TempDir() // has the log, and not the checkpoint of a clean stop
		check(os.CopyFS(crashed, os.DirFS(options.DataDir)))
		check(engine.Close())
		options.DataDir = crashed
	}
}
