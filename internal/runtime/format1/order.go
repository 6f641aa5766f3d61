package format1

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/operators"
)

// byNameInReleaseOrder lists the nodes of each name as the release planned them: query by query
// as they are written, and within a query each node after its inputs, taken in the order of their ports.
func byNameInReleaseOrder(nodes []*operators.Node) map[string][]*operators.Node {
	unlisted := map[*operators.Node]bool{}
	isRead := map[*operators.Node]bool{}
	for _, node := range nodes {
		unlisted[node] = true
		for _, in := range node.Inputs {
			isRead[in.From] = true
		}
	}

	byName := map[string][]*operators.Node{}
	var list func(*operators.Node)
	list = func(node *operators.Node) {
		if !unlisted[node] {
			return
		}
		delete(unlisted, node)
		for _, in := range node.Inputs {
			list(in.From)
		}
		byName[node.Name] = append(byName[node.Name], node)
		list(node.Into)
	}

	last := slices.DeleteFunc(slices.Clone(nodes), func(node *operators.Node) bool { return isRead[node] })
	slices.SortStableFunc(last, func(a, b *operators.Node) int { return cmp.Compare(placeInText(a), placeInText(b)) })
	for _, node := range last {
		list(node)
	}
	return byName
}

func placeInText(node *operators.Node) int {
	if node.Query == nil {
		return -1
	}
	return node.Query.Pos.Offset
}
