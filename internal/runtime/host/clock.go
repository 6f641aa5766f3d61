package host

import (
	"fmt"
	"time"

	"github.com/freshet-sql/freshet/internal/runtime/engine"
)

// tickRetry is how soon a host tries again to move the clock when it could not, or may not.
const tickRetry = 200 * time.Millisecond

const (
	// maxLead is how far the clock may be ahead of the wall clock and just wait for it, in microseconds.
	maxLead = 1_000_000
	// leadSpeed is the percentage of real time at which a clock runs that is further ahead.
	leadSpeed = 99
)

// clockLead is a moment at which the engine's clock was far ahead of the wall clock, which had jumped. Time
// cannot go back, and timers must not stand still, so the clock runs on, a little slow, until the two meet.
type clockLead struct {
	clock int64
	at    time.Time
}

// wallClock returns the time that the real clock gives to an entry.
func (h *Host) wallClock() int64 { return min(h.runningClock(), h.clockEnd.Load()) }

func (h *Host) runningClock() int64 {
	now := time.Now()
	if lead := h.lead.Load(); lead != nil {
		return max(now.UnixMicro(), lead.clock+now.Sub(lead.at).Microseconds()*leadSpeed/100)
	}
	return now.UnixMicro()
}

// until returns how long it takes the real clock to come to a time.
func (h *Host) until(due int64) time.Duration {
	const longest = 24 * time.Hour // so that nothing overflows; the alarm is then set again
	wait := time.Duration(min(due-h.runningClock(), longest.Microseconds())) * time.Microsecond
	if lead := h.lead.Load(); lead != nil && h.runningClock() > time.Now().UnixMicro() {
		return wait * 100 / leadSpeed
	}
	return wait
}

// followClock follows every change of the engine.
func (h *Host) followClock() {
	isManual := h.hasManualClock()
	if isManual != h.isManual.Load() {
		h.isManual.Store(isManual)
	}
	if isManual || h.replaying {
		h.engine.MeasureDelays(h.engine.Now())
		return
	}
	now := h.runningClock()
	h.engine.MeasureDelays(now)
	if ahead := h.engine.Now() - now; ahead > maxLead {
		h.lead.Store(&clockLead{clock: h.engine.Now(), at: time.Now()})
		h.log(engine.Message{Warning: true, Text: fmt.Sprintf("the clock is %d s ahead of the wall clock, and runs %d%% slow until they meet",
			ahead/1_000_000, 100-leadSpeed)})
	}
}

// StopClock fires the timers that are due, and no later ones. Sinks can then deliver
// their last row, which the last checkpoint waits for.
func (h *Host) StopClock() {
	h.mu.Lock()
	h.clockEnd.Store(h.now())
	due, ok := h.engine.NextTimer()
	h.mu.Unlock()
	if ok && due <= h.clockEnd.Load() {
		h.tick()
	}
}

func (h *Host) hasManualClock() bool {
	origin, _ := h.engine.Origin()
	return origin.ManualClock
}

func (h *Host) now() int64 {
	if h.hasManualClock() {
		return h.engine.Now()
	}
	return max(h.engine.Now(), h.wallClock())
}

func (h *Host) setAlarm(due int64, wait time.Duration) {
	if h.hasManualClock() || h.replaying || h.closed || due > h.clockEnd.Load() {
		return
	}
	h.alarmAt = due
	if h.alarm == nil {
		h.alarm = time.AfterFunc(wait, h.tick)
	} else {
		h.alarm.Reset(wait)
	}
}

func (h *Host) tick() {
	h.mu.Lock()
	h.alarmAt = 0
	h.mu.Unlock()
	if h.Leads() {
		if _, err := h.Submit(engine.Entry{}); err == nil {
			return
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if due, ok := h.engine.NextTimer(); ok {
		h.setAlarm(due, max(h.until(due), tickRetry))
	}
}
