package window

// externalTime holds rows for a span of the time that they carry.
type externalTime struct {
	plain
	times timeColumn
	span  int64
}

func defineExternalTime(a *arguments) rule {
	times := a.timeColumn()
	span := a.periodIn(times)
	return externalTimeRule{times, span}
}

type externalTimeRule struct {
	times timeColumn
	span  int64
}

func (r externalTimeRule) newPolicy(w *Window) (policy, error) {
	return &externalTime{plain{w}, r.times, r.span}, nil
}

func (x *externalTime) arrive(handle int32) {
	t, ok := x.timeOf(handle, x.times)
	if !ok {
		return
	}
	for x.size() > 0 {
		// The difference is taken without a sign, so that no time overflows it.
		oldest := x.store.Word(x.oldest(), x.times.col)
		if t < oldest || uint64(t-oldest) < uint64(x.span) {
			break
		}
		x.expire(x.oldest())
	}
	x.admit(handle)
}
