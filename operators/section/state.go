package section

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

func (p *progress) numbers() [8]*int64 {
	return [...]*int64{&p.time, &p.round, &p.pending, &p.since, &p.origin, &p.due, &p.heldTime, &p.heldKeys}
}

// Save leaves out the aggregates, which follow from the rows, except those that outlast them.
func (s *section) Save(e *column.Encoder) {
	operators.SavePartitions(s.ctx, e, func(part int32) {
		p := column.At(&s.parts, part)
		e.Bool(p.started)
		for _, n := range p.numbers() {
			e.Int(*n)
		}
		s.hold.rows.SaveList(e, &s.hold.lists, part)
		if s.filter != nil {
			s.filter.set.SaveLasting(e, part)
		}
	})
	e.Count(len(s.touched))
	for _, part := range s.touched {
		e.Part(part)
	}
	s.groups.Save(e, func(group int32) {
		e.Bool(s.groupStates[group].updated)
		s.set.SaveLasting(e, group)
	})
	s.keys.Save(e, func(slot int32) { s.saveKey(e, slot) })
	s.purger.Save(e, s.keys)
}

func (s *section) saveKey(e *column.Encoder, slot int32) {
	k := s.states[slot]
	s.groups.SaveKey(e, k.group)
	e.Int(k.round)
	e.Bool(k.included)
	e.Int(s.latest.Meta[slot].ID)
	for _, col := range s.keptColumns {
		e.Value(s.latest.Cols[col].Value(int(slot)))
	}
	if s.table != nil {
		s.table.store.Save(e, s.table.handles[slot])
	}
}

// Load reads what Save wrote.
func (s *section) Load(d *column.Decoder) {
	operators.LoadPartitions(d, func(part int32) {
		p := column.At(&s.parts, part)
		p.started = d.Bool()
		for _, n := range p.numbers() {
			*n = d.Int()
		}
		s.hold.rows.LoadList(d, &s.hold.lists, part)
		s.hold.keys.Slots(s.hold.copyOut(column.Meta{Part: part}), s.keyColumns)
		if s.filter != nil {
			s.filter.set.LoadLasting(d, part)
		}
	})
	for range d.Count() {
		part := d.Part()
		column.At(&s.parts, part).touched, s.touched = true, append(s.touched, part)
	}
	s.groups.Load(d, func(group int32) {
		column.At(&s.groupStates, group).place = s.nextPlace()
		if d.Bool() {
			s.markUpdated(s.groups.Part(group), group)
		}
		s.set.LoadLasting(d, group)
	})
	s.keys.Load(d, func(slot int32) { s.loadKey(d, slot) })
	s.purger.Load(d, s.keys)
}

func (s *section) loadKey(d *column.Decoder, slot int32) {
	k := s.reserve(slot)
	*k = keyState{known: true, group: s.groups.LoadKey(d), round: d.Int()}
	included, place := d.Bool(), d.Int()
	s.latest.Meta[slot].ID, s.arrived = place, max(s.arrived, place)
	for _, col := range s.keptColumns {
		s.latest.Cols[col].Set(int(slot), d.Value(s.latest.Cols[col].Type))
	}
	if s.table != nil {
		if handle := s.table.store.Load(d); handle != column.NoRow {
			s.table.keep(slot, handle)
		}
	}
	if int(k.group) >= len(s.groupStates) {
		d.Fail(column.ErrDamaged)
	}
	if d.Err() == nil {
		s.members.PushBack(k.group, slot)
		s.enter(s.keys.Part(slot), slot, included)
	}
}
