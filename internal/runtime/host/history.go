package host

import (
	"context"
	"errors"

	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/history"
	"github.com/freshet-sql/freshet/sql"
)

// HistoryLog is a Log that has a place for files of retained rows. With any other, checkpoints hold all those rows.
type HistoryLog interface {
	Log
	History() history.Folder
}

// openHistory comes before the replay, which may read files and write new ones.
func (j *journal) openHistory() {
	log, ok := j.Log.(HistoryLog)
	if !ok {
		return
	}
	h := j.host
	lend := func(use func(*engine.Engine)) {
		h.mu.Lock()
		defer h.mu.Unlock()
		use(h.engine)
	}
	j.history = history.New(log.History(), lend, j.warn)
	h.engine.KeepFilesIn(j.history)
}

// tidyHistory follows the replay, and comes before the first checkpoint.
func (j *journal) tidyHistory() {
	if j.history != nil {
		j.history.Check()
		j.history.Sweep()
	}
}

// moveRetained comes before a capture.
func (j *journal) moveRetained(ctx context.Context) {
	if j.history != nil {
		j.history.BeforeCheckpoint(ctx)
	}
}

// storeCheckpoint writes a checkpoint after the list of its files, and then removes the files that are no longer needed.
func (j *journal) storeCheckpoint(index uint64, state []byte, named history.Named) error {
	if j.history == nil {
		return j.Log.Checkpoint(index, state)
	}
	if err := j.history.WriteManifest(index, named); err != nil {
		return err
	}
	if err := j.Log.Checkpoint(index, state); err != nil {
		return err
	}
	j.history.Sweep()
	return nil
}

// isUnreadable reports whether an entry has failed on a file of retained rows, the only I/O that one can cause.
// Unlike any other failure, that may not be the same when the entry is replayed.
func isUnreadable(err error) bool {
	failure, ok := errors.AsType[*sql.Error](err)
	return ok && failure.Code == sql.IOError
}
