package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/freshet-sql/freshet/internal/testkit/spawned"
)

func startMosquitto(t *testing.T, settings string) (m *mosquitto, options string) {
	m = &mosquitto{dir: t.TempDir(), port: spawned.ReservePort(t), settings: settings}
	m.start(t)
	t.Cleanup(func() { m.stop() })
	return m, fmt.Sprintf("type = 'mqtt', url = 'tcp://127.0.0.1:%d'", m.port)
}

func TestMQTTSessions(t *testing.T) {
	t.Parallel()
	m, options := startMosquitto(t, "")
	flags := serveFile(t, "@source("+options+`, topic = '${FILTER}', @map(@attributes(site = 'trp:topic[0]', device = 'trp:topic[-1]')))
		define stream S (site string, device string, n long);`)
	p := spawn(t, flags, "FILTER=old/#")
	p.await(t, allConnected, "connected")
	p.End(syscall.SIGTERM)

	p = spawn(t, flags, "FILTER=$share/group/new/+/oven, other")
	p.await(t, allConnected, "connected")
	for _, topic := range []string{"old/a/oven", "new/a/oven"} {
		must(t, outcomeOf(m.client.Publish(topic, 1, false, `{"n": 1}`)))
	}
	p.await(t, "select * from S", "new oven 1")
	p.expect(t, "select count(*) from freshet.rejected where detail like 'topic old/a/oven: no filter%'", "1")
	if said := p.End(syscall.SIGTERM); strings.Contains(said, "lost the session") {
		t.Error(said)
	}

	m.stop()
	must(t, os.Remove(m.dir+"/mosquitto.db"))
	m.start(t)
	p = spawn(t, flags, "FILTER=other")
	p.await(t, allConnected, "connected")
	p.says(t, "has lost the session")
}

func TestMQTTSourceWarnsOfItsQuality(t *testing.T) {
	t.Parallel()
	_, options := startMosquitto(t, "max_qos 0\n")
	p := spawn(t, "--allow-network")
	p.rows(t, "@source("+options+", topic = 'a', quality.of.service = 2) define stream S (n long)")
	p.await(t, allConnected, "connected")
	p.says(t, "grants only quality 0", "gives a source no more than 1")
}

func TestMQTTClientIDsAreNotShared(t *testing.T) {
	t.Parallel()
	_, options := startMosquitto(t, "")
	options += ", topic = 'a', client.id = 'plant'"
	first, second := spawn(t, "--allow-network"), spawn(t, "--allow-network")
	first.rows(t, "@source("+options+") define stream S (n long)")
	first.refuses(t, "@sink("+options+") define stream T (n long)", "the source of S has the same client.id")
	second.rows(t, "@source("+options+") define stream S (n long)")
	first.await(t, "select failures > 1 from freshet.connectors", "t")
	first.says(t, "another client has the same client.id")
}

func TestMQTTSinkRejectsARowThatEndsItsConnections(t *testing.T) {
	t.Parallel()
	m, options := startMosquitto(t, "max_packet_size 2000\n")
	p := spawn(t, "--allow-network")
	p.rows(t, "@sink("+options+", topic = 'out/a') define stream S (s string); insert into S values ('first'), (repeat('x', 5000)), ('last')")
	p.await(t, "select rows, rejected from freshet.connectors", "3 1")
	eventually(t, "the last row has arrived", func() bool {
		list := m.received(t)
		return len(list) > 1 && strings.Contains(list[len(list)-1].text, "last")
	})
}
