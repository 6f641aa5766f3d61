package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// bindSelection binds the clauses from select to offset. Only rows of the wanted kinds leave it.
func bindSelection(b *queryBinder, r rows, q *sql.StreamQuery) (rows, error) {
	s := newSelectionBinder(b, r, q)
	s.calls.CountNulls = usesOnlySiddhi(q)
	s.calls.PerRow = true
	if err := s.bind(); err != nil {
		return rows{}, err
	}
	return addSelection(b, s), nil
}

// addSelection puts a bound selection in the plan.
func addSelection(b *queryBinder, s *selectionBinder) rows {
	r, q := s.r, s.q
	selector := aggregate.Selector{Selection: s.Selection, Removal: s.removal(), Kinds: wantedKinds(q), Purge: b.purge}
	selector.EnterLast = hasExpressionWindow(q)
	node := &plan.Node{Name: "select", Detail: s.describe(), Op: selector}
	if len(s.Calls) > 0 {
		node.Name = "aggregate"
	}
	if len(s.Calls) > 0 || len(s.GroupBy) > 0 {
		node.Meaning = "aggregate by " + r.meanings(s.GroupBy...)
		node.Groups = [][]plan.Origin{r.namedColumns(q.GroupBy)}
	}
	if keeper := slices.IndexFunc(s.Calls, (*aggregate.Call).KeepsRows); keeper >= 0 && !r.expires {
		node.Unbounded = s.Calls[keeper].Name + " keeps values for ever; a window lets them go"
	} else if len(s.GroupBy) > 0 && len(s.Calls) > 0 && (!r.expires || aggregate.Lasting(s.Calls)) {
		node.Unbounded = b.keepsEvery("group")
	}
	return b.addNamed(node, s.fields, r)
}

// keepsEvery says why state by key has no bound, unless the query has a @purge.
func (b *queryBinder) keepsEvery(what string) string {
	if b.purge > 0 {
		return ""
	}
	return "it keeps every " + what + "; @purge forgets idle ones"
}

func usesOnlySiddhi(q *sql.StreamQuery) bool {
	if q.Let != nil || q.Time != nil || q.Where != nil || q.Output != nil && q.Output.PartitionBy != nil {
		return false
	}
	switch in := q.Input.(type) {
	case *sql.StreamInput:
		return hasOnlySiddhiSteps(in)
	case *sql.JoinInput:
		return in.Engine == sql.SiddhiJoin && hasOnlySiddhiSteps(in.Left) && hasOnlySiddhiSteps(in.Right)
	case *sql.MergeInput:
		return false
	}
	return true
}

func hasOnlySiddhiSteps(in *sql.StreamInput) bool {
	return !slices.ContainsFunc(in.Steps, func(step sql.Step) bool {
		return step.Namespace.Is("reorder") && (step.Name.Is("bounded") || step.Name.Is("guard"))
	})
}

// hasExpressionWindow reports whether a query reads one stream through an expression window.
func hasExpressionWindow(q *sql.StreamQuery) bool {
	in, plain := q.Input.(*sql.StreamInput)
	return plain && slices.ContainsFunc(in.Steps, func(step sql.Step) bool {
		return step.Kind == sql.WindowStep && step.Name.Is("expression")
	})
}

// removal says how rows will leave the aggregates.
func (s *selectionBinder) removal() aggregate.Removal {
	in, plain := s.q.Input.(*sql.StreamInput)
	ownWindow := plain && slices.ContainsFunc(in.Steps, isWindow)
	switch {
	case !s.r.expires || isOnDemand(s.b, s.q):
		return aggregate.Never
	case s.r.batched && ownWindow && !wantedKinds(s.q).Has(column.Expired): // the window then sends only a reset
		return aggregate.Never
	case !plain || s.r.strays || slices.ContainsFunc(slices.Concat(aggregate.Arguments(s.Calls), s.GroupBy), (*scalar.Expr).Volatile):
		return aggregate.Unmatched
	case s.r.reorders:
		return aggregate.AnyOrder
	}
	return aggregate.OldestFirst
}
