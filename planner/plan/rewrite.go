package plan

import "slices"

// Rewrite returns a new plan, and leaves p as it is. replace is given a copy of each node in
// order, whose inputs are already those of the new plan. It returns the nodes that take its place:
// the last of them feeds its readers, and if there are none, its input does.
//
// replace may set the fields of the copy. It must not write into the slices that they point to,
// except Inputs, nor into its Op.
func (p *Plan) Rewrite(replace func(*Node) []*Node) *Plan {
	rewritten := *p
	rewritten.Nodes = nil
	successors := make(map[*Node]*Node, len(p.Nodes))
	for _, old := range p.Nodes {
		node := *old
		node.Partition = successors[old.Partition]
		node.Inputs = slices.Clone(old.Inputs)
		for port, in := range old.Inputs {
			node.Inputs[port].From = successors[in.From]
		}
		nodes := replace(&node)
		if len(nodes) == 0 {
			successors[old] = node.Input()
			continue
		}
		successors[old] = nodes[len(nodes)-1]
		rewritten.Nodes = append(rewritten.Nodes, nodes...)
	}
	rewritten.Start = successors[p.Start]
	rewritten.Result = successors[p.Result]
	return &rewritten
}

// Edit is Rewrite for a rule that keeps every node. edit may also set the fields of the nodes upstream.
func (p *Plan) Edit(edit func(*Node)) *Plan {
	return p.Rewrite(func(node *Node) []*Node {
		edit(node)
		return []*Node{node}
	})
}
