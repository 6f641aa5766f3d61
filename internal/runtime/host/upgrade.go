package host

import (
	"bytes"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/versions"
	"github.com/freshet-sql/freshet/sql"
)

// pauseTime is how long a write waits for the pause of an upgrade to end before its client is told so.
const pauseTime = 30 * time.Second

var (
	errPaused = sql.Errorf(sql.Pos{}, sql.ConnectionFailure,
		"the cluster is finishing its upgrade, so the statement may or may not take effect when it has")

	// ErrCheckpointWithheld is the answer to a request for a checkpoint that some nodes could not read.
	ErrCheckpointWithheld = sql.Errorf(sql.Pos{}, sql.Warning,
		"no checkpoint is written until every node of the cluster has been upgraded; the log keeps all rows meanwhile")
)

// Format returns the latest format that all readers of the log are known to read.
// The host writes nothing later, and refuses the features that would need it.
func (h *Host) Format() versions.Format {
	if h.journal == nil {
		return versions.Current
	}
	return versions.Format(h.format.Load())
}

// migrate moves a log that no other process reads to the current format.
func (j *journal) migrate() error {
	if j.shared != nil || j.host.Format() == versions.Current {
		return nil
	}
	if _, err := j.commit(engine.Entry{Upgrade: &engine.Upgrade{To: versions.Current}}); err != nil {
		return err
	}
	j.requestCheckpoint()
	return nil
}

// Upgrade moves a shared log to the current format, and has all its replicas take up the
// state of this one. The leader calls it once every reader knows that format, and
// whenever IsPaused: it also finishes what an earlier leader has begun.
func (h *Host) Upgrade() error {
	j := h.journal
	if !h.IsPaused() {
		if _, err := j.commit(engine.Entry{Upgrade: &engine.Upgrade{To: versions.Current, Step: engine.Pause}}); err != nil {
			return err
		}
	}
	state, paused := h.stateAtPause()
	if !paused {
		return nil
	}
	resume := &engine.Upgrade{To: versions.Current, Step: engine.Resume, State: column.Borrow(state)}
	_, err := j.commit(engine.Entry{Upgrade: resume})
	return err
}

// IsPaused reports whether an upgrade has begun, and entries wait for its end.
func (h *Host) IsPaused() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.journal != nil && h.journal.pause != nil
}

func (h *Host) stateAtPause() (state []byte, paused bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.journal.pause == nil {
		return nil, false
	}
	var out column.Encoder
	h.engine.Save(&out)
	return out.Bytes(), true
}

// pause is the time between the two steps of an upgrade. The engine stands still, and
// the records that follow are kept, to be applied in order to the state that ends it.
type pause struct {
	held  []heldRecord
	ended chan struct{}
}

type heldRecord struct {
	index  uint64
	record []byte
}

// beginPause is called under the host's lock, like endPause.
func (j *journal) beginPause() {
	p := &pause{ended: make(chan struct{})}
	j.pause = p
	go func() {
		// Without a leader the pause has no end, but a client's wait and a shutdown must have one.
		for {
			select {
			case <-time.After(pauseTime):
				j.abandon(errPaused)
			case <-p.ended:
				return
			case <-j.ended:
				return
			}
		}
	}()
}

func (j *journal) endPause() {
	if j.pause != nil {
		close(j.pause.ended)
		j.pause = nil
	}
}

// hold takes a record during a pause.
func (j *journal) hold(index uint64, record []byte) error {
	entry, err := DecodeRecord(record)
	if err != nil {
		return err
	}
	held := append(j.pause.held, heldRecord{index: index, record: bytes.Clone(record)})
	if entry.Upgrade == nil || entry.Upgrade.Step != engine.Resume {
		j.pause.held = held
		return nil
	}
	if err := j.resume(entry.Upgrade); err != nil {
		return err
	}
	for _, r := range held {
		if err := j.Apply(r.index, r.record); err != nil {
			return err
		}
	}
	j.requestCheckpoint()
	return nil
}

// resume ends a pause with the leader's state.
func (j *journal) resume(u *engine.Upgrade) error {
	h := j.host
	h.mu.Lock()
	defer h.mu.Unlock()
	j.endPause()
	if err := h.engine.Restore(column.NewDecoder([]byte(u.State))); err != nil {
		return err
	}
	_, err := h.apply(engine.Entry{Upgrade: &engine.Upgrade{To: u.To, Step: engine.Switch}})
	return err
}
