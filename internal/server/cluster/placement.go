package cluster

import (
	"context"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/internal/server/shard"
)

const (
	silenceTime = leaseTime // after which a node counts as gone
	restartTime = 5 * time.Second
	// maxIdleMessages is how many renewals may follow the last record before one is
	// written, so that there is something to checkpoint and the log can be trimmed.
	maxIdleMessages = 1000
)

// placed is a shard that runs here.
type placed struct {
	log  *Log
	stop context.CancelFunc
}

// wanted returns the nodes that should run a shard, the owner first. The caller holds the lock, as for runnerOf.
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

// placeShards starts the shards that this node should run. It stops the others once they run where they should.
func (n *Node) placeShards() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.noteSilentPeers()
	for i := range n.config.Shards {
		wanted := n.wanted(i)
		wantedHere := slices.ContainsFunc(wanted, func(p *peer) bool { return p.Node == n.config.Node })
		allReady := !slices.ContainsFunc(wanted, func(p *peer) bool { return !p.Logs[i].Ready })
		switch here := n.shards[i]; {
		case wantedHere && here == nil:
			n.startShard(i)
		case !wantedHere && here != nil && allReady:
			here.stop()
		}
	}
}

func (n *Node) noteSilentPeers() {
	for _, p := range n.peers {
		if p.isUp() && time.Since(p.heard) > silenceTime {
			p.gone()
			n.config.Log.Warn("a node has gone silent", "node", p.Node)
		}
	}
}

func (n *Node) startShard(index int) {
	ctx, stop := context.WithCancel(n.ctx)
	log := n.newLog(index)
	n.shards[index] = &placed{log: log, stop: stop}
	n.running.Go(func() { n.runShard(ctx, index, log) })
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
		if due := log.takeIdleTick(); due {
			go n.set.Tick(i)
		}
	}
}

// takeIdleTick reports whether this node should give the log a record, and if so starts counting anew.
func (l *Log) takeIdleTick() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	idle := l.leading() != nil && l.applied > l.busy+maxIdleMessages
	if idle {
		l.busy = l.applied
	}
	return idle
}
