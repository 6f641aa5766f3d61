package aggregate

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// paths is shortest_path. Its arguments are an edge's source, target and weight, then the two ends.
type paths struct {
	*held
	from, to column.Value
}

func newPaths(c *Call, removal Removal) accumulator {
	p := new(paths)
	p.from, _ = c.Args[3].AsConstant()
	p.to, _ = c.Args[4].AsConstant()
	p.held = newListed(c, removal, func(edges *column.Batch) (column.Value, error) {
		return shortestPath(c.pos, edges, p.from, p.to)
	})
	return p
}

func (p *paths) probe(slot int32, in *input, row int) (column.Value, error) {
	p.from, p.to = in.Cols[3].Value(row), in.Cols[4].Value(row)
	return p.result(slot)
}

// shortestPath is Dijkstra's algorithm.
func shortestPath(pos sql.Pos, edges *column.Batch, from, to column.Value) (column.Value, error) {
	if from.Null || to.Null {
		return null, nil
	}
	nodes := column.NewSharedKeys([]column.Type{from.Type})
	sources := slices.Clone(nodes.Slots(edges, []int{0}))
	targets := slices.Clone(nodes.Slots(edges, []int{1}))
	named := column.NewBatch(column.Schema{{Type: from.Type}})
	named.AppendRow(from)
	named.AppendRow(to)
	ends := nodes.Slots(named, []int{0})

	leaving := make([][]int, nodes.Cap())
	for edge, source := range sources {
		if weight := edges.Cols[2].Value(edge); !(weight.Float() >= 0) {
			return null, sql.Errorf(pos, sql.InvalidParameterValue, "shortest_path needs weights of 0 or more, not %s", weight)
		}
		leaving[source] = append(leaving[source], edge)
	}
	type visit struct {
		node     int32
		distance float64
	}
	queue := column.Heap[visit]{Less: func(a, b visit) bool { return a.distance < b.distance }}
	queue.Push(visit{node: ends[0]})
	for queue.Len() > 0 {
		at := queue.Pop()
		if at.node == ends[1] {
			return column.DoubleValue(at.distance), nil
		}
		for _, edge := range leaving[at.node] {
			queue.Push(visit{targets[edge], at.distance + edges.Cols[2].Value(edge).Float()})
		}
		leaving[at.node] = nil // a later visit cannot be shorter
	}
	return null, nil
}
