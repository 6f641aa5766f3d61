package store

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"syscall"

	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/sql"
)

const (
	// maxUnapplied is how many synced groups of records may wait to be applied.
	maxUnapplied = 64
	// maxGathered is the size above which a record is written from where it lies.
	maxGathered = 64 << 10
)

// appender is the part of a store that takes records.
type appender struct {
	wake chan struct{}

	mu      sync.Mutex
	queue   []*request
	refusal error

	// These belong to the goroutine that writes.
	last    uint64   // the index of the last durable record
	segment *segment // nil until a record needs one
}

type request struct {
	frame
	done chan error
}

// Append implements host.Log.
func (s *Store) Append(record []byte) error {
	if len(record) == 0 {
		return errors.New("an empty record cannot be logged")
	}
	r := &request{frame{payload: record, sum: checksum(record)}, make(chan error, 1)}
	s.mu.Lock()
	if s.refusal != nil {
		defer s.mu.Unlock()
		return s.refusal
	}
	s.queue = append(s.queue, r)
	s.mu.Unlock()
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return <-r.done
}

func (a *appender) takeQueue() (group []*request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	group, a.queue = a.queue, nil
	return group
}

// refuse fails the records that wait, and all later ones.
func (a *appender) refuse(err error) {
	a.mu.Lock()
	a.refusal = err
	a.mu.Unlock()
	answer(a.takeQueue(), err)
}

func answer(group []*request, err error) {
	for _, r := range group {
		r.done <- err
	}
}

// write commits all that has come while the last sync ran, again and again.
func (s *Store) write(ctx context.Context, durable chan<- []*request) (broken error) {
	defer func() {
		s.refuse(cmp.Or[error](broken, host.ErrClosed))
		s.closeSegment()
	}()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-s.wake:
		}
		group := s.takeQueue()
		if len(group) == 0 {
			continue
		}
		err := s.commit(group)
		if err == nil {
			durable <- group
		} else if broken = s.undo(); broken == nil {
			err = diskError("the write was refused and has changed nothing", err)
		} else {
			broken = diskError("the log has failed, so the last writes may or may not be in it", errors.Join(err, broken))
			answer(group, broken)
			return broken
		}
		answer(group, err)
	}
}

func (s *Store) commit(group []*request) (err error) {
	if roll := s.roll.Swap(false); roll || s.segment != nil && s.segment.size >= s.options.SegmentBytes {
		s.closeSegment()
	}
	if s.segment == nil {
		if s.segment, err = s.newSegment(s.last + 1); err != nil {
			return err
		}
	}
	for i, r := range group {
		r.index = s.last + 1 + uint64(i)
	}
	if err := s.segment.commit(group); err != nil {
		return err
	}
	s.last += uint64(len(group))
	if s.segment.seal(s.last) != nil {
		s.closeSegment() // the records are safe, but none may follow half a seal
	}
	return nil
}

// undo takes back a failed commit. The segment is not used again, since after
// a failed sync the system may have forgotten what it had yet to write.
func (s *Store) undo() error {
	if s.segment == nil {
		return nil
	}
	defer s.closeSegment()
	return cmp.Or(s.segment.file.Truncate(s.segment.committed), s.segment.file.Sync())
}

func (a *appender) closeSegment() {
	if a.segment != nil {
		// Only the last seal is not yet synced, and no record depends on it.
		_, _ = a.segment.file.Sync(), a.segment.file.Close()
		a.segment = nil
	}
}

func diskError(what string, cause error) error {
	if errors.Is(cause, syscall.ENOSPC) || errors.Is(cause, syscall.EDQUOT) {
		return sql.Errorf(sql.Pos{}, sql.DiskFull, "the disk is full: %s: %v", what, cause).
			WithHint("free some space; writes then work again")
	}
	return sql.Errorf(sql.Pos{}, sql.IOError, "%s: %v", what, cause)
}
