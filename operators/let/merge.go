package let

import (
	"fmt"
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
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
	m := &merge{Merge: def, ctx: ctx, store: column.NewStore(def.Schema),
		out: column.NewBatch(def.Schema), ended: make([]bool, len(def.Streams))}
	m.handles = make([][]int32, len(def.Streams))
	return m, nil
}

type merge struct {
	Merge
	ctx   operators.Context
	store *column.Store
	lanes []mergeLane  // by partition
	queue column.Lists // by partition, in order of arrival
	rows  []mergeRow   // by handle
	count int64        // of rows so far
	held  int
	ended []bool // by port: it was flushed, and has had no row since

	handles  [][]int32 // scratch, by port
	released []int32
	out      *column.Batch
}

type mergeLane struct {
	waiting  column.Heap[mergeRow]
	newest   []int64 // by port
	released int64   // the time of the last row that came out
}

type mergeRow struct {
	time, number, since int64
	port, handle        int32
}

func (a mergeRow) before(b mergeRow) bool {
	if a.time != b.time {
		return a.time < b.time
	}
	return a.port < b.port || a.port == b.port && a.number < b.number
}

func (m *merge) lane(part int32) *mergeLane {
	lane := column.At(&m.lanes, part)
	if lane.newest == nil {
		lane.waiting.Less, lane.newest, lane.released = mergeRow.before, slices.Repeat([]int64{never}, len(m.Streams)), never
	}
	return lane
}

func (m *merge) Push(port int, b *column.Batch) {
	for row, handle := range m.store.AddAll(b) {
		m.take(port, handle, b.Meta[row])
	}
	m.emit()
	m.store.Recycle()
}

func (m *merge) PushInterleaved(ports []*column.Batch, order []uint8) {
	var next [MaxMerged]int
	for port, b := range ports {
		if m.handles[port] = m.handles[port][:0]; len(b.Meta) > 0 {
			m.handles[port] = append(m.handles[port], m.store.AddAll(b)...)
		}
	}
	for _, port := range order {
		m.take(int(port), m.handles[port][next[port]], ports[port].Meta[next[port]])
		next[port]++
	}
	m.emit()
	m.store.Recycle()
}

func (m *merge) take(port int, handle int32, meta column.Meta) {
	lane, t := m.lane(meta.Part), m.store.Word(handle, m.Time)
	switch {
	case m.store.IsNull(handle, m.Time):
		m.reject(port, handle, operators.NullTime, "its "+m.Schema[m.Time].Name+" is null")
		return
	case t < lane.released:
		m.reject(port, handle, operators.Late, "a later row has already been merged")
		return
	}
	m.ended[port], lane.newest[port] = false, max(lane.newest[port], t)
	m.hold(meta.Part, mergeRow{time: t, since: m.ctx.Now(), port: int32(port), handle: handle})
	m.release(meta)
	if m.held > m.Waiting && lane.waiting.Len() > 0 {
		m.ctx.Warn(fmt.Sprintf("more than %d rows were waiting for %s, so the earliest went on; give the merge a max_wait, or raise @limit(waiting = %d)",
			m.Waiting, m.Streams[m.awaited(lane)], m.Waiting))
		m.pop(lane, meta)
		m.release(meta)
	}
	m.wake(meta.Part)
}

func (m *merge) reject(port int, handle int32, reason operators.Reason, detail string) {
	m.ctx.Reject(operators.Rejection{Port: port, Reason: reason, Detail: detail, Row: operators.HeldRow(m.store, handle)})
	m.store.Release(handle)
}

func (m *merge) hold(part int32, row mergeRow) {
	m.count++
	m.held++
	row.number = m.count
	*column.At(&m.rows, row.handle) = row
	m.lane(part).waiting.Push(row)
	m.queue.PushBack(part, row.handle)
}

// awaited returns an input that has not passed the earliest row, or -1.
func (m *merge) awaited(lane *mergeLane) int {
	first := &lane.waiting.Items[0]
	for port, newest := range lane.newest {
		if newest <= first.time && port != int(first.port) && !m.ended[port] {
			return port
		}
	}
	return -1
}

