package aggregate

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/row"
)

// Rebuilder is the operator of a Selector, as an alter uses it. It emits nothing for the rows that it is given.
type Rebuilder interface {
	row.Judge
	// Enter adds rows of the window to an operator that is empty.
	Enter(rows *column.Batch)
	// EnterCalls adds rows that have entered their groups already to the calls with some IDs, which are empty.
	EnterCalls(rows *column.Batch, ids []string)
}

func (s *selector) Verdicts() *row.Verdicts { return &s.verdicts }

func (s *selector) Enter(rows *column.Batch) {
	in := s.intake.Eval(rows)
	if in.Len() == 0 {
		return
	}
	s.findSlots(in)
	s.countRun(in.Meta, 0)
	s.set.Add(in, s.slots)
}

func (s *selector) EnterCalls(rows *column.Batch, ids []string) {
	in := s.intake.Eval(rows)
	if in.Len() == 0 {
		return
	}
	var isChosen []bool
	for _, id := range IDs(s.Calls) {
		isChosen = append(isChosen, slices.Contains(ids, id))
	}
	chosen, _ := s.set.split(isChosen)
	s.findSlots(in)
	chosen.Add(in, s.slots)
}

func (s *selector) Adjust() { s.purger.Adjust() }
