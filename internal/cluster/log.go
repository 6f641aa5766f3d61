package cluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/engine"
)

const (
	maxUnapplied = 64  // messages that have been read
	maxUnread    = 256 // republished messages; those beyond are fetched later

	// A reader that hears nothing asks a replica: soon if it knows that there is more.
	idlePoll   = 500 * time.Millisecond
	behindPoll = 10 * time.Millisecond
)

// Log is an engine.SharedLog on a JetStream stream.
type Log struct {
	stream  stream
	node    string
	process int64
	began   time.Time
	// keep stores a checkpoint outside NATS.
	keep func(index uint64, state []byte) error
	warn func(error)
	// preferred names the node that should have the lease, if one is.
	preferred func() string

	requests    chan *request
	checkpoints chan *message // the latest that has yet to be kept
	stopped     chan struct{}
	copies      atomic.Int64
	index       uint64 // of the last record that the replica has; only Follow uses it

	mu       sync.Mutex
	changed  chan struct{} // closed and replaced when what follows changes
	history  history
	known    uint64 // a place that has been written
	applied  uint64 // the place up to which the replica has everything
	busy     uint64 // the place of the last parcel
	heard    time.Time
	ready    bool
	verdicts map[ticket]chan bool
	lease
}

func newLog(s stream, node string, keep func(uint64, []byte) error, warn func(error), preferred func() string) *Log {
	return &Log{
		stream: s, node: node, process: 1 + rand.Int64N(math.MaxInt64), began: time.Now(), keep: keep, warn: warn,
		preferred: preferred, requests: make(chan *request), checkpoints: make(chan *message, 1),
		stopped: make(chan struct{}), changed: make(chan struct{}), history: newHistory(ledger{}), verdicts: map[ticket]chan bool{},
	}
}

func (l *Log) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	close(l.changed)
	l.changed = make(chan struct{})
}

