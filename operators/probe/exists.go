package probe

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
)

// Exists is the expression (cond) in T. Its arguments are the probing row.
type Exists struct {
	Name   string // of the scalar.Provided expression that stands for it
	Holder *operators.Node
	Lookup Lookup
}

// sampler is a Holder whose lookups can stop after some rows.
type sampler interface {
	Sample(limit int) operators.Holder
}

// A search tries this many candidates of each row at first, and this many times more in each further round.
const (
	firstSample  = 2
	sampleGrowth = 16
)

// search looks at ever more of a row's candidates, so that its cost follows the place of the first match.
// It holds nothing from one batch to the next.
type search struct {
	*Finder
	test    *scalar.Program // the condition, over pairs
	probing column.Batch

	open     []int32 // the rows of this round
	cutShort []int32 // those of them that may have more candidates than were tried
	passing  []int32
	failed   scalar.SomeFailed
}

// Provide lets the expressions of an operator compute it. The operator's node reads Holder.
func (e Exists) Provide(ctx operators.Context) error {
	finder, err := e.Lookup.NewFinder(ctx, 0)
	if err != nil {
		return err
	}
	s := &search{Finder: finder}
	if e.Lookup.Condition != nil {
		s.test, err = scalar.Compile(s.overPairs())
		if err != nil {
			return err
		}
	}
	ctx.Env().Provide(e.Name, func(args []column.Vector, rows int, out *column.Vector) error {
		s.begin(args, rows)
		out.Repeat(column.BoolValue(false), rows)
		s.run(ctx.Peer(e.Holder).(operators.Holder), out)
		return s.failures(out)
	})
	return nil
}

func (s *search) begin(args []column.Vector, rows int) {
	s.probing.Cols = args
	s.probing.Meta = s.probing.Meta[:0]
	clear(column.Extend(&s.probing.Meta, rows))
	s.Begin(&s.probing)
	s.failed = s.failed[:0]
	s.open = s.open[:0]
	for row := range int32(s.probing.Len()) {
		s.open = append(s.open, row)
	}
}

// run marks in found the rows that have a match.
func (s *search) run(holder operators.Holder, found *column.Vector) {
	isFound := func(row int32) bool { return found.Value(int(row)).True() }
	for limit := firstSample; len(s.open) > 0; limit *= sampleGrowth {
		sample := holder
		if table, ok := holder.(sampler); ok {
			sample = table.Sample(limit)
		}
		s.cutShort = s.cutShort[:0]
		for rest := s.open; len(rest) > 0; {
			rest = s.gather(sample, rest, limit)
			s.markMatches(holder.Store(), found)
		}
		undecided := slices.DeleteFunc(s.cutShort, isFound)
		s.open = append(s.open[:0], undecided...)
	}
}

// failures returns one error for each row whose condition failed, or nil. A failure
// counts only where nothing matches, since only then was every candidate tried.
func (s *search) failures(found *column.Vector) error {
	s.failed = slices.DeleteFunc(s.failed, func(f scalar.Failure) bool { return found.Value(int(f.Row)).True() })
	if len(s.failed) == 0 {
		return nil
	}
	// They were tried in any order, so the message decides which one a row gets.
	slices.SortFunc(s.failed, func(a, b scalar.Failure) int {
		return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(operators.DetailOf(a.Err), operators.DetailOf(b.Err)))
	})
	return slices.CompactFunc(s.failed, func(a, b scalar.Failure) bool { return a.Row == b.Row })
}

// gather takes the candidates of some of the rows, and returns the other rows.
func (s *search) gather(holder operators.Holder, rows []int32, limit int) []int32 {
	s.Rows, s.Handles = s.Rows[:0], s.Handles[:0]
	for len(rows) > 0 && len(s.Handles) < column.BatchRows {
		row := rows[0]
		rows = rows[1:]
		s.Handles = s.candidates(holder, int(row))
		if tried := len(s.Handles) - len(s.Rows); tried == limit {
			s.cutShort = append(s.cutShort, row)
		}
		for len(s.Rows) < len(s.Handles) {
			s.Rows = append(s.Rows, row)
		}
	}
	return rows
}

// markMatches marks the rows that have a match among the gathered candidates.
func (s *search) markMatches(store *column.Store, found *column.Vector) {
	matched := s.Rows
	if s.test != nil && len(s.Rows) > 0 {
		s.pair(store)
		s.passing = s.test.Eval(s.pairs, s.ctx.Env()).TrueRows(s.passing[:0])
		for i, pair := range s.passing {
			s.passing[i] = s.Rows[pair]
		}
		matched = s.passing
		for _, failure := range s.test.Failures() {
			s.failed = append(s.failed, scalar.Failure{Row: s.Rows[failure.Row], Err: failure.Err})
		}
	}
	for _, row := range matched {
		found.Set(int(row), column.BoolValue(true))
	}
}
