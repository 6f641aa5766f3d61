package relation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
)

// String has a line for each node, above and left of its inputs, with its columns and what is known of its rows.
func (p *Plan) String() string {
	w := &writer{names: Names(uniqueNames(p.Columns)), seen: map[*Shared]bool{}}
	w.query("result", p.Query)
	for _, sub := range p.Subqueries {
		w.query(sub.Name+"("+w.names.Columns(sub.Params)+")", sub.Query)
	}
	return w.text.String()
}

// uniqueNames adds its id to each column whose name an earlier one has.
func uniqueNames(columns column.Schema) column.Schema {
	columns = slices.Clone(columns)
	taken := map[string]bool{"": true}
	for id, field := range columns {
		if taken[field.Name] {
			columns[id].Name = fmt.Sprintf("%s#%d", field.Name, id)
		}
		taken[field.Name] = true
	}
	return columns
}

type writer struct {
	names Names
	seen  map[*Shared]bool
	text  strings.Builder
}

func (w *writer) query(name string, q Query) {
	fmt.Fprintf(&w.text, "    %s: %s\n", name, w.names.Columns(q.Outputs))
	w.node(q.Root, 3)
}

func (w *writer) node(n Node, depth int) {
	fmt.Fprintf(&w.text, "%s%s  -> %s\n", strings.Repeat("  ", depth), w.names.Title(n), w.facts(n))
	if shared, isShared := n.(*Shared); isShared {
		if w.seen[shared] {
			return
		}
		w.seen[shared] = true
	}
	for _, input := range n.Inputs() {
		w.node(input, depth+1)
	}
}

func (w *writer) facts(n Node) string {
	facts := []string{"(" + w.names.Columns(n.Columns()) + ")"}
	if key, known := n.Key(); known {
		facts = append(facts, "key ("+w.names.Columns(key)+")")
	}
	if len(n.Outer()) > 0 {
		facts = append(facts, "for each "+w.names.Columns(n.Outer()))
	}
	if n.Appends() {
		facts = append(facts, "appends")
	}
	return strings.Join(facts, "; ")
}

// Names writes the parts of a plan with the names of its columns, which it has by id.
type Names column.Schema

// Columns lists the names of some columns.
func (names Names) Columns(ids []int) string {
	return strings.Join(column.Schema(names).Pick(ids).Names(), ", ")
}

// Exprs lists some expressions.
func (names Names) Exprs(list []*scalar.Expr) string {
	return strings.Join(lists.Map(list, names.expr), ", ")
}

// Conditions writes some conditions that must all hold.
func (names Names) Conditions(list []*scalar.Expr) string {
	return strings.Join(lists.Map(list, func(e *scalar.Expr) string {
		if name, _ := e.AsCall(); name == "or" && len(list) > 1 {
			return "(" + names.expr(e) + ")"
		}
		return names.expr(e)
	}), " and ")
}

func (names Names) expr(e *scalar.Expr) string { return e.Describe(column.Schema(names)) }

func (names Names) order(keys []SortKey) string {
	return strings.Join(lists.Map(keys, func(key SortKey) string {
		if key.Desc {
			return names.expr(key.Value) + " desc"
		}
		return names.expr(key.Value)
	}), ", ")
}

// Title says in one line what a node does.
func (names Names) Title(n Node) string {
	switch n := n.(type) {
	case *OneRow:
		return "one row"
	case *Scan:
		return "scan " + n.Source.Name
	case *Values:
		return fmt.Sprintf("values (%d rows)", n.Rows.Len())
	case *Filter:
		return "filter " + names.Conditions(n.Conditions)
	case *Extend:
		return "compute " + strings.Join(lists.Map(n.Computed, names.computed), ", ")
	case *Expand:
		return "rows of " + strings.Join(lists.Map(n.Calls, func(call SetCall) string { return call.Text }), ", ")
	case *Sort:
		return "sort by " + names.order(n.Order)
	case *Limit:
		return names.limit(n)
	case *Aggregate:
		return names.aggregate(n)
	case *Distinct:
		return "distinct " + names.Columns(n.Keys)
	case *Window:
		return "window " + names.Columns(n.Results()) + " over (" + names.order(n.SortKeys()) + ")"
	case *Join:
		if n.Asof {
			return "asof " + names.Join(n.KeepLeft, n.KeepRight, n.Conditions)
		}
		return names.Join(n.KeepLeft, n.KeepRight, n.Conditions)
	case *MultiJoin:
		return "unordered " + names.Join(false, false, n.Conditions)
	case *Lateral:
		return "lateral " + names.Join(n.KeepLeft, false, nil)
	case *SetOp:
		return string(n.Op) + " all"
	case *Shared:
		return "with " + n.Name
	case *Recursive:
		return "recursive " + n.Name
	case *LastRound:
		return "last round of " + n.Name
	case *Target:
		if n.Lookup.By == nil {
			return "scan " + n.Source.Name
		}
		return "look up " + n.Source.Name + " by " + Names(n.Source.Schema).Columns(n.Lookup.By)
	case *Conflicts:
		return "find conflicts"
	}
	return fmt.Sprintf("%T", n)
}

func (names Names) computed(c Computed) string {
	return names.expr(c.Value) + " as " + names[c.ID].Name
}

// Join is the title of a join that keeps the unmatched rows of some sides.
func (names Names) Join(keepLeft, keepRight bool, conditions []*scalar.Expr) string {
	text := "join"
	switch {
	case keepLeft && keepRight:
		text = "full join"
	case keepLeft:
		text = "left join"
	case keepRight:
		text = "right join"
	}
	if len(conditions) == 0 {
		return text
	}
	return text + " on " + names.Conditions(conditions)
}

func (names Names) limit(n *Limit) string {
	text := "limit all"
	if n.Count != nil {
		text = "limit " + names.expr(n.Count)
	}
	if n.WithTies {
		text += " with ties"
	}
	if n.Offset != nil {
		text += " offset " + names.expr(n.Offset)
	}
	if len(n.Order) > 0 {
		text += " by " + names.order(n.Order)
	}
	return text
}

func (names Names) aggregate(n *Aggregate) string {
	switch {
	case len(n.Keys) == 0:
		return "aggregate " + names.Columns(n.Results())
	case len(n.Calls) == 0:
		return "group by " + names.Columns(n.Keys)
	}
	return "group by " + names.Columns(n.Keys) + ": " + names.Columns(n.Results())
}
