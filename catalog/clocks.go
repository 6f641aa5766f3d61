package catalog

import (
	"cmp"
	"slices"
)

// Clock says which time a definition runs on.
type Clock struct {
	// OnEventTime is set if all its streams have watermarks. Otherwise it runs on the server's clock.
	OnEventTime bool
	// With and Without are the first of its streams that has a watermark, and the first that lacks one, if any.
	With, Without *Relation
}

// Clocks works out which definitions run on event time. A stream has a watermark
// if it has @watermark, or if it has writers and all of them run on event time.
type Clocks struct {
	// Running, if set, says what a running engine knows: whether a definition is
	// on event time now, and whether it has had rows. Rows on the server's clock keep it there.
	Running func(*Definition) (onEventTime, hasHadRows bool)
	// Untimed, if set, is a stream that has a writer on the server's clock beside its queries.
	Untimed *Relation

	writers map[*Relation][]*Definition
	known   map[*Definition]Clock
}

// Clocks returns the clocks of the catalog's definitions.
func (c *Catalog) Clocks() *Clocks {
	clocks := &Clocks{writers: map[*Relation][]*Definition{}, known: map[*Definition]Clock{}}
	for _, d := range c.definitions {
		for _, target := range d.Targets {
			clocks.writers[target] = append(clocks.writers[target], d)
		}
	}
	return clocks
}

// Writers lists the definitions that write to a relation.
func (c *Clocks) Writers(r *Relation) []*Definition { return c.writers[r] }

// Of returns the clock of a definition.
func (c *Clocks) Of(d *Definition) Clock {
	if clock, ok := c.known[d]; ok {
		return clock
	}
	c.known[d] = Clock{} // for a partition that reads its own target
	var wasOnEventTime, hasHadRows bool
	if c.Running != nil && len(d.Inputs) > 0 {
		wasOnEventTime, hasHadRows = c.Running(d)
	}
	var clock Clock
	for _, in := range d.Inputs {
		r := in.Relation
		// The reader of a stream whose writer has been dropped waits for the next.
		awaitsWriter := wasOnEventTime && len(c.writers[r]) == 0 && r != c.Untimed
		if awaitsWriter || c.HasWatermark(r) {
			clock.With = cmp.Or(clock.With, r)
		} else {
			clock.Without = cmp.Or(clock.Without, r)
		}
	}
	clock.OnEventTime = clock.With != nil && clock.Without == nil && (wasOnEventTime || !hasHadRows)
	c.known[d] = clock
	return clock
}

// HasWatermark reports whether a relation is a stream with a watermark.
func (c *Clocks) HasWatermark(r *Relation) bool {
	if r.Watermark != nil {
		return true
	}
	writers := c.writers[r]
	return r.Kind == Stream && r != c.Untimed && len(writers) > 0 &&
		!slices.ContainsFunc(writers, func(d *Definition) bool { return !c.Of(d).OnEventTime })
}
