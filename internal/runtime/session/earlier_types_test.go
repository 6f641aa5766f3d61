package session

import (
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/sql"
)

func TestDefinitionsOfTheFirstLevelKeepTheirTypes(t *testing.T) {
	const file = "define stream S (p numeric(10,2)); from S select sum(p) as total insert into Totals; create table T (x numeric(10,2), c char(3))"
	s := open(t, Options{})
	for _, level := range []sql.Level{sql.Level1, sql.Current} { // as two releases start with one file
		statements, err := sql.Parse(&sql.Source{Text: file, Level: level})
		if err != nil {
			t.Fatal(err)
		}
		err = s.Reconcile(t.Context(), statements, false, func() error {
			for _, statement := range statements {
				if err := s.Run(t.Context(), statement, nil); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			t.Fatalf("at level %d: %v", level, err)
		}
	}
	got, err := run(t, s, `define stream S (p numeric(10,2)); insert into S values (0.125); insert into T values (0.125, 'a ');
		alter table T add column y decimal(5,2) default 0.125; select concat_ws('|', total, x, c, y) from Totals, T`)
	if want := []string{"0.125|0.125|a |0.13"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestLostNanosecondsGiveOneWarning(t *testing.T) {
	var warnings []string
	s := open(t, Options{Notify: func(notice *sql.Error) { warnings = append(warnings, notice.Message) }})
	_, err := run(t, s, `create table T (fine timestamp(9), ts timestamp);
		insert into T values ('2024-01-01 00:00:00.000000001', '2024-01-01 00:00:00.000001000');
		insert into T (ts) values ('2024-01-01 00:00:00.000000001'), ('2024-01-01 00:00:00.000000002')`)
	want := []string{"column ts: its times have digits past the microsecond, which a timestamp drops; the type timestamp(9) keeps them"}
	if err != nil || !slices.Equal(warnings, want) {
		t.Errorf("got %q, %v", warnings, err)
	}
}
