package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/sql"
)

// ErrClosed is the error of a Host that has been closed.
var ErrClosed = sql.Errorf(sql.Pos{}, sql.AdminShutdown, "the engine is shutting down")

// Host gives an Engine to many goroutines, one at a time, and brings it the wall clock.
type Host struct {
	catalog atomic.Pointer[catalog.Catalog]

	mu      sync.Mutex
	engine  *Engine
	alarm   *time.Timer // for the engine's next timer
	alarmAt int64
	closed  bool
}

// NewHost returns a host with an empty engine.
func NewHost(options Options) *Host {
	h := &Host{engine: New(options)}
	h.catalog.Store(h.engine.catalog)
	return h
}

// Close stops the timers and refuses further entries.
func (h *Host) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
	if h.alarm != nil {
		h.alarm.Stop()
	}
}

// Catalog returns the definitions as they now stand, without waiting for the engine.
func (h *Host) Catalog() *catalog.Catalog { return h.catalog.Load() }

// Submit applies an entry. When it returns, every query has processed it.
func (h *Host) Submit(entry Entry) (Result, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return Result{}, ErrClosed
	}
	entry.Clock = max(entry.Clock, h.now())
	result, err := h.engine.Apply(entry)
	h.catalog.Store(h.engine.catalog)
	h.setAlarm()
	return result, err
}

func (h *Host) now() int64 {
	if h.engine.options.ManualClock {
		return h.engine.Now()
	}
	return max(h.engine.Now(), time.Now().UnixMicro())
}

func (h *Host) setAlarm() {
	due, ok := h.engine.NextTimer()
	if !ok || h.engine.options.ManualClock || due == h.alarmAt {
		return
	}
	h.alarmAt = due
	wait := time.Until(time.UnixMicro(due))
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
	_, _ = h.Submit(Entry{}) // it fails only once the host is closed
}

// View returns the rows of the named relations at one point between entries.
func (h *Host) View(names ...string) (*View, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.engine.View(h.now(), names...)
}

// Observe has an observer told of every row that a stream carries from now on, until stop is called.
func (h *Host) Observe(stream string, observer Observer) (stop func(), err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	remove, err := h.engine.Observe(stream, observer)
	if err != nil {
		return nil, err
	}
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		remove()
	}, nil
}

// Once runs a streaming query that has no target over the retained rows, beside ingestion.
// planner.Once gives its columns and parameter types without running it. A result
// of more than maxBytes is refused.
func (h *Host) Once(ctx context.Context, query *sql.StreamQuery, params []column.Value, maxBytes int) (Result, error) {
	h.mu.Lock()
	run, err := h.engine.startOnce(query, params, maxBytes)
	h.mu.Unlock()
	if err != nil {
		return Result{}, err
	}
	return run(ctx)
}

// Operators describes every operator, as freshet.operators and explain analyze show them.
func (h *Host) Operators() []OperatorStatus {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.engine.Operators()
}

// Fault returns the first panic of an operator, from which the engine went on, or nil.
func (h *Host) Fault() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.engine.fault
}
