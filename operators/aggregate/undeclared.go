package aggregate

import (
	"github.com/freshet-sql/freshet/internal/data/column"
)

// Save writes the state of a slot, for an operator that does not declare its state.
func (s *Set) Save(e *column.Encoder, slot int32) {
	s.reach(slot)
	for i := range s.members {
		saveSlot(e, s.members[i].accumulator, slot)
	}
}

// Load reads what Save wrote.
func (s *Set) Load(d *column.Decoder, slot int32) {
	s.reach(slot)
	for i := range s.members {
		loadSlot(d, s.members[i].accumulator, slot)
	}
}

// SaveLasting writes only what outlasts a slot's rows.
func (s *Set) SaveLasting(e *column.Encoder, slot int32) {
	s.reach(slot)
	for i := range s.members {
		if m := &s.members[i]; m.lasting {
			saveSlot(e, m.accumulator, slot)
		}
	}
}

// LoadLasting reads what SaveLasting wrote.
func (s *Set) LoadLasting(d *column.Decoder, slot int32) {
	s.reach(slot)
	for i := range s.members {
		if m := &s.members[i]; m.lasting {
			loadSlot(d, m.accumulator, slot)
		}
	}
}

type undeclared interface {
	save(e *column.Encoder, slot int32)
	load(d *column.Decoder, slot int32)
}

func saveSlot(e *column.Encoder, a accumulator, slot int32) { a.(undeclared).save(e, slot) }
func loadSlot(d *column.Decoder, a accumulator, slot int32) { a.(undeclared).load(d, slot) }

