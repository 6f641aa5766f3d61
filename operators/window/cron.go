package window

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/trigger"
)

// cron cuts batches at the times of a schedule. As in Siddhi, a time with no new
// rows does nothing, so the last batch stays until there is another.
type cron struct {
	batches
	schedule trigger.Schedule
	due      []int64 // by partition, while it has an open batch
}

func defineCron(a *arguments) rule {
	var schedule trigger.Cron
	if text := a.text("schedule"); text != nil {
		var err error
		schedule, err = trigger.ParseCron(text)
		a.note(err)
	}
	a.batched(waitsForClock, false)
	return cronRule{schedule}
}

type cronRule struct {
	schedule trigger.Cron
}

func (r cronRule) newPolicy(w *Window) (policy, error) {
	schedule, err := r.schedule.Schedule()
	return &cron{batches: batches{plain: plain{w}}, schedule: schedule}, err
}

func (c *cron) arrive(handle int32) {
	c.add(handle)
	if c.openSize() == 1 {
		*column.At(&c.due, c.part) = c.schedule(c.now)
		c.timer()
	}
}

func (c *cron) timer() {
	if c.openSize() == 0 {
		return
	}
	if due := c.due[c.part]; due <= c.now {
		c.end()
	} else if due != trigger.Never {
		c.wake(due)
	}
}

func (c *cron) save(e *column.Encoder) {
	c.batches.save(e)
	if c.openSize() > 0 {
		e.Word(c.due[c.part])
	}
}

func (c *cron) load(d *column.Decoder) {
	c.batches.load(d)
	if c.openSize() > 0 {
		*column.At(&c.due, c.part) = d.Word()
	}
}
