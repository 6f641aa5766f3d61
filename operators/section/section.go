// Package section has the cross-section, which holds the latest row of each key
// and runs a select list over those rows whenever its trigger says.
//
// A new row takes its key's old one out of the aggregates and enters them itself,
// so a calculation costs what it emits, not what the section holds. The exception
// is a where that reads aggregates or the section's time, which must test every key anew.
//
// This package is part of the engine. Programs use the root package, freshet.
package section

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// NoTime is the Time of a section that goes by the clock.
const NoTime = -1

// Definition is a cross-section. The one Extra of its Selection is the section's time.
// A Selection without Columns calculates nothing.
type Definition struct {
	aggregate.Selection
	Keys    []*scalar.Expr // over Input
	Time    int            // a column of Input, or NoTime
	Trigger Trigger

	// Where picks the keys that a calculation uses. It reads the columns of Input, the
	// section's time, and then the results of WhereCalls over the whole section. It may be nil.
	Where      *scalar.Expr
	WhereCalls []*aggregate.Call

	UpdatedGroupsOnly bool
	Named             bool  // its rows are read as a table
	Purge             int64 // how long a key may be idle, or 0
}

// perKey reports whether a calculation gives a row for each key, not for each group.
func (d *Definition) perKey() bool {
	return len(d.Plain()) > 0 || slices.ContainsFunc(d.Calls, func(c *aggregate.Call) bool { return c.PerRow })
}

// retests reports whether Where can change its mind about a row.
func (d *Definition) retests() bool {
	return d.Where != nil && !d.isOfRow(d.Where)
}

// isOfRow reports whether an expression depends on nothing but a key's own row.
func (d *Definition) isOfRow(e *scalar.Expr) bool {
	return !e.Volatile() && !slices.ContainsFunc(e.Columns(), func(col int) bool { return col >= len(d.Input) })
}

type section struct {
	Definition
	ctx    operators.Context
	intake *aggregate.Intake
	out    *aggregate.Output

	// These are places in the evaluated rows.
	keyColumns, plain, keptColumns []int
	timeColumn, passesColumn       int

	keys    *column.Keys
	states  []keyState
	latest  *column.Batch // by key: the keptColumns of its row, and in Meta.ID its place
	arrived int64         // the last place given to a key or a group

	groups      *column.Keys
	groupStates []groupState
	members     column.Lists // by group: its keys
	updated     column.Lists // by partition: groups, if only those are emitted
	set         *aggregate.Set

	parts   []progress
	touched []int32 // the partitions that the open batch has brought rows
	hold    hold
	purger  operators.Purger

	filter  *filter  // nil unless Where retests
	leaders *leaders // nil unless the selection is a top N
	table   *table   // nil unless Named
	bulk    *bulk    // nil unless rows can be applied many at a time

	givesKeys           bool
	chosen, rows, slots []int32      // scratch
	gathered            column.Batch // scratch
}

type keyState struct {
	known    bool
	included bool // in its group's aggregates
	group    int32
	round    int64 // of the calculation that first sees its row
}

type groupState struct {
	place    int64
	included int
	updated  bool
}

// New returns the operator.
func (d Definition) New(ctx operators.Context) (operators.Operator, error) {
	s := &section{
		Definition: d, ctx: ctx, givesKeys: d.perKey(), passesColumn: -1,
		keys: column.NewKeys(aggregate.Types(d.Keys)), groups: column.NewKeys(aggregate.Types(d.GroupBy)),
		set: aggregate.NewSet(d.Calls, aggregate.AnyOrder, ctx.Env()),
	}
	s.purger = operators.Purger{Idle: operators.Idle{Period: d.Purge}, Ctx: ctx, Keys: s.keys, Forget: s.drop}
	err := s.compile()
	if err == nil {
		s.out, err = d.NewOutput(ctx)
	}
	if err != nil {
		return nil, err
	}
	s.latest = column.NewBatch(s.intake.Schema)
	s.hold = hold{rows: column.NewStore(s.intake.Schema), keys: column.NewKeys(s.keys.Types()), released: column.NewBatch(s.intake.Schema)}
	if d.Named {
		s.table = &table{store: column.NewStore(d.Input)}
	}
	s.bulk = s.newBulk()
	return s, nil
}

