package aggregate

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// screen tests a selector's having before its slow results are computed.
//
// Having is tested after every row of a step, yet only the last passing row of each group comes
// out. To compute a result such as to_array for all of them would cost the square of a batch.
// So the slow calls that having does not read are deferred until the rows have been picked.
type screen struct {
	tested, deferred *Set    // the two parts of the selector's set
	out              *Output // of the selection with nulls for the columns that read a deferred call

	picks []int32 // scratch
}

// newScreen returns nil if there is nothing to defer.
func (s *selector) newScreen() (*screen, error) {
	// The picked rows are evaluated a second time, when a volatile column would differ from what passed.
	if s.Having == nil || slices.ContainsFunc(s.Columns, (*scalar.Expr).Volatile) {
		return nil, nil
	}
	firstResult := len(s.Input) + len(s.GroupBy) + len(s.Extras)
	isDeferred := make([]bool, firstResult+len(s.Calls)) // by what Columns read
	for i, call := range s.Calls {
		isDeferred[firstResult+i] = call.mayScanRows()
	}
	for _, tested := range s.Having.Columns() {
		for _, read := range s.Columns[tested].Columns() {
			isDeferred[read] = false
		}
	}
	if !slices.Contains(isDeferred, true) {
		return nil, nil
	}

	selection := s.Selection
	selection.Columns = slices.Clone(s.Columns)
	for i, e := range s.Columns {
		if slices.ContainsFunc(e.Columns(), func(read int) bool { return isDeferred[read] }) {
			selection.Columns[i] = scalar.Constant(column.NullOf(e.Type))
		}
	}
	out, err := selection.newOutput(s.ctx, s.Plain())
	if err != nil {
		return nil, err
	}
	out.thin = s.lastPassing(out)
	deferred, tested := s.set.split(isDeferred[firstResult:])
	return &screen{tested: tested, deferred: deferred, out: out}, nil
}

// screenRows returns the rows that will come out, and appends their tested results to the selector's output.
func (s *selector) screenRows(in *column.Batch) []int32 {
	sc := s.screen
	s.aggregate(sc.tested, in, s.wanted, sc.out)
	s.describe(in, s.wanted, sc.out)
	for i := range sc.deferred.members {
		sc.out.Results[sc.deferred.members[i].place].Repeat(null, len(s.wanted))
	}

	sc.picks = sc.out.appendPassing(sc.picks[:0])
	for i := range sc.tested.members {
		place := sc.tested.members[i].place
		s.out.Results[place].Gather(&sc.out.Results[place], sc.picks)
	}
	sc.out.Reset()
	for i, at := range sc.picks {
		sc.picks[i] = s.wanted[at]
	}
	return sc.picks
}
