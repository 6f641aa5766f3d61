package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/internal/testkit/spawned"
)

func startJetStream(t *testing.T) (n *natsBroker, options string) {
	n = &natsBroker{dir: t.TempDir(), port: spawned.ReservePort(t)}
	n.start(t)
	t.Cleanup(func() { n.stop() })
	return n, fmt.Sprintf("type = 'nats', server.urls = 'nats://127.0.0.1:%d'", n.port)
}

func TestNATSStreamThatLosesItsEndOrIsMadeAgain(t *testing.T) {
	t.Parallel()
	n, options := startJetStream(t)
	flags := serveFile(t, "@source("+options+", destination = 'in.>') define stream S (n long);")
	must(t, n.send(t.Context(), numbered(1, 2)))
	n.stop()
	backup := t.TempDir()
	must(t, os.CopyFS(backup, os.DirFS(n.dir)))
	n.start(t)
	must(t, n.send(t.Context(), numbered(2, 4)))
	p := spawn(t, flags)
	p.await(t, allNumbers, "1, 2, 3")
	p.End(os.Kill)

	n.stop()
	n.dir = backup
	n.start(t)
	must(t, n.send(t.Context(), numbered(4, 7))) // past the source's number
	p = spawn(t, flags)
	p.await(t, allNumbers, "1, 2, 3, 4, 5, 6")
	p.says(t, "no longer has message 3")

	must(t, n.client.DeleteStream(t.Context(), "IN"))
	n.stop()
	n.start(t)
	must(t, n.send(t.Context(), numbered(7, 9)))
	p = spawn(t, flags)
	p.await(t, allNumbers, "1, 2, 3, 4, 5, 6, 7, 8")
	p.says(t, "no longer has message 4")
}

func TestNATSSourceWarnsOfWhatItsStreamDiscards(t *testing.T) {
	t.Parallel()
	const messages = 300
	n, options := startJetStream(t)
	for _, config := range []jetstream.StreamConfig{
		{Name: "SHORT", Subjects: []string{"short"}, MaxMsgs: 10},
		{Name: "INTEREST", Subjects: []string{"interest"}, Retention: jetstream.InterestPolicy},
		{Name: "QUEUE", Subjects: []string{"queue"}, Retention: jetstream.WorkQueuePolicy},
	} {
		_, err := n.client.CreateStream(t.Context(), config)
		must(t, err)
	}
	p := spawn(t, "--allow-network")
	for _, subject := range []string{"short", "interest", "queue"} {
		p.rows(t, fmt.Sprintf("@source(%s, destination = '%s') define stream %[2]s (n long)", options, subject))
	}
	p.await(t, "select state, error like '%work queue%' from freshet.connectors", "connected , connected , retrying t")
	must(t, p.Cmd.Process.Signal(syscall.SIGSTOP))
	for i := range messages {
		_, err := n.client.Publish(t.Context(), "short", fmt.Appendf(nil, `{"n": %d, "image": "%s"}`, i+1, strings.Repeat("x", 50_000)))
		must(t, err)
	}
	must(t, p.Cmd.Process.Signal(syscall.SIGCONT))
	p.await(t, "select max(n) from short", fmt.Sprint(messages))
	p.says(t, "has deleted its messages", "interest retention")
}

func TestNATSProperties(t *testing.T) {
	t.Parallel()
	n, options := startJetStream(t)
	_, err := n.client.PublishMsg(t.Context(), &nats.Msg{Subject: "in.oven", Header: nats.Header{"Site": {"7"}}})
	must(t, err)
	p := spawn(t, "--allow-network")
	p.rows(t, "@source("+options+`, destination = 'in.>', @map(@attributes('trp:subject[1]', 'trp:sequence', 'trp:header.Site', 'trp:time')))
		define stream S (device string, n long, site int, stored timestamp)`)
	p.await(t, "select device, n, site, stored > '2020-01-01' from S", "oven 1 7 t")
}