func (m *merge) release(cause column.Meta) {
	for lane := m.lane(cause.Part); lane.waiting.Len() > 0 && m.awaited(lane) < 0; {
		m.pop(lane, cause)
	}
}

func (m *merge) pop(lane *mergeLane, cause column.Meta) {
	row := lane.waiting.Pop()
	lane.released = row.time
	m.held--
	m.queue.Remove(cause.Part, row.handle)
	m.store.Release(row.handle)
	m.released, m.out.Meta = append(m.released, row.handle), append(m.out.Meta, m.store.Meta(row.handle, cause))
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

func (m *merge) wake(part int32) {
	if m.MaxWait > 0 && m.queue.Len(part) > 0 {
		m.ctx.Wake(part, m.rows[m.queue.First(part)].since+m.MaxWait)
	}
}

// Timer releases the rows that have waited long enough, with those before them.
func (m *merge) Timer(part int32) {
	m.force(part, m.ctx.Now()-m.MaxWait)
	m.wake(part)
}

// force releases rows until none is left that came by a time of the clock.
func (m *merge) force(part int32, cameBy int64) {
	lane, cause := m.lane(part), m.ctx.Origin(part)
	for m.queue.Len(part) > 0 && m.rows[m.queue.First(part)].since <= cameBy {
		m.pop(lane, cause)
	}
	m.release(cause)
	m.emit()
	m.store.Recycle()
}

// Flush stops the wait for an input until its next row. A flush of all inputs, which
// ends with the last port, leaves nothing waiting and starts afresh.
func (m *merge) Flush(port int) {
	m.ended[port] = true
	for part := range m.ctx.Partitions() {
		m.release(m.ctx.Origin(part))
	}
	m.emit()
	m.store.Recycle()
	if port == len(m.ended)-1 && !slices.Contains(m.ended, false) {
		clear(m.ended)
	}
}

// Forget lets out the rows that wait in a partition, and drops its state.
func (m *merge) Forget(part int32) {
	m.force(part, math.MaxInt64)
	m.lanes[part] = mergeLane{}
}

// Report names the input that the oldest row waits for.
func (m *merge) Report() operators.Status {
	status := operators.Status{Rows: m.held, Waiting: m.held, Bytes: m.store.Bytes() + m.queue.Bytes() + 64*m.held}
	for part := range m.ctx.Partitions() {
		if m.queue.Len(part) == 0 {
			continue
		}
		if since := m.rows[m.queue.First(part)].since; status.WaitingFor == "" || since < status.WaitingSince {
			status.WaitingSince, status.WaitingFor = since, m.Streams[m.awaited(m.lane(part))]
		}
	}
	return status
}

func (m *merge) Save(e *column.Encoder) {
	for _, ended := range m.ended {
		e.Bool(ended)
	}
	operators.SavePartitions(m.ctx, e, func(part int32) {
		lane := m.lane(part)
		e.Word(lane.released)
		for _, newest := range lane.newest {
			e.Word(newest)
		}
		e.Count(m.queue.Len(part))
		for handle := m.queue.First(part); handle != column.NoRow; handle = m.queue.Next(handle) {
			m.store.Save(e, handle)
			e.Int(int64(m.rows[handle].port))
			e.Word(m.rows[handle].since)
		}
	})
}

func (m *merge) Load(d *column.Decoder) {
	for port := range m.ended {
		m.ended[port] = d.Bool()
	}
	operators.LoadPartitions(d, func(part int32) {
		lane := m.lane(part)
		lane.released = d.Word()
		for port := range lane.newest {
			lane.newest[port] = d.Word()
		}
		m.store.LoadEach(d, func(handle int32) {
			m.hold(part, mergeRow{time: m.store.Word(handle, m.Time), port: int32(d.Int()), since: d.Word(), handle: handle})
		})
	})
}
