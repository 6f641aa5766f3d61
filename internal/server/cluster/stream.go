package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	attemptTime = 2 * time.Second // for one request to NATS
	askAgain    = attemptTime / 4
	retryPause  = 100 * time.Millisecond

	maxPieceBytes = 1 << 20
	envelopeBytes = 64 << 10 // what a message may need beside its body

	// repeatTime is how long JetStream knows a message that is sent again. It outlasts writeTime.
	repeatTime = 20 * time.Second

	fetchMessages = 512
	fetchBytes    = 8 << 20
)

var errTrimmed = errors.New("the log no longer has the messages that this node needs")

// stream is the JetStream stream of one log. It is read without consumers, whose making needs
// a second election after a failure: its leader republishes each message that it has stored,
// and a reader gets those that it has missed straight from any replica.
type stream struct {
	js      jetstream.JetStream
	name    string
	subject string // the start of all its subjects
}

func (s stream) subjectOf(k kind) string {
	if k == checkpoint {
		return s.subject + ".log.checkpoint"
	}
	return s.subject + ".log.entry"
}

func (s stream) liveSubject() string { return s.subject + ".live.*" }

func (s stream) config(replicas int, metadata map[string]string) jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name: s.name, Subjects: []string{s.subject + ".log.*"}, Metadata: metadata, Duplicates: repeatTime,
		Replicas: replicas, Storage: jetstream.FileStorage, Discard: jetstream.DiscardNew, DenyDelete: true, AllowDirect: true,
		RePublish: &jetstream.RePublish{Source: s.subject + ".log.*", Destination: s.subject + ".live.{{wildcard(1)}}"},
	}
}

func pieceBytes(conn *nats.Conn) int {
	return int(max(min(conn.MaxPayload()-envelopeBytes, maxPieceBytes), envelopeBytes))
}

// pause waits a little before another attempt. It fails if ctx ends first.
func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(retryPause):
		return nil
	}
}

// retry makes attempts until one succeeds or fails for good, or ctx ends. It returns the last error.
func retry[T any](ctx context.Context, attempt func(context.Context) (T, error)) (T, error) {
	for {
		limited, cancel := context.WithTimeout(ctx, attemptTime)
		result, err := attempt(limited)
		cancel()
		if err == nil || isPermanent(err) || errors.Is(err, errTrimmed) {
			return result, err
		}
		if ended := pause(ctx); ended != nil {
			return result, err
		}
	}
}

// publish returns once a quorum has stored the message. It may have been stored more than once.
func (s stream) publish(ctx context.Context, m *message) (sequence uint64, err error) {
	id := rand.Text()
	limit := attemptTime
	if m.kind == commit && len(m.body) < envelopeBytes { // cheap to repeat, and its writer reads it even if no answer is in time
		limit = askAgain
	}
	return retry(ctx, func(ctx context.Context) (uint64, error) {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		return s.offer(ctx, m, id)
	})
}

