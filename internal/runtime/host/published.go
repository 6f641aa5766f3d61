package host

import (
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/operators"
)

// SlowEntry is the age of an entry at which those who can do without the engine stop waiting for it.
const SlowEntry = 400 * time.Millisecond

// lockUnlessSlow takes the lock, or gives up because an entry keeps it.
func (h *Host) lockUnlessSlow() (locked bool) {
	if h.mu.TryLock() {
		return true
	}
	if h.isSlow() {
		return false
	}
	got, gaveUp := make(chan struct{}), make(chan struct{})
	go func() {
		h.mu.Lock()
		select {
		case got <- struct{}{}:
		case <-gaveUp:
			h.mu.Unlock()
		}
	}()
	for !h.isSlow() {
		select {
		case <-got:
			return true
		case <-time.After(SlowEntry / 8):
		}
	}
	close(gaveUp)
	return false
}

func (h *Host) isSlow() bool {
	age, _ := h.Busy()
	return age > SlowEntry
}

// publishProgress is called in the midst of a long entry.
func (h *Host) publishProgress() {
	progress := h.engine.Progress()
	h.progress.Store(&progress)
}

// publishedOperators describes the operators as they were when last published, which may be never.
func (h *Host) publishedOperators(c *catalog.Catalog) []engine.OperatorStatus {
	known := map[*operators.Node]engine.OperatorStatus{}
	if progress := h.progress.Load(); progress != nil {
		for _, status := range *progress {
			known[status.Node] = status
		}
	}
	var list []engine.OperatorStatus
	for _, d := range c.Definitions() {
		for _, node := range d.Nodes {
			status := known[node]
			status.Node = node
			list = append(list, status)
		}
	}
	return list
}

// Operators describes every operator, as freshet.operators and explain analyze show them.
// During a slow entry the sizes are those that were last asked for.
func (h *Host) Operators() []engine.OperatorStatus {
	if !h.lockUnlessSlow() {
		return h.publishedOperators(h.Catalog())
	}
	defer h.mu.Unlock()
	return h.engine.Operators()
}

// View returns the rows of the named relations at one point between entries.
// If all are system tables, it does not wait for a slow entry.
func (h *Host) View(names ...string) (_ *engine.View, err error) {
	c := h.Catalog()
	holdsRows := func(name string) bool { return c.Relation(name) == nil || c.Relation(name).Kind != catalog.System }
	switch {
	case len(names) == 0:
		return &engine.View{Catalog: c, Now: h.publishedNow()}, nil
	case slices.ContainsFunc(names, holdsRows):
		h.mu.Lock()
	case !h.lockUnlessSlow():
		return engine.SystemView(h.options, c, h.publishedOperators(c), h.publishedNow(), names)
	}
	defer h.mu.Unlock()
	defer h.contain(&err)
	return h.engine.View(h.now(), names...)
}

// Lookup returns the rows of a materialized view that have some values in the columns of its key.
func (h *Host) Lookup(view *catalog.Relation, key []column.Value) (_ *engine.View, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.contain(&err)
	return h.engine.Lookup(h.now(), view, key)
}

// publishedNow is now for a caller without the lock.
func (h *Host) publishedNow() int64 {
	if h.isManual.Load() {
		return h.Now()
	}
	return max(h.Now(), h.wallClock())
}
