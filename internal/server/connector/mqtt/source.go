package mqtt

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/server/connector"
)

// refusedCode stands in place of the quality that a subscription is granted.
const refusedCode = 0x80

var errStray = errors.New("no filter of the source matches it, so the broker's session must hold an earlier subscription; " +
	"to end that, connect once with clean.session = 'true'")

type source struct {
	*broker
	filters        map[string]byte // with the quality to ask for
	clean          string          // true, false or auto
	warnOfQuality2 sync.Once
}

// session is the detail of a source's position, whose place is the name of its session at the broker.
type session struct {
	Exists bool `json:"exists"` // the broker has had it
}

func newSource(s *connector.Settings) connector.Source {
	m := &source{broker: newBroker(s), filters: map[string]byte{}, clean: s.Choice("clean.session", "auto", "true", "false")}
	for _, filter := range connector.List(s.Address("topic")) {
		m.filters[filter] = m.quality
	}
	return m
}

func (m *source) Read(ctx context.Context, in *connector.Inlet) error {
	if m.quality == 2 {
		m.warnOfQuality2.Do(func() {
			in.Warn("quality.of.service 2 gives a source no more than 1: after a restart or a lost connection a message may come twice")
		})
	}
	name, stored, err := connector.SplitPosition[session](in.Position())
	if err != nil {
		return err
	}
	existed := stored != nil && stored.Exists
	name = cmp.Or(name, "freshet"+rand.Text()[:16])
	if err := in.Commit(ctx, connector.JoinPosition(name, session{Exists: existed})); err != nil {
		return err
	}

	ctx, lost := context.WithCancelCause(ctx)
	defer lost(nil)
	options, err := m.options(name, lost)
	if err != nil {
		return err
	}
	messages := make(chan connector.Message, inFlight)
	clean := m.clean == "true" || m.clean == "auto" && m.clientID == "" && !in.IsDurable()
	options.SetCleanSession(clean).SetAutoAckDisabled(true).SetDefaultPublishHandler(func(_ paho.Client, received paho.Message) {
		select {
		case messages <- m.message(received, clean):
		case <-ctx.Done():
		}
	})
	client := paho.NewClient(options)
	defer client.Disconnect(farewellMS)
	defer lost(nil) // before that, so that the handler returns
	connecting := client.Connect().(*paho.ConnectToken)
	if err := await(ctx, connecting); err != nil {
		return err
	}
	if existed && !clean && !connecting.SessionPresent() {
		in.Warn("the broker has lost the session, and with it the messages that were published meanwhile")
	}
	if err := in.Commit(ctx, connector.JoinPosition(name, session{Exists: !clean})); err != nil {
		return err
	}

	var subscriber sync.WaitGroup
	subscriber.Go(func() { // a resumed session's messages come first, and have to be taken meanwhile
		if err := m.subscribe(ctx, client, in); err != nil {
			lost(err)
		}
	})
	err = in.Pump(ctx, messages)
	lost(err)
	subscriber.Wait()
	return err
}

func (m *source) subscribe(ctx context.Context, client paho.Client, in *connector.Inlet) error {
	token := client.SubscribeMultiple(m.filters, nil).(*paho.SubscribeToken)
	if err := await(ctx, token); err != nil {
		return err
	}
	for filter, granted := range token.Result() {
		if granted == refusedCode {
			return fmt.Errorf("the broker refuses a subscription to %s", filter)
		}
		if granted == 0 && m.quality > 0 {
			in.Warn("the broker grants only quality 0 for %s, so messages can be lost", filter)
		}
	}
	in.Connected()
	return nil
}

// message returns one that is acknowledged once its rows are in the log.
func (m *source) message(received paho.Message, cleanSession bool) connector.Message {
	message := connector.Message{Payload: received.Payload(), Origin: topic(received.Topic())}
	message.Done = func(receipt connector.Receipt) {
		if receipt.Err == nil {
			received.Ack()
		}
	}
	if !cleanSession && !m.wants(received.Topic()) {
		message.Refusal = errStray
	}
	return message
}

func (m *source) wants(topic string) bool {
	for filter := range m.filters {
		if matches(withoutGroup(filter), topic) {
			return true
		}
	}
	return false
}

// withoutGroup returns the filter of a shared subscription, or any other as it is.
func withoutGroup(filter string) string {
	first, rest, _ := strings.Cut(filter, "/")
	switch first {
	case "$share":
		_, filter, _ = strings.Cut(rest, "/")
	case "$queue", "$exclusive": // of EMQX
		filter = rest
	}
	return filter
}

// matches compares level by level. + stands for any one level, and # for any number of them.
func matches(filter, topic string) bool {
	for {
		wanted, filterRest, filterGoesOn := strings.Cut(filter, "/")
		level, topicRest, topicGoesOn := strings.Cut(topic, "/")
		switch {
		case wanted == "#":
			return true
		case wanted != "+" && wanted != level:
			return false
		case !topicGoesOn:
			return !filterGoesOn || filterRest == "#"
		case !filterGoesOn:
			return false
		}
		filter, topic = filterRest, topicRest
	}
}

// topic is the origin of a message.
type topic string

func (t topic) Place() string { return "topic " + string(t) }

func (t topic) Property(p connector.Property) column.Value { return p.OfTopic(string(t), "/") }
