// Package aggregate holds the one set of aggregate functions, and the operators
// that group rows for them: Siddhi's selector and the event-time windows.
//
// A [Binder] checks calls. A [Set] computes some calls for any number of groups, each
// a dense slot. Its user says up front how rows will leave, and gets the cheapest
// state that is correct for that. Sums are kept exactly, so a result depends only
// on the rows that are in the group, never on those that have been there.
//
// This package is part of the engine. Programs use the root package, freshet.
package aggregate

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// Removal says how rows leave a slot, other than all at once.
type Removal uint8

// The kinds of removal.
const (
	Never       Removal = iota
	OldestFirst         // within each slot
	// AnyOrder tells rows apart by Meta.ID. That is also their order for first,
	// to_array and the like.
	AnyOrder
	// Unmatched is AnyOrder where rows may leave that never entered, as in a Siddhi join.
	Unmatched
)

// Set computes some aggregate calls by slot. Every slot starts empty.
//
// Its methods take args, a batch whose first columns are the values of
// [Arguments], and append results to out, which has a vector for each call.
type Set struct {
	members  []member
	slots    int
	failures []scalar.Failure
}

type member struct {
	call  *Call
	first int // its first column in args
	state state
	in    input
	skip  []bool // scratch
}

// Arguments lists the expressions that a Set of these calls reads for each row.
func Arguments(calls []*Call) []*scalar.Expr {
	var all []*scalar.Expr
	for _, call := range calls {
		all = append(all, call.Args...)
	}
	return all
}

// Schema describes the results of the calls.
func Schema(calls []*Call) column.Schema {
	schema := make(column.Schema, len(calls))
	for i, call := range calls {
		schema[i] = column.Field{Name: call.Name, Type: call.Type}
	}
	return schema
}

// NewSet returns empty state for the calls. User aggregates run in env.
func NewSet(calls []*Call, removal Removal, env *scalar.Env) *Set {
	s := &Set{members: make([]member, len(calls))}
	first := 0
	for i, call := range calls {
		s.members[i] = member{call: call, first: first, state: call.newState(removal, env)}
		first += len(call.Args)
	}
	return s
}

func (s *Set) reach(slot int32) {
	if int(slot) >= s.slots {
		s.grow(int(slot) + 1)
	}
}

func (s *Set) grow(slots int) {
	s.slots = slots
	for i := range s.members {
		s.members[i].state.grow(slots)
	}
}

// Add adds each row of args to its slot.
func (s *Set) Add(args *column.Batch, slots []int32) {
	if len(slots) == 0 {
		return
	}
	s.reach(slices.Max(slots))
	for i := range s.members {
		m := &s.members[i]
		in := m.whole(args, len(slots))
		if fast, ok := m.state.(batchAdder); ok {
			fast.addAll(in, slots)
			continue
		}
		for row, slot := range slots {
			if !in.skips(row) {
				m.state.add(slot, in, row)
			}
		}
	}
}

// AddRow adds one row of args to a slot.
func (s *Set) AddRow(slot int32, args *column.Batch, row int) {
	s.reach(slot)
	for i := range s.members {
		if m := &s.members[i]; m.counts(m.view(args), row) {
			m.state.add(slot, &m.in, row)
		}
	}
}

// RemoveRow takes a row out of a slot. It has the values that it was added with.
func (s *Set) RemoveRow(slot int32, args *column.Batch, row int) {
	s.reach(slot)
	for i := range s.members {
		if m := &s.members[i]; !m.call.fn.forever && m.counts(m.view(args), row) {
			m.state.remove(slot, &m.in, row)
		}
	}
}

// Run takes the rows of args in order, removing those whose Meta.Kind is Expired
// and adding the others. After each of the wanted rows, which ascend, it appends
// the results of that row's slot.
func (s *Set) Run(args *column.Batch, slots, wanted []int32, out []column.Vector) {
	s.failures = s.failures[:0]
	if len(slots) == 0 {
		return
	}
	s.reach(slices.Max(slots))
	for i := range s.members {
		m := &s.members[i]
		in := m.whole(args, len(slots))
		if fast, ok := m.state.(runner); ok {
			fast.run(in, slots, wanted, &out[i])
			continue
		}
		next := 0
		for row, slot := range slots {
			switch {
			case in.skips(row):
			case !in.leaves(row):
				m.state.add(slot, in, row)
			case !m.call.fn.forever:
				m.state.remove(slot, in, row)
			}
			if next < len(wanted) && int(wanted[next]) == row {
				s.appendFor(m, slot, row, &out[i])
				next++
			}
		}
	}
}

// Result appends the results of a slot. No call may be PerRow.
func (s *Set) Result(slot int32, out []column.Vector) { s.Results([]int32{slot}, out) }

