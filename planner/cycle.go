package planner

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// refuseCycle refuses a definition whose rows would come back to it.
func refuseCycle(c *catalog.Catalog, def *catalog.Definition) error {
	if !slices.ContainsFunc(def.Nodes, func(n *operators.Node) bool { return n.Into != nil }) {
		return nil
	}
	definitions := []*catalog.Definition{def}
	if slices.ContainsFunc(def.Targets, c.IsRead) {
		definitions = append(definitions, c.Definitions()...)
	}
	next := map[*operators.Node][]*operators.Node{}
	for _, d := range definitions {
		for _, node := range d.Nodes {
			for _, in := range node.Inputs {
				next[in.From] = append(next[in.From], node)
			}
			if node.Into != nil {
				next[node] = append(next[node], node.Into)
			}
		}
	}
	for _, node := range def.Nodes {
		if node.Into != nil && reaches(next, node.Into, node) {
			return sql.Errorf(node.Query.Pos, sql.InvalidRecursion,
				"the rows that this query inserts into %s would come back to it", node.Into.Detail).
				WithHint("insert them into another stream, or keep them in a table")
		}
	}
	return nil
}

func reaches(next map[*operators.Node][]*operators.Node, from, to *operators.Node) bool {
	seen := map[*operators.Node]bool{from: true}
	for queue := []*operators.Node{from}; len(queue) > 0; queue = queue[1:] {
		for _, node := range next[queue[0]] {
			if !seen[node] {
				seen[node] = true
				queue = append(queue, node)
			}
		}
	}
	return seen[to]
}
