package format1

import (
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/sql"
)

// The orders are those in which the first release stores these calls.
func TestCallsInReleaseOrder(t *testing.T) {
	for item, want := range map[string]string{
		"sum(1) + min(1) * max(1)": "sum min max",
		"avg(1) + case when sum(1) > 0 then min(1) when count() > 0 then max(1) else last(1) end": "avg sum count min max last",
		"case when sum(1) > 0 then min(1) + max(1) when max(1) > 0 then 0 end":                    "sum max min",
		"case when min('a') like max('b') then first(1) when count() > 0 then 0 end":              "max min count first",
	} {
		calls := bindCalls(t, item)
		slices.Reverse(calls)
		var names []string
		for _, i := range callsInReleaseOrder(calls) {
			names = append(names, calls[i].Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("the calls of %s are in the order %q, not %q", item, got, want)
		}
	}
}

func bindCalls(t *testing.T, item string) []*aggregate.Call {
	t.Helper()
	statement, err := sql.ParseOne("from S select "+item+" as x insert into Out", sql.Level1)
	if err != nil {
		t.Fatal(err)
	}
	calls := aggregate.Binder{Rows: new(scalar.Binder)}
	outer := scalar.Binder{Intercept: func(e sql.Expr) (*scalar.Expr, error) {
		call, ok := e.(*sql.Call)
		if !ok {
			return nil, nil
		}
		place, err := calls.Bind(call)
		if err != nil {
			return nil, err
		}
		return scalar.Column(place, calls.Calls[place].Type), nil
	}}
	_, err = outer.Bind(statement.(*sql.StreamQuery).Items[0].Expr)
	if err != nil {
		t.Fatal(err)
	}
	return calls.Calls
}
