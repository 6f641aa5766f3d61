package join

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

// What a join stores is its keys and, for each side, a list of the kept rows. Chains, queues and
// the engines' indexes are not stored: loading keeps every row again, in the order of arrival.

// keptRow is a row as it is stored.
type keptRow struct {
	handle int32 `state:"row"`
	slot   int32 `state:"key"`
	time   int64 `state:"time"`
	order  int64 `state:"order"` // among the kept rows of both sides, from 1
	since  int64 `state:"since"` // the clock when it was kept
	waits  bool  `state:"waits"`
}

// keptRows carries the list of one side to or from its piece. It is empty at all other times.
type keptRows []keptRow

func (k *keptRows) Bytes() int  { return 0 }
func (k *keptRows) Clear(int32) { *k = nil }

func (k *keptRows) AppendItems(dst []keptRow, _ int32) []keptRow {
	dst = append(dst, *k...)
	*k = nil
	return dst
}

func (k *keptRows) AddItem(_ int32, row keptRow) { *k = append(*k, row) }

func (j *join) declare(spec Spec) {
	byPartition, single := j.ctx.State().ByPartition(), j.ctx.State().Single()
	j.keys = state.NewKeys(byPartition, "keys", spec.keyTypes())
	j.idleKeys.Declare(byPartition, "idle keys", j.keys.Scope())

	var kept [2]keptRows
	for port := range j.sides {
		s, scope := &j.sides[port], single.Under(sideNames[port])
		s.store = state.NewRows(scope, "rows", s.storedSchema)
		state.DeclareCollection(scope, "kept", &kept[port],
			state.RefersTo("row", s.store.Scope()), state.RefersTo("key", j.keys.Scope()))
	}
	single.BeforeSave(func() {
		j.deleteEmptyKeys()
		kept = j.listKept()
	})
	single.AfterLoad(func() {
		j.keepAgain(kept)
		kept = [2]keptRows{}
	})
	single.Derived(state.SizedBy(j.indexBytes))
}

func (j *join) listKept() [2]keptRows {
	refs := j.appendSide(nil, Right)
	refs = j.appendSide(refs, Left)
	sortByArrival(refs)
	var kept [2]keptRows
	for i, r := range refs {
		s := &j.sides[r.port]
		row := &s.rows[r.handle]
		since := s.store.Stamp(r.handle)
		if s.queued {
			since = s.queue.Since(r.handle)
		}
		kept[r.port] = append(kept[r.port],
			keptRow{handle: r.handle, slot: row.slot, time: row.time, order: int64(i + 1), since: since, waits: row.waits})
	}
	return kept
}

func (j *join) keepAgain(kept [2]keptRows) {
	type sidedRow struct {
		keptRow
		port int
	}
	var all []sidedRow
	for port, rows := range kept {
		for _, row := range rows {
			all = append(all, sidedRow{row, port})
		}
	}
	slices.SortStableFunc(all, func(a, b sidedRow) int { return cmp.Compare(a.order, b.order) })

	j.growKeyed()
	for _, r := range all {
		row := column.At(&j.sides[r.port].rows, r.handle)
		if row.arrival != released {
			panic("a row is kept twice") // which the engine reports as damage
		}
		j.arrivals++
		j.now = r.since
		*row = rowState{time: r.time, arrival: j.arrivals, slot: r.slot, waits: r.waits}
		j.engine.keep(r.port, r.handle)
	}
}

func (j *join) indexBytes() int {
	total := column.SliceBytes(j.keyed)
	for port := range j.sides {
		total += column.SliceBytes(j.sides[port].rows) + j.sides[port].queue.Bytes()
	}
	return total
}

// timeField stores one time for each slot, wherever the operator has it. minTime is left out.
type timeField func(slot int32) *int64

func declareTime(owner state.Scope, name string, field timeField) {
	state.DeclareCollection(owner, name, field)
}

func (f timeField) Bytes() int                     { return 0 }
func (f timeField) AddItem(slot int32, time int64) { *f(slot) = time }
func (f timeField) Clear(slot int32)               { *f(slot) = minTime }

func (f timeField) AppendItems(dst []int64, slot int32) []int64 {
	if *f(slot) == minTime {
		return dst
	}
	return append(dst, *f(slot))
}
