package window

import (
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators/trigger"
)

type cronRule struct{ schedule trigger.Cron }

func defineCron(a *arguments) rule {
	a.batched(waitsForClock, false)
	text := a.text("schedule")
	if text == nil {
		return cronRule{}
	}
	schedule, err := trigger.ParseCron(text)
	a.note(err)
	return cronRule{schedule}
}

// cron cuts batches at the times of a schedule. As in Siddhi, a time with no new
// rows does nothing, so the last batch stays until there is another.
type cron struct {
	batches
	schedule trigger.Schedule
	due      state.Values[int64] // by partition: when its open batch ends, or 0 if it has none
}

func (r cronRule) newPolicy(w *Window) (policy, error) {
	schedule, err := r.schedule.Schedule()
	c := &cron{schedule: schedule}
	c.declare(w, false)
	c.due.Declare(w.scope, "due")
	return c, err
}

func (c *cron) arrive(handle int32) {
	c.add(handle)
	if c.openSize() == 1 {
		*c.due.At(c.part) = c.schedule(c.now)
		c.timer()
	}
}

func (c *cron) timer() {
	if c.openSize() == 0 {
		return
	}
	due := c.due.At(c.part)
	if *due <= c.now {
		c.end()
		*due = 0
	} else if *due != trigger.Never {
		c.wake(*due)
	}
}

func (c *cron) flush() {
	c.batches.flush()
	*c.due.At(c.part) = 0
}
