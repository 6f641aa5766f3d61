package window

import "github.com/freshet-sql/freshet/internal/data/column"

// timed holds each row for a span of clock time, and no more than limit rows.
type timed struct {
	plain
	span  int64
	limit int
}

func defineTime(a *arguments) rule { return timedRule{a.duration("duration"), maxSize} }

func defineTimeLength(a *arguments) rule {
	span, limit := a.duration("duration"), a.size()
	a.require(limit > 0, "the size must be above zero")
	return timedRule{span, limit}
}

type timedRule struct {
	span  int64
	limit int
}

func (r timedRule) newPolicy(w *Window) (policy, error) {
	return &timed{plain{w}, r.span, r.limit}, nil
}

func (t *timed) arrive(handle int32) {
	before := t.oldest()
	t.expireDue()
	if t.size() == t.limit {
		t.expire(t.oldest())
	}
	t.admit(handle)
	if t.oldest() != before {
		t.wakeForOldest(t.span)
	}
}

func (t *timed) timer() {
	t.expireDue()
	t.wakeForOldest(t.span)
}

func (t *timed) expireDue() {
	for t.oldestIsDue(t.span) {
		t.expire(t.oldest())
	}
}

func (w *Window) oldestIsDue(span int64) bool {
	oldest := w.oldest()
	return oldest != column.NoRow && w.store.Stamp(oldest)+span <= w.now
}

func (w *Window) wakeForOldest(span int64) {
	if oldest := w.oldest(); oldest != column.NoRow {
		w.wake(w.store.Stamp(oldest) + span)
	}
}