// await waits for a condition, which is asked under the lock.
func (l *Log) await(ctx context.Context, holds func() bool) error {
	for {
		l.mu.Lock()
		done, changed := holds(), l.changed
		l.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-l.stopped:
			return engine.ErrClosed
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Follow implements engine.Log.
func (l *Log) Follow(ctx context.Context, replica engine.Replica) error {
	ctx, stop := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	defer close(l.stopped)
	defer helpers.Wait()
	defer stop()
	helpers.Go(func() { l.write(ctx) })
	helpers.Go(func() { l.countCopies(ctx) })
	helpers.Go(func() { l.tendLease(ctx) })
	helpers.Go(func() { l.keepCheckpoints(ctx) })
	end, err := persist(ctx, l.stream.end)
	if err == nil {
		_, err = l.restore(ctx, replica)
	}
	for err == nil {
		if err = l.follow(ctx, replica, end); errors.Is(err, errTrimmed) {
			err = l.skipGap(ctx, replica)
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return fmt.Errorf("the replicated log %s cannot be read: %w", l.stream.name, err)
}

// verdict is a message, and whether it counts.
type verdict struct {
	*message
	counts bool
}

// follow has one goroutine read and judge messages while this one applies them.
func (l *Log) follow(ctx context.Context, replica engine.Replica, end uint64) error {
	ctx, stop := context.WithCancelCause(ctx)
	judged := make(chan verdict, maxUnapplied)
	go func() {
		defer close(judged)
		stop(l.read(ctx, judged))
	}()
	l.noteEnd(end)
	l.noteApplied(verdict{message: &message{}}, replica, end)
	for v := range judged {
		if ctx.Err() != nil {
			continue
		}
		if v.counts && v.kind == parcel {
			if err := l.apply(ctx, v.message, replica); err != nil {
				stop(err)
				continue
			}
		}
		l.noteApplied(v, replica, end)
	}
	return context.Cause(ctx)
}

func (l *Log) apply(ctx context.Context, m *message, replica engine.Replica) error {
	body, err := l.stream.bodyOf(ctx, m)
	if err != nil {
		return err
	}
	in := column.NewDecoder(body)
	for index := m.place << recordBits; in.More() && err == nil; index++ {
		if record := []byte(in.Text()); index > l.index && in.Err() == nil {
			l.index, err = index, replica.Apply(index, record)
		}
	}
	return errors.Join(err, in.Err())
}

func (l *Log) noteApplied(v verdict, replica engine.Replica, end uint64) {
	var caughtUp bool
	l.update(func() {
		if l.applied = max(l.applied, v.place); v.kind == parcel {
			l.busy = l.applied
		}
		if caughtUp = !l.ready && l.applied >= end; caughtUp {
			l.ready, l.heard = true, time.Now()
		}
	})
	if caughtUp {
		replica.CaughtUp()
	}
}

// noteEnd tells the reader of a place that has been written.
func (l *Log) noteEnd(place uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.known = max(l.known, place)
}

func (l *Log) nextPlace() (next uint64, exists bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.history.place + 1, l.known > l.history.place
}

func (l *Log) read(ctx context.Context, judged chan<- verdict) error {
	live := make(chan *nats.Msg, maxUnread)
	subscription, err := l.stream.js.Conn().ChanSubscribe(l.stream.liveSubject(), live)
	if err != nil {
		return err
	}
	defer func() { _ = subscription.Unsubscribe() }() // it fails only if the connection has closed
	poll := time.NewTimer(0)
	for err == nil {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case raw := <-live:
			err = l.readLive(ctx, raw, judged)
		case <-poll.C:
			err = l.readMissed(ctx, judged)
		}
		if _, behind := l.nextPlace(); behind {
			poll.Reset(behindPoll)
		} else {
			poll.Reset(idlePoll)
		}
	}
	return err
}

func (l *Log) readLive(ctx context.Context, raw *nats.Msg, judged chan<- verdict) error {
	m, err := received(raw)
	if err != nil {
		return err
	}
	if next, _ := l.nextPlace(); m.place > next {
		l.noteEnd(m.place)
		if err := l.readMissed(ctx, judged); err != nil {
			return err
		}
	}
	if next, _ := l.nextPlace(); m.place != next {
		return nil
	}
	return l.judge(m, judged)
}

// readMissed takes what a replica has beyond the last message read. It is no error if none answers.
func (l *Log) readMissed(ctx context.Context, judged chan<- verdict) error {
	for more := true; more && ctx.Err() == nil; {
		next, _ := l.nextPlace()
		limited, cancel := context.WithTimeout(ctx, attemptTime)
		list, err := l.stream.fetch(limited, next, fetchMessages)
		if cancel(); isDamage(err) {
			return err
		}
		for i, m := range list {
			if m.place != next+uint64(i) {
				return errTrimmed
			}
			if err := l.judge(m, judged); err != nil {
				return err
			}
		}
		_, behind := l.nextPlace()
		more = len(list) > 1 || len(list) == 1 && behind
	}
	return nil
}

func (l *Log) judge(m *message, judged chan<- verdict) (err error) {
	v := verdict{message: m}
	l.update(func() {
		if v.counts, err = l.history.admit(m); err != nil {
			return
		}
		l.heard = time.Now()
		if t := (ticket{m.kind, m.number}); m.process == l.process && l.verdicts[t] != nil {
			l.verdicts[t] <- v.counts
			delete(l.verdicts, t)
		}
		if v.counts {
			l.noteLease(m)
		}
	})
	if err != nil {
		return err
	}
	if v.counts && m.kind == checkpoint && m.process != l.process {
		l.offerCheckpoint(m)
	}
	judged <- v
	return nil
}

// Sync implements engine.SharedLog.
func (l *Log) Sync(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, attemptTime)
	defer cancel()
	end, err := l.stream.end(limited)
	if err != nil {
		return errNoQuorum
	}
	l.noteEnd(end)
	var silent bool
	err = l.await(ctx, func() bool {
		silent = time.Since(l.heard) > leaseTime
		return l.applied >= end
	})
	if err == nil && silent { // a leader that has been cut off still answers for a while
		return errNoQuorum
	}
	return err
}
