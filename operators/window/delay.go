package window

import "github.com/freshet-sql/freshet/internal/data/column"

type delayRule struct{ span int64 }

func defineDelay(a *arguments) rule {
	a.def.waitsFor = waitsForClock
	return delayRule{span: a.duration("duration")}
}

// delay holds each row back for a span of clock time.
type delay struct {
	plain
	delayRule
}

func (r delayRule) newPolicy(w *Window) (policy, error) { return &delay{plain{w}, r}, nil }

func (d *delay) arrive(handle int32) {
	d.hold(handle)
	if d.size() == 1 {
		d.wakeForOldest(d.span)
	}
}

func (d *delay) timer() {
	for d.oldestIsDue(d.span) {
		handle := d.oldest()
		d.drop(handle)
		d.handOn(handle, column.Current, d.now)
		d.endStep()
	}
	d.wakeForOldest(d.span)
}

func (d *delay) waiting() *column.Lists { return &d.held.Lists }
