package section

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// declareState leaves out the aggregates, which follow from the rows, except those that outlast them.
func (s *section) declareState() {
	byPartition := s.ctx.State().ByPartition()
	s.parts.Declare(byPartition, "progress")
	s.touched.DeclareIndex(byPartition.Single(), "touched partitions", byPartition)
	state.DeclareValue(byPartition, "arrivals", &s.arrivals)

	s.groups = state.NewKeys(byPartition, "groups", aggregate.Types(s.GroupBy))
	s.groupStates.Declare(s.groups.Scope(), "status")
	s.set.DeclareLasting(s.groups.Scope())

	s.keys = state.NewKeys(byPartition, "keys", aggregate.Types(s.Keys))
	s.states.Declare(s.keys.Scope(), "status", state.RefersTo("group", s.groups.Scope()))
	s.declareLatest()
	s.purger = operators.Purger{Idle: operators.Idle{Period: s.Purge}, Ctx: s.ctx, Keys: &s.keys.Keys, Forget: s.drop}
	s.purger.Declare(s.keys.Scope(), "idle")

	s.hold.declare(byPartition, s.intake.Schema, s.keys.Types())
	if s.filter != nil {
		s.filter.set.DeclareLasting(byPartition.Under("where"))
	}
	if s.Named {
		s.table = newTable(s.keys.Scope(), byPartition, s.Input)
	}
	byPartition.Derived(state.SizedBy(s.derivedBytes))
	byPartition.AfterLoad(s.rebuild)
}

// declareLatest makes each kept column of latest a piece of its own.
func (s *section) declareLatest() {
	s.latest = column.NewBatch(s.intake.Schema)
	for _, col := range s.keptColumns {
		field := s.intake.Schema[col]
		cells := new(state.Cells)
		cells.Declare(s.keys.Scope().Under("latest"), field.Name, column.Schema{{Name: "value", Type: field.Type}})
		cells.Cols = s.latest.Cols[col : col+1]
	}
}

func (s *section) derivedBytes() int {
	total := column.SliceBytes(s.latest.Meta) + s.members.Bytes() + s.updated.Bytes()
	if s.leaders != nil {
		total += bytesPerLeader * s.keys.Len()
	}
	return total
}

func (s *section) rebuild() {
	for part := s.touched.First(0); part != column.NoSlot; part = s.touched.Next(part) {
		s.parts.At(part).touched = true
	}
	for part := range s.ctx.Partitions() {
		held := s.hold.copyOut(column.Meta{Part: part})
		s.hold.keys.Slots(held, s.keyColumns)
		for group := range s.groups.In(part) {
			if s.groupStates[group].updated {
				s.updated.PushBack(part, group)
			}
		}
		for slot := range s.keys.In(part) {
			s.rebuildKey(part, slot)
		}
	}
}

func (s *section) rebuildKey(part, slot int32) {
	k := &s.states[slot]
	k.known = true
	column.At(&s.latest.Meta, slot).ID = k.place
	s.members.PushBack(k.group, slot)
	if s.table != nil {
		s.table.keep(slot, s.table.handles[slot])
	}
	included := k.included
	k.included = false // it is in no aggregate yet
	s.enter(part, slot, included)
}
