package let

import "github.com/freshet-sql/freshet/operators/aggregate"

// Inventory lists the state that a plan declares, for code that fills it from another format.
// Everything is in the order in which it was planned, after what it needs.
type Inventory struct {
	Groupings []GroupingState
	Buffers   []BufferState // by level
}

// GroupingState is the state of one over clause.
type GroupingState struct {
	ID        string
	Functions []FunctionState
}

// FunctionState is what one function keeps for each window of its grouping.
type FunctionState struct {
	ID    string
	Calls []*aggregate.Call // its aggregates
	// Columns has, for a sliding window, where in its stored rows each argument of each call is, and then the mark.
	Columns []int
}

// BufferState is the rows that wait after one level.
type BufferState struct {
	ID        string
	Groupings []int // that have given its rows a window
}

// Inventory describes the state of a finished plan.
func (p *Plan) Inventory() Inventory {
	var all Inventory
	for _, g := range p.groupings {
		all.Groupings = append(all.Groupings, GroupingState{ID: g.id})
	}
	for _, n := range p.ancestors(p.nodes...) {
		if n.id != "" {
			g := &all.Groupings[n.grouping]
			g.Functions = append(g.Functions, functionStateOf(n))
		}
	}
	for level := range len(p.levels) - 1 {
		all.Buffers = append(all.Buffers, BufferState{ID: p.levels[level].bufferID, Groupings: p.assignedBy(level)})
	}
	return all
}

func functionStateOf(n *node) FunctionState {
	f := FunctionState{ID: n.id}
	switch op := n.op.(type) {
	case runningOp:
		f.Calls = []*aggregate.Call{op.call}
	case accumulateOp:
		f.Calls = []*aggregate.Call{op.call}
	case *slideOp:
		f.Calls = op.calls
		layout := slidingLayoutOf(n)
		f.Columns = append(layout.args, layout.mark)
	}
	return f
}
