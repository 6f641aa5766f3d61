package host_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/sql"
)

func TestTimersGoOnAfterTheWallClockHasComeBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := host.New(engine.Options{})
		defer h.Close()
		trigger, err := sql.ParseOne("define trigger Beat at every 1 min", sql.Current)
		must(t, err)
		_, err = h.Submit(engine.Entry{Statement: trigger, Clock: time.Now().Add(time.Hour).UnixMicro()})
		must(t, err)

		time.Sleep(10*time.Minute + 30*time.Second)
		view, err := h.View("Beat")
		must(t, err)
		if beats := view.Carried[0]; beats != 10 {
			t.Errorf("%d beats in ten minutes", beats)
		}

		time.Sleep(101 * time.Hour)
		view, err = h.View()
		must(t, err)
		if ahead := view.Now - time.Now().UnixMicro(); ahead != 0 {
			t.Errorf("the clock is still %d µs ahead", ahead)
		}
	})
}
