package freshet_test

import (
	"strings"
	"testing"

	"github.com/freshet-sql/freshet"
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
	options.Queries = strings.Replace(options.Queries, "sum(n)", "sum(-10 * n)", 1)
	if _, err := freshet.Open(options); err == nil || !strings.Contains(err.Error(), "query total (changed)") {
		t.Fatalf("a changed query gave %v", err)
	}
	options.DropChanged = true
	addOne(-10)
}
