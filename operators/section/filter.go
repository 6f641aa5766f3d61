package section

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// filter is a where that has to be tested at each calculation. Its aggregates have the row of every key.
type filter struct {
	set       *aggregate.Set // by partition
	first     int            // the place of its arguments in the evaluated rows
	condition *operators.Evaluator

	results, tested, view column.Batch // scratch
}

func (s *section) newFilter(first int) (*filter, error) {
	condition, err := operators.NewEvaluator(s.ctx, s.Where)
	if err != nil {
		return nil, err
	}
	results := slices.Concat(s.Extras, aggregate.Schema(s.WhereCalls))
	condition.Schema = slices.Concat(s.Input, results)
	set := aggregate.NewSet(s.WhereCalls, aggregate.AnyOrder, s.ctx.Env())
	return &filter{set: set, first: first, condition: condition, results: *column.NewBatch(results)}, nil
}

func (f *filter) arguments(rows *column.Batch) *column.Batch {
	f.view.Cols = rows.Cols[f.first:]
	f.view.Meta = rows.Meta
	return &f.view
}

// retest moves keys into and out of the aggregates as where now sees them.
func (s *section) retest(cause column.Meta) {
	f := s.filter
	s.rows = s.rows[:0]
	s.slots = s.slots[:0]
	f.tested.Meta = f.tested.Meta[:0]
	for slot := range s.keys.In(cause.Part) {
		s.rows = append(s.rows, slot)
		s.slots = append(s.slots, cause.Part)
		f.tested.Meta = append(f.tested.Meta, cause)
	}
	rows := s.gather(s.rows)

	f.results.Reset()
	f.results.Cols[0].Repeat(column.Value{Word: s.timeOf(&s.parts[cause.Part])}, len(s.rows))
	f.set.ResultsFor(f.arguments(rows), s.slots, f.results.Cols[1:])
	for _, failure := range f.set.Failures() {
		s.reject(rows, int(failure.Row), operators.Failed, operators.DetailOf(failure.Err))
	}

	f.tested.Cols = append(f.tested.Cols[:0], s.inputColumns(rows)...)
	f.tested.Cols = append(f.tested.Cols, f.results.Cols...)
	passes := f.condition.Test(&f.tested)
	for row, slot := range s.rows {
		s.include(slot, passes.Value(row).True())
	}
}
