package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/freshet-sql/freshet/internal/server/connector"
)

// transport is the other side of a source and a sink: a real server on loopback, or files.
type transport interface {
	// annotations returns the options of the source and of the sink.
	annotations() (source, sink string)
	start(t *testing.T)
	// stop ends the server, which keeps what it has acknowledged for its next start.
	stop()
	// send returns once the messages are safe on their way to the source.
	send(ctx context.Context, messages []string) error
	// received returns all that the sink has delivered, but for what is still on its way.
	received(t *testing.T) []delivery
}

type delivery struct{ id, text string }

// inbox collects deliveries from any goroutine.
type inbox struct {
	mu   sync.Mutex
	list []delivery
}

func (b *inbox) add(id, text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.list = append(b.list, delivery{id, text})
}

func (b *inbox) received(*testing.T) []delivery {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.list[:len(b.list):len(b.list)]
}

func idField(text []byte) string {
	var fields struct{ ID string }
	_ = json.Unmarshal(text, &fields) // the suite finds fault with the text
	return fields.ID
}

// folder has the source's file rotated at every stop, and the sink's folder out of reach until the start.
type folder struct {
	dir   string
	turns int
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *folder) annotations() (source, sink string) {
	return fmt.Sprintf("type = 'file', file.uri = 'file:%s', @map(type = 'json')", f.path("in.log")),
		fmt.Sprintf("type = 'file', file.uri = '%s', @map(type = 'jsonl', row.id = 'id')", f.path("out/rows"))
}

func (f *folder) start(t *testing.T) {
	must(t, f.send(t.Context(), nil))
	if f.turns > 0 {
		must(t, cmp.Or(os.Remove(f.path("out")), os.Rename(f.path("away"), f.path("out"))))
	}
}

func (f *folder) stop() {
	f.turns++
	// A failure here fails the next start.
	_ = cmp.Or(os.Rename(f.path("in.log"), f.path(fmt.Sprint("in.log.", f.turns))),
		os.Rename(f.path("out"), f.path("away")), os.WriteFile(f.path("out"), nil, 0o666))
}

func appendLines(path string, lines ...string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(strings.Join(append(lines[:len(lines):len(lines)], ""), "\n"))
	return err
}

func (f *folder) send(_ context.Context, messages []string) error {
	return appendLines(f.path("in.log"), messages...)
}

func (f *folder) received(t *testing.T) (list []delivery) {
	text, err := os.ReadFile(f.path("out/rows"))
	must(t, err)
	for line := range strings.Lines(string(text)) {
		list = append(list, delivery{idField([]byte(line)), `{"event":` + line + "}"})
	}
	return list
}

// webhook is a receiver, and a client that posts until it is answered.
type webhook struct {
	inbox
	port, ingestPort int
	server           *http.Server
}

func (w *webhook) annotations() (source, sink string) {
	return fmt.Sprintf("type = 'http', receiver.url = 'http://127.0.0.1:%d/in'", w.ingestPort),
		fmt.Sprintf("type = 'http', publisher.url = 'http://127.0.0.1:%d/out'", w.port)
}

func (w *webhook) start(t *testing.T) {
	socket, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", w.port))
	must(t, err)
	server := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			w.add(r.Header.Get(connector.RowIDHeader), string(body))
		}
	})}
	w.server = server
	go func() { _ = server.Serve(socket) }() // until stop
}

func (w *webhook) stop() { w.server.Close() }

