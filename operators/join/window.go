package join

import (
	"fmt"
	"math"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// Window emits each left row with aggregates over a window of the right rows of
// its key. Its output is that of Spec, followed by the results of the calls.
type Window struct {
	Spec
	// The window of a row at t is [t+Low, t+High], unless SincePrevious makes it
	// [p, t), or with ClosedRight (p, t], where p is the time of the key's previous row.
	Low, High     int64
	SincePrevious bool
	ClosedRight   bool

	Sorted   bool  // each side is in time order across keys, and so is the output
	MaxDelay int64 // how far right rows of other keys may pass a window before it closes, or Never
	Timeout  bool  // MaxDelay also counts on the clock

	Calls []*aggregate.Call
	// PerPair emits a row for each right row of the window, instead of one in all.
	PerPair bool
	// Sliding is set if the calls read nothing but the right columns in Arguments.
	// Each right row then enters them once, and leaves once. Otherwise they are
	// computed for each window anew, and their arguments and Where read joined rows.
	Sliding   bool
	Arguments []int
	Where     *scalar.Expr // or nil
	// GroupBy divides each window into groups with aggregates of their own. It rules out Sliding.
	GroupBy []*scalar.Expr
	// Steps makes the rows of one window a step, for an order by or a limit.
	Steps bool
}

// New returns the operator.
func (w Window) New(ctx operators.Context) (operators.Operator, error) {
	j := &window{
		sincePrevious: w.SincePrevious,
		timed:         w.Sides[Left].Time != NoTime,
		pairsEach:     w.PerPair || !w.Sliding,
	}
	j.init(j, ctx, w.Spec, w.Sorted, [2][]int{Right: w.Arguments})
	j.outLimit = math.MaxInt // A window goes out in one piece, so only match may emit.
	j.setBounds(w)
	j.setReach(w)
	j.setTimeout(w)
	j.keepsEmptyKeys = j.timed && (j.sincePrevious || !w.Sorted)
	j.expiresAcrossKeys = !j.sincePrevious && (w.Sorted || !j.timed)
	if j.expiresAcrossKeys {
		j.sides[Left].queued = true
		j.sides[Right].queued = true
	}
	declareTime(j.keys.Scope(), "emitted until", func(slot int32) *int64 { return &j.keyWindow(slot).emittedUntil })
	ctx.State().Single().Derived(state.SizedBy(func() int { return column.SliceBytes(j.keyWindows) }))

	if w.Sliding {
		j.sliding = newSliding(ctx, w, &j.sides[Right])
		j.aggregator = j.sliding
		return j, nil
	}
	var err error
	j.aggregator, err = newRecomputed(ctx, w)
	return j, err
}

// window is the window join. The work is split three ways: ordered decides when a left row is
// ready, this type decides which right rows are in its window, and an aggregator sums them up.
//
// Within a key both sides are in time order, so windows only move forward. The key's right chain,
// the linked list of its stored right rows, is therefore a queue:
// trim drops the rows before a window's start from its front, and the window is then the rows
// from the front up to the window's end.
//
// Take "between -2 and 0" with sum(v), and one key:
//
//	arrives        right chain   what happens
//	right 1, v=10  1
//	right 3, v=20  1 3
//	left 4         1 3           It waits, since a right row at 4 may still come.
//	right 5, v=40  3 5           5 is past its window [2, 4]. Row 1 is dropped, and 20 comes out.
//	left 6         3 5           It waits.
//	right 7, v=80  5 7           7 is past [4, 6]. Row 3 is dropped, and 40 comes out.
//
// With "since previous" a window has no start of its own. Its rows are dropped when it comes out,
// so the next begins where it ended.
//
// The aggregates are not stored. After loading, the next window of each key adds its rows again.
type window struct {
	ordered
	sincePrevious bool
	timed         bool  // the sides have time columns; otherwise a row's time is the clock
	low, high     int64 // a row at t has the window [t+low, t+high]
	immediate     bool  // left rows never wait
	// expiresAcrossKeys is set if rows come in time order whatever their keys. Then any row can
	// expire the right rows of all keys, and a key without left rows does not grow.
	expiresAcrossKeys bool

	keyWindows []keyWindow // by slot
	warned     bool        // of a missed window

	aggregator aggregator
	sliding    *sliding // the aggregator, if it is of that kind
	pairsEach  bool     // out gets a row for each right row of a window, and not just one
	ends       []int32  // for each window in out, the row after its last
}

// keyWindow is where the windows of one key have got to.
type keyWindow struct {
	// emittedUntil is just past the end of the last window that came out. It is set only if keepsEmptyKeys is.
	emittedUntil int64
	// lastAdded is a row of the right chain, or NoRow. The key's sliding aggregates hold exactly
	// the rows from the front of the chain up to it.
	lastAdded int32
}

var newKeyWindow = keyWindow{emittedUntil: minTime, lastAdded: column.NoRow}

func (w *window) setBounds(spec Window) {
	switch {
	case !w.sincePrevious:
		w.low = -spec.ticks(-spec.Low) // rounded up, as the end is rounded down
		w.high = spec.ticks(spec.High)
	case w.timed && !spec.ClosedRight:
		w.high = -1
	}
}

// setReach says which right rows make a left row ready.
func (w *window) setReach(spec Window) {
	w.keyReach = w.high
	w.watermarkPort = Right
	w.watermarkReach = Never
	switch {
	case !w.timed:
		w.keyReach = Never // Only the clock makes a left row ready.
	case spec.Sorted:
		w.watermarkReach = w.high
	case spec.MaxDelay != Never:
		w.watermarkReach = spec.ticks(plus(spec.High, spec.MaxDelay))
	}
}

// setTimeout says how long on the clock a left row waits at most.
func (w *window) setTimeout(spec Window) {
	if w.timed && !spec.Timeout {
		return
	}
	timeout := max(spec.High, 0)
	if spec.Timeout {
		timeout = plus(timeout, spec.MaxDelay)
	}
	w.immediate = timeout == 0
	w.sides[Left].timeOutAfter(timeout)
}

func (w *window) keyWindow(slot int32) *keyWindow {
	for int(slot) >= len(w.keyWindows) {
		w.keyWindows = append(w.keyWindows, newKeyWindow)
	}
	return &w.keyWindows[slot]
}

func (w *window) arrive(port int, handle int32, cause *column.Meta) {
	row := &w.sides[port].rows[handle]
	missedWindow := port == Right && row.time < w.keyWindow(row.slot).emittedUntil
	if missedWindow && w.sincePrevious {
		w.rejectArriving(Right, handle, operators.Late, "its window has already been emitted")
		return
	}
	if missedWindow && row.time >= w.keyed[row.slot].newest[Right] { // An older one is rejected below.
		w.warnOfMissedWindow(row.time)
	}
	w.ordered.arrive(port, handle, cause)
	if w.immediate && port == Left && row.arrival != released {
		w.release(handle, w.partition(cause.Part), cause)
	}
	if w.expiresAcrossKeys {
		w.expireRightRows(cause.Part)
	}
}

// warnOfMissedWindow is for a right row that comes after a window that it belongs in or before.
// It is not rejected, since windows can overlap and a later one may still count it.
func (w *window) warnOfMissedWindow(time int64) {
	if w.warned {
		return
	}
	w.warned = true
	right := &w.sides[Right]
	field := right.Schema[right.Time]
	w.ctx.Warn(fmt.Sprintf("the row of %s with %s = %s came after a window that reaches past it had come out, so that window lacks it; "+
		"a larger max_delayed_time waits longer", right.Name, field.Name, column.Value{Type: field.Type, Word: time}))
}

// expireRightRows drops the right rows of all keys that no window can cover any more.
func (w *window) expireRightRows(part int32) {
	left, right := &w.sides[Left], &w.sides[Right]
	earliestLeft := w.now
	if waiting := left.queue.First(part); waiting != column.NoRow {
		earliestLeft = left.rows[waiting].time
	} else if w.timed {
		earliestLeft = w.partition(part).newest[Left]
	}
	start := plus(earliestLeft, w.low)
	for {
		oldest := right.queue.First(part)
		if oldest == column.NoRow || right.rows[oldest].time >= start {
			return
		}
		w.drop(Right, oldest)
	}
}

func (w *window) trim(slot int32, from int64) {
	if !w.sincePrevious {
		w.dropBefore(slot, plus(from, w.low))
	}
}

func (w *window) dropBefore(slot int32, start int64) {
	rows, kept := w.sides[Right].rows, &w.keyed[slot].rows[Right]
	for !kept.empty() && rows[kept.first].time < start {
		w.drop(Right, kept.first)
	}
}

// drop also takes a right row out of the sliding aggregates. It is the front of its chain, so they
// hold it if they hold any.
func (w *window) drop(port int, handle int32) {
	if port == Right {
		slot := w.sides[Right].rows[handle].slot
		key := w.keyWindow(slot)
		if key.lastAdded != column.NoRow {
			w.sliding.record(removeRow, slot, handle)
		}
		if key.lastAdded == handle {
			key.lastAdded = column.NoRow
		}
	}
	w.join.drop(port, handle)
}

// match adds the window of a left row to out. A null key, whose slot is NoSlot, has an empty one.
func (w *window) match(left int32, cause *column.Meta) {
	if len(w.out.Meta) >= column.BatchRows {
		w.emit()
	}
	slot, time := w.sides[Left].rows[left].slot, w.sides[Left].rows[left].time
	first, end := column.NoRow, plus(time, w.high)
	if slot != column.NoSlot {
		w.trim(slot, time)
		first = w.keyed[slot].rows[Right].first
	}
	if w.sliding != nil {
		w.slide(slot, first, end)
	}
	w.pairWindow(left, first, end, cause)
	if slot != column.NoSlot {
		w.closeWindow(slot, end)
	}
}

// slide adds the rows up to a window's end that the aggregates lack, and asks for their result.
func (w *window) slide(slot, first int32, end int64) {
	if slot == column.NoSlot {
		w.sliding.record(takeResult, slot, column.NoRow)
		return
	}
	rows, key, next := w.sides[Right].rows, w.keyWindow(slot), first
	if key.lastAdded != column.NoRow {
		next = rows[key.lastAdded].next
	}
	for ; next != column.NoRow && rows[next].time <= end; next = rows[next].next {
		w.sliding.record(addRow, slot, next)
		key.lastAdded = next
	}
	w.sliding.record(takeResult, slot, column.NoRow)
	if w.sincePrevious {
		w.sliding.record(reset, slot, column.NoRow)
		key.lastAdded = column.NoRow
	}
}

// pairWindow gives a window its rows in out: one for each right row if that is needed, and at least one.
func (w *window) pairWindow(left, first int32, end int64, cause *column.Meta) {
	rows, before := w.sides[Right].rows, len(w.out.Meta)
	if w.pairsEach {
		for right := first; right != column.NoRow && rows[right].time <= end; right = rows[right].next {
			w.pair(Left, left, right, cause)
		}
	}
	if len(w.out.Meta) == before {
		w.pair(Left, left, column.NoRow, cause)
	}
	w.ends = append(w.ends, int32(len(w.out.Meta)))
}

// closeWindow notes how far the windows of a key have come out.
func (w *window) closeWindow(slot int32, end int64) {
	if w.sincePrevious {
		w.dropBefore(slot, plus(end, 1))
	}
	if w.keepsEmptyKeys {
		w.keyWindow(slot).emittedUntil = plus(end, 1)
	}
}

func (w *window) emit() {
	rights := w.pairs[Right]
	w.gather()
	w.aggregator.emit(w.out, rights, w.ends)
	w.out.Reset()
	w.ends = w.ends[:0]
}

func (w *window) deleteKey(slot int32) {
	*w.keyWindow(slot) = newKeyWindow
	w.join.deleteKey(slot)
}
