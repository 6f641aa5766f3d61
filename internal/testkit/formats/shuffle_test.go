package formats

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/server/casefile"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/rollup"
	"github.com/freshet-sql/freshet/operators/section"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/planner/rules"
)

// TestStateLandsInShuffledPlans opens each sample with a planner that does everything in another order,
// and then opens what that one has stored with a third order. The rows that follow must be the sample's.
func TestStateLandsInShuffledPlans(t *testing.T) {
	samples, err := Find(root + "/*/*")
	must(t, err)
	for i, sample := range samples {
		t.Run(filepath.Base(string(sample)), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(i), 0))
			dir := withoutFirstLog(t, sample)
			_, stop := openWith(t, dir, shuffledRules(random))
			stop()
			target, _ := openWith(t, dir, shuffledRules(random))
			after, err := casefile.Read(sample.AfterCheckpoint())
			must(t, err)
			must(t, after.Run(target))
		})
	}
}

func shuffledRules(random *rand.Rand) []rules.Rule {
	list := append(rules.All(),
		rules.Rule{Name: "shuffle aggregates", Apply: func(p *plan.Plan) *plan.Plan { return shuffleAggregates(p, random) }},
		rules.Rule{Name: "shuffle nodes", Apply: func(p *plan.Plan) *plan.Plan { return shuffleNodes(p, random) }},
	)
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func shuffleAggregates(p *plan.Plan, random *rand.Rand) *plan.Plan {
	return p.Edit(func(n *plan.Node) {
		switch op := n.Op.(type) {
		case aggregate.Selector:
			shuffleCalls(&op.Selection, random)
			n.Op = op
		case aggregate.Windows:
			shuffleCalls(&op.Selection, random)
			n.Op = op
		case section.Definition:
			shuffleCalls(&op.Selection, random)
			n.Op = op
		case rollup.Spec:
			shuffleCalls(&op.Selection, random)
			n.Op = op
		}
	})
}

func shuffleCalls(s *aggregate.Selection, random *rand.Rand) {
	places, first := random.Perm(len(s.Calls)), len(s.Input)+len(s.GroupBy)+len(s.Extras)
	calls := slices.Clone(s.Calls)
	for i, call := range s.Calls {
		calls[places[i]] = call
	}
	var columns []*scalar.Expr
	for _, e := range s.Columns {
		columns = append(columns, e.Remap(func(col int) int {
			if col < first {
				return col
			}
			return first + places[col-first]
		}))
	}
	s.Calls = calls
	s.Columns = columns
}

// shuffleNodes puts the steps of each query in a random order in which each follows its inputs.
// Its reads come first and keep their order, which says who gets a row first.
func shuffleNodes(p *plan.Plan, random *rand.Rand) *plan.Plan {
	shuffled := *p
	shuffled.Nodes = slices.Clone(p.Nodes)
	for range 10 * len(p.Nodes) {
		i := random.IntN(len(p.Nodes))
		if i == 0 {
			continue
		}
		earlier, later := shuffled.Nodes[i-1], shuffled.Nodes[i]
		feeds := slices.ContainsFunc(later.Inputs, func(in plan.Input) bool { return in.From == earlier })
		bothRead := earlier.Name == "read" && later.Name == "read"
		if !feeds && !bothRead && earlier.Query == later.Query && later.Query != nil && later.Query.Name != partitionName(p) {
			shuffled.Nodes[i-1], shuffled.Nodes[i] = later, earlier
		}
	}
	return &shuffled
}

// partitionName labels the nodes that the queries of a partition share. It is "" outside one.
func partitionName(p *plan.Plan) string {
	if p.Nodes[len(p.Nodes)-1].Partition == nil {
		return ""
	}
	return p.Definition.Name
}
