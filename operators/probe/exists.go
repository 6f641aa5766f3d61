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

// search looks at ever more of a row's candidates, so that its cost follows the place of the first match.
type search struct {
	*Finder
	test    *scalar.Program // the condition, over pairs
	probing column.Batch

	open, cutShort, passing []int32
	failed                  scalar.SomeFailed
}

// Provide lets the expressions of an operator compute it. The operator's node reads Holder.
func (e Exists) Provide(ctx operators.Context) (err error) {
	s := new(search)
	if s.Finder, err = e.Lookup.NewFinder(ctx, 0); err != nil {
		return err
	}
	if e.Lookup.Condition != nil {
		if s.test, err = scalar.Compile(s.overPairs()); err != nil {
			return err
		}
	}
	ctx.Env().Provide(e.Name, func(args []column.Vector, rows int, out *column.Vector) error {
		s.probing.Cols, s.probing.Meta = args, s.probing.Meta[:0]
		clear(column.Extend(&s.probing.Meta, rows))
		out.Repeat(column.BoolValue(false), rows)
		return s.run(ctx.Peer(e.Holder).(operators.Holder), out)
	})
	return nil
}

func (s *search) run(holder operators.Holder, found *column.Vector) error {
	s.Begin(&s.probing)
	s.open, s.failed = s.open[:0], s.failed[:0]
	for row := range int32(s.probing.Len()) {
		s.open = append(s.open, row)
	}
	isFound := func(row int32) bool { return found.Value(int(row)).True() }
	for limit := 2; len(s.open) > 0; limit *= 16 {
		sample := holder
		if table, ok := holder.(sampler); ok {
			sample = table.Sample(limit)
		}
		s.cutShort = s.cutShort[:0]
		for rest := s.open; len(rest) > 0; {
			rest = s.gather(sample, rest, limit)
			s.judge(holder.Store(), found)
		}
		s.open = append(s.open[:0], slices.DeleteFunc(s.cutShort, isFound)...)
	}
	// A failure counts only where nothing matches, since only then was every candidate tried.
	if s.failed = slices.DeleteFunc(s.failed, func(f scalar.Failure) bool { return isFound(f.Row) }); len(s.failed) == 0 {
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
	for ; len(rows) > 0 && len(s.Handles) < column.BatchRows; rows = rows[1:] {
		if s.Handles = s.candidates(holder, int(rows[0])); len(s.Handles)-len(s.Rows) == limit {
			s.cutShort = append(s.cutShort, rows[0])
		}
		for len(s.Rows) < len(s.Handles) {
			s.Rows = append(s.Rows, rows[0])
		}
	}
	return rows
}

// judge marks the rows that have a match among the gathered candidates.
func (s *search) judge(store *column.Store, found *column.Vector) {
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
