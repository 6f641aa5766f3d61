package window

import "github.com/freshet-sql/freshet/internal/data/column"

// chunks is the window called batch. It makes a batch of the rows that came in
// together, as those of one insert do, and cuts that into pieces of limit rows.
type chunks struct {
	lengthBatch
	opened column.Lists // one list, of the partitions with an open batch
}

func defineBatch(a *arguments) rule {
	limit := maxSize
	if a.more() {
		if size := a.size(); size > 0 {
			limit = size
		}
	}
	a.batched("the end of their batch", false)
	return chunksRule{limit}
}

type chunksRule struct {
	limit int
}

func (r chunksRule) newPolicy(w *Window) (policy, error) {
	return &chunks{lengthBatch: lengthBatch{batches{plain: plain{w}}, r.limit}}, nil
}

func (c *chunks) arrive(handle int32) {
	wasOpen := c.openSize() > 0
	c.lengthBatch.arrive(handle)
	c.track(wasOpen)
}

// track keeps the partition in the list exactly while it has an open batch.
func (c *chunks) track(wasOpen bool) {
	switch isOpen := c.openSize() > 0; {
	case isOpen && !wasOpen:
		c.opened.PushBack(0, c.part)
	case wasOpen && !isOpen:
		c.opened.Remove(0, c.part)
	}
}

// endAll ends the open batches in the order of their first rows.
func (c *chunks) endAll() {
	for c.opened.Len(0) > 0 {
		c.turnTo(c.opened.PopFront(0))
		c.end()
		c.endStep()
	}
}

func (c *chunks) flush() {
	defer c.track(c.openSize() > 0)
	c.batches.flush()
}

func (c *chunks) forget() {
	defer c.track(c.openSize() > 0)
	c.batches.forget()
}

func (c *chunks) load(d *column.Decoder) {
	c.batches.load(d)
	c.track(false)
}
