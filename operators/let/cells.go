package let

import "github.com/freshet-sql/freshet/internal/data/column"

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