func (w *webhook) send(ctx context.Context, messages []string) error {
	for {
		status, _ := fetch(http.MethodPost, fmt.Sprintf("http://127.0.0.1:%d/in", w.ingestPort), strings.Join(messages, "\n"))
		if status == http.StatusOK || status == http.StatusBadRequest {
			return nil
		}
		if err := connector.Sleep(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}

// fetch returns the status and body of an answer, or 0 and the error. headers are names and values.
func fetch(method, url, body string, headers ...string) (int, string) {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body) // a part will not match either
	return response.StatusCode, string(answer)
}

// kafkaBroker is franz-go's kfake, which speaks Kafka's protocol and keeps its topics on disk.
type kafkaBroker struct {
	dir     string
	port    int
	cluster *kfake.Cluster
	client  *kgo.Client
	list    []delivery
}

func (k *kafkaBroker) annotations() (source, sink string) {
	server := fmt.Sprintf("type = 'kafka', bootstrap.servers = '127.0.0.1:%d', ", k.port)
	return server + "topic.list = 'in', group.id = 'tests', threading.option = 'single.thread'", server + "topic = 'out', key = '{{n}}'"
}

func (k *kafkaBroker) start(t *testing.T) {
	var err error
	k.cluster, err = kfake.NewCluster(kfake.Ports(k.port), kfake.DataDir(k.dir), kfake.SeedTopics(3, "in", "out"))
	must(t, err)
	k.client, err = kgo.NewClient(kgo.SeedBrokers(k.cluster.ListenAddrs()...), kgo.ConsumeTopics("out"),
		kgo.RecordPartitioner(kgo.RoundRobinPartitioner()), kgo.ProducerLinger(0))
	must(t, err)
	k.list = nil
}

func (k *kafkaBroker) stop() {
	k.client.Close()
	k.cluster.Close()
}

func (k *kafkaBroker) send(ctx context.Context, messages []string) error {
	var records []*kgo.Record
	for _, m := range messages {
		records = append(records, &kgo.Record{Topic: "in", Value: []byte(m)})
	}
	return k.client.ProduceSync(ctx, records...).FirstErr()
}

func (k *kafkaBroker) received(t *testing.T) []delivery {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	for ctx.Err() == nil {
		k.client.PollFetches(ctx).EachRecord(func(r *kgo.Record) {
			k.list = append(k.list, delivery{string(r.Headers[0].Value), string(r.Value)})
		})
	}
	return k.list
}

// natsBroker forgets message ids at once, so that they cannot hide a sink that repeats rows.
type natsBroker struct {
	dir    string
	port   int
	server *natsd.Server
	client jetstream.JetStream
}

func (n *natsBroker) annotations() (source, sink string) {
	server := fmt.Sprintf("type = 'nats', server.urls = 'nats://127.0.0.1:%d', ", n.port)
	return server + "destination = 'in.>'", server + "destination = 'out'"
}

func (n *natsBroker) start(t *testing.T) {
	var err error
	n.server, err = natsd.NewServer(&natsd.Options{Host: "127.0.0.1",
		Port: n.port, JetStream: true, StoreDir: n.dir, NoSigs: true, NoLog: true})
	must(t, err)
	n.server.Start()
	if !n.server.ReadyForConnections(patience) {
		t.Fatal("nats-server has not started")
	}
	conn, err := nats.Connect(n.server.ClientURL())
	must(t, err)
	n.client, err = jetstream.New(conn)
	must(t, err)
	for name, subject := range map[string]string{"IN": "in.>", "OUT": "out"} {
		_, err := n.client.CreateStream(t.Context(),
			jetstream.StreamConfig{Name: name, Subjects: []string{subject}, Duplicates: 100 * time.Millisecond})
		must(t, err)
	}
}

func (n *natsBroker) stop() {
	n.client.Conn().Close()
	n.server.Shutdown()
	n.server.WaitForShutdown()
}

func (n *natsBroker) send(ctx context.Context, messages []string) error {
	for _, m := range messages {
		if _, err := n.client.Publish(ctx, "in.a", []byte(m)); err != nil {
			return err
		}
	}
	return nil
}

func (n *natsBroker) received(t *testing.T) (list []delivery) {
	stream, err := n.client.Stream(t.Context(), "OUT")
	must(t, err)
	for sequence := range stream.CachedInfo().State.LastSeq {
		m, err := stream.GetMsg(t.Context(), sequence+1)
		must(t, err)
		list = append(list, delivery{m.Header.Get(connector.RowIDHeader), string(m.Data)})
	}
	return list
}

// mosquitto is the program of that name. It saves its sessions only when it is told to stop.
type mosquitto struct {
	inbox
	dir      string
	port     int
	settings string // more lines of its configuration
	cmd      *exec.Cmd
	client   paho.Client
}

func (m *mosquitto) annotations() (source, sink string) {
	server := fmt.Sprintf("type = 'mqtt', url = 'tcp://127.0.0.1:%d', ", m.port)
	return server + "topic = 'in/#'", server + "topic = 'out/{{n}}'"
}

func (m *mosquitto) start(t *testing.T) {
	program, err := exec.LookPath("mosquitto")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/mosquitto")
		if err != nil {
			t.Skip("mosquitto is not installed")
		}
	}
	config := filepath.Join(m.dir, "mosquitto.conf")
	must(t, os.WriteFile(config, fmt.Appendf(nil, "listener %d 127.0.0.1\nallow_anonymous true\nuser root\nmax_queued_messages 0\n"+
		"set_tcp_nodelay true\npersistence true\npersistence_location %s/\n%s", m.port, m.dir, m.settings), 0o666))
	m.cmd = exec.Command(program, "-c", config)
	must(t, m.cmd.Start())
	m.client = paho.NewClient(paho.NewClientOptions().AddBroker(fmt.Sprint("tcp://127.0.0.1:",
		m.port)).SetClientID("tests").SetCleanSession(false).
		SetAutoReconnect(false).SetDefaultPublishHandler(func(_ paho.Client,
		got paho.Message) {
		m.add(idField(got.Payload()), string(got.Payload()))
	}))
	eventually(t, "mosquitto listens", func() bool { return outcomeOf(m.client.Connect()) == nil })
	must(t, outcomeOf(m.client.Subscribe("out/#", 1, nil)))
}

func outcomeOf(token paho.Token) error {
	if !token.WaitTimeout(patience) {
		return os.ErrDeadlineExceeded
	}
	return token.Error()
}

func (m *mosquitto) stop() {
	_ = m.cmd.Process.Signal(syscall.SIGTERM) // it may have ended
	_ = m.cmd.Wait()
	m.client.Disconnect(0)
}

func (m *mosquitto) send(_ context.Context, messages []string) error {
	for _, message := range messages {
		if err := outcomeOf(m.client.Publish("in/a", 1, false, message)); err != nil {
			return err
		}
	}
	return nil
}
