package sqlrules

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// orderJoins turns each join of many inputs into a chain of joins of two. It keeps to the order
// written, and so to the order of rows that its author expects, unless another handles far fewer rows.
func orderJoins(p *relation.Plan, snapshots relation.Snapshots) *relation.Plan {
	sizes := &estimator{plan: p, snapshots: snapshots}
	return p.Rewrite(func(n relation.Node) relation.Node {
		join, ok := n.(*relation.MultiJoin)
		if !ok {
			return n
		}
		links := linksOf(join, join.Conditions)
		order, _ := writtenOrder(len(join.Joined), links)
		// Estimates do not show what is saved by indexing an input once for all outer rows.
		if snapshots != nil && len(order) > 2 && len(join.Outer()) == 0 {
			order = newCosts(join, links, sizes).improve(order)
		}
		return join.Chain(order)
	})
}

// link is a condition of a join, with the places of the inputs that it reads.
type link struct {
	condition *scalar.Expr
	inputs    []int
}

func linksOf(n *relation.MultiJoin, conditions []*scalar.Expr) []link {
	return lists.Map(conditions, func(condition *scalar.Expr) link {
		l := link{condition: condition}
		reads := n.ReadsOf(condition)
		for place, input := range n.Joined {
			if reads.Meets(input.Columns()) {
				l.inputs = append(l.inputs, place)
			}
		}
		return l
	})
}

// leadsTo returns the input that the link connects with those that are joined, if it lacks just one.
func (l link) leadsTo(joined []bool) (next int, ok bool) {
	missing := 0
	for _, place := range l.inputs {
		if !joined[place] {
			next = place
			missing++
		}
	}
	return next, missing == 1 && len(l.inputs) > 1
}

func isEquality(condition *scalar.Expr) bool {
	name, _ := condition.AsCall()
	return name == string(sql.Eq)
}

// writtenOrder starts with the first input. The next is always the first that an equality connects with
// those before, or else that any condition does. connected says that there was an equality each time.
func writtenOrder(inputs int, links []link) (order []int, connected bool) {
	joined := make([]bool, inputs)
	joined[0] = true
	order, connected = []int{0}, true
	for len(order) < inputs {
		byEquality, byAny := inputs, inputs
		for _, l := range links {
			place, ok := l.leadsTo(joined)
			if ok && isEquality(l.condition) {
				byEquality = min(byEquality, place)
			} else if ok {
				byAny = min(byAny, place)
			}
		}
		next := byEquality
		if next == inputs {
			connected = false
			next = byAny
		}
		if next == inputs {
			next = slices.Index(joined, false)
		}
		joined[next] = true
		order = append(order, next)
	}
	return order, connected
}

// costs estimates the work of a join in any order, as the number of pairs of rows that its steps handle.
type costs struct {
	rows   []float64 // of each input
	links  []link
	shares []float64 // of the pairs, that meet each link
}

func newCosts(n *relation.MultiJoin, links []link, sizes *estimator) costs {
	c := costs{rows: lists.Map(n.Joined, sizes.rows), links: links}
	for _, l := range links {
		fewest := slices.Max(c.rows)
		for _, place := range l.inputs {
			fewest = min(fewest, c.rows[place])
		}
		c.shares = append(c.shares, sizes.share(l.condition, fewest))
	}
	return c
}

const (
	// Another order must save this factor and this many pairs, since estimates are rough.
	worthFactor = 2
	worthPairs  = 100_000
	// maxStarts bounds the time of planning: only so many of the smallest inputs are tried as the first.
	maxStarts = 12
)

// improve returns the cheapest of the greedy orders, if it is worth leaving the written one.
func (c costs) improve(written []int) []int {
	best := written
	limit := (c.of(written) - worthPairs) / worthFactor
	if limit <= 0 {
		return written
	}
	starts := column.Sequence(len(c.rows))
	slices.SortStableFunc(starts, func(a, b int) int { return cmp.Compare(c.rows[a], c.rows[b]) })
	for _, first := range starts[:min(len(starts), maxStarts)] {
		order := c.greedyFrom(first)
		if cost := c.of(order); cost < limit {
			best = order
			limit = cost
		}
	}
	return best
}

func (c costs) of(order []int) float64 {
	joined := make([]bool, len(c.rows))
	joined[order[0]] = true
	rows, total := c.rows[order[0]], 0.0
	for _, next := range order[1:] {
		s := c.steps(joined, rows)[next]
		joined[next] = true
		rows = s.rows
		total += s.pairs
	}
	return total
}

// greedyFrom always takes the cheapest step. It leaves inputs that no condition leads to for the end.
func (c costs) greedyFrom(first int) []int {
	joined := make([]bool, len(c.rows))
	joined[first] = true
	order, rows := []int{first}, c.rows[first]
	for len(order) < len(c.rows) {
		steps := c.steps(joined, rows)
		next := slices.Index(joined, false)
		for place, s := range steps {
			if !joined[place] && s.isBetterThan(steps[next]) {
				next = place
			}
		}
		joined[next] = true
		order = append(order, next)
		rows = steps[next].rows
	}
	return order
}

// step is the estimate for joining one more input.
type step struct {
	linked bool    // a condition connects it with those before
	pairs  float64 // that have equal keys, and are tested
	rows   float64 // that come out
}

func (s step) isBetterThan(other step) bool {
	if s.linked != other.linked {
		return s.linked
	}
	return s.pairs < other.pairs
}

// steps estimates, for each input, its join with some rows of those that are joined.
func (c costs) steps(joined []bool, rows float64) []step {
	type shares struct{ allKeys, bestKey, others float64 }
	byInput := slices.Repeat([]shares{{1, 1, 1}}, len(c.rows))
	steps := make([]step, len(c.rows))
	for i, l := range c.links {
		next, ok := l.leadsTo(joined)
		if !ok {
			continue
		}
		steps[next].linked = true
		s := &byInput[next]
		if isEquality(l.condition) {
			s.allKeys *= c.shares[i]
			s.bestKey = min(s.bestKey, c.shares[i])
		} else {
			s.others *= c.shares[i]
		}
	}
	for next, s := range byInput {
		// The parts of a key are seldom independent: together they have no more values than there are rows.
		keys := min(s.bestKey, max(s.allKeys, 1/max(rows, c.rows[next])))
		steps[next].pairs = max(1, rows*c.rows[next]*keys)
		steps[next].rows = max(1, steps[next].pairs*s.others)
	}
	return steps
}
