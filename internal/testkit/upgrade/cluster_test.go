package upgrade_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/internal/testkit/spawned"
)

// jobs has state in the main engine and on the shards, from which every row that was written can be told.
const jobs = `
define stream Plain (n long);
define table Notes (n long);
@shard(by = account) define stream Keyed (n long, account long);
from Plain select count() as seen, sum(n) as total insert into PlainTotals;
from Plain#window.length(3) select n insert expired events into Expired;
from Keyed select account, count() as seen, sum(n) as total group by account insert into KeyedTotals;
from KeyedTotals select count() as seen insert into Merged;
`

// agreements each give true if the state of a query is what the stored input makes it.
var agreements = []string{
	"select (select max(seen) from PlainTotals) = (select count(*) from Plain) and (select max(total) from PlainTotals) = (select sum(n) from Plain)",
	"select (select count(distinct n) from Expired) = (select count(*) - 3 from Plain)",
	"select (select sum(total) from (select max(total) as total from KeyedTotals group by account) as latest) = (select sum(n) from Keyed)",
	"select (select max(seen) from Merged) = (select count(*) from Keyed)",
}

// newFeature is a write whose text the release cannot parse, so that it would stop at it in the log.
const newFeature = "update Notes set n = (select max(n) from Notes for update)"

const (
	patience = 2 * time.Minute
	// rowsPerStage is how many writes must be acknowledged through each node before the upgrade goes on.
	rowsPerStage = 20
)

// TestCluster replaces the nodes of a cluster one at a time, as the manual says, while clients write to all of them.
func TestCluster(t *testing.T) {
	needBinaries(t)
	c := newCluster(t)
	a, b, last := c.nodes[0], c.nodes[1], c.nodes[2]
	c.startAll(*oldBinary)
	stopWriters := c.startWriters()
	c.settle()

	c.replace(a, syscall.SIGTERM, *newBinary)
	c.replace(a, syscall.SIGTERM, *oldBinary) // until the last is upgraded, a node can go back
	c.replace(a, syscall.SIGTERM, *newBinary)
	c.replace(b, os.Kill, *newBinary)
	c.refusesNewFeature(a)
	// The release has to read all that the new nodes have written, also when it must fetch their checkpoint.
	c.replace(last, os.Kill, *oldBinary)
	c.replace(last, syscall.SIGTERM, *newBinary)
	for _, n := range c.nodes {
		c.await(n, newFeature, "")
	}
	c.settle()
	stopWriters()
	c.audit()

	for _, n := range c.nodes {
		c.stop(n, os.Kill)
	}
	c.startAll(*newBinary)
	c.audit()
}

type node struct {
	name, dir    string
	running      bool // as far as the test has started and stopped it
	server       atomic.Pointer[spawned.Process]
	acknowledged atomic.Int64 // writes through it
}

// ask runs statements, and returns the cells of their rows.
func (n *node) ask(ctx context.Context, text string) (cells []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience/2)
	defer cancel()
	conn, err := connect(ctx, n.server.Load())
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, text).ReadAll()
	for _, result := range results {
		for _, row := range result.Rows {
			for _, cell := range row {
				cells = append(cells, string(cell))
			}
		}
	}
	return cells, err
}

// cluster is three nodes, and what their clients know to be stored.
type cluster struct {
	t     *testing.T
	nodes []*node
	file  string

	lastNumber atomic.Int64 // no number is sent twice
	mu         sync.Mutex
	stored     map[string][]int64 // the acknowledged numbers of each stream
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{t: t, file: filepath.Join(t.TempDir(), "jobs.sql"), stored: map[string][]int64{}}
	must(t, os.WriteFile(c.file, []byte(jobs), 0o666))
	for range 3 {
		c.nodes = append(c.nodes, &node{name: fmt.Sprint("127.0.0.1:", spawned.ReservePort(t)), dir: t.TempDir()})
	}
	return c
}

func (c *cluster) start(n *node, binary string) {
	var names []string
	for _, peer := range c.nodes {
		names = append(names, peer.name)
	}
	n.running = true
	n.server.Store(serve(c.t, binary, c.file, "--cluster", strings.Join(names, ","), "--node", n.name, "--data", n.dir, "--shards", "2"))
}

// stop also fails the test if the node has met anything that it could not read.
func (c *cluster) stop(n *node, signal os.Signal) {
	n.running = false
	said := n.server.Load().End(signal)
	if strings.Contains(said, "level=ERROR") || strings.Contains(said, "cannot be used") {
		c.t.Fatalf("%s has logged an error", n.name)
	}
}

func (c *cluster) startAll(binary string) {
	for _, n := range c.nodes {
		c.start(n, binary)
	}
	c.awaitCopies()
}

