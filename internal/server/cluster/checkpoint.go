package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/host"
)

// gapTime is how long a node looks for a checkpoint beyond a gap in the log before it stops.
const gapTime = 30 * time.Second

// Checkpoint implements host.Log. The checkpoint goes into the log itself, which is
// then trimmed up to the one before, once the new one has been read back.
func (l *Log) Checkpoint(index uint64, state []byte) error {
	var body column.Encoder
	m := &message{kind: checkpoint, number: int64(index)}
	l.mu.Lock()
	needless, before := index <= l.history.checkpointed, l.history.before(placeOf(index))
	m.basis = l.history.checkpoint
	l.mu.Unlock()
	if needless {
		return nil
	}
	before.save(&body)
	body.Text(column.Borrow(state))
	m.body = body.Bytes()
	if counts, err := l.submit(context.Background(), m); err != nil || !counts {
		return cmp.Or(err, errors.New("the log has not taken the checkpoint"))
	}
	l.mu.Lock()
	place, keepFrom := l.history.checkpoint, l.history.keepFrom
	l.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), writeTime+time.Duration(len(m.pieces))*attemptTime)
	defer cancel()
	stored, err := l.stream.get(ctx, place)
	if err == nil {
		err = l.keepCheckpoint(ctx, stored)
	}
	if err != nil {
		return fmt.Errorf("the log has taken the checkpoint, but it could not be read back and kept: %w", err)
	}
	limited, stop := context.WithTimeout(ctx, attemptTime)
	defer stop()
	// Trimming needs a second leader, that of JetStream itself, whose election may be under way.
	if err := l.stream.trim(limited, keepFrom); err != nil {
		l.warn(fmt.Errorf("the checkpoint is stored, but the log stays long until a later one: %w", err))
	}
	return nil
}

func (l *Log) readCheckpoint(ctx context.Context, m *message) (before ledger, state []byte, err error) {
	body, err := l.stream.bodyOf(ctx, m)
	if err != nil {
		return before, nil, err
	}
	in := column.NewDecoder(body)
	before, state = loadLedger(in), []byte(in.Text())
	return before, state, in.Err()
}

func (l *Log) keepCheckpoint(ctx context.Context, m *message) error {
	_, state, err := l.readCheckpoint(ctx, m)
	if err != nil {
		return err
	}
	return l.keep(uint64(m.number), state)
}

// offerCheckpoint has another node's checkpoint kept, in place of any that still waits.
func (l *Log) offerCheckpoint(m *message) {
	select {
	case <-l.checkpoints:
	default:
	}
	l.checkpoints <- m
}

func (l *Log) keepCheckpoints(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case m := <-l.checkpoints:
			if err := l.keepCheckpoint(ctx, m); err != nil && ctx.Err() == nil && !errors.Is(err, errTrimmed) {
				l.warn(fmt.Errorf("no copy of the checkpoint was kept: %w", err))
			}
		}
	}
}

// restore brings the replica to the latest checkpoint, or else the one before, if that is ahead of it.
func (l *Log) restore(ctx context.Context, replica host.Replica) (restored bool, err error) {
	latest, err := persist(ctx, l.stream.latestCheckpoint)
	if err != nil || len(latest) == 0 || uint64(latest[0].number) <= l.index {
		return false, err
	}
	if err = l.restoreFrom(ctx, latest[0], replica); err == nil || ctx.Err() != nil || errors.Is(err, errTrimmed) {
		return err == nil, ctx.Err()
	}
	if !host.MayFallBack(err) {
		return false, err
	}
	if latest[0].basis == 0 {
		l.warn(fmt.Errorf("the only checkpoint cannot be used, so the whole log is read: %w", err))
		l.rewind(0, ledger{})
		return true, replica.Restore(0, nil)
	}
	l.warn(fmt.Errorf("the latest checkpoint cannot be used, so the one before is: %w", err))
	older, err := l.stream.get(ctx, latest[0].basis)
	if err != nil {
		return false, err
	}
	return true, l.restoreFrom(ctx, older, replica)
}

func (l *Log) restoreFrom(ctx context.Context, m *message, replica host.Replica) error {
	before, state, err := l.readCheckpoint(ctx, m)
	if err == nil {
		err = replica.Restore(uint64(m.number), state)
	}
	if err == nil {
		l.rewind(uint64(m.number), before)
	}
	return err
}

// rewind has reading go on with the parcel that holds the record at index.
func (l *Log) rewind(index uint64, before ledger) {
	l.index = index
	l.update(func() {
		l.history, l.applied, l.renewedAt = newHistory(before), before.place, time.Now()
		l.resign()
		l.abandonPassed()
	})
}

// skipGap follows a read that found messages gone. A replica that answers may not have the latest checkpoint yet.
func (l *Log) skipGap(ctx context.Context, replica host.Replica) error {
	for deadline := time.Now().Add(gapTime); time.Now().Before(deadline) && pause(ctx); {
		if restored, err := l.restore(ctx, replica); restored || err != nil {
			return err
		}
	}
	return fmt.Errorf("%w, and no checkpoint stands for them", errTrimmed)
}
