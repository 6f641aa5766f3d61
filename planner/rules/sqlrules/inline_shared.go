package sqlrules

import "github.com/freshet-sql/freshet/planner/plan/relation"

// inlineShared makes rows that have only one reader a part of that reader, so that its filters reach them.
func inlineShared(p *relation.Plan) *relation.Plan {
	readers := map[int]int{}
	p.Walk(func(n relation.Node) {
		if shared, ok := n.(*relation.Shared); ok {
			readers[shared.Number]++
		}
	})
	if len(readers) == 0 {
		return p
	}
	return p.Rewrite(func(n relation.Node) relation.Node {
		if shared, ok := n.(*relation.Shared); ok && readers[shared.Number] == 1 {
			return shared.Input
		}
		return n
	})
}
