package section

import (
	"cmp"
	"slices"

	"github.com/tidwall/btree"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// calculate runs the selection over the partition of cause, if it has a row that is news.
func (s *section) calculate(cause column.Meta) {
	p := &s.parts[cause.Part]
	if p.pending == 0 {
		return
	}
	p.startRound()
	if len(s.Columns) == 0 {
		return
	}
	if s.filter != nil {
		s.retest(cause)
	}
	s.chooseGroups(cause.Part)
	if s.givesKeys {
		s.outputKeys(cause)
	} else {
		s.set.Results(s.chosen, s.out.Results)
		s.describe(s.chosen, cause)
	}
	s.out.EndStep()
}

func (s *section) chooseGroups(part int32) {
	s.chosen = s.chosen[:0]
	if s.UpdatedGroupsOnly {
		for s.updated.Len(part) > 0 {
			group := s.updated.PopFront(part)
			s.groupStates[group].updated, s.chosen = false, append(s.chosen, group)
		}
		slices.SortFunc(s.chosen, func(a, b int32) int { return cmp.Compare(s.groupStates[a].place, s.groupStates[b].place) })
	} else {
		for group := range s.groups.In(part) {
			s.chosen = append(s.chosen, group)
		}
	}
	s.chosen = slices.DeleteFunc(s.chosen, func(group int32) bool { return s.groupStates[group].included == 0 })
}

// describe completes the rows whose results were just appended, one for each of the groups.
func (s *section) describe(groups []int32, cause column.Meta) {
	s.out.Note(s.set)
	for _, group := range groups {
		s.out.Meta = append(s.out.Meta, cause)
		s.out.AppendGroup(s.groups, group)
	}
	s.out.Extras[0].Repeat(column.Value{Word: s.timeOf(&s.parts[cause.Part])}, len(groups))
}

func (s *section) timeOf(p *progress) int64 {
	switch {
	case s.Time == NoTime:
		return s.ctx.Now()
	case s.Trigger.When == EventInterval:
		return p.origin + s.Trigger.Every
	}
	return p.time
}

func (s *section) outputKeys(cause column.Meta) {
	s.rows = s.rows[:0]
	for _, group := range s.chosen {
		start := len(s.rows)
		if s.leaders != nil {
			s.rows = s.leaders.appendFirst(s.rows, cause.Part, s.Offset+s.Limit)
		} else {
			s.rows = s.members.AppendTo(s.rows, group)
		}
		s.sortByPlace(s.rows[start:])
	}
	s.rows = slices.DeleteFunc(s.rows, func(slot int32) bool { return !s.states[slot].included })
	for keys := range slices.Chunk(s.rows, column.BatchRows) {
		s.out.Spill()
		s.slots = s.slots[:0]
		for _, slot := range keys {
			s.slots = append(s.slots, s.states[slot].group)
		}
		rows := s.gather(keys)
		for i, col := range s.plain {
			s.out.Plain[i].AppendAll(&rows.Cols[col])
		}
		s.set.ResultsFor(rows, s.slots, s.out.Results)
		s.describe(s.slots, cause)
	}
}

func (s *section) sortByPlace(keys []int32) {
	slices.SortFunc(keys, func(a, b int32) int { return cmp.Compare(s.latest.Meta[a].ID, s.latest.Meta[b].ID) })
}

// gather returns the kept columns of some keys, until the next call.
func (s *section) gather(keys []int32) *column.Batch {
	s.gathered.ResetLike(s.latest)
	for _, col := range s.keptColumns {
		s.gathered.Cols[col].Gather(&s.latest.Cols[col], keys)
	}
	return &s.gathered
}

// filter is a where that has to be tested at each calculation.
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
	results := aggregate.Schema(s.WhereCalls)
	condition.Schema = slices.Concat(s.Input, results)
	set := aggregate.NewSet(s.WhereCalls, aggregate.AnyOrder, s.ctx.Env())
	return &filter{set: set, first: first, condition: condition, results: *column.NewBatch(results)}, nil
}

func (f *filter) arguments(rows *column.Batch) *column.Batch {
	f.view.Cols, f.view.Meta = rows.Cols[f.first:], rows.Meta
	return &f.view
}

// retest moves keys into and out of the aggregates as where now sees them.
func (s *section) retest(cause column.Meta) {
	f := s.filter
	s.rows, s.slots, f.tested.Meta = s.rows[:0], s.slots[:0], f.tested.Meta[:0]
	for slot := range s.keys.In(cause.Part) {
		s.rows, s.slots, f.tested.Meta = append(s.rows, slot), append(s.slots, cause.Part), append(f.tested.Meta, cause)
	}
	rows := s.gather(s.rows)
	f.results.Reset()
	f.set.ResultsFor(f.arguments(rows), s.slots, f.results.Cols)
	for _, failure := range f.set.Failures() {
		s.reject(rows, int(failure.Row), operators.Failed, operators.DetailOf(failure.Err))
	}
	f.tested.Cols = append(append(f.tested.Cols[:0], rows.Cols[s.intake.Input[0]:][:len(s.Input)]...), f.results.Cols...)
	passes := f.condition.Test(&f.tested)
	for row, slot := range s.rows {
		s.include(slot, passes.Value(row).True())
	}
}

// leaders keeps the keys in the order of order by, so that a top N need not look at the rest.
type leaders struct {
	less  func(a, b int32) bool
	trees []*btree.BTreeG[int32] // by partition
}

// rankedBy returns the order by of a selection that is the first few keys in an order
// which only their own rows decide, and otherwise nil.
func (d *Definition) rankedBy() []*scalar.Expr {
	if !d.perKey() || d.Limit == aggregate.NoLimit || d.Having != nil || d.Where != nil || len(d.GroupBy) > 0 {
		return nil
	}
	var keys []*scalar.Expr
	for _, key := range d.OrderBy {
		e := d.Columns[key.Column]
		if e.Volatile() || slices.ContainsFunc(e.Columns(), func(col int) bool { return col >= len(d.Input) }) {
			return nil
		}
		keys = append(keys, e)
	}
	return keys
}

func (s *section) newLeaders(columns []int) *leaders {
	order := slices.Clone(s.OrderBy)
	for i := range order {
		order[i].Column = columns[i]
	}
	return &leaders{less: func(a, b int32) bool {
		return cmp.Or(column.CompareRows(order, s.latest, int(a), s.latest, int(b)),
			cmp.Compare(s.latest.Meta[a].ID, s.latest.Meta[b].ID)) < 0
	}}
}

func (l *leaders) of(part int32) *btree.BTreeG[int32] {
	tree := column.At(&l.trees, part)
	if *tree == nil {
		*tree = btree.NewBTreeGOptions(l.less, btree.Options{NoLocks: true})
	}
	return *tree
}

func (l *leaders) appendFirst(dst []int32, part int32, n int) []int32 {
	tree := l.of(part)
	for i := range min(n, tree.Len()) {
		slot, _ := tree.GetAt(i)
		dst = append(dst, slot)
	}
	return dst
}
