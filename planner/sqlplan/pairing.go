package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/sql"
)

// pairing says how two streams are joined: the first probes an index built of the second.
type pairing struct {
	conditions           []*scalar.Expr
	keepProbe, keepBuild bool
	asof                 bool
}

// The comparisons that are no operator of SQL.
const (
	startsWith sql.Operator = "starts with"
	isStartOf  sql.Operator = "is the start of"
)

// comparison is a condition of the form: indexed op given.
type comparison struct {
	op             sql.Operator
	indexed, given *scalar.Expr
}

// asComparison reads e as a comparison of a value of some columns with a value of none of them.
func asComparison(e *scalar.Expr, columns ids) (comparison, bool) {
	name, args := e.AsCall()
	op, mirrored := sql.Operator(name), sql.Operator(name).Mirrored()
	if sql.FoldCall(name) == "startswith" {
		op, mirrored = startsWith, isStartOf
	}
	if mirrored == "" || len(args) != 2 || args[0].Type != args[1].Type {
		return comparison{}, false
	}
	for _, c := range []comparison{{op, args[0], args[1]}, {mirrored, args[1], args[0]}} {
		if reads := readBy(c.indexed); len(reads) > 0 && reads.within(columns) && !readBy(c.given).meets(columns) {
			return c, true
		}
	}
	return comparison{}, false
}

// access is how an index finds the partners of a row.
type access struct {
	keys            []comparison
	low, high, text *comparison // all on one indexed value
	rest            []*scalar.Expr
}

// maxSearchCandidates keeps planning linear in the number of conditions.
const maxSearchCandidates = 8

func newAccess(conditions []*scalar.Expr, indexed ids, asof bool) access {
	var best access
	tried := 0
	for _, condition := range conditions {
		if c, ok := asComparison(condition, indexed); ok && c.op != sql.Eq && tried < maxSearchCandidates {
			tried++
			if a := accessBy(c.indexed, conditions, indexed, asof); a.narrows() > best.narrows() {
				best = a
			}
		}
	}
	if best.narrows() == 0 {
		return accessBy(nil, conditions, indexed, asof)
	}
	return best
}

// accessBy uses the equalities, and the other comparisons with one value.
func accessBy(value *scalar.Expr, conditions []*scalar.Expr, indexed ids, asof bool) (a access) {
	for _, condition := range conditions {
		c, ok := asComparison(condition, indexed)
		free := ok && scalar.Equal(c.indexed, value) && a.text == nil && (!asof || a.narrows() == 0)
		switch {
		case ok && c.op == sql.Eq:
			a.keys = append(a.keys, c)
		case free && a.low == nil && (c.op == sql.Gt || c.op == sql.Ge):
			a.low = &c
		case free && a.high == nil && (c.op == sql.Lt || c.op == sql.Le):
			a.high = &c
		case free && !asof && a.narrows() == 0 && (c.op == startsWith || c.op == isStartOf):
			a.text = &c
		default:
			a.rest = append(a.rest, condition)
		}
	}
	return a
}

// narrows counts the sides from which the search within a key is bounded.
func (a access) narrows() int {
	return int(2*column.BoolWord(a.text != nil) + column.BoolWord(a.low != nil) + column.BoolWord(a.high != nil))
}

func (a access) comparisons() []comparison {
	all := slices.Clone(a.keys)
	for _, c := range []*comparison{a.low, a.high, a.text} {
		if c != nil {
			all = append(all, *c)
		}
	}
	return all
}

// search takes the places of the comparisons after the keys.
func (a access) search(given, indexed []int, asof bool) *relational.Search {
	if a.narrows() == 0 {
		return nil
	}
	s := &relational.Search{Column: indexed[0], Text: given[0]}
	if a.low != nil {
		s.Low = &relational.Bound{Column: given[0], Strict: a.low.op == sql.Gt}
	}
	if a.high != nil {
		s.High = &relational.Bound{Column: given[len(given)-1], Strict: a.high.op == sql.Lt}
	}
	switch {
	case asof:
		s.Kind = relational.Nearest
	case a.text != nil && a.text.op == startsWith:
		s.Kind = relational.StartingWith
	case a.text != nil:
		s.Kind = relational.PrefixesOf
	}
	return s
}

func (a access) method(asof bool) string {
	switch {
	case asof:
		return "asof"
	case a.text != nil:
		return "prefix"
	case a.narrows() > 0:
		return "range"
	case len(a.keys) > 0:
		return "hash"
	}
	return "cross"
}

// eitherWay joins two streams, and indexes the one that serves better.
func (b *builder) eitherWay(left, right *stream, need ids, how pairing) *stream {
	if !how.asof && betterIndexed(left, right, how.conditions) {
		left, right, how.keepProbe, how.keepBuild = right, left, how.keepBuild, how.keepProbe
	}
	return b.join(left, right, need, how)
}

func betterIndexed(left, right *stream, conditions []*scalar.Expr) bool {
	if leftStays, rightStays := len(left.outer) == 0, len(right.outer) == 0; leftStays != rightStays {
		return leftStays
	}
	if l, r := newAccess(conditions, left.columns(), false).narrows(), newAccess(conditions, right.columns(), false).narrows(); l != r {
		return l > r
	}
	return right.rows > column.BatchRows && right.rows > 2*left.rows
}

func (b *builder) join(probe, build *stream, need ids, how pairing) *stream {
	a := newAccess(how.conditions, build.columns(), how.asof)
	reads, compared, keys := need.plus(readBy(a.rest...)), a.comparisons(), len(a.keys)
	probe, given := b.withValues(probe, reads, mapped(compared, func(c comparison) *scalar.Expr { return c.given }))
	sought := mapped(compared[:min(len(compared), keys+1)], func(c comparison) *scalar.Expr { return c.indexed })
	build, indexed := b.withValues(build, reads, sought)
	both := slices.Concat(probe.layout, build.layout)
	out := &stream{
		layout: kept(both, need), outer: probe.outer.plus(build.outer), rows: max(probe.rows, build.rows),
		label: func() string { return b.describeJoin(a, how) }, inputs: []*stream{probe, build},
	}
	out.op = &relational.Join{
		Probe: probe.op, ProbeTypes: b.types(probe.layout), ProbeKeys: given[:keys], KeepProbe: how.keepProbe,
		Build: build.op, BuildTypes: b.types(build.layout), BuildKeys: indexed[:keys], KeepBuild: how.keepBuild,
		Search: a.search(given[keys:], indexed[keys:], how.asof), Conditions: b.compileAll(a.rest, both, out),
		Output: b.places(both, out.layout), Dependencies: b.dependencies(build),
	}
	return out
}

func (b *builder) describeJoin(a access, how pairing) string {
	text := a.method(how.asof)
	switch {
	case how.keepProbe && how.keepBuild:
		text += " full"
	case how.keepProbe:
		text += " left"
	case how.keepBuild:
		text += " right"
	}
	if len(how.conditions) == 0 {
		return text + " join"
	}
	return text + " join on " + b.describe(how.conditions, " and ")
}
