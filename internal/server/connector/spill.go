package connector

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/memory"
)

const (
	// maxSpilledBytes is the backlog of one sink, on disk, at which its inputs are held up.
	maxSpilledBytes = 1 << 30
	// maxSpilledBatches does the same for many small batches, each of which leaves a note in memory.
	maxSpilledBatches = 200_000
	// spillFileBytes is the size at which the next file is begun, since space comes back a file at a time.
	spillFileBytes    = 64 << 20
	spillWarningEvery = 10 * time.Minute
)

// spiller is the part of an outlet that moves its backlog to disk. The files need not
// last: the log is kept until the rows are delivered, and a restart makes them again.
type spiller struct {
	inMemory    atomic.Int64 // the bytes of the queued batches that are not on disk
	cannotSpill atomic.Bool  // the last write has failed

	// Only the engine's goroutine uses these.
	current  *spillFile
	encoder  column.Encoder
	warnedAt time.Time
}

// spillFile is only appended to, and goes once no batch refers to it.
type spillFile struct {
	*memory.ScratchFile
	size int64
}

// spilled is where a batch lies on disk. Without a file it does not.
type spilled struct {
	file       *spillFile
	at, length int64
}

// isFull reports whether the inputs of the sink have to wait. The caller holds the lock.
func (o *outlet) isFull() bool {
	if o.set.SpillDir == "" {
		return o.status.BacklogBytes >= MaxBacklogBytes
	}
	return o.status.BacklogBytes >= maxSpilledBytes || len(o.queue) >= maxSpilledBatches || o.cannotSpill.Load() && o.inMemory.Load() >= MaxBacklogBytes
}

// count adds a batch to the backlog, or with a sign of -1 takes it off.
func (o *outlet) count(q queued, sign int64) {
	o.status.BacklogBytes += sign * q.bytes
	if q.rows != nil {
		o.inMemory.Add(sign * q.bytes)
	}
}

// spill writes rows to disk, if the sink has used up its memory and that can be done.
func (o *outlet) spill(rows *column.Batch) spilled {
	if o.set.SpillDir == "" || o.inMemory.Load() < MaxBacklogBytes {
		o.current = nil
		o.encoder = column.Encoder{}
		return spilled{}
	}
	if time.Since(o.warnedAt) > spillWarningEvery {
		o.warnedAt = time.Now()
		o.log.Warn("the sink is far behind, so its backlog waits on disk")
	}
	place, err := o.writeBatch(rows)
	hadFailed := o.cannotSpill.Swap(err != nil)
	if err != nil && !hadFailed {
		o.log.Warn("the backlog of the sink stays in memory", "error", err)
	}
	return place
}

func (o *outlet) writeBatch(rows *column.Batch) (spilled, error) {
	if o.current == nil || o.current.size >= spillFileBytes {
		file, err := memory.NewScratchFile(o.set.SpillDir)
		if err != nil {
			return spilled{}, err
		}
		o.current = &spillFile{ScratchFile: file}
		runtime.AddCleanup(o.current, (*memory.ScratchFile).Discard, file)
	}
	o.encoder.Reset()
	o.encoder.Batch(rows)
	place := spilled{file: o.current, at: o.current.size, length: int64(len(o.encoder.Bytes()))}
	if _, err := o.current.WriteAt(o.encoder.Bytes(), place.at); err != nil {
		return spilled{}, err
	}
	o.current.size += place.length
	return place, nil
}

// load returns the rows, wherever they are.
func (q queued) load() (*column.Batch, error) {
	if q.rows != nil {
		return q.rows, nil
	}
	defer runtime.KeepAlive(q.spilled.file)
	encoded := make([]byte, q.spilled.length)
	if _, err := q.spilled.file.ReadAt(encoded, q.spilled.at); err != nil {
		return nil, fmt.Errorf("the backlog cannot be read from disk: %w", err)
	}
	in := column.NewDecoder(encoded)
	rows := in.Batch()
	return rows, in.Err()
}