// compile sets up what is evaluated for each row, and which of it a key keeps.
func (s *section) compile() (err error) {
	var tested []*scalar.Expr
	if s.retests() {
		tested = aggregate.Arguments(s.WhereCalls)
	} else if s.Where != nil {
		tested = []*scalar.Expr{s.Where}
	}
	ranked := s.rankedBy()
	if s.intake, err = s.NewIntake(s.ctx, slices.Concat(s.Keys, tested, ranked)...); err != nil {
		return err
	}
	in := s.intake
	s.keyColumns = in.More[:len(s.Keys)]
	testedColumns, rankedColumns := in.More[len(s.Keys):][:len(tested)], in.More[len(s.Keys)+len(tested):]
	for _, col := range s.Plain() {
		s.plain = append(s.plain, in.Input[col])
	}
	if s.Time != NoTime {
		s.timeColumn = in.Input[s.Time]
	}
	s.keptColumns = slices.Concat(column.Sequence(len(aggregate.Arguments(s.Calls))), s.plain, rankedColumns)
	if len(ranked) > 0 {
		s.leaders = s.newLeaders(rankedColumns)
	}
	if s.retests() {
		s.keptColumns = slices.Concat(s.keptColumns, testedColumns, in.Input)
		s.filter, err = s.newFilter(len(in.Schema) - len(tested) - len(ranked))
	} else if s.Where != nil {
		s.passesColumn = testedColumns[0]
	}
	slices.Sort(s.keptColumns)
	s.keptColumns = slices.Compact(s.keptColumns)
	return err
}

// apply makes a row the latest of its key.
func (s *section) apply(in *column.Batch, row int) {
	s.put(s.keys.Slot(in, s.keyColumns, row), in, row)
}

func (s *section) put(slot int32, in *column.Batch, row int) {
	part, k := in.Meta[row].Part, s.reserve(slot)
	group := k.group
	if !k.known || len(s.GroupBy) > 0 {
		group = s.groups.Slot(in, s.intake.GroupBy, row)
	}
	if k.known {
		s.withdraw(part, slot)
		if k.group != group {
			s.leave(part, slot)
			s.join(slot, group)
		}
	} else {
		s.latest.Meta[slot].ID = s.nextPlace()
		s.join(slot, group)
	}
	for _, col := range s.keptColumns {
		s.latest.Cols[col].Set(int(slot), in.Cols[col].Value(row))
	}
	s.enter(part, slot, s.filter == nil && (s.passesColumn < 0 || in.Cols[s.passesColumn].Value(row).True()))
	s.markUpdated(part, group)
	s.notice(k, slot, in, row)
	s.purger.Seen(slot)
}

// notice does what every applied row needs, beside the work on aggregates and groups.
func (s *section) notice(k *keyState, slot int32, in *column.Batch, row int) {
	p := &s.parts[in.Meta[row].Part]
	if !k.known || k.round != p.round {
		s.markPending(in.Meta[row].Part, p)
	}
	if s.table != nil {
		s.table.put(slot, s.inputOf(in), row, !k.known)
	}
	k.known, k.round = true, p.round
	if s.Time != NoTime {
		p.time = in.Cols[s.timeColumn].Words[row]
	}
}

// inputOf returns the columns that evaluated rows came with.
func (s *section) inputOf(in *column.Batch) *column.Batch {
	s.table.view.Cols, s.table.view.Meta = in.Cols[s.intake.Input[0]:][:len(s.Input)], in.Meta
	return &s.table.view
}

func (s *section) reserve(slot int32) *keyState {
	if missing := int(slot) + 1 - len(s.states); missing > 0 {
		column.At(&s.latest.Meta, slot)
		for _, col := range s.keptColumns {
			s.latest.Cols[col].Repeat(column.Value{}, missing)
		}
	}
	return column.At(&s.states, slot)
}

func (s *section) nextPlace() int64 {
	s.arrived++
	return s.arrived
}

