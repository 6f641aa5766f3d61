package aggregate

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/row"
)

// Selector is Siddhi's selection. A current row enters its group's aggregates, an
// expired row leaves them, and a reset clears all groups. With aggregates or groups,
// a step gives the last row of each group that is of a wanted kind and passes having.
type Selector struct {
	Selection
	Removal Removal
	Kinds   row.Kinds // that are wanted
	Purge   int64     // how long a group may be idle, or 0
	// EnterLast is for a window whose steps end with the arrival, even one that expires itself. Such
	// a row comes as current and then expired, and counts as current once it has left the aggregates.
	EnterLast bool
}

type selector struct {
	Selector
	ctx    operators.Context
	intake *Intake
	out    *Output
	plain  []int // the places of Output.Plain in the evaluated rows

	collapses bool         // a step gives one row for each group
	remembers bool         // groups outlive their step
	lasting   bool         // and their rows
	keys      *column.Keys // nil without group by, where the slot is the partition
	groups    []group
	active    column.Lists // by partition: the groups that have rows
	set       *Set
	purger    operators.Purger

	slots, picks, wanted, shifted, emptied []int32
	view                                   column.Batch
	reordered                              column.Batch
}

type group struct {
	rows   int64 // entered less left
	pick   int32 // scratch: where in picks it was last put
	listed bool  // scratch: it is in emptied
}

// New returns the operator.
func (def Selector) New(ctx operators.Context) (operators.Operator, error) {
	s := &selector{Selector: def, ctx: ctx, set: NewSet(def.Calls, def.Removal, ctx.Env()), lasting: Lasting(def.Calls)}
	s.remembers = len(def.Calls) > 0
	s.collapses = s.remembers || len(def.GroupBy) > 0
	if len(def.GroupBy) > 0 {
		s.keys = column.NewKeys(Types(def.GroupBy))
		s.purger = operators.Purger{Idle: operators.Idle{Period: def.Purge}, Ctx: ctx, Keys: s.keys, Forget: s.purge}
	}
	var err error
	if s.intake, err = s.NewIntake(ctx); err != nil {
		return nil, err
	}
	s.intake.RejectsOnce = def.Removal != Unmatched || !def.Kinds.Has(column.Expired)
	if s.out, err = s.NewOutput(ctx); err != nil {
		return nil, err
	}
	for _, col := range s.Plain() {
		s.plain = append(s.plain, s.intake.Input[col])
	}
	if s.picksLate() {
		s.out.thin = s.lastPassing
	}
	return s, nil
}

// picksLate reports whether the last row of a group is known only after having.
func (s *selector) picksLate() bool { return s.collapses && s.Having != nil }

func (s *selector) Push(_ int, b *column.Batch) {
	in := s.intake.Eval(b)
	if in.Len() == 0 {
		return
	}
	s.purger.Sweep()
	slots := s.slotsOf(in)
	s.wanted = s.wanted[:0]
	for row := range in.Meta {
		if s.Kinds.Has(in.Meta[row].Kind) {
			s.wanted = append(s.wanted, int32(row))
		}
	}
	if s.EnterLast && s.Kinds == row.CurrentRows {
		s.wantAfterLeaving(in.Meta)
	}
	picks := s.wanted
	if s.collapses && !s.picksLate() {
		picks = s.lastOfGroups(in.Meta, s.wanted, slots)
	}
	if s.remembers {
		s.aggregate(in, slots, picks)
	}
	s.describe(in, picks)
	s.out.Emit()
	s.freeEmpty(slots)
}

// wantAfterLeaving takes, for each wanted row that expires in its own step, the expired copy.
func (s *selector) wantAfterLeaving(metas []column.Meta) {
	for i, at := range s.wanted {
		if next := int(at) + 1; next < len(metas) && metas[at].Step != 0 && metas[next].Step == metas[at].Step {
			s.wanted[i]++
		}
	}
}

