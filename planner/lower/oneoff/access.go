package oneoff

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// access is how an index finds the partners of a row: by the hash of some keys, then by the order of one value.
type access struct {
	keys              []plan.Comparison
	low, high, prefix *plan.Comparison // all on that one value; prefix excludes the other two
	rest              []*scalar.Expr   // tested on the pairs found
	asof              bool
}

// maxSearchCandidates keeps planning linear in the number of conditions.
const maxSearchCandidates = 8

// chooseAccess orders the indexed rows by the first value that the conditions bound from most sides.
func chooseAccess(conditions []*scalar.Expr, indexed relation.Columns, asof bool) access {
	best := accessBy(nil, conditions, indexed, asof)
	tried := 0
	for _, condition := range conditions {
		c, ok := plan.AsComparison(condition, indexed.Has)
		if !ok || c.Op == sql.Eq || tried == maxSearchCandidates {
			continue
		}
		tried++
		if a := accessBy(c.Indexed, conditions, indexed, asof); a.bounds() > best.bounds() {
			best = a
		}
	}
	return best
}

// accessBy uses the equalities, and the other comparisons with one value, which may be nil.
func accessBy(value *scalar.Expr, conditions []*scalar.Expr, indexed relation.Columns, asof bool) access {
	a := access{asof: asof}
	for _, condition := range conditions {
		c, ok := plan.AsComparison(condition, indexed.Has)
		hasRoom := a.prefix == nil && (!asof || a.bounds() == 0)
		canBound := ok && hasRoom && scalar.Equal(c.Indexed, value)
		switch {
		case ok && c.Op == sql.Eq:
			a.keys = append(a.keys, c)
		case canBound && a.low == nil && (c.Op == sql.Gt || c.Op == sql.Ge):
			a.low = &c
		case canBound && a.high == nil && (c.Op == sql.Lt || c.Op == sql.Le):
			a.high = &c
		case canBound && !asof && a.bounds() == 0 && (c.Op == plan.StartsWith || c.Op == plan.IsStartOf):
			a.prefix = &c
		default:
			a.rest = append(a.rest, condition)
		}
	}
	return a
}

// bounds counts the sides from which the search within a key is narrowed.
func (a access) bounds() int {
	switch {
	case a.prefix != nil, a.low != nil && a.high != nil:
		return 2
	case a.low != nil, a.high != nil:
		return 1
	}
	return 0
}

func (a access) comparisons() []plan.Comparison {
	all := slices.Clone(a.keys)
	for _, c := range []*plan.Comparison{a.low, a.high, a.prefix} {
		if c != nil {
			all = append(all, *c)
		}
	}
	return all
}

// search takes the places of the comparisons after the keys.
func (a access) search(given, indexed []int) *relational.Search {
	if a.bounds() == 0 {
		return nil
	}
	s := &relational.Search{Column: indexed[0], Text: given[0]}
	if a.low != nil {
		s.Low = &relational.Bound{Column: given[0], Strict: a.low.Op == sql.Gt}
	}
	if a.high != nil {
		s.High = &relational.Bound{Column: given[len(given)-1], Strict: a.high.Op == sql.Lt}
	}
	switch {
	case a.asof:
		s.Kind = relational.Nearest
	case a.prefix != nil && a.prefix.Op == plan.StartsWith:
		s.Kind = relational.StartingWith
	case a.prefix != nil:
		s.Kind = relational.PrefixesOf
	}
	return s
}

func (a access) method() string {
	switch {
	case a.asof:
		return "asof"
	case a.prefix != nil:
		return "prefix"
	case a.bounds() > 0:
		return "range"
	case len(a.keys) > 0:
		return "hash"
	}
	return "cross"
}