// offer makes one attempt to store a message. Until one has succeeded, all attempts have the same id.
//
// That is not for the readers, who pass over repeats anyway. A JetStream leader that has been cut off
// goes on taking messages for up to 20 s. Once it is back it must undo them, which it does one at a
// time and up to 2.5 s apart, and until then it is no part of a quorum. It takes an id only once.
func (s stream) offer(ctx context.Context, m *message, id string) (sequence uint64, err error) {
	options := []jetstream.PublishOpt{jetstream.WithMsgID(id)}
	if m.kind == checkpoint { // so that the last one in the stream is one that counts
		options = append(options, jetstream.WithExpectLastSequencePerSubject(m.basis))
	}
	ack, err := s.js.Publish(ctx, s.subjectOf(m.kind), m.encode(), options...)
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

// spill stores the body of a message as pieces, if it is too large.
func (s stream) spill(ctx context.Context, m *message, stored func()) error {
	size := pieceBytes(s.js.Conn())
	if len(m.body) <= size {
		return nil
	}
	for part := range slices.Chunk(m.body, size) {
		sequence, err := s.publish(ctx, &message{kind: piece, body: part})
		if err != nil {
			return err
		}
		m.pieces = append(m.pieces, sequence)
		stored()
	}
	m.body = nil
	return nil
}

// bodyOf undoes spill.
func (s stream) bodyOf(ctx context.Context, m *message) ([]byte, error) {
	body := m.body
	for _, sequence := range m.pieces {
		p, err := s.get(ctx, sequence)
		if err != nil {
			return nil, err
		}
		body = append(body, p.body...)
	}
	return body, nil
}

// get waits for the message at a sequence that is known to have been written.
func (s stream) get(ctx context.Context, sequence uint64) (*message, error) {
	return retry(ctx, func(ctx context.Context) (*message, error) {
		list, err := s.fetch(ctx, sequence, 1)
		switch {
		case err != nil:
			return nil, err
		case len(list) == 0:
			return nil, fmt.Errorf("no replica has answered with message %d", sequence)
		case list[0].sequence != sequence:
			return nil, errTrimmed
		}
		return list[0], nil
	})
}

// fetch returns the first messages at or after a sequence that some replica has.
func (s stream) fetch(ctx context.Context, from uint64, most int) ([]*message, error) {
	return s.ask(ctx, most, directRequest{From: from, Next: s.subject + ".log.*", Batch: most, MaxBytes: fetchBytes})
}

// latestCheckpoint returns none or one.
func (s stream) latestCheckpoint(ctx context.Context) ([]*message, error) {
	return s.ask(ctx, 1, directRequest{Last: s.subjectOf(checkpoint)})
}

// directRequest is JetStream's direct get, which nats.go has only for single messages.
type directRequest struct {
	From     uint64 `json:"seq,omitempty"`
	Next     string `json:"next_by_subj,omitempty"`
	Last     string `json:"last_by_subj,omitempty"`
	Batch    int    `json:"batch,omitempty"`
	MaxBytes int    `json:"max_bytes,omitempty"`
}

func (s stream) ask(ctx context.Context, most int, request directRequest) (list []*message, err error) {
	conn := s.js.Conn()
	inbox, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = inbox.Unsubscribe() }() // it fails only if the connection has closed
	data, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	if err := conn.PublishRequest(jetstream.DefaultAPIPrefix+"DIRECT.GET."+s.name, inbox.Subject, data); err != nil {
		return nil, err
	}
	for len(list) < most {
		m, err := nextReply(ctx, inbox)
		if m == nil {
			return list, err
		}
		list = append(list, m)
	}
	return list, nil
}

// nextReply returns the next message of a direct get, or nil if there is none.
func nextReply(ctx context.Context, inbox *nats.Subscription) (*message, error) {
	reply, err := inbox.NextMsgWithContext(ctx)
	if err != nil {
		return nil, err
	}
	switch status := reply.Header.Get("Status"); status {
	case "":
		return received(reply)
	case "204", "404": // the end of the batch, and no such message
		return nil, nil
	default:
		return nil, fmt.Errorf("NATS answers %s %s", status, reply.Header.Get("Description"))
	}
}

func received(m *nats.Msg) (*message, error) {
	sequence, err := strconv.ParseUint(m.Header.Get(jetstream.SequenceHeader), 10, 64)
	if err != nil {
		return nil, err
	}
	return decodeMessage(sequence, m.Data)
}

// find asks NATS about the stream. A request made during an election is never answered,
// so further ones follow while it still has time.
func (s stream) find(ctx context.Context) (jetstream.Stream, error) {
	type answer struct {
		found jetstream.Stream
		err   error
	}
	ctx, cancel := context.WithTimeout(ctx, attemptTime)
	defer cancel()
	answers := make(chan answer, 1)
	again := time.Tick(askAgain)
	for {
		go func() {
			found, err := s.js.Stream(ctx, s.name)
			select {
			case answers <- answer{found, err}:
			default:
			}
		}()
		select {
		case first := <-answers:
			return first.found, first.err
		case <-again:
		}
	}
}

func (s stream) trim(ctx context.Context, keepFrom uint64) error {
	if keepFrom <= 1 { // without a sequence, JetStream would purge everything
		return nil
	}
	found, err := s.find(ctx)
	if err != nil {
		return err
	}
	return found.Purge(ctx, jetstream.WithPurgeSequence(keepFrom))
}
