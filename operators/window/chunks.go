package window

import (
	"cmp"

	"github.com/freshet-sql/freshet/internal/data/state"
)

type chunksRule struct{ limit int }

func defineBatch(a *arguments) rule {
	r := chunksRule{limit: maxSize}
	if a.more() {
		size := a.size()
		r.limit = cmp.Or(size, maxSize)
	}
	a.batched("the end of their batch", false)
	return r
}

// chunks is the window called batch. It makes a batch of the rows that came in
// together, as those of one insert do, and cuts that into pieces of limit rows.
type chunks struct {
	lengthBatch
	opened state.Lists // one list: exactly the partitions with an open batch, in the order of their first rows
}

func (r chunksRule) newPolicy(w *Window) (policy, error) {
	c := &chunks{lengthBatch: lengthBatch{limit: r.limit}}
	c.declare(w, false)
	c.opened.DeclareIndex(w.scope.Single(), "open partitions", w.scope)
	return c, nil
}

func (c *chunks) arrive(handle int32) {
	wasOpen := c.isOpen()
	c.lengthBatch.arrive(handle)
	c.track(wasOpen)
}

func (c *chunks) flush() {
	wasOpen := c.isOpen()
	c.batches.flush()
	c.track(wasOpen)
}

func (c *chunks) forget() {
	wasOpen := c.isOpen()
	c.batches.forget()
	c.track(wasOpen)
}

func (c *chunks) isOpen() bool { return c.openSize() > 0 }

// track brings the list of opened partitions up to date after a change.
func (c *chunks) track(wasOpen bool) {
	switch {
	case c.isOpen() && !wasOpen:
		c.opened.PushBack(0, c.part)
	case wasOpen && !c.isOpen():
		c.opened.Remove(0, c.part)
	}
}

// endAll ends the open batch of every partition.
func (c *chunks) endAll() {
	for c.opened.Len(0) > 0 {
		part := c.opened.PopFront(0)
		c.turnTo(part)
		c.end()
		c.endStep()
	}
}
