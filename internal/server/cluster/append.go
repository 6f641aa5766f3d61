package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/sql"
)

// writeTime is how long a write waits for a quorum. It outlasts an election, which takes up to 9 s.
const writeTime = 15 * time.Second

const quorumHint = "more than half of the cluster's servers must be running and reach each other; freshet.nodes shows what this node sees"

var (
	errNoQuorum   = sql.Errorf(sql.Pos{}, sql.ConnectionFailure, "this node cannot reach a quorum").WithHint(quorumHint)
	errNotWritten = sql.Errorf(sql.Pos{}, sql.ConnectionFailure, "nothing was written: there is no quorum").WithHint(quorumHint)
	errDeposed    = sql.Errorf(sql.Pos{}, sql.ConnectionFailure, "this node is not the leader")
	errOvertaken  = sql.Errorf(sql.Pos{}, sql.ConnectionFailure,
		"this node fell behind the log, so the write may or may not have taken effect")
)

// errUnconfirmed is the error of a write that has been sent.
func errUnconfirmed(cause error) error {
	err := sql.Errorf(sql.Pos{}, sql.ConnectionFailure,
		"no quorum has confirmed the write within %v, so it may or may not take effect", writeTime)
	if refusal, ok := errors.AsType[*jetstream.APIError](cause); ok {
		return err.WithHint("NATS answers: %s", refusal.Description)
	}
	return err.WithHint(quorumHint)
}

// request is a record that waits to be written.
type request struct {
	record []byte
	epoch  int64
	done   chan error
}

// ticket tells apart the messages of one process that wait for their verdict.
type ticket struct {
	kind   kind
	number int64
}

// Append implements host.Log.
func (l *Log) Append(record []byte) error { return l.append(record, 0) }

// AppendLeading implements host.SharedLog.
func (l *Log) AppendLeading(record []byte) error {
	t := l.currentTerm()
	if t == nil {
		return errDeposed
	}
	err := l.append(record, t.epoch)
	if err != nil { // the record may still land, and only a new epoch settles whether it has
		l.update(t.end)
	}
	return err
}

func (l *Log) append(record []byte, epoch int64) error {
	if !l.hasQuorum() {
		if _, err := l.probe(context.Background()); err != nil {
			return errNotWritten
		}
	}
	r := &request{record, epoch, make(chan error, 1)}
	select {
	case l.requests <- r:
		return <-r.done
	case <-l.stopped:
		return host.ErrClosed
	}
}

// write sends one parcel at a time, each with all the records that have come meanwhile.
func (l *Log) write(ctx context.Context) {
	var next *request
	var number int64
	for {
		if next == nil {
			select {
			case next = <-l.requests:
			case <-ctx.Done():
				return
			}
		}
		var group []*request
		var body column.Encoder
		for epoch := next.epoch; next != nil && next.epoch == epoch && l.fits(group, &body, next); next = l.waiting() {
			group = append(group, next)
			body.Text(column.Borrow(next.record))
		}
		err := l.send(ctx, &number, group[0].epoch, body.Bytes())
		for _, r := range group {
			r.done <- err
		}
		if err != nil && !errors.Is(err, errDeposed) { // those behind have waited as long
			if next == nil {
				next = l.waiting()
			}
			for ; next != nil; next = l.waiting() {
				next.done <- errNotWritten
			}
		}
	}
}

func (l *Log) fits(group []*request, body *column.Encoder, r *request) bool {
	return len(group) == 0 || len(group) < maxRecords && len(body.Bytes())+len(r.record) < pieceBytes(l.stream.js.Conn())
}

func (l *Log) waiting() *request {
	select {
	case r := <-l.requests:
		return r
	default:
		return nil
	}
}

// send returns when a parcel has counted. No number is used twice, so a copy that a retry has left counts for nothing.
func (l *Log) send(ctx context.Context, number *int64, epoch int64, body []byte) error {
	for deadline := time.Now().Add(writeTime); time.Now().Before(deadline); {
		m := &message{kind: parcel, epoch: epoch, body: body}
		l.mu.Lock()
		*number = max(*number, l.history.numbers[l.node]) + 1
		deposed := epoch != 0 && (epoch != l.history.epoch || l.history.holder != l.process)
		l.mu.Unlock()
		if m.number = *number; deposed {
			return errDeposed
		}
		if counts, err := l.submit(ctx, m); counts || err != nil {
			return err
		}
	}
	return errNotWritten
}

// submit writes a message, and waits until the reader has judged it.
func (l *Log) submit(ctx context.Context, m *message) (counts bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	timeout := time.AfterFunc(writeTime, cancel)
	defer timeout.Stop()
	if err := l.stream.spill(ctx, m, func() { timeout.Reset(writeTime) }); err != nil {
		return false, errNotWritten
	}
	t, judged := ticket{m.kind, m.number}, make(chan bool, 1)
	l.update(func() {
		l.sign(m)
		l.verdicts[t] = judged
	})
	defer l.update(func() { delete(l.verdicts, t) })
	failure := make(chan error, 1)
	go func() {
		place, err := l.stream.publish(ctx, m)
		l.noteEnd(place)
		failure <- err
	}()
	select {
	case counts, read := <-judged:
		if !read {
			return false, errOvertaken
		}
		return counts, nil
	case <-ctx.Done():
		return false, errUnconfirmed(<-failure)
	}
}

// abandonPassed follows a restore, and ends the wait for a parcel that may be in the checkpoint. A repeat of it
// would not count, and its records would then be sent again as if they never had. The caller holds the lock.
func (l *Log) abandonPassed() {
	for t, judged := range l.verdicts {
		if t.kind == parcel && t.number <= l.history.numbers[l.node] {
			close(judged)
			delete(l.verdicts, t)
		}
	}
}

// sign says who writes a message, and what it has read. The caller holds the lock.
func (l *Log) sign(m *message) {
	m.node, m.process, m.seen, m.digest = l.node, l.process, l.history.place, l.history.digest
}
