package cluster

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/server/shard"
)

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
	main := p.Logs[shard.Main]
	state := "silent"
	owned := 0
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
