package section

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// calculate runs the selection over the partition of cause, if it has a row that no calculation has seen.
func (s *section) calculate(cause column.Meta) {
	p := s.parts.At(cause.Part)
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

// chooseGroups lists in chosen the groups that give rows, in the order of their arrival.
func (s *section) chooseGroups(part int32) {
	s.chosen = s.chosen[:0]
	if s.UpdatedGroupsOnly {
		for s.updated.Len(part) > 0 {
			group := s.updated.PopFront(part)
			s.groupStates[group].updated = false
			s.chosen = append(s.chosen, group)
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
		s.out.AppendGroup(&s.groups.Keys, group)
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

// outputKeys gives a row for each included key of the chosen groups.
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
		for i, col := range s.intake.Plain {
			s.out.Plain[i].AppendAll(&rows.Cols[col])
		}
		s.set.ResultsFor(rows, s.slots, s.out.Results)
		s.describe(s.slots, cause)
	}
}

func (s *section) sortByPlace(keys []int32) {
	slices.SortFunc(keys, func(a, b int32) int { return cmp.Compare(s.states[a].place, s.states[b].place) })
}

// gather returns the kept columns of some keys, until the next call.
func (s *section) gather(keys []int32) *column.Batch {
	s.gathered.ResetLike(s.latest)
	for _, col := range s.keptColumns {
		s.gathered.Cols[col].Gather(&s.latest.Cols[col], keys)
	}
	return &s.gathered
}
