//go:build unix

package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func testSecretAndQuorum(t *testing.T) {
	s := newSite(t, false, "", secretVariable+"=a secret that all three have")
	s.start(s.machines...)
	a, b, c := s.machines[0], s.machines[1], s.machines[2]
	a.node.Load().rows(t, "define stream S (text string); define table T (n long)")
	for n := range 20 {
		s.machines[n%3].node.Load().rows(t, fmt.Sprintf("insert into T values (%d)", n))
		s.machines[(n+1)%3].node.Load().expect(t, "select max(n) from T", fmt.Sprint(n))
	}
	b.node.Load().rows(t, "insert into S select repeat('x', 1000) from generate_series(1, 5000)")
	c.node.Load().expect(t, "select sum(length(text)) from S", "5000000")
	for _, m := range s.machines {
		m.node.Load().rows(t, "insert into T values (20); checkpoint")
	}

	// A node with another secret is no part of a quorum.
	leader, others := s.leader(a)
	leader.awaitPage(t, "/health", `200 {"status":"ok"`)
	leader.awaitPage(t, "/metrics", `freshet_nodes{state="up"} 3`)
	others[0].kill()
	others[1].kill()
	s.env = []string{secretVariable + "=a secret that is another one"}
	s.launch(others[0])
	leader.node.Load().refuses(t, "insert into T values (21)", "quorum")
	leader.node.Load().expect(t, "select count(*) from T; select count(*) from freshet.nodes where state = 'up'", "23, 1")
	if _, err := leader.askSure("select count(*) from T"); err == nil || !strings.Contains(err.Error(), "out of date") {
		t.Errorf("a read without a quorum says %v", err)
	}
	leader.awaitPage(t, "/health", `503 {"status":"no_quorum"`)
	leader.node.Load().refuses(t, "insert into T values (22)", "nothing was written")

	// With the cluster gone, a copy of the latest checkpoint is the data directory of a single server.
	leader.kill()
	data := filepath.Join(leader.dir, "data")
	command(t, "serve --listen 127.0.0.1:0 --data "+data, exitFailure, "was made with --cluster")
	spawn(t, "--data "+filepath.Join(data, "main")).expect(t, "select count(*) from T", "23")
}

// testANodeJoins adds a fourth node amid sharded jobs, and then takes the first away. The nodes have a certificate of their own.
func testANodeJoins(t *testing.T) {
	file := filepath.Join(t.TempDir(), "jobs.sql")
	save(t, file, marketJobs)
	own := filepath.Join(t.TempDir(), "node")
	saveCertificate(t, own)
	s := newSite(t, false, fmt.Sprintf("%s --shards 4 --standbys 0 --checkpoint-rows 200 "+
		"--cluster-cert %s.pem --cluster-key %[2]s.key --cluster-ca %[2]s.pem", file, own))
	s.start(s.machines...)
	first := s.machines[0]
	through := s.machines[1].node.Load()
	authority := x509.NewCertPool()
	authority.AppendCertsFromPEM([]byte(fileText(t, own+".pem")))
	route, err := tls.Dial("tcp", first.name, &tls.Config{RootCAs: authority})
	must(t, err)
	route.Close()
	input := marketInput(rand.New(rand.NewPCG(*faultSeed, 0)), 60)
	followed := follow(t, through, "Marked")
	through.rows(t, strings.Join(input[:20], ";"))

	added := s.grow()
	s.launch(added)
	through.rows(t, strings.Join(input[20:30], ";"))
	s.await(added, "select count(distinct node), count(*), min(role), max(role) from freshet.shards", "4 4 owner owner")
	added.node.Load().rows(t, strings.Join(input[30:45], ";"))
	added.awaitPage(t, "/metrics", `freshet_query_rows_in_total{query="bars",shard="`)

	if said := first.node.Load().End(os.Interrupt); !first.node.Load().Cmd.ProcessState.Success() {
		t.Errorf("a node has not stopped cleanly:\n%s", said)
	}
	through.rows(t, strings.Join(input[45:], ";")+"; flush")
	want := compareMarket(t, input, through, added.node.Load())["Marked"]
	if got := byKey(followed(len(want))); !slices.Equal(got, want) {
		t.Errorf("the subscriber got %d rows that differ from the %d of a single engine", len(got), len(want))
	}
}

func TestMistakesInClusterFlags(t *testing.T) {
	t.Setenv(secretVariable, "")
	data := " --data " + t.TempDir()
	three := "--cluster 127.0.0.1:1,127.0.0.1:2,127.0.0.1:3"
	for flags, says := range map[string]string{
		"--shards 257":             "from 0 to 256",
		"--shards 2 --in S=-":      "do not go with",
		"--node a":                 "needs --cluster",
		three:                      "needs --node and --data",
		three + data + " --node a": "is not one of",
		three + data + " --node 127.0.0.1:1 --replicas 4":               "at most the number of servers",
		three + data + " --node 127.0.0.1:1 --cluster-listen 0.0.0.0:1": "needs a secret",
		three + data + " --node 127.0.0.1:1 --cluster-name a.b":         "letters, digits",
		three + ",127.0.0.1:3" + data + " --node 127.0.0.1:1":           "twice",
		"--cluster 127.0.0.1:1,127.0.0.1:2 --node 127.0.0.1:1" + data:   "from 3 to 100",
		three + strings.Repeat(",127.0.0.1:4", 98) + data + " --node a": "not 101",
		"--cluster nats://127.0.0.1:1 --node a --replicas 6" + data:     "from 1 to 5",
		"--cluster nats://127.0.0.1:1,127.0.0.1:2 --node a" + data:      "a list of URLs",
	} {
		command(t, "serve "+flags, exitUsage, says)
	}
	t.Setenv(secretVariable, "short")
	command(t, "serve --node 127.0.0.1:1 "+three+data, exitUsage, "at least 16")
}
