package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/sql"
)

// isOnDemand reports whether a query that runs once looks rows up in a table, window or aggregation.
func isOnDemand(b *queryBinder, q *sql.StreamQuery) bool {
	in, ok := q.Input.(*sql.StreamInput)
	if q.On != nil || q.Range != nil {
		return true
	}
	if !ok || !b.plan.Once || q.Section != nil || q.Let != nil || q.Time != nil ||
		slices.ContainsFunc(in.Steps, func(step sql.Step) bool { return step.Kind != sql.FilterStep }) {
		return false
	}
	relation := b.catalog.Relation(catalog.NameOf(in.Stream))
	return relation != nil && !relation.IsStream() && relation.Kind != catalog.System
}

// bindOnDemand binds such a query up to and with the selection. It is a join with one row
// that has no columns, so all that it finds is one step.
func bindOnDemand(b *queryBinder, q *sql.StreamQuery) (rows, error) {
	in, ok := q.Input.(*sql.StreamInput)
	if !ok || !b.plan.Once {
		return rows{}, sql.Errorf(q.Position(), sql.SyntaxError,
			"a query with \"on\" or \"within\" after its input runs once, and has no target").
			WithHint("filter a stream with [condition]")
	}
	relation, err := b.relation(in.Stream)
	if err != nil {
		return rows{}, err
	}
	sides := [2]*joinSide{{rows: addStart(b), probes: true}, {in: in, relation: relation}}
	if err := bindSharedSide(b, sides[1]); err != nil {
		return rows{}, err
	}
	if err := spanInto(b, sides, q.Range); err != nil {
		return rows{}, err
	}
	r, err := addSiddhiJoin(b, sides, sql.InnerJoin, q.On, q)
	if err == nil {
		r, err = b.filter(r, q.Where)
	}
	if err != nil {
		return rows{}, err
	}
	return bindSelection(b, r, q)
}
