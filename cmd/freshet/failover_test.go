//go:build unix

package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

var (
	faultSeed    = flag.Uint64("fault-seed", 1, "seed of the faults that a cluster meets")
	faultRounds  = flag.Int("fault-rounds", 1, "how often a cluster meets each fault")
	resumeWithin = flag.Duration("resume-within", patience, "how soon a cluster must take writes after a fault; 15s on a quiet machine")
)

// TestCluster runs its parts side by side, as they mostly wait for elections.
func TestCluster(t *testing.T) {
	if testing.Short() {
		t.Skip("elections take seconds")
	}
	var parts sync.WaitGroup
	for name, part := range map[string]func(*testing.T){
		"embedded": func(t *testing.T) { testFaults(t, false, "--standbys 0") },
		"own NATS": func(t *testing.T) { testFaults(t, true, "--standbys 1") },
		"secret":   testSecretAndQuorum,
	} {
		parts.Go(func() { t.Run(name, part) })
	}
	parts.Wait()
}

const numberedRows = `
define stream Plain (n long);
@shard(by = n) define stream Keyed (n long);
@shard(by = n) @source(%s) define stream Sourced (n long, text string);
@sink(%s) define stream Out (n long, place long, luck double);
define stream Merged (n long, place long);
define trigger Ticks at every 500 ms;
from Plain select n, count() as place, random() as luck insert into Out;
from Keyed select n, count() as place insert into Merged;
define table Once (n long);
insert into Once values (1);
`

// ordeal is a cluster, and clients that write numbered rows to any of its nodes.
type ordeal struct {
	*site
	broker  *natsBroker
	random  *rand.Rand
	next    atomic.Int64
	resting atomic.Bool
	sourced int
	acked   sync.Map // of "stream n"
}

func testFaults(t *testing.T, external bool, flags string) {
	broker := &natsBroker{dir: t.TempDir(), port: ownPort()}
	broker.start(t)
	t.Cleanup(broker.stop)
	source, sink := broker.annotations()
	file := filepath.Join(t.TempDir(), "jobs.sql")
	save(t, file, fmt.Sprintf(numberedRows, source, sink)+marketJobs)
	o := &ordeal{broker: broker, random: rand.New(rand.NewPCG(*faultSeed, uint64(len(t.Name()))))}
	o.site = newSite(t, external, file+" --shards 3 --clock real --checkpoint-every 2s "+flags)
	o.start(o.machines...)

	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	for _, m := range o.machines {
		clients.Go(func() { o.keepWriting(ctx, m) })
	}
	o.killAmidJobs()
	faults := slices.Repeat([]func(){o.pause, o.restartAll}, *faultRounds)
	faults = append(faults, slices.Repeat([]func(){o.killLeader, o.isolate}, *faultRounds-1)...)
	o.random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	// A NATS server that was cut off can fail to catch up, and the next fault would wait for it
	// in vain; see docs/cluster.md. So a single round has that fault last.
	for _, fault := range append(faults, o.isolate) {
		o.feedSource()
		fault()
	}
	stop()
	clients.Wait()
	o.check()
}

func (o *ordeal) feedSource() {
	must(o.t, o.broker.send(o.t.Context(), numbered(o.sourced, o.sourced+200)))
	o.sourced += 200
}

func (o *ordeal) write(m *machine, stream string) bool {
	n := o.next.Add(1)
	_, err := m.ask(patience, fmt.Sprintf("insert into %s values (%d)", stream, n))
	if err == nil {
		o.acked.Store(fmt.Sprint(stream, " ", n), true)
	}
	return err == nil
}

func (o *ordeal) keepWriting(ctx context.Context, m *machine) {
	for pace := time.Tick(50 * time.Millisecond); ctx.Err() == nil; <-pace {
		if !o.resting.Load() {
			o.write(m, "Plain")
			o.write(m, "Keyed")
		}
	}
}

// awaitHealth keeps faults from overlapping. The clients rest meanwhile: on a busy machine,
// a server that is behind may not catch up for as long as they write.
func (o *ordeal) awaitHealth() {
	o.resting.Store(true)
	defer o.resting.Store(false)
	o.await(o.machines[0], `select count(*) from freshet.nodes where state = 'up' and shards = 1 and copies = 3
		and (select min(copies) from freshet.shards) = 3`, "3")
}

// strike does harm to the leader, and returns when the others have taken over all that it did.
func (o *ordeal) strike(what string, harm func(leader, other *machine)) (victim *machine) {
	o.awaitHealth()
	victim, others := o.leader(o.machines[0])
	witness := others[o.random.IntN(2)]
	time.Sleep(time.Duration(100+o.random.IntN(500)) * time.Millisecond) // to strike at any moment of the clients' work
	harm(victim, witness)
	began := time.Now()
	eventually(o.t, "writes resume", func() bool { return o.write(witness, "Plain") })
	o.checkResumed(what, began)
	o.await(witness, fmt.Sprintf("select count(*) from freshet.nodes where leader and node <> '%s'", victim.name), "1")
	o.await(witness, fmt.Sprintf("select count(*) from freshet.shards where role = 'owner' and node <> '%s'", victim.name), "3")
	o.await(witness, fmt.Sprintf("select max(triggered_time) > %d from Ticks", time.Now().UnixMilli()), "t")
	o.feedSource()
	return victim
}

func (o *ordeal) checkResumed(what string, since time.Time) {
	took := time.Since(since).Round(time.Millisecond)
	if o.t.Logf("%s: writes resumed after %v", what, took); took > *resumeWithin {
		o.t.Errorf("that is more than %v", *resumeWithin)
	}
}

