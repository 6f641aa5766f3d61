package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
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

// pause waits a little before another attempt, and reports whether there is to be one.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(retryPause):
		return true
	}
}

// persist makes attempts until one succeeds or finds damage, or ctx ends. It returns the last error.
func persist[T any](ctx context.Context, attempt func(context.Context) (T, error)) (T, error) {
	for {
		limited, cancel := context.WithTimeout(ctx, attemptTime)
		result, err := attempt(limited)
		if cancel(); err == nil || isDamage(err) || errors.Is(err, errTrimmed) || !pause(ctx) {
			return result, err
		}
	}
}

// publish returns once a quorum has stored the message. It may have been stored more than once.
func (s stream) publish(ctx context.Context, m *message) (place uint64, err error) {
	id, limit := rand.Text(), attemptTime
	if m.kind == parcel && len(m.body) < envelopeBytes { // cheap to repeat, and its writer reads it even if no answer is in time
		limit = askAgain
	}
	return persist(ctx, func(ctx context.Context) (uint64, error) {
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
func (s stream) offer(ctx context.Context, m *message, id string) (place uint64, err error) {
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
	for ; len(m.body) > 0; m.body = m.body[min(size, len(m.body)):] {
		place, err := s.publish(ctx, &message{kind: piece, body: m.body[:min(size, len(m.body))]})
		if err != nil {
			return err
		}
		m.pieces = append(m.pieces, place)
		stored()
	}
	return nil
}

// bodyOf undoes spill.
func (s stream) bodyOf(ctx context.Context, m *message) ([]byte, error) {
	body := m.body
	for _, place := range m.pieces {
		p, err := s.get(ctx, place)
		if err != nil {
			return nil, err
		}
		body = append(body, p.body...)
	}
	return body, nil
}

// get waits for the message at a place that is known to have been written.
func (s stream) get(ctx context.Context, place uint64) (*message, error) {
	return persist(ctx, func(ctx context.Context) (*message, error) {
		list, err := s.fetch(ctx, place, 1)
		switch {
		case err != nil:
			return nil, err
		case len(list) == 0:
			return nil, fmt.Errorf("no replica has answered with message %d", place)
		case list[0].place != place:
			return nil, errTrimmed
		}
		return list[0], nil
	})
}

// fetch returns the first messages at or after a place that some replica has.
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
	if err == nil {
		err = conn.PublishRequest(jetstream.DefaultAPIPrefix+"DIRECT.GET."+s.name, inbox.Subject, data)
	}
	for err == nil && len(list) < most {
		var reply *nats.Msg
		if reply, err = inbox.NextMsgWithContext(ctx); err != nil {
			break
		}
		switch status := reply.Header.Get("Status"); status {
		case "":
			var m *message
			if m, err = received(reply); err == nil {
				list = append(list, m)
			}
		case "204", "404": // there are no more
			return list, nil
		default:
			err = fmt.Errorf("NATS answers %s %s", status, reply.Header.Get("Description"))
		}
	}
	return list, err
}

func received(m *nats.Msg) (*message, error) {
	place, err := strconv.ParseUint(m.Header.Get(jetstream.SequenceHeader), 10, 64)
	if err != nil {
		return nil, err
	}
	return decodeMessage(place, m.Data)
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
	for again := time.Tick(askAgain); ; {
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
	if keepFrom <= 1 { // without a place, JetStream would purge everything
		return nil
	}
	found, err := s.find(ctx)
	if err != nil {
		return err
	}
	return found.Purge(ctx, jetstream.WithPurgeSequence(keepFrom))
}
