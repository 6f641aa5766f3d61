package planner

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// proof shows that no row of a definition depends on the rows of another shard key, other than
// through the passing of event time. It lists what is known to be safe, so whatever the language
// gains runs merged until it is added here. Its checks return why the proof fails, or "".
type proof struct {
	*builder
	keys map[*catalog.Relation]int // of the targets, the column that every query gives the shard key
}

// keyed is an input under its name in the query, with the column that holds the shard key.
type keyed struct {
	name   string
	schema column.Schema
	key    int
}

func (k keyed) isKey(e sql.Expr) bool {
	c, ok := e.(*sql.Column)
	return ok && k.key != catalog.NoKey && c.Row == nil &&
		c.Name.Is(k.schema[k.key].Name) && (c.Qualifier.Text == "" || c.Qualifier.Is(k.name))
}

func (k keyed) String() string {
	if k.key == catalog.NoKey {
		return "a shard key, which " + k.name + " lacks"
	}
	return "the shard key " + k.schema[k.key].Name
}

// hashesLike reports whether equal keys of two inputs are on the same shard.
func (k keyed) hashesLike(other keyed) bool {
	return k.schema[k.key].Type.IsInteger() == other.schema[other.key].Type.IsInteger()
}

func (p *proof) find(name sql.RelationName) *catalog.Relation {
	if name.Inner {
		r, _ := p.innerStream(name) // the statement has been planned
		return r
	}
	return p.catalog.Relation(catalog.NameOf(name))
}

func (p *proof) keyedOf(in *sql.StreamInput) keyed {
	r := p.find(in.Stream)
	k := keyed{name: r.Name, schema: r.Schema, key: catalog.NoKey}
	if in.Alias.Text != "" {
		k.name = in.Alias.Text
	}
	if key, known := p.keys[r]; known && in.Stream.Inner {
		k.key = key
	} else if r.Shard != nil {
		k.key = r.Shard.Key
	}
	return k
}

func (p *proof) checkPartition(s *sql.Partition) string {
	var first keyed
	for i, key := range s.Keys {
		k := p.keyedOf(&sql.StreamInput{Stream: key.Stream})
		if i == 0 {
			first = k
		}
		if !k.isKey(key.Value) || !k.hashesLike(first) {
			return "it is not partitioned by " + k.String()
		}
	}
	for _, in := range p.def.Inputs {
		if _, routed := p.partition.routes[in.Relation]; !routed {
			return fmt.Sprintf("every key of it reads all of %s", in.Relation.Name)
		}
	}
	for _, q := range s.Queries {
		if reason := p.checkOutput(q); reason != "" {
			return reason
		}
	}
	return ""
}

func (p *proof) checkQuery(q *sql.StreamQuery) (reason string) {
	switch {
	case q.Rate != nil:
		return "its output rate counts the rows of all keys"
	case q.OrderBy != nil || q.Limit != nil || q.Offset != nil:
		return "it orders or limits the rows of all keys"
	}
	if reason = p.checkOutput(q); reason != "" {
		return reason
	}
	switch in := q.Input.(type) {
	case *sql.StreamInput:
		reason = checkSteps(in)
	case *sql.JoinInput:
		reason = p.checkJoin(in)
	case *sql.PatternInput:
		return "a pattern outside a partition matches the rows of all keys"
	default:
		return "it merges streams by time"
	}
	if reason != "" {
		return reason
	}
	return p.checkGroups(q)
}

// checkSteps admits the steps that treat a row the same whatever other rows there are.
func checkSteps(in *sql.StreamInput) string {
	for _, step := range in.Steps {
		switch {
		case step.Kind == sql.FilterStep:
		case step.Kind == sql.FunctionStep && (step.Namespace.Is("reorder") || step.Namespace.Text == "" && step.Name.Is("log")):
		case step.Kind == sql.FunctionStep:
			return fmt.Sprintf("#%s may hold the rows of all keys", step.Name.Text)
		case !step.Name.Is("time") && !isEventWindow(step):
			return fmt.Sprintf("#window.%s holds the rows of all keys", step.Name.Text)
		case fills(step):
			return "fill needs the newest time of all keys"
		}
	}
	return ""
}

func fills(step sql.Step) bool {
	return slices.ContainsFunc(step.Options, func(o sql.Option) bool { return o.Name.Is("fill") })
}

