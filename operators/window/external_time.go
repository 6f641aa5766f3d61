package window

import (
	"github.com/freshet-sql/freshet/operators"
)

type externalTimeRule struct {
	times timeColumn
	span  int64 // in the units of times
}

func defineExternalTime(a *arguments) rule {
	times := a.timeColumn()
	return externalTimeRule{times: times, span: a.periodIn(times)}
}

// externalTime holds rows for a span of the time that they carry.
type externalTime struct {
	plain
	externalTimeRule
}

func (r externalTimeRule) newPolicy(w *Window) (policy, error) {
	return &externalTime{plain{w}, r}, nil
}

func (x *externalTime) arrive(handle int32) {
	t, ok := x.eventTime(handle, x.times)
	if !ok {
		return
	}
	for x.size() > 0 && x.isSpanBehind(x.oldest(), t) {
		x.expire(x.oldest())
	}
	x.admit(handle)
	operators.WakeAt(x.ctx, x.part, x.dueToExpire())
}

// dueToExpire returns when on the clock the watermark expires the oldest row, or Never.
func (x *externalTime) dueToExpire() int64 {
	if x.size() == 0 || !operators.OnEventTime(x.ctx) {
		return operators.Never
	}
	return x.dueAt(x.times, x.store.Word(x.oldest(), x.times.col)+x.span)
}

func (x *externalTime) timer() {
	for x.dueToExpire() <= x.now {
		x.expire(x.oldest())
	}
	operators.WakeAt(x.ctx, x.part, x.dueToExpire())
}

// isSpanBehind takes the difference of the times without a sign, so that none overflows it.
func (x *externalTime) isSpanBehind(handle int32, t int64) bool {
	earlier := x.store.Word(handle, x.times.col)
	return t >= earlier && uint64(t-earlier) >= uint64(x.span)
}