func (c *counter) save(e *column.Encoder, slot int32)   { e.Int(c.of[slot]) }
func (c *counter) load(d *column.Decoder, slot int32)   { c.of[slot] = d.Int() }
func (f *floatSums) save(e *column.Encoder, slot int32) { e.Int(f.of[slot].n); f.of[slot].save(e) }
func (f *floatSums) load(d *column.Decoder, slot int32) { f.of[slot].n = d.Int(); f.of[slot].load(d) }
func (f *intSums) save(e *column.Encoder, slot int32) {
	e.Int(f.of[slot].n)
	e.Int(f.of[slot].hi)
	e.Word(int64(f.of[slot].lo))
}
func (f *intSums) load(d *column.Decoder, slot int32) {
	f.of[slot] = intSum{n: d.Int(), hi: d.Int(), lo: uint64(d.Word())}
}
func (f *spanSums) save(e *column.Encoder, slot int32) {
	s := f.of[slot]
	e.Int(s.months)
	e.Int(s.days)
	e.Int(s.micros)
	e.Int(s.n)
}
func (f *spanSums) load(d *column.Decoder, slot int32) {
	f.of[slot] = spanSum{d.Int(), d.Int(), d.Int(), d.Int()}
}
func (v *votes) save(e *column.Encoder, slot int32) { e.Int(v.of[slot].yes); e.Int(v.of[slot].no) }
func (v *votes) load(d *column.Decoder, slot int32) { v.of[slot] = tally{d.Int(), d.Int()} }
func (f *folds) save(e *column.Encoder, slot int32) { e.Value(f.of[slot].value(column.Long)) }
func (f *folds) load(d *column.Decoder, slot int32) {
	v := d.Value(column.Long)
	f.of[slot] = maybeWord{v.Word, !v.Null}
}
func (x *edges) save(e *column.Encoder, slot int32)    { e.Word(x.of[slot].word); e.Int(x.of[slot].n) }
func (x *edges) load(d *column.Decoder, slot int32)    { x.of[slot] = edge{d.Word(), d.Int()} }
func (x *extremes) save(e *column.Encoder, slot int32) { v, _ := x.result(slot); e.Value(v) }
func (x *extremes) load(d *column.Decoder, slot int32) {
	if v := d.Value(column.Long); !v.Null {
		x.AddItem(slot, v)
	}
}
func saveWords(e *column.Encoder, values []column.Value) {
	e.Count(len(values))
	for _, v := range values {
		e.Word(v.Word)
	}
}
func (q *queues) save(e *column.Encoder, slot int32) { saveWords(e, q.AppendItems(nil, slot)) }
func (h *heaps) save(e *column.Encoder, slot int32)  { saveWords(e, h.AppendItems(nil, slot)) }
func (q *queues) load(d *column.Decoder, slot int32) {
	for range d.Count() {
		q.AddItem(slot, column.Value{Word: d.Word()})
	}
}
func (h *heaps) load(d *column.Decoder, slot int32) {
	for range d.Count() {
		h.AddItem(slot, column.Value{Word: d.Word()})
	}
}
func (p *picks) save(e *column.Encoder, slot int32) {
	kept := p.of[slot]
	e.Bool(kept.has)
	if kept.has {
		e.Value(kept.value)
		e.Value(kept.key)
	}
}
func (p *picks) load(d *column.Decoder, slot int32) {
	if d.Bool() {
		p.of[slot] = pick{d.Value(p.typ), d.Value(p.keyType), true}
	}
}
func (s *exactSum) save(e *column.Encoder) {
	e.Float(s.hi)
	e.Float(s.lo)
	if s.isWide() {
		e.Append([]byte(s.wide.Pack()))
	}
}
func (s *exactSum) load(d *column.Decoder) {
	*s = exactSum{hi: d.Float(), lo: d.Float()}
	if !s.isWide() {
		return
	}
	s.wide = new(wideSum)
	for _, parts := range []*expansion{&s.wide.parts, &s.wide.huge} {
		for range d.Count() {
			*parts = append(*parts, d.Float())
		}
	}
	s.wide.nans, s.wide.plusInfinities, s.wide.minusInfinities = d.Int(), d.Int(), d.Int()
}
func (m *moments) save(e *column.Encoder, slot int32) {
	e.Int(m.counts[slot])
	for _, sum := range m.sumsOf(slot) {
		sum.save(e)
	}
}
func (m *moments) load(d *column.Decoder, slot int32) {
	m.counts[slot] = d.Int()
	sums := m.sumsOf(slot)
	for i := range sums {
		sums[i].load(d)
	}
}
func (d *distinct) save(e *column.Encoder, slot int32) {
	for value := range d.values.In(slot) {
		e.Int(d.repeats[value])
		for col := range d.columns {
			e.Value(d.values.Value(value, col))
		}
	}
	e.Int(0)
	saveSlot(e, d.accumulator, slot)
}
func (d *distinct) load(from *column.Decoder, slot int32) {
	for repeats := from.Int(); repeats > 0; repeats = from.Int() {
		d.key.Meta[0].Part = slot
		for col := range d.key.Cols {
			d.key.Cols[col].Reset()
			d.key.Cols[col].Append(from.Value(d.key.Cols[col].Type))
		}
		*d.repeats.At(d.values.Slot(&d.key, d.columns, 0)) = repeats
	}
	loadSlot(from, d.accumulator, slot)
}
func (h *held) save(e *column.Encoder, slot int32) {
	if h.of[slot] == nil {
		e.Count(0)
		return
	}
	e.Count(h.of[slot].Len())
	h.scan(slot, func(it item) {
		e.Int(it.id)
		if h.store == nil {
			e.Value(h.keyOf(it))
		} else {
			h.store.Save(e, it.row)
		}
	})
}
func (h *held) load(d *column.Decoder, slot int32) {
	for range d.Count() {
		id := d.Int()
		if h.store == nil {
			sortedValues{heldTrees{h}}.AddItem(slot, sortedValue{id, d.Value(h.order.typ)})
		} else if row := h.store.Load(d); row == column.NoRow {
			d.Fail(column.ErrDamaged)
			return
		} else {
			rowOrder{heldTrees{h}}.AddItem(slot, orderedRow{id, row})
		}
	}
}
