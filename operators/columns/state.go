package columns

import (
	"github.com/freshet-sql/freshet/internal/column"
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

// cells is the state of a function that keeps one value for each window, at first null.
type cells struct {
	values column.Vector
	set    []bool
}

func newCells(t column.Type) cells { return cells{values: column.Vector{Type: t}} }

func (c *cells) has(window int32) bool { return int(window) < len(c.set) && c.set[window] }

func (c *cells) get(window int32) column.Value {
	if !c.has(window) {
		return column.NullOf(c.values.Type)
	}
	return c.values.Value(int(window))
}

func (c *cells) put(window int32, value column.Value) {
	if missing := int(window) + 1 - len(c.set); missing > 0 {
		c.values.Repeat(column.Value{}, missing)
	}
	c.values.Set(int(window), value)
	*column.At(&c.set, window) = true
}

func (c *cells) reset(window int32) {
	if c.has(window) {
		c.values.Set(int(window), column.Value{})
		c.set[window] = false
	}
}

func (c *cells) save(e *column.Encoder, window int32) {
	if e.Bool(c.has(window)); c.has(window) {
		e.Value(c.get(window))
	}
}

func (c *cells) load(d *column.Decoder, window int32) {
	if d.Bool() {
		c.put(window, d.Value(c.values.Type))
	}
}

func (c *cells) bytes() int { return c.values.Bytes() + len(c.set) }

// valueBytes is the size of a column.Value without its text.
const valueBytes = 32

// lists is the state of a function that keeps some values for each window.
type lists struct {
	typ column.Type
	of  []column.Ring[column.Value]
}

func (l *lists) reset(window int32) {
	if values := column.At(&l.of, window); values.Len() > column.BatchRows {
		*values = column.Ring[column.Value]{}
	} else {
		values.Clear()
	}
}

func (l *lists) save(e *column.Encoder, window int32) {
	values := column.At(&l.of, window)
	e.Count(values.Len())
	for i := range values.Len() {
		e.Value(*values.At(i))
	}
}

func (l *lists) load(d *column.Decoder, window int32) {
	for range d.Count() {
		column.At(&l.of, window).PushBack(d.Value(l.typ))
	}
}

func (l *lists) bytes() int {
	total := 0
	for i := range l.of {
		total += valueBytes * (1 + l.of[i].Len())
	}
	return total
}
