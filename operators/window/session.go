package window

import "github.com/freshet-sql/freshet/internal/data/column"

// sessions holds the rows of a key until it has been quiet for a while. A
// session goes by the handle of its first row.
type sessions struct {
	plain
	gap, latency int64

	latest *column.Index // of each key, its newest session
	rows   column.Lists  // by session
	ending column.Lists  // by partition: its sessions, in the order in which they end
	times  []int64       // by handle
}

func defineSession(a *arguments) rule {
	gap := a.period("gap")
	var key []int
	if a.nextIsColumn() {
		key = []int{a.column("key")}
	}
	a.def.Reorders = len(key) > 0
	var latency int64
	if a.more() {
		latency = a.duration("latency")
	}
	return sessionRule{gap, latency, key}
}

type sessionRule struct {
	gap, latency int64
	key          []int
}

func (r sessionRule) newPolicy(w *Window) (policy, error) {
	return &sessions{plain: plain{w}, gap: r.gap, latency: r.latency, latest: column.NewIndex(w.store, r.key)}, nil
}

func (s *sessions) arrive(handle int32) {
	s.admit(handle)
	// A row that waited upstream can bear an old stamp. Time must not go back, or
	// sessions would not end in the order of their last rows.
	t := s.store.Stamp(handle)
	if newest := s.ending.Last(s.part); newest != column.NoRow {
		t = max(t, s.lastTime(newest))
	}
	s.join(handle, t)
	if s.size() == 1 {
		s.wake(s.end(handle))
	}
}

// join adds a row to its key's session, or starts one with it.
func (s *sessions) join(handle int32, t int64) {
	session := s.latest.FindLike(s.part, handle)
	if session != column.NoRow && t-s.lastTime(session) >= s.gap {
		s.latest.Remove(session)
		session = column.NoRow
	}
	if session == column.NoRow {
		session = handle
		s.latest.Add(s.part, session)
	} else {
		s.ending.Remove(s.part, session)
	}
	s.ending.PushBack(s.part, session)
	s.rows.PushBack(session, handle)
	*column.At(&s.times, handle) = t
}

func (s *sessions) lastTime(session int32) int64 { return s.times[s.rows.Last(session)] }
func (s *sessions) end(session int32) int64      { return s.lastTime(session) + s.gap + s.latency }

func (s *sessions) timer() {
	for s.ending.Len(s.part) > 0 {
		session := s.ending.First(s.part)
		if end := s.end(session); end > s.now {
			s.wake(end)
			return
		}
		s.close(session, s.expire)
	}
}

func (s *sessions) close(session int32, leave func(handle int32)) {
	s.ending.Remove(s.part, session)
	if s.latest.FindLike(s.part, session) == session {
		s.latest.Remove(session)
	}
	for s.rows.Len(session) > 0 {
		leave(s.rows.PopFront(session))
	}
}

func (s *sessions) forget() {
	for s.ending.Len(s.part) > 0 {
		s.close(s.ending.First(s.part), s.drop)
	}
}

func (s *sessions) save(e *column.Encoder) {
	for handle := range s.each {
		e.Word(s.times[handle])
	}
}

func (s *sessions) load(d *column.Decoder) {
	for handle := range s.each {
		s.join(handle, d.Word())
	}
}
