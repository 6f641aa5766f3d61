package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// lastDelivery is how long a host that closes waits for its sinks. After that it
// writes no checkpoint, and the next start shows them their rows again.
const lastDelivery = 5 * time.Second

// checkpointer is the part of a journal that writes checkpoints, one at a time, beside ingestion.
type checkpointer struct {
	turn     chan struct{} // holds a token while one is written
	due      chan struct{}
	saved    atomic.Uint64 // the index of the latest
	size     atomic.Int64  // in bytes, of the latest
	stopLoop context.CancelFunc
	loop     sync.WaitGroup
}

func newCheckpointer() checkpointer {
	return checkpointer{turn: make(chan struct{}, 1), due: make(chan struct{}, 1), stopLoop: func() {}}
}

// Checkpoint stores the present state in the log, if there is one. It first
// waits for observers to deliver their rows.
func (h *Host) Checkpoint(ctx context.Context) error {
	if h.journal == nil {
		return nil
	}
	if !h.journal.Log.Leads() {
		return sql.Errorf(sql.Pos{}, sql.ObjectNotInPrerequisiteState, "only the leader writes checkpoints")
	}
	return h.journal.checkpoint(ctx)
}

func (j *journal) startCheckpoints() {
	ctx, stop := context.WithCancel(context.Background())
	j.stopLoop = stop
	j.loop.Go(func() {
		ticks := time.Tick(j.CheckpointEvery)
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			case <-j.due:
			}
			j.checkpointIfLeading(ctx)
		}
	})
}

func (c *checkpointer) stopCheckpoints() {
	c.stopLoop()
	c.loop.Wait()
}

func (c *checkpointer) requestCheckpoint() {
	select {
	case c.due <- struct{}{}:
	default:
	}
}

func (j *journal) checkpointIfLeading(ctx context.Context) {
	if !j.Log.Leads() {
		return
	}
	if err := j.checkpoint(ctx); err != nil && !errors.Is(err, context.Canceled) && j.Warn != nil {
		j.Warn(fmt.Errorf("no checkpoint was written, so the log is kept: %w", err))
	}
}

func (j *journal) checkpoint(ctx context.Context) error {
	select {
	case j.turn <- struct{}{}:
		defer func() { <-j.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	c := j.capture()
	if c == nil {
		return nil
	}
	for _, delivered := range c.deliveries {
		if err := delivered(ctx); err != nil {
			return err
		}
	}
	c.finish(&c.state)
	j.size.Store(int64(len(c.state.Bytes())))
	if err := j.Log.Checkpoint(c.index, c.state.Bytes()); err != nil {
		return err
	}
	j.saved.Store(c.index)
	return nil
}

// captured is a checkpoint that needs nothing more of the engine.
type captured struct {
	index      uint64
	state      column.Encoder
	finish     func(*column.Encoder)
	deliveries []func(context.Context) error
}

// capture is the only part of a checkpoint that holds up entries. It returns nil if nothing has changed.
func (j *journal) capture() *captured {
	h, c := j.host, &captured{}
	h.mu.Lock()
	unchanged, rows := j.applied == j.saved.Load(), j.unsaved
	h.mu.Unlock()
	if unchanged {
		return nil
	}
	c.state.Grow(likelySize(j.size.Load(), rows))
	h.mu.Lock()
	defer h.mu.Unlock()
	select {
	case <-j.due:
	default:
	}
	c.index, j.unsaved = j.applied, 0
	c.finish, c.deliveries = h.engine.freeze(&c.state).Save, h.engine.deliveries()
	return c
}

// likelySize guesses the bytes of a checkpoint from those of the last and the rows since.
// Making room for them beforehand halves the pause.
func likelySize(last, rows int64) int {
	const bytesPerRow = 64
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	return int(last + min(rows*bytesPerRow, int64(heap[0].Value.Uint64()/2)))
}
