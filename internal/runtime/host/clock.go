package host

import (
	"time"

	"github.com/freshet-sql/freshet/internal/runtime/engine"
)

// tickRetry is how soon a host tries again to move the clock when it could not, or may not.
const tickRetry = 200 * time.Millisecond

// wallClock returns the time that the real clock gives to an entry.
func (h *Host) wallClock() int64 { return min(time.Now().UnixMicro(), h.clockEnd.Load()) }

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
		h.setAlarm(due, max(time.Until(time.UnixMicro(due)), tickRetry))
	}
}
