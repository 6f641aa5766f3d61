package rate

import "fmt"

// meaning is what has to stay the same for held rows to serve an altered rate.
func (d Definition) meaning() string {
	return fmt.Sprint(d.Mode, d.Input, d.Width, d.Key, d.Plain, d.Events > 0)
}

// Adjust brings the next tick forward if the period has become shorter.
func (h *holding) Adjust() {
	if h.Every == 0 {
		return
	}
	now := h.ctx.Now()
	for part := range h.ctx.Partitions() {
		if next := h.progress.At(part); *next > now+h.Every {
			*next = now
		}
		if h.held.Len(part) > 0 {
			h.wakeForTick(part)
		}
	}
}

// Drain lets out the rows that have not come out yet.
func (h *holding) Drain() {
	if h.repeats() {
		return
	}
	for part := range h.ctx.Partitions() {
		h.release(h.ctx.Origin(part))
		h.emit()
	}
}
