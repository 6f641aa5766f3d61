package formats

import (
	"sync"
	"testing"

	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/internal/runtime/store"
	"github.com/freshet-sql/freshet/internal/server/casefile"
	"github.com/freshet-sql/freshet/planner/rules"
)

// FirstLog is the file that a log begins with.
const FirstLog = "00000000000000000001.log"

// Open recovers an engine with a manual clock from a data directory, in this process.
// It stops cleanly at the end of the test, or earlier at stop.
func Open(t testing.TB, dir string) (target casefile.Target, stop func()) {
	t.Helper()
	return openWith(t, dir, nil)
}

// openWith is Open with other rules for the planner.
func openWith(t testing.TB, dir string, list []rules.Rule) (target casefile.Target, stop func()) {
	t.Helper()
	data, err := store.Open(dir, store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	server := host.New(engine.Options{ManualClock: true, Rules: list})
	local := casefile.NewLocal(t.Context(), server)
	stop = sync.OnceFunc(func() {
		local.Close()
		if err := data.Close(); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	if err := server.Recover(t.Context(), host.Durability{Log: data, Warn: func(err error) { t.Log(err) }}); err != nil {
		t.Fatal(err)
	}
	return local, stop
}
