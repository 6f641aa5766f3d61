package join

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// held is what a join knows of a row beside its cells.
type held struct {
	time  int64
	seq   int64 // the place among all arrivals, from 1; 0 once the row is gone
	slot  int32
	next  int32 // the next row of its key and side
	part  int32 // in an equi join
	waits bool  // it has not come out yet, so to lose it is to reject it
}

// side holds the rows of one input.
type side struct {
	Side
	stored     []int // the columns in store
	places     []int // of the Output columns in store
	store      *column.Store
	heldSchema column.Schema
	rows       []held // by handle

	// With queued, the rows that are kept are also in arrivals. With a patience
	// too, each is due that much clock time after it came.
	queued   bool
	patience int64
	arrivals column.Queues

	// The batch being taken, with the handle, slot and time of each row.
	batch   *column.Batch
	handles []int32
	slots   []int32
	times   []int64
	taken   int
	sound   bool // no key or time is null

	view  column.Batch // scratch
	clock []int64      // scratch

	// These are made once, so that a rejection allocates nothing.
	arrivingRow, heldRow operators.Row
	rejected             int32 // the handle that heldRow reads
}

// init prepares the side to store the given columns and those of the output.
func (s *side) init(spec Side, stored []int) {
	s.Side, s.stored = spec, slices.Clone(stored)
	for _, col := range spec.Output {
		if !slices.Contains(s.stored, col) {
			s.stored = append(s.stored, col)
		}
		s.places = append(s.places, slices.Index(s.stored, col))
	}
	s.heldSchema = spec.Schema.Pick(s.stored)
	s.store = column.NewStore(s.heldSchema)
	s.arrivingRow = func(col int) column.Value { return s.batch.Cols[col].Value(s.taken - 1) }
	s.heldRow = func(col int) column.Value { return s.store.Value(s.rejected, col) }
}

// expireAfter makes kept rows due after some clock time, unless that is 0.
func (s *side) expireAfter(patience int64) {
	s.queued, s.patience = s.queued || patience > 0, patience
}

// admit stores a whole batch at once, which costs less than picking the rows that stay.
func (s *side) admit(b *column.Batch, keys *column.Keys, now int64) {
	s.batch, s.taken = b, 0
	s.handles = s.store.AddAll(s.view.Pick(b, s.stored))
	column.At(&s.rows, slices.Max(s.handles))

	if s.Time == NoTime {
		s.clock = s.clock[:0]
		s.times = column.Extend(&s.clock, b.Len())
		for row := range s.times {
			s.times[row] = now
		}
	} else {
		s.times = b.Cols[s.Time].Words
	}

	if s.sound = s.isSound(b); s.sound {
		s.slots = append(s.slots[:0], keys.Slots(b, s.Key)...)
	}
}

// isSound reports whether no key or time of a batch is null.
func (s *side) isSound(b *column.Batch) bool {
	hasNulls := func(col int) bool { return col != NoTime && slices.Contains(b.Cols[col].Nulls, true) }
	return !hasNulls(s.Time) && !slices.ContainsFunc(s.Key, hasNulls)
}

// release gives a row up. Its cells, time and slot last until the end of the call.
func (s *side) release(handle int32) {
	s.rows[handle].seq = 0
	s.store.Release(handle)
}

// gather appends the output columns of some rows to dst.
func (s *side) gather(dst []column.Vector, handles []int32) {
	for i, place := range s.places {
		s.store.GatherColumn(&dst[i], place, handles)
	}
}

// chain links the rows of one key and side, oldest first, through held.next.
type chain struct{ first, last int32 }

func (c *chain) empty() bool { return c.first == column.NoRow }

func (c *chain) push(rows []held, handle int32) {
	rows[handle].next = column.NoRow
	if c.empty() {
		c.first = handle
	} else {
		rows[c.last].next = handle
	}
	c.last = handle
}

// keyState fits half a cache line, so that a row of a rare key costs one miss.
type keyState struct {
	rows   [2]chain // by port
	newest [2]int64 // by port, in joins that check the order within a key
}

var newKey = keyState{rows: [2]chain{{first: column.NoRow}, {first: column.NoRow}}, newest: [2]int64{dawn, dawn}}
