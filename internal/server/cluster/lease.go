package cluster

import (
	"context"
	"crypto/rand"
	"time"
)

const (
	// A lease lasts leaseTime from when its holder sent its latest message, and others wait that
	// long from when they read it. Less leaseMargin, the terms of two nodes never overlap.
	leaseTime   = 5 * time.Second
	leaseMargin = 500 * time.Millisecond
	renewEvery  = time.Second
	leaseCheck  = 250 * time.Millisecond
	// deferTime is how long a node leaves a free lease to the one that should have it.
	deferTime = 3 * time.Second
)

// lease is what a process knows of its log's lease beside the ledger. The lease is taken and renewed
// by messages in the log itself, so every reader knows which entries came too late to count.
type lease struct {
	term      *term     // the latest of this process
	renewedAt time.Time // when the lease's latest message was read
	working   bool      // the work of a term has not returned

	// Only maintainLease uses these.
	sentAt time.Time // of the latest message that was stored
	id     string    // of the next
}

// term is a time in which this process leads. Once it has ended, only a new epoch starts another.
type term struct {
	epoch int64
	from  uint64 // the sequence of its claim
	until time.Time
	ctx   context.Context
	end   func()
}

func (t *term) isOpen() bool { return t != nil && t.ctx.Err() == nil && time.Now().Before(t.until) }

// leading returns the open term, once the replica has all that earlier leaders wrote. The caller holds the lock.
func (l *Log) leading() *term {
	if l.term.isOpen() && l.applied >= l.term.from {
		return l.term
	}
	return nil
}

func (l *Log) currentTerm() *term {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.leading()
}

// Leads implements host.Log.
func (l *Log) Leads() bool { return l.currentTerm() != nil }

// Lead calls work in each term of this process until ctx ends, with a context that ends
// with the term. The process seeks no new term before work has returned.
func (l *Log) Lead(ctx context.Context, work func(context.Context)) {
	for ctx.Err() == nil {
		t, err := l.beginWork(ctx)
		if err != nil {
			return
		}
		during, stop := context.WithCancel(t.ctx)
		forget := context.AfterFunc(ctx, stop)
		work(during)
		<-during.Done()
		forget()
		stop()
		l.update(func() { l.working = false })
	}
}

// beginWork waits for a term, and notes under the same lock that its work is under way.
func (l *Log) beginWork(ctx context.Context) (t *term, err error) {
	err = l.await(ctx, func() bool {
		t = l.leading()
		l.working = t != nil
		return l.working
	})
	return t, err
}

// noteLease follows a message that counts. The caller holds the lock.
func (l *Log) noteLease(m *message) {
	if m.kind != claim && m.kind != renewal && m.kind != release {
		return
	}
	l.renewedAt = time.Now()
	own := m.process == l.process
	until := l.began.Add(time.Duration(m.number) + leaseTime - leaseMargin)
	if own && m.kind == renewal && l.term.isOpen() {
		l.term.until = until
		return
	}
	l.endTerm()
	if own && m.kind == claim {
		ctx, end := context.WithCancel(context.Background())
		l.term = &term{epoch: m.epoch, from: m.sequence, until: until, ctx: ctx, end: end}
	}
}

func (l *Log) maintainLease(ctx context.Context) {
	l.id = rand.Text()
	check := time.Tick(leaseCheck)
	for {
		select {
		case <-check:
			preferred := l.preferred()
			l.post(func() *message { return l.nextLeaseMessage(preferred != "" && preferred != l.node) })
		case <-ctx.Done():
			l.post(l.resign)
			return
		}
	}
}

// post sends what next returns, if anything. Whether it counts shows in the log.
func (l *Log) post(next func() *message) {
	l.mu.Lock()
	m := next()
	if m != nil {
		l.sign(m)
		m.number = int64(time.Since(l.began))
	}
	l.mu.Unlock()
	if m == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), renewEvery)
	defer cancel()
	if sequence, err := l.stream.offer(ctx, m, l.id); err == nil { // or else the next check sends another
		l.noteEnd(sequence)
		l.sentAt = l.began.Add(time.Duration(m.number))
		l.id = rand.Text()
	}
}

// nextLeaseMessage returns the renewal, release or claim that is due, if any.
// defers says that another node should have the lease. The caller holds the lock.
func (l *Log) nextLeaseMessage(defers bool) *message {
	if l.term.isOpen() && !defers {
		if time.Since(l.sentAt) < renewEvery {
			return nil
		}
		return &message{kind: renewal, epoch: l.term.epoch}
	}
	freeing := l.resign()
	if freeing != nil && defers {
		return freeing
	}
	var wait time.Duration
	if holder := l.history.holder; holder != 0 && holder != l.process {
		wait = leaseTime
	}
	if defers {
		wait += deferTime
	}
	if !l.ready || l.working || time.Since(l.renewedAt) < wait {
		return nil
	}
	return &message{kind: claim, epoch: l.history.epoch + 1, basis: l.history.renewed}
}

func (l *Log) endTerm() {
	if l.term != nil {
		l.term.end()
	}
}

// resign ends the term, and returns the message that frees the lease if it can be freed.
func (l *Log) resign() *message {
	l.endTerm()
	if l.history.holder != l.process || l.working {
		return nil
	}
	return &message{kind: release, epoch: l.history.epoch}
}
