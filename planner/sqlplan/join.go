package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/sql"
)

// innerJoin joins any number of inputs, in an order that follows its conditions.
type innerJoin struct {
	columnsOf
	inputs     []node
	conditions []*scalar.Expr
}

func newInnerJoin(left, right node, on []*scalar.Expr) node {
	n := &innerJoin{columnsOf: over([]node{left, right}, nil, on...)}
	for _, side := range []node{left, right} {
		if inner, ok := side.(*innerJoin); ok {
			n.inputs, n.conditions = append(n.inputs, inner.inputs...), append(n.conditions, inner.conditions...)
		} else {
			n.inputs = append(n.inputs, side)
		}
	}
	n.conditions = append(n.conditions, on...)
	return n
}

// link is a condition on several inputs of a join.
type link struct {
	condition *scalar.Expr
	reads     ids // of the join's own columns
}

// isProduct reports whether n is a join of inputs that the conditions do not all connect.
func isProduct(n node, conditions []*scalar.Expr) bool {
	join, ok := n.(*innerJoin)
	if !ok {
		return false
	}
	_, links := join.assign(slices.Concat(join.conditions, conditions))
	have, rest := join.inputs[0].reach().made, slices.Clone(join.inputs[1:])
	for len(rest) > 0 {
		next, equal := nextInput(have, rest, links)
		if !equal {
			return true
		}
		have, rest = have.plus(rest[next].reach().made), slices.Delete(rest, next, next+1)
	}
	return false
}

// assign gives each condition to the one input that it reads, or makes it a link.
func (n *innerJoin) assign(conditions []*scalar.Expr) (map[node][]*scalar.Expr, []link) {
	own, links := map[node][]*scalar.Expr{}, []link{}
	for _, condition := range conditions {
		reads := readBy(condition).among(n.made)
		i := slices.IndexFunc(n.inputs, func(input node) bool { return reads.within(input.reach().made) })
		switch {
		case len(reads) == 0 && condition.Volatile():
			links = append(links, link{condition, n.made})
		case i < 0:
			links = append(links, link{condition, reads})
		default:
			own[n.inputs[i]] = append(own[n.inputs[i]], condition)
		}
	}
	return own, links
}

// nextInput picks the first input that an equality joins to the columns at hand,
// or else the first that any condition does.
func nextInput(have ids, rest []node, links []link) (next int, equal bool) {
	next = -1
	for _, l := range links {
		missing := l.reads.minus(have)
		if len(missing) == 0 || len(missing) == len(l.reads) {
			continue
		}
		i := slices.IndexFunc(rest, func(input node) bool { return missing.within(input.reach().made) })
		name, _ := l.condition.AsCall()
		if isEqual := name == string(sql.Eq); i >= 0 && (next < 0 || isEqual && !equal || isEqual == equal && i < next) {
			next, equal = i, isEqual
		}
	}
	return max(next, 0), equal
}

func (n *innerJoin) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	own, links := n.assign(slices.Concat(n.conditions, conditions))
	conditionsOf := func(links []link) []*scalar.Expr {
		return mapped(links, func(l link) *scalar.Expr { return l.condition })
	}
	reads := need.plus(readBy(conditionsOf(links)...))
	first, rest := n.inputs[0], slices.Clone(n.inputs[1:])
	s, have := b.build(first, reads, own[first]), first.reach().made
	for len(rest) > 0 {
		next, _ := nextInput(have, rest, links)
		input := rest[next]
		have, rest = have.plus(input.reach().made), slices.Delete(rest, next, next+1)
		var ready []link
		ready, links = split(links, func(l link) bool { return l.reads.within(have) })
		s = b.eitherWay(s, b.build(input, reads, own[input]),
			need.plus(readBy(conditionsOf(links)...)), pairing{conditions: conditionsOf(ready)})
	}
	return s
}

// sidedJoin is an outer or asof join, whose sides cannot be regrouped.
type sidedJoin struct {
	columnsOf
	left, right node
	pairing
}

func (n *sidedJoin) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	var onLeft, onRight, more []*scalar.Expr
	left, right, how := n.only(n.left.reach().made), n.only(n.right.reach().made), n.pairing
	if !how.keepBuild {
		onRight, how.conditions = split(how.conditions, right)
		onLeft, conditions = split(conditions, left)
	} else if !how.keepProbe && !how.asof {
		onLeft, how.conditions = split(how.conditions, left)
		more, conditions = split(conditions, right)
		onRight = append(onRight, more...)
	}
	output := need.plus(readBy(conditions...))
	reads := output.plus(readBy(how.conditions...))
	return b.filter(b.eitherWay(b.build(n.left, reads, onLeft), b.build(n.right, reads, onRight), output, how), need, conditions)
}

// lateral joins each left row with the rows that right has for it.
type lateral struct {
	columnsOf
	left, right node
	keepLeft    bool
}

func (n *lateral) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	below, above := split(conditions, n.only(n.left.reach().made))
	reads := need.plus(readBy(above...))
	right := b.build(n.right, reads, nil)
	passed := n.right.reach().outer.among(n.left.reach().made)
	left := b.build(n.left, reads.plus(passed), below)
	op := &relational.Lateral{Left: left.op, Right: right.op, RightTypes: b.types(right.layout), KeepLeft: n.keepLeft}
	for i, place := range b.places(left.layout, passed) {
		op.Passes = append(op.Passes, relational.Pass{Column: place, Outer: b.cell(passed[i])})
	}
	return b.filter(&stream{
		op: op, layout: slices.Concat(left.layout, right.layout), outer: left.outer.plus(right.outer.minus(passed)), rows: left.rows,
		label: func() string { return "lateral join for each " + b.names(passed) }, inputs: []*stream{left, right},
	}, need, above)
}
