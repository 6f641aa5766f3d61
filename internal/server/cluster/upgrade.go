package cluster

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/internal/runtime/versions"
	"github.com/freshet-sql/freshet/internal/server/shard"
)

// absenceTime is how long an upgrade waits for a node that is not heard. After that the node
// counts as gone for good. If it does return with an older version, it stops and says why.
const absenceTime = 10 * time.Minute

// upgrade moves the logs that this node leads to the current format, once every node can read that.
// It returns when the main log has been moved, which is the last.
func (n *Node) upgrade() {
	if n.set.Format() == versions.Current {
		return
	}
	var noted []string
	tick := time.Tick(reportEvery)
	for n.set.Format() < versions.Current {
		select {
		case <-tick:
		case <-n.ctx.Done():
			return
		}
		heardAll := time.Since(n.joined) > silenceTime
		awaited := n.awaited()
		if heardAll && len(awaited) > 0 && !slices.Equal(awaited, noted) {
			noted = awaited
			n.config.Log.Warn("until these nodes run this version too, this one writes no checkpoint and refuses new features",
				"nodes", strings.Join(awaited, ","))
		}
		n.upgradeLogs(heardAll && len(awaited) == 0)
	}
	n.config.Log.Info("the cluster has been upgraded", "format", versions.Current)
}

// upgradeLogs finishes the upgrades that any leader has begun, and begins the others if it may.
// The main log comes last, so that no statement is taken that a shard would have to refuse.
func (n *Node) upgradeLogs(mayBegin bool) {
	upgradedShards := n.upgradedShards()
	mayBegin = mayBegin || upgradedShards > 0 // then no older node can run any more
	for index := range n.logs() {
		h := n.set.HostOf(index)
		if h == nil || !h.Leads() || h.Format() == versions.Current {
			continue
		}
		isDue := mayBegin && (index != shard.Main || upgradedShards == n.config.Shards)
		if !isDue && !h.IsPaused() {
			continue
		}
		if err := h.Upgrade(); err != nil {
			n.config.Log.Warn("the upgrade will be tried again", "log", shard.Name(index), "error", err)
		}
	}
}

// awaited returns the nodes that may belong to the cluster, and are not known to read the current format.
func (n *Node) awaited() []string {
	names := n.main.writers()
	if n.config.IsEmbedded() {
		names = append(names, n.config.Peers...)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	names = slices.AppendSeq(names, maps.Keys(n.peers))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		p := n.peers[name]
		if p == nil {
			return time.Since(n.joined) > absenceTime
		}
		return p.isUp() && p.Reads >= versions.Current || time.Since(p.heard) > absenceTime
	})
}

// upgradedShards counts the shards whose log some node has seen reach the current format.
func (n *Node) upgradedShards() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	upgraded := map[int]bool{}
	for _, p := range n.peers {
		for index, state := range p.Logs {
			if index != shard.Main && state.Format >= versions.Current {
				upgraded[index] = true
			}
		}
	}
	return len(upgraded)
}

// writers returns the nodes that have ever appended to the log.
func (l *Log) writers() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.history.numbers))
}
