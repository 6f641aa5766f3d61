package window

// length holds the last rows.
type length struct {
	plain
	limit int
}

func defineLength(a *arguments) rule { return lengthRule(a.size()) }

func lengthRule(limit int) rule {
	return func(w *Window) (policy, error) {
		if limit == 0 {
			return &empty{plain{w}}, nil
		}
		return &length{plain{w}, limit}, nil
	}
}

func (l *length) arrive(handle int32) {
	if l.size() == l.limit {
		l.expire(l.oldest())
	}
	l.admit(handle)
}

// empty holds nothing: a row leaves as soon as it has entered.
type empty struct{ plain }

func (e *empty) arrive(handle int32) {
	e.current(handle)
	e.expired(handle)
	e.reset(handle)
	e.store.Release(handle)
}
