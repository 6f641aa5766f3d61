package let_test

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/operators/let"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/sql"
)

func planOf(t *testing.T, query string) *let.Plan {
	t.Helper()
	c := catalog.New()
	for parsed := range sql.Statements(&sql.Source{Text: "define stream S (ts long, k long, x long, y long); " + query + " insert into Out;"}) {
		if parsed.Err != nil {
			t.Fatal(parsed.Err)
		}
		definitions, err := planner.Define(c, parsed.Statement, nil)
		if err != nil {
			t.Fatal(err)
		}
		c = c.With(definitions...)
		for _, node := range definitions[len(definitions)-1].Nodes {
			if plan, ok := node.Spec.(*let.Plan); ok {
				return plan
			}
		}
	}
	t.Fatal("no let step in ", query)
	return nil
}

func idsOf(plan *let.Plan) []string {
	var ids []string
	for _, g := range plan.Inventory().Groupings {
		for _, f := range g.Functions {
			ids = append(ids, g.ID+"/"+f.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

func TestStateIsNamedByItsMeaning(t *testing.T) {
	want := []string{
		"all rows/scan(x, acc + y)",
		"by k all rows/previous(x + 1, 1)",
		"by k every duration #2/max(y)",
		"by k every duration #2/result of max(y)",
		"by k every duration/prefix(sum(x))",
	}
	for _, query := range []string{
		`from S time ts let a = prefix(sum(x)) over (by k every 1 min), b = max(y) over (by k every 5 min),
			c = previous(x + 1) over (by k), d = scan(x, acc + y)`,
		`from S[x > 3] time ts let total = scan(X, ACC + Y), prior = previous(more) over (by k), more = x + 1,
			top = max(y) over (by k every 1 hour), sofar = prefix(sum(x)) over (by k every 2 min)`,
	} {
		if got := idsOf(planOf(t, query)); !slices.Equal(got, want) {
			t.Errorf("%s:\ngot  %q\nwant %q", query, got, want)
		}
	}
}

func TestNamesStayShortWhenColumnsBuildOnEachOther(t *testing.T) {
	columns := []string{"c0 = previous(x)"}
	for i := range 60 {
		columns = append(columns, fmt.Sprintf("c%d = previous(c%d + c%[2]d)", i+1, i))
	}
	ids := idsOf(planOf(t, "from S let "+strings.Join(columns, ", ")))
	for _, id := range ids {
		if len(id) > 300 || strings.Contains(id, "#") {
			t.Fatalf("the id %q is long, or goes by its place", id)
		}
	}
}

func TestPlansOfOneTextAreEqual(t *testing.T) {
	const query = `from S time ts let a = sum(x) over (by k until prefix(count()) > 2), b = avg(a) over (last 3 rows),
		c = match_pattern('a', 'a+'), d = scan(0, acc + x), s = deque('long', push_back(x)), e = size(s), f = sort(x) over (gap 1 sec)`
	first, second := planOf(t, query), planOf(t, query)
	if !reflect.DeepEqual(first, second) {
		t.Error("two plans of one query differ")
	}
	if reflect.DeepEqual(first, planOf(t, strings.Replace(query, "last 3", "last 4", 1))) {
		t.Error("the plans of two queries are equal")
	}
}

func TestStateBytesAreNearTheHeap(t *testing.T) {
	for _, query := range []string{
		"time ts let " + fmt.Sprintf(vwap, "1 day"),
		"time ts let a = previous(price, 3) over (by sym), b = ema(price, 0.1) over (by sym)",
		"time ts let a = avg(price) over (by sym last 10 rows)",
		"time ts let s = deque('double', push_back(price)) over (by sym), a = front(s)",
		"time ts let s = hash_map('long', 'double', put(ts, price)) over (by sym % 100), a = front(s)",
		"time ts let s = tree_set('long', add(ts * 7919 % 1000003)) over (by sym % 100), a = front(s)",
		"merge Idle time ts",
		"#window.length(1000000)",
		"#window.session(1 hour, sym)",
		"#window.sort(1000000, price)",
		"#window.unique:lengthBatch(ts, 1000000)",
		"#window.frequent(1000000, ts)",
	} {
		before := liveHeap()
		ticker := newTicker(t, query)
		ticker.feed(t, 30, 30_000)
		heap := liveHeap() - before
		reported := 0.0
		for _, status := range ticker.engine.Operators() {
			reported += float64(status.Bytes)
		}
		runtime.KeepAlive(ticker)
		if reported < 0.75*heap || reported > 1.25*heap {
			t.Errorf("%s: %.0f bytes are reported, and the heap has %.0f", query, reported, heap)
		}
	}
}