func (o *ordeal) killLeader() {
	o.start(o.strike("kill", func(leader, _ *machine) { leader.kill() }))
}

func (o *ordeal) pause() {
	o.strike("pause", func(leader, _ *machine) { leader.signal(syscall.SIGSTOP) }).signal(syscall.SIGCONT)
}

func (o *ordeal) isolate() {
	o.strike("cut off", func(leader, _ *machine) { o.cutOff(leader) })
	o.cutOff(nil)
}

func (o *ordeal) restartAll() {
	for _, m := range o.machines {
		m.signal(syscall.SIGKILL)
	}
	for _, m := range o.machines {
		m.kill()
	}
	began := time.Now()
	o.start(o.machines...)
	eventually(o.t, "writes resume", func() bool { return o.write(o.machines[0], "Plain") })
	o.checkResumed("restart all", began)
}

// killAmidJobs kills the leader while sharded jobs run and a client follows one, and brings it back without its disk.
func (o *ordeal) killAmidJobs() {
	input := marketInput(o.random, 60)
	var through *machine
	var followed func(rows int) []string
	var feeder sync.WaitGroup
	defer feeder.Wait()
	victim := o.strike("kill", func(leader, other *machine) {
		through, followed = other, follow(o.t, other.node.Load(), "Rises")
		midway := make(chan struct{})
		feeder.Go(func() {
			for i, statement := range input {
				if i == len(input)/2 {
					close(midway)
				}
				if _, err := through.ask(patience, statement); err != nil {
					o.t.Errorf("a surviving node has refused rows: %v", err)
				}
			}
		})
		<-midway
		leader.kill()
	})
	feeder.Wait()
	through.node.Load().rows(o.t, "flush")
	must(o.t, os.RemoveAll(victim.dir))
	o.start(victim)
	want := compareMarket(o.t, input, through.node.Load(), victim.node.Load())["Rises"]
	if got := byKey(followed(len(want))); !slices.Equal(got, want) {
		o.t.Errorf("the subscriber got %d rows that differ from the %d of a single engine", len(got), len(want))
	}
}

func (o *ordeal) check() {
	t, first := o.t, o.machines[0]
	o.await(first, "select count(*), count(distinct n) from Sourced", fmt.Sprint(o.sourced, " ", o.sourced))
	// Just after a fault a node may answer from what it has, while a shard's rows are yet to be merged.
	for _, m := range o.machines {
		o.await(m, "select count(*) = (select count(*) from Merged) from Keyed", "t")
	}
	const all = "select 'Plain', n, place, luck from Out; select 'Keyed', n, place from Merged"
	var rows string
	eventually(t, "all replicas have the same rows", func() bool {
		rows, _ = first.ask(patience, all)
		return !slices.ContainsFunc(o.machines,
			func(m *machine) bool { own, err := m.ask(patience, all); return err != nil || own != rows })
	})
	seen := map[string]bool{}
	var numbers []string
	for line := range strings.Lines(rows) {
		words := strings.Fields(line)
		if key := words[0] + " " + words[1]; seen[key] {
			t.Errorf("%s is doubled", key)
		} else if seen[key] = true; words[0] == "Plain" {
			numbers = append(numbers, words[1])
		}
	}
	for key := range o.acked.Range {
		if !seen[key.(string)] {
			t.Errorf("%s was acknowledged, and is lost", key)
		}
	}
	first.node.Load().expect(t, "select count(*) = (select count(*) from Merged) from Keyed; select count(*) from Once", "t, 1")
	var sunk []delivery
	eventually(t, "the sink has every row", func() bool { sunk = o.broker.received(t); return len(sunk) >= len(numbers) })
	if !slices.EqualFunc(sunk, numbers, func(d delivery, n string) bool { return strings.Contains(d.text, `"n":`+n+",") }) {
		t.Errorf("the sink's %d rows are not the stream's %d", len(sunk), len(numbers))
	}
	t.Logf("%d rows are there once", len(seen))
}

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
	leader.node.Load().rows(t, "checkpoint") // the lease may have moved, and others store a checkpoint a little later
	others[0].kill()
	others[1].kill()
	s.env = []string{secretVariable + "=a secret that is another one"}
	s.launch(others[0])
	leader.node.Load().refuses(t, "insert into T values (21)", "quorum")
	leader.node.Load().expect(t, "select count(*) from T; select count(*) from freshet.nodes where state = 'up'", "23, 1")

	// With the cluster gone, a copy of the latest checkpoint is the data directory of a single server.
	leader.kill()
	data := filepath.Join(leader.dir, "data")
	command(t, "serve --listen 127.0.0.1:0 --data "+data, exitFailure, "was made with --cluster")
	spawn(t, "--data "+filepath.Join(data, "main")).expect(t, "select count(*) from T", "23")
}

func TestMistakesInClusterFlags(t *testing.T) {
	t.Setenv(secretVariable, "")
	data, three := " --data "+t.TempDir(), "--cluster 127.0.0.1:1,127.0.0.1:2,127.0.0.1:3"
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
		"--cluster nats://127.0.0.1:1,127.0.0.1:2 --node a" + data:      "a list of URLs",
	} {
		command(t, "serve "+flags, exitUsage, says)
	}
	t.Setenv(secretVariable, "short")
	command(t, "serve --node 127.0.0.1:1 "+three+data, exitUsage, "at least 16")
}