func (s *section) join(slot, group int32) {
	if g := column.At(&s.groupStates, group); s.members.Len(group) == 0 {
		g.place = s.nextPlace()
	}
	s.states[slot].group = group
	s.members.PushBack(group, slot)
}

// leave takes a withdrawn key out of its group, and forgets the group if that empties it.
func (s *section) leave(part, slot int32) {
	group := s.states[slot].group
	if s.members.Remove(group, slot); s.members.Len(group) > 0 {
		s.markUpdated(part, group)
		return
	}
	if s.groupStates[group].updated {
		s.updated.Remove(part, group)
	}
	s.groupStates[group] = groupState{}
	s.set.Reset(group)
	s.groups.Delete(group)
}

func (s *section) markUpdated(part, group int32) {
	if g := &s.groupStates[group]; s.UpdatedGroupsOnly && !g.updated {
		g.updated = true
		s.updated.PushBack(part, group)
	}
}

// enter puts a key's row in everything that is kept up to date.
func (s *section) enter(part, slot int32, included bool) {
	s.include(slot, included)
	if s.filter != nil {
		s.filter.set.AddRow(part, s.filter.arguments(s.latest), int(slot))
	}
	if s.leaders != nil {
		s.leaders.of(part).Set(slot)
	}
}

// withdraw undoes enter.
func (s *section) withdraw(part, slot int32) {
	s.include(slot, false)
	if s.filter != nil {
		s.filter.set.RemoveRow(part, s.filter.arguments(s.latest), int(slot))
	}
	if s.leaders != nil {
		s.leaders.of(part).Delete(slot)
	}
}

func (s *section) include(slot int32, included bool) {
	switch k := &s.states[slot]; {
	case included && !k.included:
		s.groupStates[k.group].included++
		s.set.AddRow(k.group, s.latest, int(slot))
	case !included && k.included:
		s.groupStates[k.group].included--
		s.set.RemoveRow(k.group, s.latest, int(slot))
	}
	s.states[slot].included = included
}

// drop takes a key out of the section.
func (s *section) drop(slot int32) {
	part := s.keys.Part(slot)
	s.withdraw(part, slot)
	s.leave(part, slot)
	if p := &s.parts[part]; s.states[slot].round == p.round {
		p.pending--
	}
	if s.table != nil {
		s.table.drop(slot)
	}
	for _, col := range s.keptColumns {
		s.latest.Cols[col].Set(int(slot), column.Value{})
	}
	s.states[slot] = keyState{}
	s.purger.Remove(slot)
	s.keys.Delete(slot)
}

func (s *section) empty(part int32) {
	for slot := range s.keys.In(part) {
		s.drop(slot)
	}
}

func (s *section) Forget(part int32) {
	s.empty(part)
	held := s.hold.copyOut(column.Meta{Part: part})
	for row := range held.Meta {
		s.reject(held, row, operators.Unmatched, "the partition was purged while the row was held")
	}
	s.hold.clear(part)
	if s.filter != nil {
		s.filter.set.Reset(part)
	}
	if p := column.At(&s.parts, part); p.touched {
		s.touched = slices.DeleteFunc(s.touched, func(other int32) bool { return other == part })
	}
	s.parts[part] = progress{}
}

func (s *section) Report() operators.Status {
	status := operators.Status{Rows: s.keys.Len() + s.hold.rows.Len()}
	status.Bytes = s.keys.Bytes() + s.groups.Bytes() + s.latest.Bytes() + s.set.Bytes() + s.members.Bytes() + s.hold.rows.Bytes() +
		48*len(s.states) + 24*len(s.groupStates)
	if s.table != nil {
		status.Bytes += s.table.store.Bytes()
	}
	for part := range s.ctx.Partitions() {
		p := column.At(&s.parts, part)
		if p.pending == 0 || len(s.Columns) == 0 {
			continue
		}
		if status.Waiting == 0 || p.since < status.WaitingSince {
			status.WaitingSince = p.since
		}
		status.Waiting, status.WaitingFor = status.Waiting+int(p.pending)+s.hold.lists.Len(part), s.Trigger.waitsFor()
	}
	return status
}
