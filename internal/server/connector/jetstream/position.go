package jetstream

import (
	"time"

	"github.com/nats-io/nats.go"
	js "github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/internal/server/connector"
)

// lastRead is the detail of a source's position. A number alone does not name a message: a stream
// that has lost its end gives the numbers out again. And nats-server 2.9 changes a stream's time of creation.
type lastRead struct {
	Time int64 `json:"time"` // when the message was stored, in epoch nanoseconds; 0 for none
}

func (r *reader) position(sequence uint64, stored time.Time) string {
	var detail lastRead
	if stored.Unix() > 0 {
		detail.Time = stored.UnixNano()
	}
	return connector.JoinPosition(r.place(sequence), detail)
}

// resume returns the last sequence number that is not to be read.
func (r *reader) resume() (uint64, error) {
	place, detail, err := connector.SplitPosition[lastRead](r.in.Position())
	if err != nil {
		return 0, err
	}
	if place == "" {
		return r.begin()
	}
	last, sameStream := r.sequenceOf(place)
	if detail == nil {
		return r.resumeByNumber(last, sameStream), nil
	}
	stored := time.Unix(0, detail.Time)
	state := r.stream.CachedInfo().State
	if sameStream && last < state.FirstSeq && (state.Msgs == 0 || state.FirstTime.After(stored)) {
		return r.afterDeleted(last), nil
	}
	isReplaced := last > state.LastSeq
	if !isReplaced {
		found, err := r.peek(js.ConsumerConfig{DeliverPolicy: js.DeliverByStartSequencePolicy, OptStartSeq: max(last, 1)})
		if err != nil {
			return 0, err
		}
		hasNumber := found != nil && found.Sequence.Stream == last
		if hasNumber && found.Timestamp.Equal(stored) {
			return last, nil
		}
		isReplaced = hasNumber || !sameStream
	}
	if isReplaced {
		r.in.Warn("the stream no longer has message %d as it was read: it has lost its end, or was made again; going on with what was stored later", last)
	}
	return r.resumeByTime(stored)
}

// begin places a source without a position.
func (r *reader) begin() (uint64, error) {
	state := r.stream.CachedInfo().State
	last := max(state.FirstSeq, 1) - 1
	var stored time.Time
	if r.source.latest {
		last = state.LastSeq
		stored = state.LastTime
	}
	return last, r.in.Commit(r.alive, r.position(last, stored))
}

// resumeByNumber does what it can with a position of format 1.
func (r *reader) resumeByNumber(last uint64, sameStream bool) uint64 {
	info := r.stream.CachedInfo()
	predatesCreation := info.State.Msgs > 0 && info.State.FirstTime.Before(info.Created) // so that time has been changed
	switch {
	case !sameStream && !predatesCreation:
		r.in.Warn("the stream was made again; reading it from its start")
		return max(info.State.FirstSeq, 1) - 1
	case last > info.State.LastSeq:
		r.in.Warn("the stream has lost its messages %d to %d, which were read; going on from its end", info.State.LastSeq+1, last)
		return info.State.LastSeq
	}
	return r.afterDeleted(last)
}

// afterDeleted skips the messages that the stream has deleted before they were read.
func (r *reader) afterDeleted(last uint64) uint64 {
	first := r.stream.CachedInfo().State.FirstSeq
	if first <= last+1 {
		return last
	}
	r.warnOfDeleted(last+1, first-1)
	return first - 1
}

// resumeByTime goes on with the first message that was stored after a time.
func (r *reader) resumeByTime(stored time.Time) (uint64, error) {
	found, err := r.peek(js.ConsumerConfig{DeliverPolicy: js.DeliverByStartTimePolicy, OptStartTime: new(stored.Add(time.Nanosecond))})
	switch {
	case err != nil:
		return 0, err
	case found == nil:
		return r.stream.CachedInfo().State.LastSeq, nil
	}
	return found.Sequence.Stream - 1, nil
}

// peek returns the first message of the subject from a start on, or nil. It uses a
// consumer, since a user who may read a stream need not be allowed to get single messages.
func (r *reader) peek(start js.ConsumerConfig) (*js.MsgMetadata, error) {
	start.FilterSubject = r.source.subject
	start.AckPolicy = js.AckNonePolicy
	start.HeadersOnly = true
	start.MemoryStorage = true
	start.Replicas = 1
	consumer, err := r.stream.CreateConsumer(r.alive, start)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.stream.DeleteConsumer(r.alive, consumer.CachedInfo().Name) }() // it also ends by itself
	batch, err := consumer.FetchNoWait(1)
	if err != nil {
		return nil, err
	}
	for m := range batch.Messages() {
		return m.Metadata()
	}
	if err := batch.Error(); err != nil || consumer.CachedInfo().NumPending == 0 {
		return nil, err
	}
	return nil, nats.ErrTimeout
}
