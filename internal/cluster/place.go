package cluster

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/engine"
	"github.com/freshet-sql/freshet/internal/shard"
)

const (
	reportEvery = 500 * time.Millisecond
	countEvery  = time.Second
	silenceTime = leaseTime // after which a node counts as gone
	restartTime = 5 * time.Second
	// maxIdleMessages is how many renewals may follow the last record before one is
	// written, so that there is something to checkpoint and the log can be trimmed.
	maxIdleMessages = 1000
)

// report is what a node tells all others.
type report struct {
	Format        int
	Node, Address string
	Logs          map[int]logState // by shard
}

type logState struct {
	Ready, Leads     bool
	Epoch            int64
	Applied, Lag     uint64 // in messages
	Copies, Unmerged int64
}

// peer is a node that has been heard, this one included.
type peer struct {
	report
	heard time.Time
	ctx   context.Context // ends when it has gone silent
	gone  context.CancelFunc
}

func (p *peer) isUp() bool { return p.ctx.Err() == nil }

// placed is a shard that runs here.
type placed struct {
	log  *Log
	stop context.CancelFunc
}

func (l *Log) state() logState {
	l.mu.Lock()
	defer l.mu.Unlock()
	return logState{
		Ready: l.ready, Leads: l.leading() != nil, Epoch: l.history.epoch,
		Applied: l.applied, Lag: max(l.known, l.history.place) - l.applied, Copies: l.copies.Load(),
	}
}

func (l *Log) countCopies(ctx context.Context) {
	for tick := time.Tick(countEvery); ; {
		select {
		case <-tick:
			l.copies.Store(int64(l.stream.copies(ctx)))
		case <-ctx.Done():
			return
		}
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

func (n *Node) tell() {
	r := report{Format: formatVersion, Node: n.config.Node, Logs: map[int]logState{}}
	for i, log := range n.logs() {
		state := log.state()
		if i != shard.Main {
			state.Unmerged, state.Ready = n.set.Unmerged(i)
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

func (n *Node) hear(m *nats.Msg) {
	var r report
	if json.Unmarshal(m.Data, &r) == nil && r.Format == formatVersion && r.Node != n.config.Node {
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
	p.report, p.heard = r, time.Now()
}

// sorted returns the nodes by name. The caller holds the lock, as for the next two.
func (n *Node) sorted() (list []*peer) {
	for _, name := range slices.Sorted(maps.Keys(n.peers)) {
		list = append(list, n.peers[name])
	}
	return list
}

// wanted returns the nodes that should run a shard, the owner first.
func (n *Node) wanted(index int) (list []*peer) {
	up := slices.DeleteFunc(n.sorted(), func(p *peer) bool { return !p.isUp() })
	for i := range min(len(up), 1+n.config.Standbys) {
		list = append(list, up[(index+i)%len(up)])
	}
	return list
}

// runnerOf returns a node that runs a shard, its owner if that is known.
func (n *Node) runnerOf(index int) (found *peer) {
	for _, p := range n.sorted() {
		if state := p.Logs[index]; p.isUp() && state.Ready && (found == nil || state.Leads) {
			found = p
		}
	}
	return found
}

// preferredOwner is the first of the wanted nodes that is ready. The main engine's lease stays where it is.
func (n *Node) preferredOwner(index int) string {
	if index == shard.Main {
		return ""
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, p := range n.wanted(index) {
		if p.Logs[index].Ready {
			return p.Node
		}
	}
	return ""
}

// place starts the shards that this node should run. It stops the others once they run where they should.
func (n *Node) place() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, p := range n.peers {
		if p.isUp() && time.Since(p.heard) > silenceTime {
			p.gone()
			n.config.Log.Warn("a node has gone silent", "node", p.Node)
		}
	}
	for i := range n.config.Shards {
		wanted, here := n.wanted(i), n.shards[i]
		isWanted := slices.ContainsFunc(wanted, func(p *peer) bool { return p.Node == n.config.Node })
		if isWanted && here == nil {
			ctx, stop := context.WithCancel(n.ctx)
			p := &placed{n.newLog(i), stop}
			n.shards[i] = p
			n.running.Go(func() { n.runShard(ctx, i, p.log) })
		} else if !isWanted && here != nil && !slices.ContainsFunc(wanted, func(p *peer) bool { return !p.Logs[i].Ready }) {
			here.stop()
		}
	}
}

func (n *Node) runShard(ctx context.Context, index int, log *Log) {
	if err := n.set.Run(ctx, index, log, func() {}); err != nil && ctx.Err() == nil {
		n.config.Log.Error("a shard has stopped on this node", "shard", index, "error", err)
		select {
		case <-ctx.Done():
		case <-time.After(restartTime):
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.shards[index].stop()
	delete(n.shards, index)
}

// keepShort gives an idle log a record now and then.
func (n *Node) keepShort() {
	for i, log := range n.logs() {
		if log.isIdle() {
			go n.set.Tick(i)
		}
	}
}

func (l *Log) isIdle() (idle bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if idle = l.leading() != nil && l.applied > l.busy+maxIdleMessages; idle {
		l.busy = l.applied
	}
	return idle
}

// Fill is an engine.Options.Cluster.
func (n *Node) Fill(table string, rows *column.Batch) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if table == engine.NodesTable {
		for _, p := range n.sorted() {
			n.fillNode(rows, p)
		}
		return
	}
	for i := range n.config.Shards {
		for _, p := range n.sorted() {
			if s, runs := p.Logs[i]; runs && p.isUp() {
				rows.AppendRow(long(i), column.StringValue(p.Node), column.StringValue(s.role()),
					long(s.Epoch), long(s.Applied), long(s.Lag), long(s.Copies), long(s.Unmerged))
			}
		}
	}
}

func (n *Node) fillNode(rows *column.Batch, p *peer) {
	state, owned, main := "silent", 0, p.Logs[shard.Main]
	if p.isUp() {
		state = "up"
		for i, s := range p.Logs {
			if i != shard.Main && s.Leads {
				owned++
			}
		}
	}
	rows.AppendRow(column.StringValue(p.Node), column.StringValue(p.Address), column.BoolValue(p.Node == n.config.Node),
		column.StringValue(state), column.BoolValue(main.Leads && p.isUp()), long(main.Epoch), long(main.Applied), long(main.Lag),
		long(main.Copies), long(owned), column.TimestampValue(p.heard.UnixMicro()))
}

func (s logState) role() string {
	switch {
	case !s.Ready:
		return "starting"
	case s.Leads:
		return "owner"
	}
	return "standby"
}

func long[T int | int64 | uint64](n T) column.Value { return column.LongValue(int64(n)) }