// Results is Result for each of the slots.
func (s *Set) Results(slots []int32, out []column.Vector) {
	s.failures = s.failures[:0]
	for _, slot := range slots {
		s.reach(slot)
	}
	for i := range s.members {
		for _, slot := range slots {
			value, err := s.members[i].state.result(slot)
			s.append(&out[i], value, err)
		}
	}
}

// ResultsFor appends, for each row of args, the results of its slot as that row
// sees them. It adds nothing. Only a PerRow call differs between rows of one slot.
func (s *Set) ResultsFor(args *column.Batch, slots []int32, out []column.Vector) {
	s.failures = s.failures[:0]
	if len(slots) == 0 {
		return
	}
	s.reach(slices.Max(slots))
	for i := range s.members {
		m := &s.members[i]
		m.view(args)
		var value column.Value
		var err error
		for row, slot := range slots {
			if m.call.PerRow {
				value, err = m.state.(prober).probe(slot, &m.in, row)
			} else if row == 0 || slot != slots[row-1] {
				value, err = m.state.result(slot)
			}
			s.append(&out[i], value, err)
		}
	}
}

func (s *Set) appendFor(m *member, slot int32, row int, out *column.Vector) {
	var value column.Value
	var err error
	if m.call.PerRow {
		value, err = m.state.(prober).probe(slot, &m.in, row)
	} else {
		value, err = m.state.result(slot)
	}
	s.append(out, value, err)
}

func (s *Set) append(out *column.Vector, value column.Value, err error) {
	if err != nil {
		s.failures = append(s.failures, scalar.Failure{Row: int32(out.Len()), Err: err})
		value = null
	}
	out.Append(value)
}

// Failures lists the results that the last Run, Result, Results or ResultsFor could
// not compute, by their place in out, where they are null. A place may repeat.
func (s *Set) Failures() []scalar.Failure { return s.failures }

// Reset empties a slot.
func (s *Set) Reset(slot int32) {
	s.reach(slot)
	for i := range s.members {
		s.members[i].state.reset(slot)
	}
}

// Restart empties a slot as the end of a window does: min_forever and max_forever stay.
func (s *Set) Restart(slot int32) {
	s.reach(slot)
	for i := range s.members {
		if m := &s.members[i]; !m.call.fn.forever {
			m.state.reset(slot)
		}
	}
}

// Lasting reports whether a slot still has a value once its rows have left.
func Lasting(calls []*Call) bool {
	return slices.ContainsFunc(calls, func(c *Call) bool { return c.fn.forever })
}

// Save writes the state of a slot.
func (s *Set) Save(e *column.Encoder, slot int32) {
	s.reach(slot)
	for i := range s.members {
		s.members[i].state.save(e, slot)
	}
}

// Load reads what Save wrote into an empty slot of a Set with the same calls and Removal.
func (s *Set) Load(d *column.Decoder, slot int32) {
	s.reach(slot)
	for i := range s.members {
		s.members[i].state.load(d, slot)
	}
}

// SaveLasting writes only what outlasts a slot's rows, for a user that adds those again after LoadLasting.
func (s *Set) SaveLasting(e *column.Encoder, slot int32) {
	s.reach(slot)
	for i := range s.members {
		if m := &s.members[i]; m.call.fn.forever {
			m.state.save(e, slot)
		}
	}
}

// LoadLasting reads what SaveLasting wrote.
func (s *Set) LoadLasting(d *column.Decoder, slot int32) {
	s.reach(slot)
	for i := range s.members {
		if m := &s.members[i]; m.call.fn.forever {
			m.state.load(d, slot)
		}
	}
}

// Bytes estimates the memory of all slots.
func (s *Set) Bytes() int {
	total := 0
	for i := range s.members {
		total += s.members[i].state.bytes()
	}
	return total
}

// view points the member's input at its columns of args.
func (m *member) view(args *column.Batch) *input {
	m.in.Cols, m.in.Meta = args.Cols[m.first:m.first+len(m.call.Args)], args.Meta
	return &m.in
}

// whole is view, and also works out which rows are skipped.
func (m *member) whole(args *column.Batch, rows int) *input {
	in := m.view(args)
	in.skip = nil
	masks := int(column.BoolWord(m.call.filtered))
	for i := range in.Cols[:m.call.strict] {
		if in.Cols[i].MayHaveNulls() {
			in.skip = in.Cols[i].Nulls
			masks++
		}
	}
	if masks > 1 || m.call.filtered {
		m.skip = m.skip[:0]
		for row := range rows {
			m.skip = append(m.skip, !m.counts(in, row))
		}
		in.skip = m.skip
	}
	return in
}

// counts reports whether a row passes the call's filter and has the values that it needs.
func (m *member) counts(in *input, row int) bool {
	for i := range in.Cols[:m.call.strict] {
		if in.Cols[i].IsNull(row) {
			return false
		}
	}
	return !m.call.filtered || in.Cols[len(in.Cols)-1].Value(row).True()
}