func (p *proof) checkJoin(join *sql.JoinInput) string {
	left, right := p.keyedOf(join.Left), p.keyedOf(join.Right)
	if !equates(join.On, left, right) || !left.hashesLike(right) {
		return "it does not join on the shard keys of both sides"
	}
	if reason := checkSteps(join.Left); reason != "" {
		return reason
	}
	return checkSteps(join.Right)
}

// equates reports whether a condition can hold only where the two keys are equal.
func equates(condition sql.Expr, left, right keyed) bool {
	// A bare name that both sides have means the left one.
	onlyRight := func(c *sql.Column) bool {
		return right.isKey(c) && (c.Qualifier.Text != "" && !left.isKey(c) || left.schema.Index(c.Name.Text) < 0)
	}
	return slices.ContainsFunc(sql.Conjuncts(condition), func(part sql.Expr) bool {
		a, b := equatedColumns(part)
		return a != nil && b != nil && (left.isKey(a) && onlyRight(b) || left.isKey(b) && onlyRight(a))
	})
}

// checkGroups checks that whatever keeps state across rows keeps it by the shard key.
func (p *proof) checkGroups(q *sql.StreamQuery) string {
	sources := p.keySources(q.Input)
	byKey := func(list []sql.Expr) bool {
		return slices.ContainsFunc(list, func(e sql.Expr) bool { return holdsKey(sources, e) })
	}
	if slices.ContainsFunc(p.groupings, func(g letGrouping) bool { return g.written == nil || !byKey(g.written.By) }) {
		return "a let column is not computed by the shard key"
	}
	groups := slices.ContainsFunc(p.def.Nodes, func(node *operators.Node) bool {
		return node.Name == "aggregate" || slices.Contains(eventWindows, node.Name)
	})
	if (groups || q.GroupBy != nil) && !byKey(q.GroupBy) {
		return "it does not group by the shard key"
	}
	return ""
}

// keySources lists the inputs whose key every output row of a query has.
func (p *proof) keySources(input sql.Input) (sources []keyed) {
	switch in := input.(type) {
	case *sql.StreamInput:
		if !slices.ContainsFunc(in.Steps, fills) {
			sources = append(sources, p.keyedOf(in))
		}
	case *sql.JoinInput:
		if in.Kind != sql.RightJoin && in.Kind != sql.FullJoin {
			sources = append(sources, p.keyedOf(in.Left))
		}
	case *sql.PatternInput:
		sources = p.stageSources(in.Stages)
	}
	return sources
}

// stageSources lists the stages of a pattern that have exactly one row in every match.
func (p *proof) stageSources(nodes []sql.PatternNode) (sources []keyed) {
	for _, node := range nodes {
		if every, ok := node.(*sql.PatternEvery); ok {
			sources = append(sources, p.stageSources(every.Stages)...)
		} else if stage, ok := node.(*sql.PatternStage); ok && !stage.Absent && stage.Count == nil &&
			stage.Input.Alias.Text != "" {
			sources = append(sources, p.keyedOf(stage.Input))
		}
	}
	return sources
}

func holdsKey(sources []keyed, e sql.Expr) bool {
	return slices.ContainsFunc(sources, func(k keyed) bool { return k.isKey(e) })
}

// checkOutput also notes which column of the query's target gets the shard key.
func (p *proof) checkOutput(q *sql.StreamQuery) string {
	switch {
	case q.Section != nil:
		return "a cross section spans all keys"
	case q.Output == nil:
		return ""
	case q.Output.PartitionBy != nil:
		return "partition by defines streams as it goes"
	}
	target, key := p.find(q.Output.Target), p.outputKey(q)
	if other, known := p.keys[target]; known && other != key {
		key = catalog.NoKey
	}
	p.keys[target] = key
	return ""
}

func (p *proof) outputKey(q *sql.StreamQuery) int {
	sources := p.keySources(q.Input)
	for i, item := range q.Items {
		if isStar(item) || len(item.Aliases) > 0 { // the places of later items are not known here
			break
		}
		if holdsKey(sources, item.Expr) {
			return i
		}
	}
	if _, plain := q.Input.(*sql.StreamInput); plain && len(sources) > 0 && (q.Items == nil || isStar(q.Items[0])) {
		return sources[0].key
	}
	return catalog.NoKey
}
