package alter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/dataflow"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/extension"
	"github.com/freshet-sql/freshet/operators/probe"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/operators/window"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// A window takes each of its rows back out of the aggregates after it. So when a query is altered, each
// aggregate must get the rows that will leave it, and no row may leave one that it has not entered.

// route is the way of rows from a window, or a join of windows, to the aggregates that it takes them back from.
type route struct {
	source   *operators.Node
	steps    []*operators.Node // from upstream to downstream
	selector *operators.Node
}

// routeTo returns the route to a node, or nil if it has no aggregates that rows are taken back from.
func routeTo(node *operators.Node) *route {
	if node == nil {
		return nil
	}
	if selector, ok := node.Spec.(aggregate.Selector); !ok || len(selector.Calls) == 0 {
		return nil
	}
	r := &route{selector: node}
	for len(node.Inputs) == 1 {
		node = node.Inputs[0].From
		switch spec := node.Spec.(type) {
		case window.Definition:
			return r.from(node, spec.TakesBack())
		case probe.Join:
			return r.from(node, spec.TakesBack())
		case row.Pass, row.Filter, row.Project, row.Expand, extension.Spec:
			r.steps = slices.Insert(r.steps, 0, node)
		default:
			return nil
		}
	}
	return nil
}

func (r *route) from(source *operators.Node, takesBack bool) *route {
	if !takesBack {
		return nil
	}
	r.source = source
	return r
}

func (r *route) spec() aggregate.Selector { return r.selector.Spec.(aggregate.Selector) }

// canReplay reports whether each step makes at most one row of a row, and remembers nothing of it.
func (r *route) canReplay() bool {
	return !slices.ContainsFunc(r.steps, func(step *operators.Node) bool {
		switch step.Spec.(type) {
		case row.Expand, extension.Spec:
			return true
		}
		return false
	})
}

func isFilter(node *operators.Node) bool {
	_, ok := node.Spec.(row.Filter)
	return ok
}

// conditions spells what decides which rows get to the aggregates.
func (r *route) conditions() (texts []string) {
	for _, step := range r.steps {
		if isFilter(step) {
			texts = append(texts, step.Detail)
		}
	}
	return texts
}

// values spells what decides how the rows that get there look, and how they leave.
func (r *route) values() []string {
	texts := []string{fmt.Sprint(r.spec().Removal)}
	if join, ok := r.source.Spec.(probe.Join); ok {
		texts = append(texts, conditionOf(r.source), fmt.Sprint(join.Sides[0].Outer, join.Sides[1].Outer))
		texts = append(texts, r.conditions()...) // a pair has no id to keep a verdict by
	}
	for _, step := range r.steps {
		if project, ok := step.Spec.(row.Project); ok {
			for i, value := range project {
				if _, isCopy := value.AsColumn(); !isCopy {
					texts = append(texts, step.Schema[i].Name+" = "+value.Describe(step.Inputs[0].From.Schema))
				}
			}
		} else if _, passes := step.Spec.(row.Pass); !passes && !isFilter(step) {
			texts = append(texts, step.Name+" "+step.Detail)
		}
	}
	return texts
}

// conditionOf returns what a join's detail says after its windows, whose sizes may change.
func conditionOf(join *operators.Node) string {
	_, condition, _ := strings.Cut(", "+join.Detail, ", on ")
	return condition
}

// replay brings the aggregates of a new route in line with the rows of its window.
type replay struct {
	before, after *route   // before is nil if the aggregates start empty
	calls         []string // the IDs of those that are new, if others are kept
	entered       []bool   // by the place of each of the window's rows: whether it is in the aggregates
}

// planReplay decides whether a node's aggregates need the rows of their window, and which of them can be kept.
func (c *comparison) planReplay(m *match) {
	after := routeTo(m.to)
	if after == nil || c.Old == nil {
		return
	}
	before := routeTo(m.from)
	source := c.matches[after.source] // nil for a named window
	isValid := before != nil && m.Kept[""] && !c.FunctionsChanged && slices.Equal(before.values(), after.values())
	var added []string
	for _, id := range aggregate.IDs(after.spec().Calls) {
		if !m.Kept[m.idOfCall(id)] {
			added = append(added, id)
		}
	}
	isUnchanged := isValid && len(added) == 0 && slices.Equal(before.conditions(), after.conditions())
	isEmptied := source != nil && !source.keepsAll() || source == nil && c.Emptied[after.source]
	switch {
	case isUnchanged && !isEmptied:
		return
	case !after.canReplay() || isValid && !before.canReplay():
		if source != nil {
			source.keepNothing()
			source.why = "a stream function after it keeps its rows from being given to the changed aggregates"
		}
		m.keepNothing()
		return
	case source != nil && !source.Kept[""]:
		m.keepNothing()
		return
	}
	r := &replay{before: before, after: after, calls: added}
	if !isValid || isEmptied {
		m.keepNothing()
		r = &replay{after: after}
		m.rebuilt[""] = true
	}
	delete(m.Kept, row.VerdictsID)
	for _, step := range after.steps {
		if isFilter(step) {
			c.matches[step].keepNothing()
		}
	}
	c.noteRebuilt(m, source)
	c.replays = append(c.replays, r)
}

// idOfCall returns the ID of the component of an aggregate.
func (m *match) idOfCall(name string) string {
	for _, component := range m.after {
		if component.IsResult && component.Name == name {
			return component.ID
		}
	}
	return name
}

