package cluster

import (
	"context"
	"encoding/hex"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/freshet-sql/freshet/internal/server/shard"
	"github.com/freshet-sql/freshet/sql"
)

// callTime ends the work for a caller that may be long gone.
const callTime = 10 * time.Minute

// The first byte of each piece of a request or an answer.
const (
	lastPiece = iota
	morePieces
)

func (n *Node) callSubject(node string) string {
	return n.config.Name + ".call." + hex.EncodeToString([]byte(node))
}

// HasQuorum implements shard.Network.
func (n *Node) HasQuorum() bool { return n.main.hasQuorum() }

// Call implements shard.Network.
func (n *Node) Call(ctx context.Context, index int, request []byte) ([]byte, error) {
	n.mu.Lock()
	p := n.runnerOf(index)
	var subject string
	if p != nil {
		subject = n.callSubject(p.Node)
	}
	n.mu.Unlock()
	unreachable := sql.Errorf(sql.Pos{}, sql.ConnectionFailure, "no node that runs %s answers", shard.Name(index)).
		WithHint(quorumHint)
	if p == nil {
		return nil, unreachable
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	forget := context.AfterFunc(p.ctx, cancel)
	defer forget()
	var answer []byte
	err := n.converse(subject, func(c *conversation) (err error) {
		if err := c.send(ctx, request); err != nil {
			return err
		}
		answer, err = c.receive(ctx)
		return err
	})
	if err != nil {
		return nil, unreachable
	}
	return answer, nil
}

func (n *Node) answer(first *nats.Msg) {
	ctx, cancel := context.WithTimeout(n.ctx, callTime)
	defer cancel()
	_ = n.converse(first.Reply, func(c *conversation) error { // the caller notices a failure, and calls again
		request, err := c.receiveFrom(ctx, first)
		if err != nil {
			return err
		}
		return c.send(ctx, n.set.Serve(ctx, request))
	})
}

// conversation carries texts of any size between two nodes. Each piece waits for the receipt of the one before.
type conversation struct {
	conn  *nats.Conn
	inbox *nats.Subscription
	other string // the subject of the other end
}

func (n *Node) converse(other string, talk func(*conversation) error) error {
	inbox, err := n.conn.SubscribeSync(n.conn.NewInbox())
	if err != nil {
		return err
	}
	defer func() { _ = inbox.Unsubscribe() }() // it fails only if the connection has closed
	return talk(&conversation{n.conn, inbox, other})
}

func (c *conversation) post(flag byte, data []byte) error {
	return c.conn.PublishRequest(c.other, c.inbox.Subject, append([]byte{flag}, data...))
}

func (c *conversation) next(ctx context.Context) (*nats.Msg, error) {
	m, err := c.inbox.NextMsgWithContext(ctx)
	if err == nil {
		c.other = m.Reply
	}
	return m, err
}

func (c *conversation) send(ctx context.Context, data []byte) error {
	for size := pieceBytes(c.conn); len(data) > size; data = data[size:] {
		if err := c.post(morePieces, data[:size]); err != nil {
			return err
		}
		if _, err := c.next(ctx); err != nil {
			return err
		}
	}
	return c.post(lastPiece, data)
}

// receive returns a whole text.
func (c *conversation) receive(ctx context.Context) ([]byte, error) {
	first, err := c.next(ctx)
	if err != nil {
		return nil, err
	}
	return c.receiveFrom(ctx, first)
}

// receiveFrom is receive for a text whose first piece has come already.
func (c *conversation) receiveFrom(ctx context.Context, m *nats.Msg) (data []byte, err error) {
	for len(m.Data) > 0 {
		data = append(data, m.Data[1:]...)
		if m.Data[0] == lastPiece {
			return data, nil
		}
		if err := c.post(lastPiece, nil); err != nil { // the receipt
			return nil, err
		}
		m, err = c.next(ctx)
		if err != nil {
			return nil, err
		}
	}
	return nil, nats.ErrInvalidMsg
}
