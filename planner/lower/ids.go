package lower

import (
	"cmp"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators/extension"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// stateIDs names the state of each node by what it means: the rows that the node is
// given, and what it makes of them. The aggregate of
//
//	from Trades[price > 0]#window.length(5) select sum(qty) group by sym
//
// is "trades/window length/aggregate by (sym)". Filters, projections and stream functions are no
// part of the path, so they can come and go. In a partition, the id begins with the query's name.
func stateIDs(p *plan.Plan) map[*plan.Node]string {
	ids := make(map[*plan.Node]string, len(p.Nodes))
	rows := make(map[*plan.Node]string, len(p.Nodes)) // what the rows that leave a node are
	var names state.Names
	for _, n := range p.Nodes {
		given := givenRows(n, rows)
		id := path(given, cmp.Or(n.Meaning, n.Name))
		rows[n] = given
		if _, isFunction := n.Op.(extension.Spec); n.Meaning != "" && !isFunction {
			rows[n] = id
		}
		if p.Definition.Kind == catalog.Partition && n.Query.Name != p.Definition.Name {
			id = path(sql.Fold(n.Query.Name), id)
		}
		ids[n] = names.Unique(id)
	}
	return ids
}

func givenRows(n *plan.Node, rows map[*plan.Node]string) string {
	var inputs []string
	for _, in := range n.Inputs {
		inputs = append(inputs, rows[in.From])
	}
	given := strings.Join(inputs, " + ")
	switch {
	case n.Source != nil:
		given = sql.Fold(n.Source.Name)
	case n.Defines != nil && len(inputs) == 0:
		given = sql.Fold(n.Defines.Name)
	case len(inputs) > 1:
		given = "(" + given + ")"
	}
	return strings.TrimSpace(n.Side + " " + given)
}

func path(outer, inner string) string {
	if outer == "" {
		return inner
	}
	return outer + "/" + inner
}
