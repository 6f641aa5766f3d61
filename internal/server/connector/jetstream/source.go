// Package jetstream reads and writes the streams of NATS JetStream.
//
// A source keeps its place in Freshet's log and leaves no consumer behind. A sink finds out from
// the stream itself which of its rows are there, so it repeats none however long it was away.
package jetstream

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	js "github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/internal/server/connector"
)

// Type is the connector "nats".
var Type = connector.Type{Name: "nats", Network: true, NewSource: newSource, NewSink: newSink}

const (
	patience  = 10 * time.Second // for an answer
	pullBytes = 8 << 20
	waiting   = 1024 // messages that have arrived and are not decoded
)

// server is what sources and sinks share.
type server struct {
	urls, subject, stream string
	options               []nats.Option
}

func newServer(s *connector.Settings) server {
	n := server{urls: s.Address("server.urls", "bootstrap.servers"), subject: s.Address("destination", "subject"), stream: s.Text("stream")}
	if strings.ContainsAny(n.subject, " \t\r\n{") {
		s.Refuse("destination", "a subject cannot have spaces or depend on a row")
	}
	n.options = []nats.Option{nats.Name("freshet"), nats.NoReconnect(),
		nats.PingInterval(patience), nats.UserInfo(s.Text("username"), s.Secret("password"))}
	if token := s.Secret("token"); token != "" {
		n.options = append(n.options, nats.Token(token))
	}
	s.Ignore("client.id", "cluster.id", "streaming.cluster.id", "auth.type")
	return n
}

// connection is one to the stream that stores the subject.
type connection struct {
	js.JetStream
	stream js.Stream
	alive  context.Context // ends with it
	end    context.CancelCauseFunc
}

func (n *server) connect(ctx context.Context) (*connection, error) {
	c := &connection{}
	c.alive, c.end = context.WithCancelCause(ctx)
	conn, err := nats.Connect(n.urls, append([]nats.Option{
		nats.ClosedHandler(func(*nats.Conn) { c.end(errors.New("the connection was lost")) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { c.end(err) }),
	}, n.options...)...)
	if err != nil {
		return nil, err
	}
	if c.JetStream, err = js.New(conn, js.WithDefaultTimeout(patience), js.WithPublishAsyncTimeout(patience)); err == nil {
		c.stream, err = n.findStream(c)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return c, nil
}

func (n *server) findStream(c *connection) (stream js.Stream, err error) {
	name := n.stream
	if name == "" {
		name, err = c.StreamNameBySubject(c.alive, n.subject)
	}
	if err == nil {
		stream, err = c.Stream(c.alive, name)
	}
	if errors.Is(err, js.ErrStreamNotFound) {
		return nil, fmt.Errorf("no JetStream stream stores %s; create one first", n.subject)
	}
	return stream, err
}

// place is a sequence number in one stream, which a later one of the same name does not share.
func (c *connection) place(sequence uint64) string {
	return fmt.Sprint(sequence, "@", c.stream.CachedInfo().Created.UnixMilli())
}

// sequenceOf returns the number in a place, or 0 if it is not in this stream.
func (c *connection) sequenceOf(place string) (sequence uint64) {
	if _, err := fmt.Sscanf(place, "%d@", &sequence); err != nil || place != c.place(sequence) {
		return 0
	}
	return sequence
}

type source struct {
	server
	latest bool
}

func newSource(s *connector.Settings) connector.Source {
	return &source{newServer(s), s.Choice("auto.offset.reset", "earliest", "latest") == "latest"}
}

func (n *source) Read(ctx context.Context, in *connector.Inlet) error {
	c, err := n.connect(ctx)
	if err != nil {
		return err
	}
	defer c.Conn().Close()
	last, err := n.resume(c, in)
	if err != nil {
		return err
	}
	consumer, err := c.stream.OrderedConsumer(c.alive, js.OrderedConsumerConfig{
		FilterSubjects: []string{n.subject}, DeliverPolicy: js.DeliverByStartSequencePolicy, OptStartSeq: last + 1,
		InactiveThreshold: time.Minute, MaxResetAttempts: 1,
	})
	if err != nil {
		return err
	}
	messages := make(chan connector.Message, waiting)
	consuming, err := consumer.Consume(func(m js.Msg) { c.forward(m, messages) },
		js.PullMaxBytes(max(pullBytes, 2*int(c.Conn().MaxPayload()))),
		js.ConsumeErrHandler(func(_ js.ConsumeContext, err error) { c.end(err) }))
	if err != nil {
		return err
	}
	defer consuming.Stop()
	defer c.end(nil)
	in.Connected()
	return in.Pump(c.alive, messages)
}

// resume returns the last sequence number that is not to be read.
func (n *source) resume(c *connection, in *connector.Inlet) (uint64, error) {
	position, state := in.Position(), c.stream.CachedInfo().State
	if position == "" {
		last := max(state.FirstSeq, 1) - 1
		if n.latest {
			last = state.LastSeq
		}
		return last, in.Commit(c.alive, c.place(last))
	}
	last := c.sequenceOf(position)
	if state.FirstSeq > last+1 {
		in.Warn("the stream has deleted its messages %d to %d, which were not read", last+1, state.FirstSeq-1)
	}
	return last, nil
}

func (c *connection) forward(m js.Msg, to chan<- connector.Message) {
	meta, err := m.Metadata()
	if err != nil {
		c.end(err)
	}
	if c.alive.Err() != nil {
		return
	}
	sequence := meta.Sequence.Stream
	select {
	case to <- connector.Message{Payload: m.Data(),
		Place: fmt.Sprint("message ", sequence, " of ", m.Subject()), Position: c.place(sequence)}:
	case <-c.alive.Done():
	}
}
