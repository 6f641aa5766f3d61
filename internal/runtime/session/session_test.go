package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/sql"
)

func open(t *testing.T, options Options) *Session {
	host := host.New(engine.Options{ManualClock: true})
	s := New(host, options)
	t.Cleanup(host.Close)
	t.Cleanup(s.Close)
	return s
}

// run returns the first column of every result.
func run(t *testing.T, s *Session, text string) (cells []string, err error) {
	statements, err := s.Parse(text)
	for i := 0; i < len(statements) && err == nil; i++ {
		err = s.Run(t.Context(), statements[i], func(ctx context.Context, result *Result) error {
			return result.Each(ctx, func(b *column.Batch) error {
				cells = append(cells, b.Cols[0].Texts...)
				return nil
			})
		})
	}
	return cells, err
}

func TestLimitsOfOneSession(t *testing.T) {
	exec := func(format string) func(*Session, int) error {
		return func(s *Session, i int) error {
			_, err := run(t, s, fmt.Sprintf(format, i))
			return err
		}
	}
	for name, test := range map[string]struct {
		limit int
		add   func(*Session, int) error
	}{
		"cursors":    {maxCursors, exec("declare c%d cursor for select 1")},
		"savepoints": {maxSavepoints, exec("begin; savepoint s%d")},
		"settings":   {maxSettings - len(knownSettings), exec("set app.s%d = 1")},
		"long value": {0, exec("set app.s%d = '" + strings.Repeat("x", maxSettingBytes) + "'")},
		"prepared": {maxPrepared, func(s *Session, i int) error {
			_, err := s.Prepare(fmt.Sprint(i), "flush", nil)
			return err
		}},
	} {
		s := open(t, Options{})
		for i := range test.limit {
			if err := test.add(s, i); err != nil {
				t.Fatalf("%s: number %d: %v", name, i, err)
			}
		}
		if e, ok := errors.AsType[*sql.Error](test.add(s, test.limit)); !ok || e.Code != sql.ProgramLimitExceeded {
			t.Errorf("%s: got %v past the limit", name, e)
		}
	}
}

func TestStreamsKeepOnlySoMuchByDefault(t *testing.T) {
	const mib = "repeat('x', 1048576)"
	for name, test := range map[string]struct{ script, holds string }{
		"rows": {"define stream S (n long); insert into S select generate_series(1, 1000001)",
			"count(*) = 1000000 and min(n) = 2 from S"},
		"bytes": {"define stream S (s string); insert into S select " + mib + " from generate_series(1, 70)",
			"count(*) between 63 and 64 from S"},
		"bytes of rejected rows": {"define stream S (ts long, s string); from S#reorder:bounded(ts, 0) insert into Out;" +
			"insert into S select null, " + mib + " from generate_series(1, 20)", "count(*) between 15 and 16 from freshet.rejected"},
	} {
		holds, from, _ := strings.Cut(test.holds, " from ")
		got, err := run(t, open(t, Options{}), fmt.Sprintf("%s; select (%s)::text from %s", test.script, holds, from))
		if err != nil || fmt.Sprint(got) != "[true]" {
			t.Errorf("%s: %s gives %v, %v", name, test.holds, got, err)
		}
	}
}
