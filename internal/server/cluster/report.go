package cluster

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/freshet-sql/freshet/internal/runtime/versions"
	"github.com/freshet-sql/freshet/internal/server/shard"
)

const reportEvery = 500 * time.Millisecond

// report is what a node tells all others.
type report struct {
	Format        versions.Format // of the report itself
	Reads         versions.Format // the latest that the node can read; the first release leaves it out
	Node, Address string
	Logs          map[int]logState // by shard
}

// logState is how far a node has come in one log.
type logState struct {
	Ready, Leads     bool
	Epoch            int64
	Applied, Lag     uint64 // in messages
	Copies, Unmerged int64
	Format           versions.Format // that the node has seen the log reach
}

// peer is a node that has been heard, this one included.
type peer struct {
	report
	heard time.Time
	ctx   context.Context // ends when it has gone silent
	gone  context.CancelFunc
}

func (p *peer) isUp() bool { return p.ctx.Err() == nil }

func (l *Log) state() logState {
	l.mu.Lock()
	defer l.mu.Unlock()
	return logState{
		Ready: l.ready, Leads: l.leading() != nil, Epoch: l.history.epoch,
		Applied: l.applied, Lag: max(l.known, l.history.sequence) - l.applied, Copies: l.copies,
	}
}

func (n *Node) reportSubject() string { return n.config.Name + ".nodes" }

// logs returns those that this node follows.
func (n *Node) logs() map[int]*Log {
	n.mu.Lock()
	defer n.mu.Unlock()
	logs := map[int]*Log{shard.Main: n.main}
	for i, p := range n.shards {
		logs[i] = p.log
	}
	return logs
}

func (n *Node) sendReport() {
	r := report{Format: versions.Message.Latest(), Reads: versions.Current, Node: n.config.Node, Logs: map[int]logState{}}
	for i, log := range n.logs() {
		state := log.state()
		if i != shard.Main {
			state.Unmerged, state.Ready = n.set.Unmerged(i)
		}
		if h := n.set.HostOf(i); h != nil {
			state.Format = h.Format()
		}
		r.Logs[i] = state
	}
	n.mu.Lock()
	r.Address = n.address
	n.mu.Unlock()
	n.note(r)
	if data, err := json.Marshal(r); err == nil {
		_ = n.conn.Publish(n.reportSubject(), data) // the next one follows soon
	}
}

func (n *Node) receiveReport(m *nats.Msg) {
	var r report
	err := json.Unmarshal(m.Data, &r)
	if err == nil && versions.Message.Check(r.Format) == nil && r.Node != n.config.Node {
		n.note(r)
	}
}

func (n *Node) note(r report) {
	n.mu.Lock()
	defer n.mu.Unlock()
	p := n.peers[r.Node]
	if p == nil || !p.isUp() {
		p = &peer{}
		p.ctx, p.gone = context.WithCancel(n.ctx)
		n.peers[r.Node] = p
	}
	p.report = r
	p.heard = time.Now()
}

// sorted returns the nodes by name. The caller holds the lock.
func (n *Node) sorted() (list []*peer) {
	for _, name := range slices.Sorted(maps.Keys(n.peers)) {
		list = append(list, n.peers[name])
	}
	return list
}
