package column

// SaveList writes the rows of a list.
func (s *Store) SaveList(e *Encoder, lists *Lists, id int32) {
	e.Count(lists.Len(id))
	for handle := lists.First(id); handle != NoRow; handle = lists.Next(handle) {
		s.Save(e, handle)
	}
}

// LoadList reads what SaveList wrote.
func (s *Store) LoadList(d *Decoder, lists *Lists, id int32) {
	s.LoadEach(d, func(handle int32) { lists.PushBack(id, handle) })
}

// LoadEach reads a count and as many rows, and passes on the handle of each.
func (s *Store) LoadEach(d *Decoder, keep func(handle int32)) {
	for range d.Count() {
		handle := s.Load(d)
		if handle == NoRow {
			d.Fail(ErrDamaged)
			return
		}
		keep(handle)
	}
}

// Save writes a row, or NoRow.
func (s *Store) Save(e *Encoder, handle int32) {
	e.Bool(handle != NoRow)
	if handle == NoRow {
		return
	}
	e.Word(s.Stamp(handle))
	e.Int(s.ID(handle))
	for col := range s.types {
		e.Value(s.Value(handle, col))
	}
}

// Load reads what Save wrote and returns the row's new handle.
func (s *Store) Load(d *Decoder) int32 {
	if !d.Bool() {
		return NoRow
	}
	handle := s.allocate()
	s.setMeta(handle, Meta{Stamp: d.Word(), ID: d.Int()})
	for col, t := range s.types {
		s.Set(handle, col, d.Value(t))
	}
	return handle
}
