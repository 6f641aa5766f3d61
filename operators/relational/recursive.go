package relational

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// maxRounds is how often the recursive part of a query may run.
const maxRounds = 2_000_000

// WorkingTable holds the rows that the last round of a Recursive added.
type WorkingTable struct {
	// Round changes with the rows, so that it can stand for them in Dependencies.
	Round *column.Value

	rows buffer
	view column.Batch
}

// Run implements Operator.
func (w *WorkingTable) Run(x *Exec, emit Emit) error {
	return emitSlices(x, &w.rows.Batch, &w.view, emit)
}

// Recursive emits the rows of Start, then runs Step, which reads Working, until
// that adds no row. If Keys are given, a row whose key has come before is dropped.
type Recursive struct {
	Start, Step Operator
	Working     *WorkingTable
	Keys        []int

	distinct Distinct
	added    buffer // the rows of the present round
}

// Run implements Operator.
func (r *Recursive) Run(x *Exec, emit Emit) error {
	defer r.distinct.seen.close(x)
	defer r.added.clear(x)
	defer r.Working.rows.clear(x)
	keep := func(b *column.Batch) error {
		if err := r.added.add(x, b); err != nil {
			return err
		}
		return emit(b)
	}
	take := keep
	r.distinct.Keys = r.Keys
	if len(r.Keys) > 0 {
		take = func(b *column.Batch) error { return r.distinct.pass(x, b, keep) }
	}
	err := r.Start.Run(x, take)
	for round := 0; err == nil && r.added.Len() > 0; round++ {
		if round == maxRounds {
			return sql.Errorf(sql.Pos{}, sql.ProgramLimitExceeded, "the recursive query has not ended after %d rounds", maxRounds).
				WithHint("give its recursive part a condition that ends it")
		}
		r.Working.rows, r.added = r.added, r.Working.rows
		r.added.clear(x)
		r.Working.Round.Word++
		err = r.Step.Run(x, take)
	}
	return err
}
