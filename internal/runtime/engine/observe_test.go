package engine

import (
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

func TestObserversLearnOfRowsThatARestoreSkips(t *testing.T) {
	ahead, behind := New(Options{ManualClock: true}), New(Options{ManualClock: true})
	statements, err := sql.Parse(&sql.Source{Text: "define stream Busy (n long); define stream Quiet (n long)"})
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(err)
	for _, e := range []*Engine{ahead, behind} {
		for _, statement := range statements {
			_, err := e.Apply(Entry{Statement: statement})
			check(err)
		}
	}
	var failures []string
	for _, name := range []string{"Busy", "Quiet"} {
		_, err := behind.Observe(name, Observer{Failed: func(err error) { failures = append(failures, err.Error()) }})
		check(err)
	}
	rows := column.NewBatch(column.Schema{{Type: column.Long}})
	rows.AppendRow(column.LongValue(1))
	rows.AppendRow(column.LongValue(2))
	_, err = ahead.Apply(Entry{Rows: &Rows{Parts: []Part{{Target: "Busy", Batch: rows}}}})
	check(err)
	var state column.Encoder
	ahead.Save(&state)
	check(behind.Restore(column.NewDecoder(state.Bytes())))
	if len(failures) != 1 || !strings.Contains(failures[0], "skipped 2 rows of Busy") {
		t.Errorf("the observers were told %q", failures)
	}
}
