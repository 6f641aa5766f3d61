// Package kafka reads and writes Kafka topics.
//
// A source reads all partitions itself and keeps its offsets in Freshet's log, so it joins no
// consumer group. A sink delivers at least once, with each row's id in a header.
package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/freshet-sql/freshet/internal/server/connector"
)

// Type is the connector "kafka".
var Type = connector.Type{Name: "kafka", Network: true, NewSource: newSource, NewSink: newSink}

// patience is how long a broker may take before it counts as away.
const patience = 10 * time.Second

// clientOptions reads what sources and sinks share.
func clientOptions(s *connector.Settings) []kgo.Opt {
	servers := connector.List(s.Address("bootstrap.servers"))
	for _, server := range servers {
		if _, _, err := net.SplitHostPort(server); err != nil || strings.Contains(server, "/") {
			s.Refuse("bootstrap.servers", "bootstrap.servers is a list like 'host:9092,other:9092'")
		}
	}
	options := []kgo.Opt{kgo.SeedBrokers(servers...), kgo.ClientID("freshet"), kgo.RetryTimeout(patience)}
	protocol := s.Choice("security.protocol", "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
	if strings.HasSuffix(protocol, "SSL") {
		options = append(options, kgo.DialTLSConfig(&tls.Config{}))
	}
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
	return options
}

// connect returns a client that has reached a broker.
func connect(ctx context.Context, options []kgo.Opt) (*kgo.Client, error) {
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

type sink struct {
	options   []kgo.Opt
	key       *connector.Template
	partition int32
	client    *kgo.Client
}

func newSink(s *connector.Settings) connector.Sink {
	k := &sink{options: clientOptions(s), key: s.Template("key", connector.AsText)}
	k.options = append(k.options, kgo.DefaultProduceTopic(s.Address("topic")), kgo.AllowAutoTopicCreation(), kgo.ProducerLinger(0))
	if k.partition = int32(s.Int("partition.no", -1, 0, maxPartition)); k.partition >= 0 {
		k.options = append(k.options, kgo.RecordPartitioner(kgo.ManualPartitioner()))
	}
	return k
}

func (k *sink) Open(ctx context.Context, _ connector.Progress) (err error) {
	k.client, err = connect(ctx, k.options)
	return err
}

func (k *sink) Close() { k.client.Close() }

func (k *sink) Write(ctx context.Context, rows *connector.Rows) (int, error) {
	type outcome struct {
		row int
		err error
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("the broker does not answer"))
	defer cancel()
	outcomes := make(chan outcome, rows.Len())
	for row := range rows.Len() {
		k.client.Produce(ctx, k.record(rows, row), func(_ *kgo.Record, err error) { outcomes <- outcome{row, err} })
	}
	errs := make([]error, rows.Len())
	for range errs {
		select {
		case o := <-outcomes:
			errs[o.row] = o.err
		case <-ctx.Done(): // the client would wait for ever for a request that it has sent
			return 0, context.Cause(ctx)
		}
	}
	for row, err := range errs {
		// A broker refuses a whole batch, so the error alone does not show that this row is at fault.
		if errors.Is(err, kerr.MessageTooLarge) && len(rows.Message(row)) > maxRecordBytes {
			rows.Refuse(row, err)
		} else if err != nil {
			return row, err
		}
	}
	return rows.Len(), nil
}

// maxRecordBytes is a little less than brokers take by default.
const maxRecordBytes = 999_000

func (k *sink) record(rows *connector.Rows, row int) *kgo.Record {
	record := &kgo.Record{
		Value: rows.Message(row), Partition: k.partition,
		Headers: []kgo.RecordHeader{{Key: connector.RowIDHeader, Value: []byte(rows.ID(row))}},
	}
	if k.key != nil {
		record.Key = k.key.Append(nil, rows, row)
	}
	return record
}
