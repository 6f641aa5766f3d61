package section

import "github.com/freshet-sql/freshet/internal/data/column"

// bulk applies a run of rows whose keys are known, a column at a time. Each row becomes
// two changes to the aggregates: its key's old row leaves, and it enters.
type bulk struct {
	changes column.Batch // scratch: two for each row
	groups  []int32      // scratch: by change
	wanted  []int32      // 1, 3, 5 and so on: the changes after which a row has been applied
}

// newBulk returns nil unless a row does nothing to the section but replace its key's last.
func (s *section) newBulk() *bulk {
	switch s.Trigger.When {
	case EventInterval, KeyCount:
		return nil
	case PerRow:
		if s.givesKeys || len(s.Columns) == 0 {
			return nil
		}
	}
	if len(s.GroupBy) > 0 || s.Where != nil || s.leaders != nil || s.UpdatedGroupsOnly || s.Purge > 0 {
		return nil
	}
	return &bulk{changes: *column.NewBatch(s.intake.Schema)}
}

// takeAll applies the rows of new keys one by one, and the runs between them in bulk.
func (s *section) takeAll(in *column.Batch) {
	slots := s.keys.Slots(in, s.keyColumns)
	from := 0
	for row, slot := range slots {
		if int(slot) < len(s.states) && s.states[slot].known {
			continue
		}
		s.replace(in, from, slots[from:row])
		s.put(slot, in, row)
		s.afterRow(in.Meta[row])
		from = row + 1
	}
	s.replace(in, from, slots[from:])
}

// replace applies the rows of in that begin at from and have the given slots.
func (s *section) replace(in *column.Batch, from int, slots []int32) {
	if len(slots) == 0 {
		return
	}
	b := s.bulk
	b.reserve(len(slots))
	to := from + len(slots)
	perRow := s.Trigger.When == PerRow
	for i, slot := range slots {
		k := &s.states[slot]
		b.groups[2*i], b.groups[2*i+1] = k.group, k.group
		b.changes.Meta[2*i].ID, b.changes.Meta[2*i+1].ID = k.place, k.place
		if !perRow {
			s.noteRow(k, slot, in, from+i)
		} else if s.table != nil { // No row stays pending, and each gives its own time.
			s.table.put(slot, s.inputOf(in), from+i, false)
		}
	}
	for _, col := range s.keptColumns {
		exchange(&b.changes.Cols[col], &s.latest.Cols[col], in.Cols[col].Slice(from, to), slots)
	}
	if !perRow {
		s.set.Run(&b.changes, b.groups[:2*len(slots)], nil, s.out.Results)
		return
	}
	s.set.Run(&b.changes, b.groups[:2*len(slots)], b.wanted[:len(slots)], s.out.Results)
	s.out.Note(s.set)
	s.out.Meta = append(s.out.Meta, in.Meta[from:to]...)
	if s.Time == NoTime {
		s.out.Extras[0].Repeat(column.Value{Word: s.ctx.Now()}, len(slots))
	} else {
		s.out.Extras[0].Words = append(s.out.Extras[0].Words, in.Cols[s.timeColumn].Words[from:to]...)
	}
	s.out.EndRows()
}

func (b *bulk) reserve(rows int) {
	for len(b.wanted) < rows {
		b.wanted = append(b.wanted, int32(len(b.groups)+1))
		b.groups = append(b.groups, 0, 0)
		b.changes.Meta = append(b.changes.Meta, column.Meta{Kind: column.Expired}, column.Meta{})
	}
}

// exchange puts each new cell in latest at its slot, and lists in changes the old cell and then the new.
func exchange(changes, latest *column.Vector, cells column.Vector, slots []int32) {
	changes.Resize(2 * len(slots))
	if cells.Type.InTexts() || cells.MayHaveNulls() || latest.MayHaveNulls() {
		for row, slot := range slots {
			changes.Set(2*row, latest.Value(int(slot)))
			changes.Set(2*row+1, cells.Value(row))
			latest.Set(int(slot), cells.Value(row))
		}
		return
	}
	pairs := changes.Words
	kept := latest.Words
	for row, word := range cells.Words {
		cell := &kept[slots[row]]
		pairs[2*row], pairs[2*row+1] = *cell, word
		*cell = word
	}
}
