package shard

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
)

// describeTime is how long figures are waited for before they are given without those of a shard.
const describeTime = 5 * time.Second

// statuses has those of each definition's operators, by its kind and name.
type statuses map[string][]engine.OperatorStatus

func keyOf(d *catalog.Definition) string { return string(d.Kind) + " " + d.Name }

// eachStatus pairs the statuses of a host with their definitions, and the numbers of their nodes in those.
func eachStatus(host *host.Host, visit func(*catalog.Definition, int, *engine.OperatorStatus)) []engine.OperatorStatus {
	list := host.Operators()
	next := 0
	for _, d := range host.Catalog().Definitions() {
		for i, node := range d.Nodes {
			if next < len(list) && list[next].Node == node { // unless the catalog has just changed
				visit(d, i, &list[next])
				next++
			}
		}
	}
	return list
}

func (s *Set) runsOnShards(d *catalog.Definition, node int) bool {
	return s.config.Shards > 0 && (d.Placement.Local || isShardedStream(d, node))
}

func isShardedStream(d *catalog.Definition, node int) bool {
	return slices.ContainsFunc(d.Relations, func(r *catalog.Relation) bool { return r.Node == d.Nodes[node] && r.Shard != nil })
}

func (r *replica) statuses() statuses {
	all := statuses{}
	eachStatus(r.Host, func(d *catalog.Definition, _ int, status *engine.OperatorStatus) {
		all[keyOf(d)] = append(all[keyOf(d)], *status)
	})
	return all
}

func (r *replica) describe() (answer, error) {
	text, err := json.Marshal(r.statuses())
	return answer{text: string(text)}, err
}

// OperatorsHere returns the operators that run in this process, by shard or Main.
// Their nodes are those of the main catalog.
func (s *Set) OperatorsHere() map[int][]engine.OperatorStatus {
	here := map[int]statuses{}
	for i := range s.replicas {
		if r := s.replicas[i].Load(); r != nil {
			here[i] = r.statuses()
		}
	}
	lists := map[int][]engine.OperatorStatus{}
	eachStatus(s.Host, func(d *catalog.Definition, node int, main *engine.OperatorStatus) {
		if !s.runsOnShards(d, node) {
			lists[Main] = append(lists[Main], *main)
			return
		}
		for i, shard := range here {
			if list := shard[keyOf(d)]; node < len(list) {
				list[node].Node = main.Node
				lists[i] = append(lists[i], list[node])
			}
		}
	})
	return lists
}

// Operators adds up the figures of the operators that run on the shards.
func (s *Set) Operators() []engine.OperatorStatus {
	ctx, cancel := context.WithTimeout(context.Background(), describeTime)
	defer cancel()
	answers, err := s.askAll(ctx, request{op: operatorsOp})
	shards := make([]statuses, len(answers))
	for i, a := range answers {
		unreadable := json.Unmarshal([]byte(a.text), &shards[i])
		err = cmp.Or(err, unreadable)
	}
	return eachStatus(s.Host, func(d *catalog.Definition, node int, total *engine.OperatorStatus) {
		if !s.runsOnShards(d, node) {
			return
		}
		*total = engine.OperatorStatus{Node: total.Node}
		for _, shard := range shards {
			if list := shard[keyOf(d)]; node < len(list) {
				add(total, list[node])
			}
		}
		if err != nil {
			total.Warning = "the figures are incomplete: " + err.Error()
		}
	})
}

func add(total *engine.OperatorStatus, s engine.OperatorStatus) {
	total.In += s.In
	total.Out += s.Out
	total.Rejected += s.Rejected
	total.Missed += s.Missed
	total.Busy += s.Busy
	total.Delay = max(total.Delay, s.Delay)
	total.Suspended = cmp.Or(total.Suspended, s.Suspended)
	total.Rows += s.Rows
	total.Bytes += s.Bytes
	total.K = max(total.K, s.K)
	total.HasK = total.HasK || s.HasK
	total.HasTimer = total.HasTimer || s.HasTimer
	total.Warning = cmp.Or(total.Warning, s.Warning)
	if s.Waiting > 0 && (total.Waiting == 0 || s.WaitingSince < total.WaitingSince) {
		total.WaitingSince = s.WaitingSince
		total.WaitingFor = s.WaitingFor
	}
	total.Waiting += s.Waiting
}