func (s *selector) slotsOf(in *column.Batch) []int32 {
	if s.keys != nil {
		s.slots = s.keys.Slots(in, s.intake.GroupBy)
	} else {
		s.slots = s.slots[:0]
		slots := column.Extend(&s.slots, in.Len())
		for row := range slots {
			slots[row] = in.Meta[row].Part
		}
	}
	if s.collapses {
		column.At(&s.groups, slices.Max(s.slots))
	}
	return s.slots
}

// lastOfGroups keeps, of the rows of each step, the last of each group, in the place of its first.
func (s *selector) lastOfGroups(metas []column.Meta, rows, slots []int32) []int32 {
	picks := s.picks[:0]
	start, step := 0, uint32(0)
	for _, row := range rows {
		if metas[row].Step != step || step == 0 {
			start, step = len(picks), metas[row].Step
			picks = append(picks, row)
			continue
		}
		// The first pick of a step is looked at apart, so that a step of one row touches no group.
		slot, at := slots[row], start
		if slots[picks[start]] != slot {
			at = int(s.groups[slot].pick)
		}
		if at >= start && at < len(picks) && slots[picks[at]] == slot {
			picks[at] = row
		} else {
			s.groups[slot].pick, picks = int32(len(picks)), append(picks, row)
		}
	}
	s.picks = picks
	return picks
}

func (s *selector) lastPassing(b *column.Batch, rows []int32) []int32 {
	s.shifted = s.shifted[:0]
	for row := range b.Len() {
		s.shifted = append(s.shifted, s.slots[s.wanted[s.out.source(row)]])
	}
	return s.lastOfGroups(b.Meta, rows, s.shifted)
}

// aggregate applies the rows, and appends to the output the results after each of the picks.
func (s *selector) aggregate(in *column.Batch, slots, picks []int32) {
	wanted, inOrder := picks, slices.IsSorted(picks)
	if !inOrder {
		s.wanted = append(s.wanted[:0], picks...)
		wanted = s.wanted
		slices.Sort(wanted)
	}
	for from, rest := 0, wanted; from < in.Len(); {
		if meta := in.Meta[from]; meta.Kind == column.Reset {
			s.noteEmpty(slots[from])
			for s.active.Len(meta.Part) > 0 {
				s.restart(s.active.PopFront(meta.Part))
			}
			from++
			continue
		}
		to, emptied := s.count(in.Meta, slots, from)
		for s.shifted = s.shifted[:0]; len(rest) > 0 && int(rest[0]) < to; rest = rest[1:] {
			s.shifted = append(s.shifted, rest[0]-int32(from))
		}
		s.set.Run(s.view.View(in, from, to), slots[from:to], s.shifted, s.out.Results)
		s.out.Note(s.set)
		if emptied {
			s.set.Restart(slots[to-1])
		}
		from = to
	}
	if !inOrder {
		s.reorder(wanted, picks)
	}
}

// count follows how many rows each group has, up to the next reset. Where rows may leave that
// never entered, it also stops once a group is empty, which must then lose what they left.
func (s *selector) count(metas []column.Meta, slots []int32, from int) (to int, emptied bool) {
	for row := from; row < len(slots); row++ {
		meta, slot := &metas[row], slots[row]
		if meta.Kind == column.Reset {
			return row, false
		}
		g := &s.groups[slot]
		if g.rows == 0 {
			s.active.PushBack(meta.Part, slot)
		}
		g.rows += 1 - 2*column.BoolWord(meta.Kind == column.Expired)
		if s.purger.Period > 0 {
			s.purger.Seen(slot)
		}
		if g.rows == 0 {
			s.active.Remove(meta.Part, slot)
			if s.noteEmpty(slot); s.Removal == Unmatched {
				return row + 1, true
			}
		}
	}
	return len(slots), false
}

