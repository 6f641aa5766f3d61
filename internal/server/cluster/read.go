package cluster

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	maxUnread = 256 // republished messages; those beyond are fetched later

	// A reader that hears nothing asks a replica: soon if it knows that there is more.
	idlePoll   = 500 * time.Millisecond
	behindPoll = 10 * time.Millisecond
)

// noteEnd tells the reader of a sequence that has been written.
func (l *Log) noteEnd(sequence uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.known = max(l.known, sequence)
	if sequence > l.history.sequence {
		select {
		case l.behind <- struct{}{}:
		default:
		}
	}
}

func (l *Log) nextSequence() (next uint64, exists bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.history.sequence + 1, l.known > l.history.sequence
}

func (l *Log) read(ctx context.Context, judged chan<- verdict) error {
	live := make(chan *nats.Msg, maxUnread)
	subscription, err := l.stream.js.Conn().ChanSubscribe(l.stream.liveSubject(), live)
	if err != nil {
		return err
	}
	defer func() { _ = subscription.Unsubscribe() }() // it fails only if the connection has closed
	poll := time.NewTimer(0)
	hurried := true // the next poll is soon
	for err == nil {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case raw := <-live:
			err = l.readLive(ctx, raw, judged)
		case <-l.behind: // the message is most likely about to be republished
			if hurried {
				continue
			}
		case <-poll.C:
			err = l.readMissed(ctx, judged)
		}
		_, hurried = l.nextSequence()
		if hurried {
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
	if next, _ := l.nextSequence(); m.sequence > next {
		l.noteEnd(m.sequence)
		if err := l.readMissed(ctx, judged); err != nil {
			return err
		}
	}
	if next, _ := l.nextSequence(); m.sequence != next {
		return nil
	}
	return l.judge(ctx, m, judged)
}

// readMissed takes what a replica has beyond the last message read. It is no error if none answers.
func (l *Log) readMissed(ctx context.Context, judged chan<- verdict) error {
	for more := true; more && ctx.Err() == nil; {
		next, behind := l.nextSequence()
		limit := askAgain // a replica that has just failed is not to hold up the messages that are republished
		if behind {
			limit = attemptTime
		}
		limited, cancel := context.WithTimeout(ctx, limit)
		list, err := l.stream.fetch(limited, next, fetchMessages)
		cancel()
		if isPermanent(err) {
			return err
		}
		for i, m := range list {
			if m.sequence != next+uint64(i) {
				return errTrimmed
			}
			if err := l.judge(ctx, m, judged); err != nil {
				return err
			}
		}
		_, behind = l.nextSequence()
		more = len(list) > 1 || len(list) == 1 && behind
	}
	return nil
}

// judge has the ledger decide whether the next message counts, and passes it on to be applied.
func (l *Log) judge(ctx context.Context, m *message, judged chan<- verdict) (err error) {
	v := verdict{message: m}
	l.update(func() {
		v.counts, err = l.history.admit(m)
		if err != nil {
			return
		}
		if m.process == l.process { // on an overloaded machine probes time out while writes still land
			l.lostAt = time.Time{}
		}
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
	if v.counts && m.kind == commit {
		l.preview(m)
	}
	l.unappliedBytes.Add(int64(len(m.body)))
	judged <- v
	return l.await(ctx, func() bool { return l.unappliedBytes.Load() < maxUnappliedBytes })
}
