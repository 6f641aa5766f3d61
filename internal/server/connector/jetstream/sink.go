package jetstream

import (
	"context"
	"errors"
	"strings"

	"github.com/nats-io/nats.go"
	js "github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/internal/server/connector"
)

const (
	// window is how many messages may be unacknowledged.
	window = 1024
	// tooLarge is JetStream's code for a message over the limit of its stream.
	tooLarge js.ErrorCode = 10054
)

// sink publishes each row with its id as the message id. That covers messages still on their way
// when it connects. Those that have arrived are looked up, as the stream forgets ids after a while.
type sink struct {
	server
	*connection
	mark   uint64          // all rows that are yet to be taken come after this sequence number
	latest uint64          // the highest that is known to be one of this sink's rows
	stored map[string]bool // the ids of the rows after the mark
}

func newSink(s *connector.Settings) connector.Sink {
	n := &sink{server: newServer(s)}
	if strings.ContainsAny(n.subject, "*>") {
		s.Refuse("destination", "the subject of a sink cannot have * or >")
	}
	return n
}

func (n *sink) Open(ctx context.Context, from connector.Progress) (err error) {
	n.connection, err = n.connect(ctx)
	if err != nil {
		return err
	}
	last := n.connection.stream.CachedInfo().State.LastSeq
	n.stored = map[string]bool{}
	switch mark, sameStream := n.sequenceOf(from.Mark); {
	case from.Mark == "":
		n.mark = last
	case sameStream:
		n.mark = mark
	default:
		n.mark = 0 // its rows may be anywhere
	}
	if err := n.findStored(from, last); err != nil {
		n.Close()
		return err
	}
	n.latest = last
	if len(n.stored) == 0 {
		n.mark = last
	}
	return nil
}

func (n *sink) findStored(from connector.Progress, last uint64) error {
	for after := n.mark; after < last; {
		m, err := n.connection.stream.GetMsg(n.alive, after+1, js.WithGetMsgSubject(n.subject))
		if errors.Is(err, js.ErrMsgNotFound) {
			break
		} else if err != nil {
			return err
		}
		if id := m.Header.Get(connector.RowIDHeader); from.Precedes(id) {
			n.stored[id] = true
		}
		after = m.Sequence
	}
	return nil
}

func (n *sink) Mark() string { return n.place(n.mark) }

func (n *sink) Close() { n.Conn().Close() }

func (n *sink) Write(_ context.Context, rows *connector.Rows) (int, error) {
	acks := make([]js.PubAckFuture, min(rows.Len(), window))
	errs := make([]error, len(acks))
	for row := range acks {
		if id := rows.ID(row); !n.stored[id] {
			header := nats.Header{connector.RowIDHeader: {id}, js.MsgIDHeader: {id}}
			acks[row], errs[row] = n.PublishMsgAsync(&nats.Msg{Subject: n.subject, Header: header, Data: rows.Message(row)},
				js.WithRetryAttempts(0))
		}
	}
	for row, ack := range acks {
		err := errs[row]
		if ack != nil {
			err = n.await(ack)
		}
		if isTooLarge(err) {
			rows.Refuse(row, err)
		} else if err != nil {
			return row, err
		}
		delete(n.stored, rows.ID(row))
	}
	if len(n.stored) == 0 {
		n.mark = n.latest
	}
	return len(acks), nil
}

func isTooLarge(err error) bool {
	refusal, ok := errors.AsType[*js.APIError](err)
	return ok && refusal.ErrorCode == tooLarge || errors.Is(err, nats.ErrMaxPayload)
}

func (n *sink) await(ack js.PubAckFuture) error {
	select {
	case ok := <-ack.Ok():
		if !ok.Duplicate {
			n.latest = max(n.latest, ok.Sequence)
		}
		return nil
	case err := <-ack.Err():
		return err
	case <-n.alive.Done():
		return context.Cause(n.alive)
	}
}