// noteRebuilt marks the aggregates that the window's rows make whole. Those that read a column which
// the rows lack are given them too, with nulls, but that is to cover only the rows from now on.
func (c *comparison) noteRebuilt(m, source *match) {
	var lacking []string
	if source != nil {
		for _, fit := range source.fits {
			lacking = append(lacking, fit.Lacking...)
		}
	}
	spec := m.to.Spec.(aggregate.Selector)
	isLacking := func(col int) bool {
		return slices.ContainsFunc(lacking, func(name string) bool { return sql.Fold(name) == sql.Fold(spec.Input[col].Name) })
	}
	for i, name := range aggregate.IDs(spec.Calls) {
		id, call := m.idOfCall(name), spec.Calls[i]
		readsLacking := slices.ContainsFunc(plan.ColumnsOf(slices.Concat(call.Args, spec.GroupBy)...), isLacking)
		hadMore := call.IsLasting() && m.before.Find(id) != nil
		m.rebuilt[id] = !m.Kept[id] && !readsLacking && !hadMore
	}
}

// Recall notes which of their windows' rows the old aggregates have. It comes just before the swap.
func (p *Plan) Recall(g *dataflow.Graph) {
	for _, r := range p.replays {
		if r.before != nil {
			r.entered = r.before.passing(g)
		}
	}
}

// Replay follows the swap.
func (p *Plan) Replay(g *dataflow.Graph) {
	for _, r := range p.replays {
		passing := r.after.passing(g)
		if r.before == nil {
			r.entered = passing
		}
		if r.before == nil || len(r.calls) > 0 {
			r.enter(g)
		}
		if !slices.Equal(passing, r.entered) && r.after.spec().Removal != aggregate.Never {
			r.recordVerdicts(g)
		}
	}
}

// eachHeld lends visit the rows that the source will take back, with the place of each as its Cause.
func (r *route) eachHeld(g *dataflow.Graph, kind column.Kind, visit func(*column.Batch)) {
	var rows column.Batch
	var place int32
	g.Apart(r.source, func(op operators.Operator) { op.(operators.Replayer).Replay() }, func(b *column.Batch) {
		rows.Cols = b.Cols
		rows.Meta = append(rows.Meta[:0], b.Meta...)
		for i := range rows.Meta {
			rows.Meta[i].Cause = place
			rows.Meta[i].Kind = kind
			rows.Meta[i].Step = 0
			place++
		}
		visit(&rows)
	})
}

// through sends rows through some steps, and lends visit what comes out.
func through(g *dataflow.Graph, steps []*operators.Node, rows *column.Batch, visit func(*column.Batch)) {
	if len(steps) == 0 {
		visit(rows)
		return
	}
	push := func(op operators.Operator) { op.Push(0, rows) }
	g.Apart(steps[0], push, func(b *column.Batch) { through(g, steps[1:], b, visit) })
}

// passing says for each held row whether it would leave the aggregates if it expired now. That uses up all verdicts.
func (r *route) passing(g *dataflow.Graph) (passes []bool) {
	verdicts := g.Operator(r.selector).(row.Judge).Verdicts()
	r.eachHeld(g, column.Expired, func(rows *column.Batch) {
		passes = append(passes, make([]bool, len(rows.Meta))...)
		through(g, r.steps, rows, func(b *column.Batch) {
			if verdicts.Any() {
				b = verdicts.Passing(b)
			}
			for _, meta := range b.Meta {
				passes[meta.Cause] = true
			}
		})
	})
	return passes
}

// enter gives the new aggregates the rows that are in the others.
func (r *replay) enter(g *dataflow.Graph) {
	steps := slices.DeleteFunc(slices.Clone(r.after.steps), isFilter)
	var picked column.Batch
	var picks []int32
	r.after.eachHeld(g, column.Current, func(rows *column.Batch) {
		picks = picks[:0]
		for i, meta := range rows.Meta {
			if r.entered[meta.Cause] {
				picks = append(picks, int32(i))
			}
		}
		if len(picks) == 0 {
			return
		}
		picked.ResetLike(rows)
		picked.Gather(rows, picks)
		through(g, steps, &picked, func(b *column.Batch) { r.add(g, b) })
	})
}

func (r *replay) add(g *dataflow.Graph, rows *column.Batch) {
	g.Apart(r.after.selector, func(op operators.Operator) {
		if r.before == nil {
			op.(aggregate.Rebuilder).Enter(rows)
		} else {
			op.(aggregate.Rebuilder).EnterCalls(rows, r.calls)
		}
	}, nil)
}

// recordVerdicts has each held row pass the new filters exactly if it has entered. The first filter, or
// without one the aggregates themselves, stop the rows that have not, and later ones pass all that they get.
func (r *replay) recordVerdicts(g *dataflow.Graph) {
	judges := slices.DeleteFunc(slices.Clone(r.after.steps), func(step *operators.Node) bool { return !isFilter(step) })
	if len(judges) == 0 {
		judges = append(judges, r.after.selector)
	}
	r.after.eachHeld(g, column.Expired, func(rows *column.Batch) {
		for i, judge := range judges {
			verdicts := g.Operator(judge).(row.Judge).Verdicts()
			for _, meta := range rows.Meta {
				if entered := r.entered[meta.Cause]; entered || i == 0 {
					verdicts.Record(meta, entered)
				}
			}
		}
	})
}
