// Package mqtt subscribes and publishes with MQTT 3.1.1.
//
// A source acknowledges a message once its rows are in the log, and with a lasting session the
// broker keeps the others. Both directions are at least once.
package mqtt

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/server/connector"
)

// Type is the connector "mqtt".
var Type = connector.Type{Name: "mqtt", Network: true, NewSource: newSource, NewSink: newSink}

const (
	// inFlight is how many messages may be unacknowledged. Brokers allow few at quality 2.
	inFlight      = 256
	inFlightTwice = 10
	maxTopicBytes = 1<<16 - 1
	refusedCode   = 0x80 // of a subscription
	farewellMS    = 250
	patience      = 30 * time.Second // for an acknowledgement
)

// broker is what sources and sinks share.
type broker struct {
	url, user, password string
	clientID            string
	quality             byte
	keepAlive, timeout  time.Duration
}

func newBroker(s *connector.Settings) broker {
	u := s.URL("url", "tcp", "mqtt", "ssl", "tls", "mqtts", "ws", "wss")
	if u.Port() == "" && !strings.HasPrefix(u.Scheme, "ws") {
		s.Refuse("url", "url must have a port, which is mostly 1883, or 8883 with TLS")
	}
	return broker{
		url: u.String(), user: s.Text("username"), password: s.Secret("password"), clientID: s.Text("client.id"),
		quality:   byte(s.Int("quality.of.service", 1, 0, 2)),
		keepAlive: time.Duration(s.Int("keep.alive", 60, 1, 1<<16-1)) * time.Second,
		timeout:   time.Duration(s.Int("connection.timeout", 30, 1, 3600)) * time.Second,
	}
}

// options are those of one connection, whose loss calls lost.
func (b *broker) options(clientID string, lost context.CancelCauseFunc) *paho.ClientOptions {
	return paho.NewClientOptions().AddBroker(b.url).SetProtocolVersion(4).SetClientID(cmp.Or(b.clientID, clientID)).
		SetUsername(b.user).SetPassword(b.password).SetKeepAlive(b.keepAlive).SetConnectTimeout(b.timeout).SetWriteTimeout(patience).
		SetAutoReconnect(false).
		SetConnectionLostHandler(func(_ paho.Client, err error) { lost(fmt.Errorf("the connection was lost: %w", err)) })
}

func await(ctx context.Context, token paho.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

type source struct {
	broker
	filters map[string]byte
	clean   string // true, false or auto
}

func newSource(s *connector.Settings) connector.Source {
	m := &source{broker: newBroker(s), filters: map[string]byte{}, clean: s.Choice("clean.session", "auto", "true", "false")}
	for _, filter := range connector.List(s.Address("topic")) {
		m.filters[filter] = m.quality
	}
	return m
}

func (m *source) Read(ctx context.Context, in *connector.Inlet) error {
	// The position is the name of the session, in which the broker keeps the place.
	session := cmp.Or(in.Position(), "freshet"+rand.Text()[:16])
	if err := in.Commit(ctx, session); err != nil {
		return err
	}
	ctx, lost := context.WithCancelCause(ctx)
	messages := make(chan connector.Message, inFlight)
	clean := m.clean == "true" || m.clean == "auto" && m.clientID == "" && !in.IsDurable()
	client := paho.NewClient(m.options(session, lost).SetCleanSession(clean).SetAutoAckDisabled(true).
		SetDefaultPublishHandler(func(_ paho.Client, message paho.Message) {
			select {
			case messages <- connector.Message{Payload: message.Payload(), Place: "topic " + message.Topic(), Done: acknowledge(message)}:
			case <-ctx.Done():
			}
		}))
	defer client.Disconnect(farewellMS)
	defer lost(nil)
	if err := await(ctx, client.Connect()); err != nil {
		return err
	}
	var subscriber sync.WaitGroup
	subscriber.Go(func() { // a resumed session's messages come first, and have to be taken meanwhile
		if err := m.subscribe(ctx, client); err != nil {
			lost(err)
		} else {
			in.Connected()
		}
	})
	err := in.Pump(ctx, messages)
	lost(err)
	subscriber.Wait()
	return err
}

func acknowledge(message paho.Message) func(connector.Receipt) {
	return func(receipt connector.Receipt) {
		if receipt.Err == nil {
			message.Ack()
		}
	}
}

func (m *source) subscribe(ctx context.Context, client paho.Client) error {
	token := client.SubscribeMultiple(m.filters, nil)
	if err := await(ctx, token); err != nil {
		return err
	}
	for filter, code := range token.(*paho.SubscribeToken).Result() {
		if code == refusedCode {
			return fmt.Errorf("the broker refuses a subscription to %s", filter)
		}
	}
	return nil
}

type sink struct {
	broker
	topic  *connector.Template
	retain bool

	client paho.Client
	alive  context.Context // ends with the connection
}

func newSink(s *connector.Settings) connector.Sink {
	m := &sink{broker: newBroker(s), retain: s.Bool("message.retain", false), topic: s.Template("topic", asLevel)}
	if strings.ContainsAny(s.Address("topic"), "+#") {
		s.Refuse("topic", "the topic of a sink cannot have + or #")
	}
	s.Ignore("clean.session")
	s.LabelMessages()
	return m
}

// asLevel keeps a value inside one level of a topic.
func asLevel(dst []byte, value column.Value) []byte {
	for _, r := range string(connector.AsText(nil, value)) {
		if !unicode.IsPrint(r) || strings.ContainsRune("/+#$%", r) {
			dst = append(dst, percentEncoded(r)...)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

func percentEncoded(r rune) (text []byte) {
	for _, c := range []byte(string(r)) {
		text = fmt.Appendf(text, "%%%02X", c)
	}
	return text
}

func (m *sink) Open(ctx context.Context, from connector.Progress) error {
	var lost context.CancelCauseFunc
	m.alive, lost = context.WithCancelCause(ctx)
	m.client = paho.NewClient(m.options("freshet"+from.ID, lost))
	err := await(ctx, m.client.Connect())
	if err != nil {
		m.Close()
	}
	return err
}

func (m *sink) Close() { m.client.Disconnect(farewellMS) }

func (m *sink) Write(_ context.Context, rows *connector.Rows) (int, error) {
	ctx, cancel := context.WithTimeoutCause(m.alive, patience, errors.New("the broker does not answer"))
	defer cancel()
	window := inFlight
	if m.quality == 2 {
		window = inFlightTwice
	}
	var tokens []paho.Token
	for row := range min(rows.Len(), window) {
		topic := m.topic.Append(nil, rows, row)
		if len(topic) > 0 && len(topic) <= maxTopicBytes {
			tokens = append(tokens, m.client.Publish(string(topic), m.quality, m.retain, rows.Message(row)))
		} else if row > 0 {
			break
		} else {
			rows.Refuse(row, fmt.Errorf("a topic has from 1 to %d bytes", maxTopicBytes))
			return 1, nil
		}
	}
	for row, token := range tokens {
		if err := await(ctx, token); err != nil {
			return row, err
		}
	}
	return len(tokens), nil
}
