package sqlplan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
)

// oneRow is the input of a query without from.
type oneRow struct{ columnsOf }

func (*oneRow) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	return b.filter(b.oneRow(), need, conditions)
}

// scan reads a snapshot. Its columns are the relation's, then the row id and the arrival time.
type scan struct {
	columnsOf
	relation *Relation
	snapshot int // the place in Plan.Reads
}

func (n *scan) rowID() int   { return n.made[len(n.made)-2] }
func (n *scan) arrival() int { return n.made[len(n.made)-1] }

func (n *scan) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	var batches []*column.Batch
	if n.snapshot < len(b.snapshots) {
		batches = b.snapshots[n.snapshot]
	}
	s := &stream{layout: kept(n.made, need.plus(readBy(conditions...)))}
	s.label = func() string { return fmt.Sprintf("scan %s (%s)", n.relation.Name, b.names(s.layout)) }
	for _, batch := range batches {
		s.rows += batch.Len()
	}
	s.op = &relational.Scan{Batches: batches, Columns: mapped(s.layout, func(id int) int {
		switch id {
		case n.rowID():
			return relational.RowIDColumn
		case n.arrival():
			return relational.ArrivalColumn
		}
		return id - n.made[0]
	})}
	return b.filter(s, need, conditions)
}

// filter keeps the rows that meet all conditions.
type filter struct {
	columnsOf
	input      node
	conditions []*scalar.Expr
}

func newFilter(input node, conditions []*scalar.Expr) node {
	if len(conditions) == 0 {
		return input
	}
	return &filter{over([]node{input}, nil, conditions...), input, conditions}
}

func (n *filter) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	return b.build(n.input, need, slices.Concat(n.conditions, conditions))
}

// conjuncts splits a condition at each and. It may be nil.
func conjuncts(e *scalar.Expr) (all []*scalar.Expr) {
	if e == nil {
		return nil
	}
	if value, known := e.AsConstant(); known && value.True() {
		return nil
	}
	name, args := e.AsCall()
	if name != "and" {
		return []*scalar.Expr{e}
	}
	for _, arg := range args {
		all = append(all, conjuncts(arg)...)
	}
	return all
}

// extend adds computed columns. Those that nothing needs are not computed.
type extend struct {
	columnsOf
	input    node
	computed map[int]*scalar.Expr
}

func newExtend(input node, computed map[int]*scalar.Expr) node {
	if len(computed) == 0 {
		return input
	}
	adds := slices.Sorted(maps.Keys(computed))
	return &extend{over([]node{input}, adds, slices.Collect(maps.Values(computed))...), input, computed}
}

func (n *extend) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	below, above := split(mapped(conditions, n.throughRenames), n.only(n.input.reach().made))
	layout := need.plus(readBy(above...).among(n.made))
	reads := layout.plus(readBy(mapped(layout, func(id int) *scalar.Expr { return n.computed[id] })...))
	return b.filter(b.project(b.build(n.input, reads, below), layout, n.computed), need, above)
}

// throughRenames puts the input's columns in place of those that only rename them.
func (n *extend) throughRenames(e *scalar.Expr) *scalar.Expr {
	return e.Remap(func(id int) int {
		if value := n.computed[id]; value != nil {
			if source, bare := value.AsColumn(); bare {
				return source
			}
		}
		return id
	})
}

// distinct keeps the first row of each key.
type distinct struct {
	columnsOf
	input node
	keys  ids
}

func newDistinct(input node, keys ids) node { return &distinct{*input.reach(), input, keys} }

func (n *distinct) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	below, above := split(conditions, n.only(n.keys))
	in := b.build(n.input, need.plus(n.keys).plus(readBy(above...)), below)
	out := in.then(func() string { return "distinct " + b.names(n.keys) })
	out.op = &relational.Distinct{Input: in.op, Keys: b.places(in.layout, n.keys)}
	return b.filter(out, need, above)
}
