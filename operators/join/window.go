package join

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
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
	j := &window{since: w.SincePrevious, perPair: w.PerPair || !w.Sliding, timed: w.Sides[Left].Time != NoTime}
	j.init(j, ctx, w.Spec, w.Sorted, [2][]int{Right: w.Arguments})
	j.outLimit = math.MaxInt // A window goes out in one piece.
	j.setBounds(w)
	j.setTimeout(w)
	j.remembers = j.timed && (j.since || !w.Sorted)
	if j.sweeps = !j.since && !j.remembers; j.sweeps {
		j.sides[Left].queued, j.sides[Right].queued = true, true
	}
	if w.Sliding {
		j.sliding = newSliding(ctx, w, j.sides[Right].store)
		j.summary = j.sliding
		return j, nil
	}
	var err error
	j.summary, err = newRecomputed(ctx, w)
	return j, err
}

type window struct {
	ordered
	since, timed bool
	low, high    int64 // the ends of a window from its row's time, both included
	immediate    bool  // left rows never wait
	sweeps       bool  // right rows come in time order across keys, so they can leave in it

	keyWindows []keyWindow // by slot

	summary summary
	sliding *sliding // the summary, if it is of that kind
	perPair bool     // the summary gets every pair, and not one row for each window
	ends    []int32  // of each window in out
}

type keyWindow struct {
	opens   int64 // with since previous: the end of what has been emitted
	entered int32 // the last right row in the sliding summary, or NoRow
}

var newKeyWindow = keyWindow{opens: dawn, entered: column.NoRow}

func (w *window) setBounds(spec Window) {
	switch {
	case !w.since:
		w.low, w.high = -spec.ticks(-spec.Low), spec.ticks(spec.High)
	case w.timed && !spec.ClosedRight:
		w.high = -1
	}
	w.reach, w.lead, w.pacing = w.high, Never, Right
	switch {
	case !w.timed:
		w.reach = Never
	case spec.Sorted:
		w.lead = w.high
	case spec.MaxDelay != Never:
		w.lead = spec.ticks(plus(spec.High, spec.MaxDelay))
	}
}

func (w *window) setTimeout(spec Window) {
	patience := max(spec.High, 0)
	if spec.Timeout {
		patience = plus(patience, spec.MaxDelay)
	}
	if spec.Timeout || !w.timed {
		w.immediate = patience == 0
		w.sides[Left].expireAfter(patience)
	}
}

func (w *window) keyWindow(slot int32) *keyWindow {
	for int(slot) >= len(w.keyWindows) {
		w.keyWindows = append(w.keyWindows, newKeyWindow)
	}
	return &w.keyWindows[slot]
}

func (w *window) arrive(port int, handle int32, cause *column.Meta) {
	row := &w.sides[port].rows[handle]
	if port == Right && w.since && row.time < w.keyWindow(row.slot).opens {
		w.refuse(Right, handle, operators.Late, "its window has already been emitted")
		return
	}
	w.ordered.arrive(port, handle, cause)
	if w.immediate && port == Left && row.seq != 0 {
		w.release(handle, w.part(cause.Part), cause)
	}
	if w.sweeps {
		w.sweepRight(cause.Part)
	}
}

// sweepRight drops the right rows of all keys that no window can cover any more.
func (w *window) sweepRight(part int32) {
	left, right := &w.sides[Left], &w.sides[Right]
	from := w.now
	if first := left.arrivals.First(part); first != column.NoRow {
		from = left.rows[first].time
	} else if w.timed {
		from = w.part(part).newest[Left]
	}
	for start := plus(from, w.low); ; {
		first := right.arrivals.First(part)
		if first == column.NoRow || right.rows[first].time >= start {
			return
		}
		w.drop(Right, first)
	}
}

func (w *window) trim(slot int32, from int64) {
	if !w.since {
		w.dropBefore(slot, plus(from, w.low))
	}
}

func (w *window) dropBefore(slot int32, start int64) {
	rows, kept := w.sides[Right].rows, &w.keyed[slot].rows[Right]
	for !kept.empty() && rows[kept.first].time < start {
		w.drop(Right, kept.first)
	}
}

func (w *window) drop(port int, handle int32) {
	if port == Right {
		slot := w.sides[Right].rows[handle].slot
		if key := w.keyWindow(slot); key.entered != column.NoRow {
			w.sliding.note(leave, slot, handle)
			if key.entered == handle {
				key.entered = column.NoRow
			}
		}
	}
	w.join.drop(port, handle)
}

func (w *window) match(left int32, cause *column.Meta) {
	if len(w.out.Meta) >= column.BatchRows {
		w.emit()
	}
	slot, time := w.sides[Left].rows[left].slot, w.sides[Left].rows[left].time
	end, first := plus(time, w.high), column.NoRow
	if slot != column.NoSlot {
		w.trim(slot, time)
		first = w.keyed[slot].rows[Right].first
	}
	if w.sliding != nil {
		w.slide(slot, first, end)
	}

	rows, before := w.sides[Right].rows, len(w.out.Meta)
	for right := first; w.perPair && right != column.NoRow && rows[right].time <= end; right = rows[right].next {
		w.pair(Left, left, right, cause)
	}
	if len(w.out.Meta) == before {
		w.pair(Left, left, column.NoRow, cause)
	}
	w.ends = append(w.ends, int32(len(w.out.Meta)))

	if w.since && slot != column.NoSlot {
		w.dropBefore(slot, plus(end, 1))
		if w.timed {
			w.keyWindow(slot).opens = plus(end, 1)
		}
	}
}

// slide enters the rows up to a window's end into the summary, and asks for its result.
func (w *window) slide(slot, first int32, end int64) {
	rows := w.sides[Right].rows
	if slot == column.NoSlot {
		w.sliding.note(report, slot, column.NoRow)
		return
	}
	key, next := w.keyWindow(slot), first
	if key.entered != column.NoRow {
		next = rows[key.entered].next
	}
	for ; next != column.NoRow && rows[next].time <= end; next = rows[next].next {
		w.sliding.note(enter, slot, next)
		key.entered = next
	}
	w.sliding.note(report, slot, column.NoRow)
	if w.since {
		w.sliding.note(restart, slot, column.NoRow)
		key.entered = column.NoRow
	}
}

func (w *window) emit() {
	rights := w.pairs[Right]
	w.gather()
	w.summary.emit(w.out, rights, w.ends)
	w.out.Reset()
	w.ends = w.ends[:0]
}

func (w *window) deleteKey(slot int32) {
	*w.keyWindow(slot) = newKeyWindow
	w.join.deleteKey(slot)
}

// Save leaves the aggregates out: the next window of each key enters its rows again.
func (w *window) Save(e *column.Encoder) {
	w.save(e, func(slot int32) { e.Word(w.keyWindow(slot).opens) })
}

// Load reads what Save wrote.
func (w *window) Load(d *column.Decoder) {
	w.load(d, func(slot int32) { w.keyWindow(slot).opens = d.Word() })
}

// Report counts the aggregates too.
func (w *window) Report() operators.Status {
	status := w.join.Report()
	status.Bytes += 16 * len(w.keyWindows)
	if w.sliding != nil {
		status.Bytes += w.sliding.set.Bytes()
	}
	return status
}
