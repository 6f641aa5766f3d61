package sqlrules

import (
	"math/rand/v2"

	"github.com/freshet-sql/freshet/internal/data/chunks"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/plan/relation"
)

// estimator guesses the sizes of a plan's nodes from samples of the snapshots. The same rows always
// give the same guesses, however they are cut into batches, so that a replayed write gets the same plan.
type estimator struct {
	plan      *relation.Plan
	snapshots relation.Snapshots

	// These are filled on first need.
	origins  map[int]origin // by id
	distinct map[origin]float64
	sizes    map[relation.Node]float64
}

// origin is the column of a scan that a value is computed from.
type origin struct {
	scan   *relation.Scan
	column int
}

const (
	unknownRows  = 1000    // of a function or a live table
	unknownShare = 1.0 / 3 // of the rows that meet a condition other than an equality
	sampleRows   = 1000
)

// rows returns at least 1.
func (e *estimator) rows(n relation.Node) float64 {
	if e.sizes == nil {
		e.sizes = map[relation.Node]float64{}
	}
	if e.sizes[n] == 0 {
		e.sizes[n] = max(1, e.guessRows(n))
	}
	return e.sizes[n]
}

func (e *estimator) guessRows(n relation.Node) float64 {
	switch n := n.(type) {
	case *relation.Scan:
		return float64(e.snapshots.Count(n))
	case *relation.Values:
		return float64(n.Rows.Len())
	case *relation.Target, *relation.Recursive:
		return unknownRows
	case *relation.Expand:
		return e.rows(n.Input) * unknownRows
	case *relation.Filter:
		return e.rows(n.Input) * e.shareOfAll(n.Conditions, e.rows(n.Input))
	case *relation.Aggregate:
		return e.groups(n.Input, n.Keys)
	case *relation.Distinct:
		return e.groups(n.Input, n.Keys)
	case *relation.Join:
		left, right := e.rows(n.Left), e.rows(n.Right)
		pairs := left * right * e.shareOfAll(n.Conditions, min(left, right))
		switch {
		case n.Asof:
			return left
		case n.KeepLeft:
			return max(pairs, left)
		case n.KeepRight:
			return max(pairs, right)
		}
		return pairs
	case *relation.Limit:
		if n.Count == nil {
			break
		}
		if count, known := n.Count.AsConstant(); known && !count.Null {
			return min(e.rows(n.Input), float64(count.Word))
		}
	}
	sum := 0.0
	for _, input := range n.Inputs() {
		sum += e.rows(input)
	}
	return sum
}

func (e *estimator) groups(input relation.Node, keys relation.Columns) float64 {
	groups := 1.0
	for _, id := range keys {
		values, known := e.valuesOf(id)
		if !known {
			return e.rows(input)
		}
		groups *= values
	}
	return min(groups, e.rows(input))
}

func (e *estimator) shareOfAll(conditions []*scalar.Expr, rows float64) float64 {
	share := 1.0
	for _, condition := range conditions {
		share *= e.share(condition, rows)
	}
	return share
}

// share returns the part of all rows or pairs that meet a condition. If nothing is known
// of the sides of an equality, it takes one of them for a key of so many rows.
func (e *estimator) share(condition *scalar.Expr, rows float64) float64 {
	if !isEquality(condition) {
		return unknownShare
	}
	most := 0.0
	for _, id := range condition.Columns() {
		if values, known := e.valuesOf(id); known {
			most = max(most, values)
		}
	}
	if most == 0 {
		return 1 / rows
	}
	return 1 / most
}

// valuesOf estimates how many distinct values a column has, if it stems from a scan.
func (e *estimator) valuesOf(id int) (float64, bool) {
	if e.origins == nil {
		e.findOrigins()
	}
	from, known := e.origins[id]
	if !known {
		return 0, false
	}
	if e.distinct[from] == 0 {
		e.distinct[from] = max(1, countDistinct(e.snapshots.Of(from.scan).Sample(from.column), e.snapshots.Count(from.scan)))
	}
	return e.distinct[from], true
}

// findOrigins takes a function of one column to have as many values as that column.
func (e *estimator) findOrigins() {
	e.origins = map[int]origin{}
	e.distinct = map[origin]float64{}
	e.plan.Rewrite(func(n relation.Node) relation.Node {
		switch n := n.(type) {
		case *relation.Scan:
			for col, id := range n.IDs {
				e.origins[id] = origin{n, col}
			}
		case *relation.Extend:
			for _, c := range n.Computed {
				reads := c.Value.Columns()
				if len(reads) != 1 {
					continue
				}
				if from, known := e.origins[reads[0]]; known {
					e.origins[c.ID] = from
				}
			}
		}
		return n
	})
}

// countDistinct is the estimator of Haas and Stokes: the more values of a sample occur only once, the more it has missed.
func countDistinct(some []*column.Batch, rows int) float64 {
	available := chunks.Of(some...).Len()
	if available == 0 {
		return 0
	}
	sampled := min(available, sampleRows)
	counts := sample(some, available, sampled)
	once := 0.0
	for _, count := range counts {
		if count == 1 {
			once++
		}
	}
	n := float64(sampled)
	return n * float64(len(counts)) / (n - once + once*n/float64(rows))
}

// sample counts the values of n rows, one from each of n equal stretches. Its place within
// the stretch is drawn, or values that come in a cycle could all be missed but one.
func sample(batches []*column.Batch, rows, n int) map[column.Value]int {
	rng := rand.New(rand.NewPCG(0, 0))
	counts := map[column.Value]int{}
	passed := 0 // the rows before batches[0]
	for i := range n {
		from, to := i*rows/n, (i+1)*rows/n
		row := from + rng.IntN(to-from)
		for row >= passed+batches[0].Len() {
			passed += batches[0].Len()
			batches = batches[1:]
		}
		counts[batches[0].Cols[0].Value(row-passed)]++
	}
	return counts
}
