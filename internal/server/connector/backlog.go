package connector

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
)

// maxOverflowBytes is how far a full backlog may still grow while its sink is failing.
// Inputs wait for a sink, but timers cannot: the clock is that of all queries.
const maxOverflowBytes = 256 << 20

// holdsUp reports whether rows for a relation have to wait for a sink. The caller holds the lock.
func (s *Set) holdsUp(name string) bool {
	return slices.ContainsFunc(s.outlets, func(o *outlet) bool {
		return o.isFull() && !o.dropped && o.isFedBy(name)
	})
}

// isFedBy reports whether the rows of a relation may reach the sink. The caller holds the lock.
func (o *outlet) isFedBy(name string) bool {
	c := o.set.host.Catalog()
	if c != o.feedersIn {
		o.feeders = feeders(c, o.Relation.Name)
		o.feedersIn = c
	}
	r := c.Relation(name)
	return r != nil && (o.feeders[r.Definition] || name != catalog.Rejected && o.isFedBy(catalog.Rejected))
}

// feeders returns the definitions from which rows may reach a stream.
func feeders(c *catalog.Catalog, stream string) map[*catalog.Definition]bool {
	sources := map[*catalog.Definition][]*catalog.Definition{}
	for _, d := range c.Definitions() {
		for _, target := range d.Targets {
			sources[target.Definition] = append(sources[target.Definition], d)
		}
		for _, in := range d.Inputs {
			sources[d] = append(sources[d], in.Relation.Definition)
		}
	}
	found := map[*catalog.Definition]bool{}
	var visit func(*catalog.Definition)
	visit = func(d *catalog.Definition) {
		if !found[d] {
			found[d] = true
			for _, source := range sources[d] {
				visit(source)
			}
		}
	}
	if r := c.Relation(stream); r != nil {
		visit(r.Definition)
	}
	return found
}

// shed follows a failed attempt, and gives up the oldest rows if the backlog has outgrown its ceiling.
func (o *outlet) shed() {
	o.set.mu.Lock()
	isFull := o.isFull()
	o.set.mu.Unlock()
	if !isFull || !o.set.mayWrite() {
		return
	}
	o.Position() // waits for the entry under way, so that the ceiling counts from all its rows
	o.set.mu.Lock()
	excess := o.excess()
	from := o.progress
	o.set.mu.Unlock()
	if len(excess) == 0 {
		return
	}
	last := excess[len(excess)-1].last()
	cause := fmt.Sprintf("the %s sink is failing and its backlog is full, so it gave up", o.Type.Name)
	if err := o.list(o.describe(excess, from, cause)); err != nil {
		return // the rows stay; a log that takes no entry lets no timer fire either
	}
	o.log.Error(cause+" rows", "first", from.rowID(from.Row+1), "last", from.rowID(last))
	o.set.update(func() {
		o.status.Rejected += last - from.Row
		o.advance(last)
	})
	_ = o.save() // without it, a restart offers the rows to the sink once more
}

// excess returns the oldest batches, without which the backlog still reaches its ceiling. The ceiling counts
// from what was there when the inputs were held up, since one entry may be of any size. The caller holds the lock.
func (o *outlet) excess() []queued {
	backlog, n := o.status.BacklogBytes, 0
	if o.isFull() && o.ceiling == 0 {
		o.ceiling = backlog + o.set.maxOverflow
	}
	for ; o.ceiling > 0 && backlog-o.queue[n].bytes >= o.ceiling; n++ {
		backlog -= o.queue[n].bytes
	}
	return slices.Clone(o.queue[:n])
}

// describe returns what freshet.rejected says of the rows of some batches that a sink had yet to take.
func (o *outlet) describe(batches []queued, from Progress, cause string) (list []engine.Unreadable) {
	last, size := batches[len(batches)-1].last(), 0
	for _, q := range batches {
		rows, unreadable := o.rowsOf(q)
		for row := max(q.first, from.Row+1); row <= q.last(); row++ {
			if unreadable != nil || len(list) == maxListedRejects || size >= MaxMessageBytes {
				detail := fmt.Sprintf("%s the rows %s to %s", cause, from.rowID(row), from.rowID(last))
				return append(list, engine.Unreadable{Stream: o.Relation.Name, Detail: detail})
			}
			list = append(list, o.asRejected(rows, int(row-q.first), cause+" row "+from.rowID(row)))
			size += len(list[len(list)-1].Text)
		}
	}
	return list
}