// replace stops a node and starts a program on its directory. Meanwhile the others trim the log that it would need.
func (c *cluster) replace(n *node, stop os.Signal, binary string) {
	c.t.Logf("%s gets the signal %q, and starts as %s", n.name, stop, binary)
	c.stop(n, stop)
	for range 2 {
		for _, other := range c.nodes {
			if other != n {
				c.awaitWrites(other)
				c.await(other, "checkpoint", "")
			}
		}
	}
	c.start(n, binary)
	c.settle()
}

// settle waits until all nodes are whole and take writes, and has each write a checkpoint.
func (c *cluster) settle() {
	c.awaitCopies()
	for _, n := range c.nodes {
		c.awaitWrites(n)
		c.await(n, "checkpoint", "")
	}
}

// refusesNewFeature checks that a new node still takes definitions, but nothing that the release lacks.
func (c *cluster) refusesNewFeature(n *node) {
	if _, err := n.ask(c.t.Context(), newFeature); err == nil || !strings.Contains(err.Error(), "until every node") {
		c.t.Errorf("a new feature beside an old node gives %v", err)
	}
	c.await(n, "from Keyed[n > 0] insert into Positive; flush; select 1", "1")
}

func (c *cluster) awaitCopies() {
	for _, n := range c.nodes {
		c.await(n, "select count(*), min(copies) from freshet.nodes where state = 'up'", "3 3")
		c.await(n, "select count(*), min(copies) from freshet.shards where role = 'owner'", "2 3")
	}
}

func (c *cluster) awaitWrites(n *node) {
	want := n.acknowledged.Load() + rowsPerStage
	c.eventually(n, func() error {
		if n.acknowledged.Load() < want {
			return fmt.Errorf("it has acknowledged %d writes, not %d", n.acknowledged.Load(), want)
		}
		return nil
	})
}

func (c *cluster) await(n *node, text, want string) {
	c.eventually(n, func() error {
		cells, err := n.ask(c.t.Context(), text)
		if err == nil && strings.Join(cells, " ") != want {
			return fmt.Errorf("%s gives %v, not %s", text, cells, want)
		}
		return err
	})
}

// eventually tries until there is no error. A node that ends by itself fails the test at once.
func (c *cluster) eventually(n *node, try func() error) {
	deadline := time.Now().Add(patience)
	for err := try(); err != nil; err = try() {
		for _, other := range c.nodes {
			if other.running && other.server.Load().HasEnded() {
				c.t.Fatalf("%s has ended", other.name)
			}
		}
		if time.Now().After(deadline) {
			c.t.Fatalf("%s: %v", n.name, err)
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// startWriters has a client for each node insert numbers. A write that fails may or may not be stored.
func (c *cluster) startWriters() (stop func()) {
	ctx, cancel := context.WithCancel(c.t.Context())
	var writers sync.WaitGroup
	for _, n := range c.nodes {
		writers.Go(func() {
			for ctx.Err() == nil {
				c.write(n)
				time.Sleep(20 * time.Millisecond)
			}
		})
	}
	stop = func() {
		cancel()
		writers.Wait()
	}
	c.t.Cleanup(stop)
	return stop
}

func (c *cluster) write(n *node) {
	number := c.lastNumber.Add(1)
	stream, values := "Plain", fmt.Sprint(number)
	if number%2 == 0 {
		stream = "Keyed"
		values = fmt.Sprintf("%d, %d", number, number%7)
	}
	if _, err := n.ask(c.t.Context(), fmt.Sprintf("insert into %s values (%s)", stream, values)); err != nil {
		return
	}
	n.acknowledged.Add(1)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stored[stream] = append(c.stored[stream], number)
}

// audit checks on every node that each acknowledged row is there, that none is there twice, and that the queries saw them all.
func (c *cluster) audit() {
	for _, n := range c.nodes {
		for stream, numbers := range c.stored {
			cells, err := n.ask(c.t.Context(), "select n from "+stream)
			must(c.t, err)
			found := map[string]bool{}
			for _, cell := range cells {
				if found[cell] {
					c.t.Errorf("%s has row %s of %s twice", n.name, cell, stream)
				}
				found[cell] = true
			}
			for _, number := range numbers {
				if !found[strconv.FormatInt(number, 10)] {
					c.t.Errorf("%s has lost row %d of %s", n.name, number, stream)
				}
			}
		}
		for _, agreement := range agreements {
			c.await(n, agreement, "t")
		}
	}
	c.t.Logf("every node has the %d acknowledged rows", len(c.stored["Plain"])+len(c.stored["Keyed"]))
}
