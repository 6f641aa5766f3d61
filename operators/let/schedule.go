package let

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// stage is the steps between two holds. Those of loop run row by row.
type stage struct {
	before, loop, after []*node

	// These describe the hold that follows, if one does.
	waits   []*node // one for each grouping whose windows it waits for
	carries []int
}

// Finish sets the columns that come out, and puts the steps in order.
func (p *Plan) Finish(outputs []*scalar.Expr) error {
	p.outputs = p.columnsOf(outputs)
	p.nameGroupings()
	var nodes []*node
	for _, n := range p.ancestors(p.nodes...) {
		if n.pure {
			p.early.before = append(p.early.before, n)
		} else {
			nodes = append(nodes, n)
		}
	}
	last, err := p.lift(nodes)
	if err != nil {
		return err
	}
	p.postpone(nodes, last)
	p.levels = make([]stage, last+1)
	for level := range p.levels {
		p.arrange(&p.levels[level], slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.level != level }))
		if level < last {
			p.planHold(level, nodes)
		}
	}
	return nil
}

// latestNeed returns the last level at which what n needs may run.
func (n *node) latestNeed() int {
	if n.waits != nil {
		return n.level - 1
	}
	return n.level
}

// lift gives each node the first level at which it can run, with each loop
// on one level, and returns the last level.
func (p *Plan) lift(nodes []*node) (last int, err error) {
	for moved := true; moved; {
		moved = false
		for _, n := range nodes {
			for _, needed := range p.needs(n) {
				n.level += max(needed.level-n.latestNeed(), 0)
			}
			if n.opener != nil && n.opener.level < n.level {
				if n.level > len(nodes) {
					return 0, fmt.Errorf("column %s has a cycle: each row would wait for a window that needs its result", n.opener.owner)
				}
				n.opener.level, moved = n.level, true
			}
			last = max(last, n.level)
		}
	}
	return last, nil
}

// postpone moves what waits to the last level that has no need of it, so that it does
// not keep rows from reaching the windows of other columns.
func (p *Plan) postpone(nodes []*node, last int) {
	latest := map[*node]int{}
	for _, n := range nodes {
		latest[n] = last
	}
	for _, n := range slices.Backward(nodes) {
		if n.level > 0 && n.opener == nil && !n.fixed {
			n.level = latest[n]
		}
		for _, needed := range p.needs(n) {
			latest[needed] = min(latest[needed], n.latestNeed())
		}
	}
}

// arrange finds the nodes of a level that lie between the start of a loop and its end.
func (p *Plan) arrange(s *stage, nodes []*node) {
	follows, leads := map[*node]bool{}, map[*node]bool{}
	for _, n := range slices.Backward(nodes) {
		if n.opener != nil {
			follows[n.opener], leads[n] = true, true
		}
		for _, needed := range p.needs(n) {
			leads[needed] = leads[needed] || leads[n]
		}
	}
	for _, n := range nodes {
		follows[n] = follows[n] || slices.ContainsFunc(p.needs(n), func(needed *node) bool { return follows[needed] })
		switch {
		case !follows[n]:
			s.before = append(s.before, n)
		case leads[n]:
			s.loop = append(s.loop, n)
		default:
			s.after = append(s.after, n)
		}
	}
}

func (p *Plan) planHold(level int, nodes []*node) {
	s, wanted := &p.levels[level], slices.Clone(p.outputs)
	for _, n := range nodes {
		if n.level > level {
			wanted = append(wanted, n.reads...)
		}
		if n.level == level+1 && n.waits != nil && !slices.ContainsFunc(s.waits, func(other *node) bool { return other.waits == n.waits }) {
			s.waits = append(s.waits, n)
		}
	}
	slices.Sort(wanted)
	s.carries = slices.DeleteFunc(slices.Compact(wanted), func(col int) bool {
		return p.producers[col] != nil && p.producers[col].level > level
	})
}
