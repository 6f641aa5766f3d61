package let

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// stage is the steps of one level, in the order in which they run. Those of loop run row by row.
type stage struct {
	before, loop, after []*node

	// These describe the buffer that follows, if one does.
	bufferID string
	waits    []*node // one for each grouping whose windows it waits for
	carries  []int   // the columns that later levels read
}

// Finish sets the columns that come out, puts the steps in order and names their state.
func (p *Plan) Finish(outputs []*scalar.Expr) error {
	p.outputs = p.columnsOf(outputs)
	var stateful []*node
	for _, n := range p.ancestors(p.nodes...) {
		if n.pure {
			p.early.before = append(p.early.before, n)
		} else {
			stateful = append(stateful, n)
		}
	}
	last, err := p.assignEarliestLevels(stateful)
	if err != nil {
		return err
	}
	p.postpone(stateful, last)
	p.levels = make([]stage, last+1)
	for level := range p.levels {
		nodes := slices.DeleteFunc(slices.Clone(stateful), func(n *node) bool { return n.level != level })
		p.levels[level] = p.splitAroundLoop(nodes)
		if level < last {
			p.planBuffer(level, stateful)
		}
	}
	p.nameGroupings()
	p.nameFunctions()
	p.nameBuffers()
	return nil
}

// latestNeed returns the last level at which what n needs may run.
func (n *node) latestNeed() int {
	if n.waits != nil {
		return n.level - 1
	}
	return n.level
}

// assignEarliestLevels gives each node the first level at which it can run, and returns the last level.
// A loop has to be on one level, so its start may have to follow its end up, and what needs it in turn.
func (p *Plan) assignEarliestLevels(nodes []*node) (last int, err error) {
	for moved := true; moved; {
		moved = false
		for _, n := range nodes {
			for _, needed := range p.needs(n) {
				n.level += max(needed.level-n.latestNeed(), 0)
			}
			last = max(last, n.level)
			if n.loopStart == nil || n.loopStart.level >= n.level {
				continue
			}
			if risesForEver := n.level > len(nodes); risesForEver {
				return 0, fmt.Errorf("column %s has a cycle: each row would wait for a window that needs its result", n.loopStart.owner)
			}
			n.loopStart.level = n.level
			moved = true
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
		if n.level > 0 && n.loopStart == nil && !n.fixed {
			n.level = latest[n]
		}
		for _, needed := range p.needs(n) {
			latest[needed] = min(latest[needed], n.latestNeed())
		}
	}
}

// splitAroundLoop makes a stage of the nodes of a level. A node is in the
// loop if it both comes from the start of a loop and leads to the end of one.
func (p *Plan) splitAroundLoop(nodes []*node) stage {
	fromStart, toEnd := map[*node]bool{}, map[*node]bool{}
	for _, n := range slices.Backward(nodes) {
		if n.loopStart != nil {
			fromStart[n.loopStart] = true
			toEnd[n] = true
		}
		for _, needed := range p.needs(n) {
			toEnd[needed] = toEnd[needed] || toEnd[n]
		}
	}
	var s stage
	for _, n := range nodes {
		fromStart[n] = fromStart[n] || slices.ContainsFunc(p.needs(n), func(needed *node) bool { return fromStart[needed] })
		switch {
		case !fromStart[n]:
			s.before = append(s.before, n)
		case toEnd[n]:
			s.loop = append(s.loop, n)
		default:
			s.after = append(s.after, n)
		}
	}
	return s
}

// planBuffer works out which windows the rows wait for after a level, and which columns they keep meanwhile.
func (p *Plan) planBuffer(level int, nodes []*node) {
	s := &p.levels[level]
	readLater := slices.Clone(p.outputs)
	for _, n := range nodes {
		if n.level > level {
			readLater = append(readLater, n.reads...)
		}
		isAwaited := slices.ContainsFunc(s.waits, func(other *node) bool { return other.waits == n.waits })
		if n.level == level+1 && n.waits != nil && !isAwaited {
			s.waits = append(s.waits, n)
		}
	}
	slices.Sort(readLater)
	isComputedLater := func(col int) bool { return p.producers[col] != nil && p.producers[col].level > level }
	s.carries = slices.DeleteFunc(slices.Compact(readLater), isComputedLater)
}

// assignedBy lists the groupings that have given rows their windows by the end of a level.
func (p *Plan) assignedBy(level int) []int {
	var groupings []int
	for _, g := range p.groupings {
		if g.assign.level <= level {
			groupings = append(groupings, g.index)
		}
	}
	return groupings
}
