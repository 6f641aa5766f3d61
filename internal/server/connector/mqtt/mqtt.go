// Package mqtt subscribes and publishes with MQTT 3.1.1.
//
// A source acknowledges a message once its rows are in the log, and with a lasting session the
// broker keeps the others. Both directions are at least once.
package mqtt

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/freshet-sql/freshet/internal/server/connector"
)

// Type is the connector "mqtt".
var Type = connector.Type{
	Name: "mqtt", Network: true, NewSource: newSource, NewSink: newSink,
	Properties: []string{connector.Topic, connector.TopicLevel},
}

const (
	// inFlight is how many messages may be unacknowledged.
	inFlight   = 256
	farewellMS = 250
	patience   = 30 * time.Second // for an acknowledgement
	// briefly is longer than another client pauses before it connects again.
	briefly = 15 * time.Second
)

// broker is what sources and sinks share.
type broker struct {
	url, user, password string
	clientID            string
	tls                 connector.TLS
	quality             byte
	keepAlive, timeout  time.Duration

	briefConnections atomic.Int32 // how many in a row the broker has ended soon
}

func newBroker(s *connector.Settings) *broker {
	u := s.URL("url", "tcp", "mqtt", "ssl", "tls", "mqtts", "ws", "wss")
	if u.Port() == "" && !strings.HasPrefix(u.Scheme, "ws") {
		s.Refuse("url", "url must have a port, which is mostly 1883, or 8883 with TLS")
	}
	s.Claim("client.id", strings.ToLower(u.Host))
	encrypted := slices.Contains([]string{"ssl", "tls", "mqtts", "wss"}, u.Scheme)
	return &broker{
		url: u.String(), user: s.Text("username"), password: s.Secret("password"), clientID: s.Text("client.id"),
		tls:       s.TLS(encrypted, "start url with ssl:// or wss://"),
		quality:   byte(s.Int("quality.of.service", 1, 0, 2)),
		keepAlive: time.Duration(s.Int("keep.alive", 60, 1, 1<<16-1)) * time.Second,
		timeout:   time.Duration(s.Int("connection.timeout", 30, 1, 3600)) * time.Second,
	}
}

// options are those of one connection, whose loss calls lost.
func (b *broker) options(defaultID string, lost context.CancelCauseFunc) (*paho.ClientOptions, error) {
	config, err := b.tls.Config()
	if err != nil {
		return nil, err
	}
	began := time.Now()
	return paho.NewClientOptions().AddBroker(b.url).SetProtocolVersion(4).SetClientID(cmp.Or(b.clientID, defaultID)).
		SetUsername(b.user).SetPassword(b.password).SetTLSConfig(config).
		SetKeepAlive(b.keepAlive).SetConnectTimeout(b.timeout).SetWriteTimeout(patience).SetAutoReconnect(false).
		SetConnectionLostHandler(func(_ paho.Client, err error) { lost(b.explainLoss(err, time.Since(began))) }), nil
}

// explainLoss gives the likely cause of a loss, since in MQTT 3.1.1 a broker gives none.
func (b *broker) explainLoss(err error, lasted time.Duration) error {
	if lasted > briefly {
		b.briefConnections.Store(0)
	} else if count := b.briefConnections.Add(1); count > 1 && b.clientID != "" {
		return fmt.Errorf("the connection was soon lost again, as it is when another client has the same client.id: %w", err)
	}
	return fmt.Errorf("the connection was lost: %w", err)
}

func await(ctx context.Context, token paho.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
