package join

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// rowState is what a join knows of a row beside its cells.
type rowState struct {
	time    int64 // its event time, or the clock if its side has no time column
	arrival int64 // its place among the rows of both sides, from 1; or released
	slot    int32 // of its key
	next    int32 // the next row of its chain
	part    int32 // its partition, in an equi join
	waits   bool  // it has not come out yet, so to lose it is to reject it
}

// released is the arrival of a handle that has no row.
const released = 0

// side holds the rows of one input, and the batch of it that is being taken.
type side struct {
	Side
	stored       []int // the input columns that store has, in ascending order
	storedSchema column.Schema
	outputPlaces []int // of the Output columns in store
	store        *state.Rows
	rows         []rowState // by handle

	// If queued is set, the kept rows of each partition are also in queue, oldest first.
	// If timeout is above zero too, each times out that much clock time after it came.
	queued  bool
	timeout int64
	queue   column.Queues

	// The batch being taken, with the handle, slot and time of each row.
	batch   *column.Batch
	handles []int32
	slots   []int32 // only with noNulls
	times   []int64
	taken   int  // how many of its rows the engine has been given
	noNulls bool // no key or time is null

	view  column.Batch // scratch
	clock []int64      // scratch

	// These are made once, so that a rejection allocates nothing.
	arrivingRow operators.Row
	rejectedRow operators.Row
	rejected    int32 // the handle that rejectedRow reads
}

// init prepares the side to store the columns of the output and some extra ones.
func (s *side) init(spec Side, extra []int) {
	s.Side = spec
	s.stored = slices.Concat(extra, spec.Output)
	slices.Sort(s.stored)
	s.stored = slices.Compact(s.stored)
	s.storedSchema = spec.Schema.Pick(s.stored)
	s.outputPlaces = s.placesOf(spec.Output)
	s.arrivingRow = func(col int) column.Value { return s.batch.Cols[col].Value(s.taken - 1) }
	s.rejectedRow = func(col int) column.Value { return s.store.Value(s.rejected, col) }
}

// placesOf returns where the store has some columns of the input.
func (s *side) placesOf(columns []int) []int {
	places := make([]int, len(columns))
	for i, col := range columns {
		places[i] = slices.Index(s.stored, col)
	}
	return places
}

// timeOutAfter makes kept rows time out after some clock time. 0 is never.
func (s *side) timeOutAfter(timeout int64) {
	s.timeout = timeout
	s.queued = timeout > 0
}

// admit stores a whole batch at once, which costs less than picking the rows that stay.
func (s *side) admit(b *column.Batch, keys *column.Keys, now int64) {
	s.batch = b
	s.taken = 0
	s.handles = s.store.AddAll(s.view.Pick(b, s.stored))
	column.At(&s.rows, slices.Max(s.handles))
	s.times = s.timesOf(b, now)
	s.noNulls = s.hasNoNulls(b)
	if s.noNulls {
		s.slots = append(s.slots[:0], keys.Slots(b, s.Key)...)
	}
}

func (s *side) timesOf(b *column.Batch, now int64) []int64 {
	if s.Time != NoTime {
		return b.Cols[s.Time].Words
	}
	s.clock = s.clock[:0]
	times := column.Extend(&s.clock, b.Len())
	for row := range times {
		times[row] = now
	}
	return times
}

// hasNoNulls reports whether every row of a batch has its key and its time.
func (s *side) hasNoNulls(b *column.Batch) bool {
	hasNulls := func(col int) bool { return col != NoTime && slices.Contains(b.Cols[col].Nulls, true) }
	return !hasNulls(s.Time) && !slices.ContainsFunc(s.Key, hasNulls)
}

// release gives a row up. Its cells, time and slot last until the end of the call.
func (s *side) release(handle int32) {
	s.rows[handle].arrival = released
	s.store.Release(handle)
}

// gather appends the output columns of some rows to dst.
func (s *side) gather(dst []column.Vector, handles []int32) {
	for i, place := range s.outputPlaces {
		s.store.GatherColumn(&dst[i], place, handles)
	}
}

// chain links the kept rows of one key and side, oldest first, through rowState.next.
// Rows join at the back and leave at the front. last means nothing while it is empty.
type chain struct{ first, last int32 }

func (c *chain) empty() bool { return c.first == column.NoRow }

func (c *chain) push(rows []rowState, handle int32) {
	rows[handle].next = column.NoRow
	if c.empty() {
		c.first = handle
	} else {
		rows[c.last].next = handle
	}
	c.last = handle
}
