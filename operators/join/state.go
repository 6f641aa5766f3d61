package join

import "github.com/freshet-sql/freshet/internal/data/column"

// Save writes the keys, and then the rows in the order in which they came, each
// with its key's place in that list. Load rebuilds every index by keeping them anew.
func (j *join) Save(e *column.Encoder) { j.save(e, func(int32) {}) }

// Load reads what Save wrote.
func (j *join) Load(d *column.Decoder) { j.load(d, func(int32) {}) }

func (j *join) save(e *column.Encoder, saveKey func(slot int32)) {
	j.sweep()
	places := make([]int64, j.keys.Cap())
	var saved int64
	j.keys.Save(e, func(slot int32) {
		places[slot] = saved
		saved++
		saveKey(slot)
	})

	rows := j.appendSide(j.appendSide(nil, Right), Left)
	sortByArrival(rows)
	e.Count(len(rows))
	for _, r := range rows {
		s := &j.sides[r.port]
		e.Bool(r.port == Left)
		s.store.Save(e, r.handle)
		e.Int(places[s.rows[r.handle].slot])
		e.Word(r.time)
		e.Bool(s.rows[r.handle].waits)
		if s.queued {
			e.Word(s.arrivals.Since(r.handle))
		}
	}

	var idle []int32
	for part := range j.ctx.Partitions() {
		idle = j.idleKeys.AppendTo(idle, part)
	}
	e.Count(len(idle))
	for _, slot := range idle {
		e.Int(places[slot])
		e.Word(j.idleKeys.Since(slot))
	}
}

// appendSide lists the rows that a side keeps, in no order.
func (j *join) appendSide(dst []ref, port int) []ref {
	for handle, r := range j.sides[port].rows {
		if r.seq != 0 {
			dst = append(dst, j.refTo(port, int32(handle)))
		}
	}
	return dst
}

func (j *join) load(d *column.Decoder, loadKey func(slot int32)) {
	var slots []int32
	j.keys.Load(d, func(slot int32) {
		j.coverKeys()
		slots = append(slots, slot)
		loadKey(slot)
	})
	readSlot := func() int32 {
		if place := d.Int(); place >= 0 && place < int64(len(slots)) {
			return slots[place]
		}
		d.Fail(column.ErrDamaged)
		return column.NoSlot
	}

	for range d.Count() {
		port := Right
		if d.Bool() {
			port = Left
		}
		s := &j.sides[port]
		handle := s.store.Load(d)
		j.seq++
		row := held{seq: j.seq, slot: readSlot(), time: d.Word(), waits: d.Bool()}
		if s.queued {
			j.now = d.Word()
		}
		if handle == column.NoRow {
			d.Fail(column.ErrDamaged)
		}
		if d.Err() != nil {
			return
		}
		*column.At(&s.rows, handle) = row
		j.engine.keep(port, handle)
	}

	for range d.Count() {
		slot, since := readSlot(), d.Word()
		if d.Err() != nil {
			return
		}
		j.idleKeys.Add(j.keys.Part(slot), slot, since)
	}
}
