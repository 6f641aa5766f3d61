package let

import (
	"fmt"
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// MaxMerged is how many streams one merge takes.
const MaxMerged = 64

// Merge interleaves inputs that have the same columns, by time, then port, then arrival.
// A row waits until every other input has a later time.
type Merge struct {
	Schema  column.Schema
	Streams []string // by port
	Time    int
	MaxWait int64 // microseconds of clock time, or 0
	Waiting int   // the limit on rows that wait
}

// New returns the operator.
func (def Merge) New(ctx operators.Context) (operators.Operator, error) {
	ports := len(def.Streams)
	m := &merge{Merge: def, ctx: ctx, out: column.NewBatch(def.Schema),
		newest: make([]state.Values[int64], ports), ended: make([]bool, ports), handles: make([][]int32, ports)}
	m.declare(ctx.State().ByPartition())
	return m, nil
}

// merge holds the rows that wait. Each is in its partition's queue and in its heap.
// Between calls, some input has yet to pass the earliest row of each heap.
type merge struct {
	Merge
	ctx operators.Context

	store     *state.Rows
	queue     state.Lists            // by partition, in order of arrival
	rows      state.Values[mergeRow] // by handle
	watermark state.Values[int64]    // by partition: the time of the last row that came out
	newest    []state.Values[int64]  // by port and partition: the greatest time so far
	ended     []bool                 // by port: it was flushed, and has had no row since

	heaps   []column.Heap[mergeRow] // by partition, in the order of coming out
	arrived int64                   // rows so far
	held    int

	handles  [][]int32 // scratch, by port
	released []int32   // the handles of the rows of out
	out      *column.Batch
}

type mergeRow struct {
	time   int64 `state:"-"`
	number int64 `state:"-"`     // in the order of arrival
	since  int64 `state:"since"` // the clock when it came
	port   int32 `state:"port"`
	handle int32 `state:"-"`
}

func (a mergeRow) before(b mergeRow) bool {
	if a.time != b.time {
		return a.time < b.time
	}
	return a.port < b.port || a.port == b.port && a.number < b.number
}

func (m *merge) declare(scope state.Scope) {
	m.store = state.NewRows(scope, "rows", m.Schema)
	m.queue.Declare(scope, "queue", m.store.Scope())
	m.rows.Declare(m.store.Scope(), "arrival")
	m.watermark.Declare(scope, "watermark")
	var names state.Names
	for port, stream := range m.Streams {
		input := scope.Under("from " + names.Unique(sql.Fold(stream)))
		m.newest[port].Declare(input, "newest")
		state.DeclareValue(input, "ended", &m.ended[port])
	}
	scope.Derived(m)
	scope.BeforeSave(func() {
		for part := range m.ctx.Partitions() {
			m.reach(part) // or one that has had no row would be saved with zeros, which are times
		}
	})
	scope.AfterLoad(m.rebuildHeaps)
}

// reach makes sure that a partition has its times and its heap.
func (m *merge) reach(part int32) {
	for int(part) >= len(m.heaps) {
		m.resetPartition(int32(len(m.heaps)))
	}
}

func (m *merge) resetPartition(part int32) {
	*column.At(&m.heaps, part) = column.Heap[mergeRow]{Less: mergeRow.before}
	*m.watermark.At(part) = never
	for port := range m.newest {
		*m.newest[port].At(part) = never
	}
}

func (m *merge) rebuildHeaps() {
	for part := range int32(len(m.watermark)) {
		m.heaps = append(m.heaps, column.Heap[mergeRow]{Less: mergeRow.before})
		for handle := m.queue.First(part); handle != column.NoRow; handle = m.queue.Next(handle) {
			m.addToHeap(part, handle)
		}
	}
}

// Bytes returns the memory of the heaps.
func (m *merge) Bytes() int {
	total := column.SliceBytes(m.heaps)
	for i := range m.heaps {
		total += column.SliceBytes(m.heaps[i].Items)
	}
	return total
}

func (m *merge) Push(port int, b *column.Batch) {
	for row, handle := range m.store.AddAll(b) {
		m.take(port, handle, b.Meta[row])
	}
	m.finish()
}

func (m *merge) PushInterleaved(ports []*column.Batch, order []uint8) {
	for port, b := range ports {
		m.handles[port] = m.handles[port][:0]
		if len(b.Meta) > 0 {
			m.handles[port] = append(m.handles[port], m.store.AddAll(b)...)
		}
	}
	var next [MaxMerged]int // by port: its next row
	for _, port := range order {
		row := next[port]
		next[port]++
		m.take(int(port), m.handles[port][row], ports[port].Meta[row])
	}
	m.finish()
}

// take has a stored row arrive, and releases those that need wait no longer.
func (m *merge) take(port int, handle int32, meta column.Meta) {
	part, t := meta.Part, m.store.Word(handle, m.Time)
	m.reach(part)
	switch {
	case m.store.IsNull(handle, m.Time):
		m.reject(port, handle, operators.NullTime, "its "+m.Schema[m.Time].Name+" is null")
		return
	case t < m.watermark[part]:
		m.reject(port, handle, operators.Late, "a later row has already been merged")
		return
	}
	m.ended[port] = false
	m.newest[port][part] = max(m.newest[port][part], t)
	*m.rows.At(handle) = mergeRow{since: m.ctx.Now(), port: int32(port)}
	m.queue.PushBack(part, handle)
	m.addToHeap(part, handle)

	m.releaseReady(meta)
	if m.held > m.Waiting && m.heaps[part].Len() > 0 {
		m.ctx.Warn(fmt.Sprintf("more than %d rows were waiting for %s, so the earliest went on; give the merge a max_wait, or raise @limit(waiting = %d)",
			m.Waiting, m.Streams[m.awaitedPort(part)], m.Waiting))
		m.releaseEarliest(meta)
		m.releaseReady(meta)
	}
	m.setTimer(part)
}

func (m *merge) reject(port int, handle int32, reason operators.Reason, detail string) {
	m.ctx.Reject(operators.Rejection{Port: port, Reason: reason, Detail: detail, Row: operators.HeldRow(&m.store.Store, handle)})
	m.store.Release(handle)
}

func (m *merge) addToHeap(part, handle int32) {
	m.arrived++
	m.held++
	row := &m.rows[handle]
	row.time = m.store.Word(handle, m.Time)
	row.number = m.arrived
	row.handle = handle
	m.heaps[part].Push(*row)
}

// awaitedPort returns an input that has not passed a partition's earliest row, or -1.
func (m *merge) awaitedPort(part int32) int {
	earliest := &m.heaps[part].Items[0]
	for port, newest := range m.newest {
		if newest[part] <= earliest.time && port != int(earliest.port) && !m.ended[port] {
			return port
		}
	}
	return -1
}

// releaseReady releases the rows that every input has passed, in the partition of cause.
func (m *merge) releaseReady(cause column.Meta) {
	for m.queue.Len(cause.Part) > 0 && m.awaitedPort(cause.Part) < 0 {
		m.releaseEarliest(cause)
	}
}

func (m *merge) releaseEarliest(cause column.Meta) {
	row := m.heaps[cause.Part].Pop()
	m.watermark[cause.Part] = row.time
	m.held--
	m.queue.Remove(cause.Part, row.handle)
	m.store.Release(row.handle)
	m.released = append(m.released, row.handle)
	m.out.Meta = append(m.out.Meta, m.store.Meta(row.handle, cause))
	if len(m.released) == column.BatchRows {
		m.emit()
	}
}

func (m *merge) emit() {
	m.store.Gather(m.out.Cols, m.released)
	m.ctx.Emit(m.out)
	m.out.Reset()
	m.released = m.released[:0]
}

// finish emits the released rows. Only then may they be overwritten.
func (m *merge) finish() {
	m.emit()
	m.store.Recycle()
}

// waitingSince returns when the row came that has waited longest in a partition, which has some.
func (m *merge) waitingSince(part int32) int64 { return m.rows[m.queue.First(part)].since }

func (m *merge) setTimer(part int32) {
	operators.WakeAt(m.ctx, part, m.dueToRelease(part))
	if m.MaxWait > 0 && m.queue.Len(part) > 0 {
		m.ctx.Wake(part, m.waitingSince(part)+m.MaxWait)
	}
}

// Timer releases the rows that the watermarks have passed, and those that have waited long enough, with those before them.
func (m *merge) Timer(part int32) {
	for m.dueToRelease(part) <= m.ctx.Now() {
		m.releaseEarliest(m.ctx.Origin(part))
	}
	cameBy := int64(never)
	if m.MaxWait > 0 {
		cameBy = m.ctx.Now() - m.MaxWait
	}
	m.releaseOverdue(part, cameBy)
	m.setTimer(part)
}

// releaseOverdue releases rows until none is left that came by a time of the clock.
func (m *merge) releaseOverdue(part int32, cameBy int64) {
	cause := m.ctx.Origin(part)
	for m.queue.Len(part) > 0 && m.waitingSince(part) <= cameBy {
		m.releaseEarliest(cause)
	}
	m.releaseReady(cause)
	m.finish()
}

// Flush stops the wait for an input until its next row. A flush of all inputs, which
// ends with the last port, leaves nothing waiting and starts afresh.
func (m *merge) Flush(port int) {
	m.ended[port] = true
	for part := range m.ctx.Partitions() {
		m.releaseReady(m.ctx.Origin(part))
	}
	m.finish()
	if port == len(m.ended)-1 && !slices.Contains(m.ended, false) {
		clear(m.ended)
	}
}

// Forget lets out the rows that wait in a partition, and drops its state.
func (m *merge) Forget(part int32) {
	m.reach(part)
	m.releaseOverdue(part, math.MaxInt64)
	m.resetPartition(part)
}

// Report names the input that the oldest row waits for.
func (m *merge) Report() operators.Status {
	status := operators.Status{Rows: m.held, Waiting: m.held}
	for part := range m.ctx.Partitions() {
		if m.queue.Len(part) == 0 {
			continue
		}
		if since := m.waitingSince(part); status.WaitingFor == "" || since < status.WaitingSince {
			status.WaitingSince = since
			status.WaitingFor = m.Streams[m.awaitedPort(part)]
		}
	}
	return status
}
