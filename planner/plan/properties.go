package plan

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/extension"
	"github.com/freshet-sql/freshet/operators/join"
	"github.com/freshet-sql/freshet/operators/let"
	"github.com/freshet-sql/freshet/operators/partition"
	"github.com/freshet-sql/freshet/operators/pattern"
	"github.com/freshet-sql/freshet/operators/probe"
	"github.com/freshet-sql/freshet/operators/rate"
	"github.com/freshet-sql/freshet/operators/rollup"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/operators/section"
	"github.com/freshet-sql/freshet/operators/stream"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/operators/trigger"
	"github.com/freshet-sql/freshet/operators/watermark"
	"github.com/freshet-sql/freshet/operators/window"
)

// Appends reports whether the node only adds rows, and never takes one back.
func (n *Node) Appends() bool {
	switch op := n.Op.(type) {
	case row.Kinds:
		return op == row.CurrentRows
	case aggregate.Selector:
		return !op.Kinds.Has(column.Expired) || n.Input().Appends()
	case row.Insert, rate.Definition, *pattern.Spec:
		return true
	}
	return !n.Retracts && (len(n.Inputs) == 0 || n.Input().Appends())
}

// Key returns the columns that say which group a row is the latest result of, or nil if the rows have no such key.
func (n *Node) Key() []int {
	if s := n.Selection(); s != nil {
		return selectedKey(s)
	}
	if n.Source != nil && len(n.Source.PrimaryKey) > 0 {
		return n.Source.PrimaryKey
	}
	switch n.Op.(type) {
	case row.Project, row.Filter, row.Kinds, row.Insert, rate.Definition:
		inputKey := n.Input().Key()
		key := n.copiesOf(0, inputKey)
		if len(key) == len(inputKey) {
			return key
		}
	}
	return nil
}

// Selection returns the select list that the node computes, or nil.
func (n *Node) Selection() *aggregate.Selection {
	switch op := n.Op.(type) {
	case aggregate.Selector:
		return &op.Selection
	case aggregate.Windows:
		return &op.Selection
	case aggregate.Gap:
		return &op.Selection
	case section.Definition:
		return &op.Selection
	}
	return nil
}

// selectedKey finds the keys of the groups among the selected columns. It returns nil if one is missing.
func selectedKey(s *aggregate.Selection) []int {
	var key []int
	for i := range s.GroupBy {
		col := slices.Index(originsOf(s.Columns[:s.Width]), Origin{Column: len(s.Input) + i})
		if col < 0 {
			return nil
		}
		key = append(key, col)
	}
	return key
}

// Times returns the columns of a node that follow event time: those of its streams that the
// statement uses as a time, their copies, and the bounds of windows and sections.
func (p *Plan) Times(n *Node) []int {
	var times []int
	for col, field := range n.Schema {
		if n.Source != nil && slices.Contains(p.Definition.Times, catalog.TimeUse{Relation: n.Source, Column: field.Name}) {
			times = append(times, col)
		}
	}
	for port, in := range n.Inputs {
		times = append(times, n.copiesOf(port, p.Times(in.From))...)
	}
	if s := n.Selection(); s != nil {
		firstExtra := len(s.Input) + len(s.GroupBy)
		for col, origin := range originsOf(s.Columns[:s.Width]) {
			if origin != Computed && origin.Column >= firstExtra && origin.Column < firstExtra+len(s.Extras) {
				times = append(times, col)
			}
		}
	}
	slices.Sort(times)
	return times
}

// copiesOf returns the node's columns that are copies of some columns of an input.
func (n *Node) copiesOf(port int, columns []int) []int {
	var copies []int
	for col, origin := range n.Origins() {
		if origin.Port == port && slices.Contains(columns, origin.Column) {
			copies = append(copies, col)
		}
	}
	return copies
}

// State says in words what the node keeps between rows, or is "" if it keeps nothing.
func (n *Node) State() string {
	switch op := n.Op.(type) {
	case stream.Spec:
		return "retained rows"
	case table.Definition, window.Definition:
		return "rows"
	case watermark.Spec:
		return "the progress of each input, and waiting rows"
	case trigger.Definition:
		return "its start"
	case partition.Spec:
		return "keys"
	case extension.Spec:
		return "what the function holds"
	case aggregate.Selector:
		if len(op.Calls) > 0 {
			return "aggregates by group"
		}
	case aggregate.Windows, aggregate.Gap, rollup.Spec:
		return "aggregates by group and window"
	case section.Definition:
		return "the latest row of each key"
	case join.TableLookup:
	case join.Engine:
		return "rows of each side by key"
	case probe.Join:
		if op.Sides[0].Window != nil || op.Sides[1].Window != nil {
			return "the rows of its windows"
		}
	case *pattern.Spec:
		return "attempts and their rows"
	case *let.Plan:
		if op.HasState() {
			return "windows by group"
		}
	case let.Merge, rate.Definition:
		return "waiting rows"
	case let.Divide:
		return "the streams that it has defined"
	}
	return ""
}