// reorder puts the results, which are those of the sorted rows, in the order of picks.
func (s *selector) reorder(sorted, picks []int32) {
	s.shifted = s.shifted[:0]
	var failures []error
	for i, row := range picks {
		at, _ := slices.BinarySearch(sorted, row)
		s.shifted = append(s.shifted, int32(at))
		if at < len(s.out.failures) {
			*column.At(&failures, i) = s.out.failures[at]
		}
	}
	s.out.failures = failures
	s.reordered.ResetLike(&column.Batch{Cols: s.out.Results})
	column.GatherColumns(s.reordered.Cols, s.out.Results, s.shifted)
	for i := range s.out.Results {
		s.out.Results[i], s.reordered.Cols[i] = s.reordered.Cols[i], s.out.Results[i]
	}
}

// describe appends to the output all but the results of the picks.
func (s *selector) describe(in *column.Batch, picks []int32) {
	for i, col := range s.plain {
		s.out.Plain[i].Gather(&in.Cols[col], picks)
	}
	for i, col := range s.intake.GroupBy {
		s.out.GroupBy[i].Gather(&in.Cols[col], picks)
	}
	metas := column.Extend(&s.out.Meta, len(picks))
	for i, row := range picks {
		metas[i] = in.Meta[row]
	}
}

func (s *selector) restart(slot int32) {
	s.groups[slot].rows = 0
	s.set.Restart(slot)
	s.noteEmpty(slot)
}

func (s *selector) noteEmpty(slot int32) {
	if g := &s.groups[slot]; s.keys != nil && !s.lasting && !g.listed {
		g.listed, s.emptied = true, append(s.emptied, slot)
	}
}

// freeEmpty comes after a batch, since later rows of it may have had the same slots.
func (s *selector) freeEmpty(slots []int32) {
	if s.keys != nil && !s.remembers {
		for _, slot := range slots {
			s.noteEmpty(slot)
		}
	}
	if len(s.emptied) == 0 {
		return
	}
	operators.ShrinkIfSparse(s.ctx, s.keys) // first, so that a table which fills again each batch stays
	for _, slot := range s.emptied {
		if s.groups[slot].listed = false; s.groups[slot].rows == 0 {
			s.drop(s.keys.Part(slot), slot)
		}
	}
	s.emptied = s.emptied[:0]
}

func (s *selector) drop(part, slot int32) {
	g := column.At(&s.groups, slot)
	if g.rows != 0 {
		s.active.Remove(part, slot)
	}
	*g = group{}
	s.set.Reset(slot)
	if s.keys != nil {
		s.purger.Remove(slot)
		s.keys.Delete(slot)
	}
}

// purge spares a group whose rows are yet to expire. That will touch it again.
func (s *selector) purge(slot int32) {
	if s.Removal == Never || s.groups[slot].rows == 0 {
		s.drop(s.keys.Part(slot), slot)
	}
}

func (s *selector) Timer(part int32) { s.purger.Timer(part) }

func (s *selector) Forget(part int32) {
	if s.keys == nil {
		s.drop(part, part)
		return
	}
	for slot := range s.keys.In(part) {
		s.drop(part, slot)
	}
}

func (s *selector) Report() operators.Status {
	status := operators.Status{Bytes: s.set.Bytes() + 16*len(s.groups) + s.active.Bytes()}
	if s.keys != nil {
		status.Rows, status.Bytes = s.keys.Len(), status.Bytes+s.keys.Bytes()
	}
	return status
}

func (s *selector) Save(e *column.Encoder) {
	save := func(slot int32) {
		e.Int(column.At(&s.groups, slot).rows)
		s.set.Save(e, slot)
	}
	if s.keys == nil {
		operators.SavePartitions(s.ctx, e, save)
		return
	}
	s.keys.Save(e, save)
	s.purger.Save(e, s.keys)
}

func (s *selector) Load(d *column.Decoder) {
	load := func(part, slot int32) {
		g := column.At(&s.groups, slot)
		if g.rows = d.Int(); g.rows != 0 {
			s.active.PushBack(part, slot)
		}
		s.set.Load(d, slot)
	}
	if s.keys == nil {
		operators.LoadPartitions(d, func(part int32) { load(part, part) })
		return
	}
	s.keys.Load(d, func(slot int32) { load(s.keys.Part(slot), slot) })
	s.purger.Load(d, s.keys)
}
