package let

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// A window is saved where it is first mentioned, by its group or by a row, and is
// known by its place among the windows of its grouping from then on.

func (o *operator) Save(e *column.Encoder) {
	e.Int(o.past)
	places := make([]windowPlaces, len(o.cutters))
	for i, c := range o.cutters {
		places[i] = windowPlaces{of: make([]int32, len(c.windows))}
		c.save(e, &places[i])
	}
	operators.SavePartitions(o.ctx, e, func(part int32) {
		for _, word := range o.lane(part).words() {
			e.Word(*word)
		}
		for _, h := range o.holds {
			e.Count(h.queues.Len(part))
			for handle := h.queues.First(part); handle != column.NoRow; handle = h.queues.Next(handle) {
				h.store.Save(e, handle)
				e.Int(h.arrived[handle])
				e.Text(h.failures[handle])
				for _, g := range h.cut {
					o.cutters[g].saveWindow(e, h.windows[g][handle], &places[g])
				}
			}
		}
	})
}

func (o *operator) Load(d *column.Decoder) {
	o.past = d.Int()
	for _, c := range o.cutters {
		c.load(d)
	}
	operators.LoadPartitions(d, func(part int32) {
		for _, word := range o.lane(part).words() {
			*word = d.Word()
		}
		for _, h := range o.holds {
			for range d.Count() {
				o.loadRow(d, h, part)
			}
		}
	})
}

func (o *operator) loadRow(d *column.Decoder, h *hold, part int32) {
	handle := h.store.Load(d)
	if handle == column.NoRow {
		d.Fail(column.ErrDamaged)
		return
	}
	h.queues.PushBack(part, handle)
	*column.At(&h.arrived, handle) = d.Int()
	if failure := d.Text(); failure != "" {
		h.failures[handle] = failure
	}
	for _, g := range h.cut {
		window := o.cutters[g].loadWindow(d)
		*column.At(&h.windows[g], handle) = window
		o.cutters[g].windows[window].pending++
	}
	o.waiting++
}

func (l *lane) words() [6]*int64 {
	return [...]*int64{&l.newest, &l.floor, &l.next, &l.ceiling, &l.sliceEnd, &l.shut}
}

// windowPlaces numbers the windows that have been saved, from 1.
type windowPlaces struct {
	of    []int32
	count int32
}

func (c *cutter) save(e *column.Encoder, places *windowPlaces) {
	c.keys.Save(e, func(slot int32) {
		g := c.groups[slot]
		e.Word(g.due)
		if c.remembers {
			e.Word(c.ended[slot])
		}
		if e.Bool(g.window != column.NoSlot); g.window != column.NoSlot {
			c.saveWindow(e, g.window, places)
		}
	})
	c.timeout.Save(e, c.keys)
	c.idle.Save(e, c.keys)
}

func (c *cutter) load(d *column.Decoder) {
	c.keys.Load(d, func(slot int32) {
		*column.At(&c.groups, slot) = group{due: never, window: column.NoSlot, live: true}
		c.expect(slot, d.Word())
		if c.remembers {
			*column.At(&c.ended, slot) = d.Word()
		}
		if d.Bool() {
			window := c.loadWindow(d)
			c.groups[slot].window, c.windows[window].group, c.windows[window].closed = window, slot, 0
		}
	})
	c.timeout.Load(d, c.keys)
	c.idle.Load(d, c.keys)
}

func (c *cutter) saveWindow(e *column.Encoder, slot int32, places *windowPlaces) {
	if e.Int(int64(places.of[slot])); places.of[slot] != 0 {
		return
	}
	places.count++
	places.of[slot] = places.count
	w := c.windows[slot]
	e.Word(w.first)
	e.Word(w.last)
	e.Int(w.rows)
	if c.remembers {
		e.Word(c.since[slot])
	}
	for _, s := range c.states {
		s.save(e, slot)
	}
}

// loadWindow returns a window that is closed, unless its group says otherwise.
func (c *cutter) loadWindow(d *column.Decoder) int32 {
	if place := d.Int(); place > 0 && place <= int64(len(c.windows)) {
		return int32(place - 1)
	} else if place != 0 {
		d.Fail(column.ErrDamaged)
	}
	slot := c.newWindow()
	c.windows[slot] = window{first: d.Word(), last: d.Word(), rows: d.Int(), closed: 1}
	if c.remembers {
		*column.At(&c.since, slot) = d.Word()
	}
	for _, s := range c.states {
		s.load(d, slot)
	}
	return slot
}

func (c *cutter) bytes() int {
	total := c.keys.Bytes() + 16*len(c.groups) + 40*len(c.windows) + 8*(len(c.ended)+len(c.since))
	for i := range c.lanes {
		total += 40 + 16*c.lanes[i].deadlines.Len()
	}
	for _, s := range c.states {
		total += s.bytes()
	}
	return total
}
