// Package kafka reads and writes Kafka topics.
//
// A source reads all partitions itself and keeps its offsets in Freshet's log, so it joins no
// consumer group. A sink delivers at least once, with each row's id in a header.
package kafka

import (
	"context"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/freshet-sql/freshet/internal/server/connector"
)

// Type is the connector "kafka".
var Type = connector.Type{
	Name: "kafka", Network: true, NewSource: newSource, NewSink: newSink,
	Properties: []string{
		connector.Topic, connector.Key, connector.Partition, connector.Offset, connector.Timestamp, connector.Header, connector.Headers,
	},
}

// patience is how long a broker may take before it counts as away.
const patience = 10 * time.Second

// cluster is how sources and sinks reach the brokers.
type cluster struct {
	options   []kgo.Opt
	encrypted bool
	tls       connector.TLS
}

func newCluster(s *connector.Settings) cluster {
	servers := connector.List(s.Address("bootstrap.servers"))
	for _, server := range servers {
		if _, _, err := net.SplitHostPort(server); err != nil || strings.Contains(server, "/") {
			s.Refuse("bootstrap.servers", "bootstrap.servers is a list like 'host:9092,other:9092'")
		}
	}
	options := []kgo.Opt{kgo.SeedBrokers(servers...), kgo.ClientID("freshet"), kgo.RetryTimeout(patience)}
	protocol := s.Choice("security.protocol", "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
	encrypted := strings.HasSuffix(protocol, "SSL")
	s.Ignore("is.binary.message")
	user, password := s.Text("username"), s.Secret("password")
	if user == "" && strings.HasPrefix(protocol, "SASL") {
		s.Need("username")
	}
	switch mechanism := s.Choice("sasl.mechanism", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"); {
	case user == "":
	case mechanism == "PLAIN":
		options = append(options, kgo.SASL(plain.Auth{User: user, Pass: password}.AsMechanism()))
	case mechanism == "SCRAM-SHA-256":
		options = append(options, kgo.SASL(scram.Auth{User: user, Pass: password}.AsSha256Mechanism()))
	default:
		options = append(options, kgo.SASL(scram.Auth{User: user, Pass: password}.AsSha512Mechanism()))
	}
	return cluster{options, encrypted, s.TLS(encrypted, "write security.protocol = 'SSL' or 'SASL_SSL'")}
}

// connect returns a client that has reached a broker.
func (c cluster) connect(ctx context.Context, more ...kgo.Opt) (*kgo.Client, error) {
	options := slices.Concat(c.options, more)
	if c.encrypted {
		config, err := c.tls.Config()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := client.Ping(ctx); err != nil {
		client.Close()
		return nil, err
	}
	return client, nil
}
