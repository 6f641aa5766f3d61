package window

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

type sessionRule struct {
	gap, latency int64
	key          []int
}

func defineSession(a *arguments) rule {
	r := sessionRule{gap: a.period("gap")}
	if a.nextIsColumn() {
		r.key = []int{a.column("key")}
		a.def.Reorders = true
	}
	if a.more() {
		r.latency = a.duration("latency")
	}
	return r
}

// sessions holds the rows of a key until it has been quiet for a while. Each held row is in one
// session, which goes by the handle of its first row. The sessions follow from the rows and their times.
type sessions struct {
	plain
	sessionRule
	times state.Values[int64] // by handle; they never go back within a partition

	latest *column.Index // of each key, its newest session
	rows   column.Lists  // by session
	ending column.Lists  // by partition: its sessions, in the order in which they end
}

func (r sessionRule) newPolicy(w *Window) (policy, error) {
	s := &sessions{plain: plain{w}, sessionRule: r, latest: column.NewIndex(w.Store(), r.key)}
	s.times.Declare(w.store.Scope(), "session time")
	w.scope.Derived(s.latest)
	w.scope.Derived(&s.rows)
	w.scope.Derived(&s.ending)
	w.afterLoad(func(handle int32) { s.join(handle, *s.times.At(handle)) })
	return s, nil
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
	*s.times.At(handle) = t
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

// close ends a session, and has its rows leave in order.
func (s *sessions) close(session int32, leave func(handle int32)) {
	s.ending.Remove(s.part, session)
	if s.latest.FindLike(s.part, session) == session {
		s.latest.Remove(session)
	}
	for s.rows.Len(session) > 0 {
		handle := s.rows.PopFront(session)
		leave(handle)
	}
}

func (s *sessions) forget() {
	for s.ending.Len(s.part) > 0 {
		s.close(s.ending.First(s.part), s.drop)
	}
}
