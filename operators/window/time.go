package window

type timedRule struct {
	span  int64
	limit int
}

func defineTime(a *arguments) rule { return timedRule{span: a.duration("duration"), limit: maxSize} }

func defineTimeLength(a *arguments) rule {
	var r timedRule
	r.span = a.duration("duration")
	r.limit = a.size()
	a.require(r.limit > 0, "the size must be above zero")
	return r
}

// timed holds each row for a span of clock time, and no more than limit rows. Its timer is set for the oldest.
type timed struct {
	plain
	timedRule
}

func (r timedRule) newPolicy(w *Window) (policy, error) { return &timed{plain{w}, r}, nil }

func (t *timed) arrive(handle int32) {
	oldestBefore := t.oldest()
	t.expireDue()
	if t.size() >= t.limit {
		t.expireDownTo(t.limit - 1)
	}
	t.admit(handle)
	if t.oldest() != oldestBefore {
		t.wakeForOldest(t.span)
	}
}

func (t *timed) timer() {
	t.expireDue()
	t.expireDownTo(t.limit) // which an alter may have lowered
	t.wakeForOldest(t.span)
}

func (t *timed) expireDue() {
	for t.oldestIsDue(t.span) {
		t.expire(t.oldest())
	}
}
