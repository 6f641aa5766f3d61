package host

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
)

// Inputs describes the inputs of a stream, if it has @watermark.
func (h *Host) Inputs(stream string) []engine.InputStatus {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.engine.Inputs(stream)
}

// owesResume reports whether the engine has yet to hear that this process has begun to lead.
// The time since the last entry is then downtime, which a stream with idle must not take for silence.
func (j *journal) owesResume() bool {
	if j.fresh.ManualClock {
		return false
	}
	if !j.Log.Leads() {
		j.hasResumed.Store(false)
		return false
	}
	if j.hasResumed.Load() {
		return false
	}
	mayIdle := func(r *catalog.Relation) bool { return r.Watermark != nil && r.Watermark.Idle > 0 }
	owes := slices.ContainsFunc(j.host.Catalog().Relations(), mayIdle)
	j.hasResumed.Store(!owes)
	return owes
}

// endDowntime does so at once, and not only with the first entry that anybody submits.
func (j *journal) endDowntime() {
	if j.owesResume() {
		_, _ = j.commit(engine.Entry{}) // if not, the next entry does
	}
}
