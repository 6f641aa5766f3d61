// Package watermark has the gate that stands before a stream with @watermark.
//
// The progress of an input is its highest time less the delay, and the watermark is the least
// progress of the inputs. A row below either is late. Any other waits until no row can come before
// it, so rows enter the stream by time, then by input, then by arrival, whatever their pace.
//
// This package is part of the engine. Programs use the root package, freshet.
package watermark

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// NoTime is before every time. It stands for "no row yet".
const NoTime int64 = -1 << 60

// longestDelay can be taken from any time, also in nanoseconds.
const longestDelay = 1 << 61

// Spec describes a gate. Durations are in microseconds, and 0 means none.
type Spec struct {
	Schema             column.Schema
	Column             int
	Delay, Idle, Ahead int64
}

// New returns a *Gate.
func (s Spec) New(ctx operators.Context) (operators.Operator, error) {
	ofColumn := s.Schema[s.Column].Type.Unit()
	unit := min(ofColumn, column.Micros)
	g := &Gate{Spec: s, ctx: ctx, unit: unit, tick: int64(ofColumn / unit), watermark: NoTime, lastArrival: ctx.Now()}
	g.delay = min(unit.FromMicros(s.Delay), longestDelay)
	g.Slot(Clients)
	single := ctx.State().Single()
	state.DeclareValue(single, "watermark", &g.watermark)
	state.DeclareValue(single, "last arrival", &g.lastArrival)
	state.DeclareCollection[input](single, "inputs", (*storedInputs)(g))
	g.waiting = NewQueue(single, s.Schema)
	return g, nil
}

// Gate is the operator. Between calls no waiting row is before the watermark, which never goes back.
// It stamps the rows that it lets through with their times.
type Gate struct {
	Spec
	// Present, if not 0, is the time from which Ahead counts in place of the clock. The engine sets it for one entry.
	Present int64

	ctx operators.Context
	// unit is what the gate's own times count: microseconds, unless the column's are finer.
	// All that it tells others, and all that concerns the clock, is in microseconds.
	unit  column.Unit
	tick  int64 // of those in a unit of the time column
	delay int64

	inputs      []input // by slot
	waiting     *Queue
	watermark   int64
	lastArrival int64 // by the clock, moved on by any downtime since

	causes []int32      // of the rows that have been taken from waiting and not yet emitted
	run    column.Batch // scratch
	passed column.Batch // scratch
	metas  []column.Meta
}

// everything is after every place.
var everything = Place{math.MaxInt64, math.MaxInt64}

// Watermark returns the time below which no more rows will enter the stream, or NoTime.
func (g *Gate) Watermark() int64 { return g.micros(g.watermark) }

// micros converts one of the gate's own times, or NoTime.
func (g *Gate) micros(t int64) int64 {
	if t == NoTime || g.unit == column.Micros {
		return t
	}
	return g.unit.Micros(t)
}

// timeOf converts a cell of the time column.
func (g *Gate) timeOf(word int64) int64 {
	if g.tick == 1 {
		return word
	}
	return column.Millis.Micros(word)
}

// Push takes rows whose Meta.Part is the slot of their input.
func (g *Gate) Push(_ int, b *column.Batch) {
	for from, to := 0, 0; from < len(b.Meta); from = to {
		slot := b.Meta[from].Part
		for to < len(b.Meta) && b.Meta[to].Part == slot {
			to++
		}
		g.take(&g.inputs[slot], g.run.View(b, from, to))
	}
	g.emitReleased()
}

// take judges the rows of one input, one by one.
func (g *Gate) take(in *input, b *column.Batch) {
	movesTime := in.Number != Clients.Number || !g.hasOpenSource()
	others := everything
	if slowest := g.slowest(in); slowest != nil {
		others = g.placeOf(slowest)
	}
	if movesTime && others == everything && g.continuesInOrder(in, b) {
		g.takeInOrder(in, b)
		return
	}

	g.emitReleased() // storing reuses the handles of rows that have left
	times, earliest, latest := &b.Cols[g.Column], g.earliestAllowed(), g.latestAllowed()
	for row, handle := range g.waiting.Store(b) {
		t := g.timeOf(times.Words[row])
		if times.IsNull(row) || t < earliest || t > latest {
			g.rejectWild(b, row, t)
			g.waiting.Discard(handle)
			continue
		}
		if t < g.watermark || movesTime && t < g.progress(in) {
			g.rejectLate(b, row, in)
			g.waiting.Discard(handle)
		} else {
			g.waiting.Add(handle, Place{t, in.Number})
		}
		in.highest = max(in.highest, t)
		if !movesTime {
			continue
		}
		g.noteArrival(in)
		if own := g.placeOf(in); own.Before(others) {
			g.advance(own, b.Meta[row].Cause)
		} else {
			g.advance(others, b.Meta[row].Cause)
		}
	}
}

// noteArrival ends the silence.
func (g *Gate) noteArrival(in *input) {
	in.status = Reading
	g.lastArrival = g.ctx.Now()
}

// earliestAllowed returns the least time that a row may have.
func (g *Gate) earliestAllowed() int64 {
	return max(g.unit.FromMicros(calendar.FirstInstant), NoTime+1)
}

// latestAllowed returns the greatest time that a row may have.
func (g *Gate) latestAllowed() int64 {
	if g.Ahead == 0 {
		return g.unit.FromMicros(calendar.LastInstant)
	}
	return g.unit.FromMicros(min(cmp.Or(g.Present, g.ctx.Now())+g.Ahead, calendar.LastInstant))
}

func (g *Gate) rejectWild(b *column.Batch, row int, t int64) {
	name := g.Schema[g.Column].Name
	rejection := operators.Rejection{Reason: operators.TimeJump, Row: operators.RowOf(b, row)}
	switch {
	case b.Cols[g.Column].IsNull(row):
		rejection.Reason = operators.NullTime
		rejection.Detail = "its " + name + " is null"
	case g.unit == column.Nanos && t <= NoTime:
		rejection.Detail = "its " + name + " is before the year 1824"
	case g.micros(t) < calendar.FirstInstant || g.micros(t) > calendar.LastInstant:
		rejection.Detail = "its " + name + " is not in the years 1 to 9999"
	default:
		rejection.Detail = "its " + name + " is further past the server's clock than ahead allows"
	}
	g.ctx.Reject(rejection)
}

func (g *Gate) rejectLate(b *column.Batch, row int, in *input) {
	detail := "it is older than the watermark"
	if g.ctx.ListsRejected() {
		passed := column.TimestampValue(max(g.watermark, g.progress(in)))
		if g.unit == column.Nanos {
			passed.Type = column.TimestampNanos
		}
		detail = fmt.Sprintf("it came from %s when time had reached %s", in.Name, passed)
	}
	g.ctx.Reject(operators.Rejection{Reason: operators.Late, Detail: detail, Row: operators.RowOf(b, row)})
}

// advance moves the watermark to a place, and releases the rows up to and with it.
func (g *Gate) advance(to Place, cause int32) {
	g.watermark = max(g.watermark, to.Time)
	for {
		taken := g.waiting.Pop(to)
		for len(g.causes) < taken {
			g.causes = append(g.causes, cause)
		}
		if taken < column.BatchRows {
			return
		}
		g.emitReleased()
	}
}

func (g *Gate) emitReleased() {
	if len(g.causes) == 0 {
		return
	}
	rows := g.waiting.Rows()
	for row, word := range rows.Cols[g.Column].Words {
		rows.Meta[row].Stamp = g.micros(word * g.tick)
		rows.Meta[row].Cause = g.causes[row]
	}
	g.causes = g.causes[:0]
	g.ctx.Emit(rows)
}

// continuesInOrder reports whether rows are sound, in order, and not before any that has come.
func (g *Gate) continuesInOrder(in *input, b *column.Batch) bool {
	times := &b.Cols[g.Column]
	first := g.timeOf(times.Words[0])
	last := g.timeOf(times.Words[b.Len()-1])
	otherMayWait := g.waiting.Len() > 0 && len(g.inputs) > 1 && first <= g.highestExcept(in)
	return first >= max(in.highest, g.watermark, g.earliestAllowed()) && last <= g.latestAllowed() &&
		!otherMayWait && !slices.Contains(times.Nulls, true) && slices.IsSorted(times.Words)
}

func (g *Gate) highestExcept(except *input) int64 {
	greatest := NoTime
	for i := range g.inputs {
		if in := &g.inputs[i]; in != except {
			greatest = max(greatest, in.highest)
		}
	}
	return greatest
}

// takeInOrder is a faster take for such rows, of the only input that counts. It stores just those that have to wait.
func (g *Gate) takeInOrder(in *input, b *column.Batch) {
	times := b.Cols[g.Column].Words
	g.noteArrival(in)
	for row := 0; row < len(times) && g.waiting.Len() > 0; row++ {
		in.highest = times[row] * g.tick
		g.advance(g.placeOf(in), b.Meta[row].Cause)
	}
	g.emitReleased()
	in.highest = times[len(times)-1] * g.tick
	progress := g.progress(in)
	g.watermark = max(g.watermark, progress)

	ready, _ := slices.BinarySearch(times, calendar.FloorDiv(progress, g.tick)+1)
	g.passOn(b, ready)
	if ready == len(times) {
		return
	}
	for i, handle := range g.waiting.Store(g.passed.View(b, ready, len(times))) {
		g.waiting.Add(handle, Place{times[ready+i] * g.tick, in.Number})
	}
}

// passOn emits the first rows of an ordered batch, each on account of the first row that is the delay past it.
func (g *Gate) passOn(b *column.Batch, rows int) {
	times, tick, delay := b.Cols[g.Column].Words, g.tick, g.delay
	g.metas = g.metas[:0]
	metas := column.Extend(&g.metas, rows)
	releaser := 0
	for row := range metas {
		t := times[row] * tick
		releaser = max(releaser, row)
		for times[releaser]*tick-delay < t {
			releaser++
		}
		metas[row] = column.Meta{Stamp: g.micros(t), Cause: b.Meta[releaser].Cause}
	}
	g.passed.View(b, 0, rows).Meta = metas
	g.ctx.Emit(&g.passed)
}

// Review moves the watermark after a change that no row has brought: of an input's status, or of the clock.
func (g *Gate) Review() {
	if !g.hasOpenSource() {
		g.advance(Place{highest(g.sources()), math.MaxInt64}, 0) // Sources that have ended hold nothing back.
	}
	if slowest := g.slowest(nil); slowest != nil {
		g.advance(g.placeOf(slowest), 0)
	} else if offset, runs := g.runsOn(); runs {
		g.advance(Place{g.unit.FromMicros(min(g.ctx.Now()+offset, calendar.LastInstant)), math.MaxInt64}, 0)
	}
	g.emitReleased()
}

// runsOn reports whether all inputs are idle, so that the watermark follows the clock, and at what offset.
func (g *Gate) runsOn() (offset int64, runs bool) {
	counted := g.inputs
	if g.hasOpenSource() {
		counted = g.sources()
	}
	last := highest(counted)
	return g.micros(last) - g.Delay - g.lastArrival, last != NoTime && g.slowest(nil) == nil
}

// NextReview returns when the clock alone will next matter, or operators.Never.
// awaited is the first time past the watermark that something downstream waits for, or Never.
func (g *Gate) NextReview(awaited int64) int64 {
	if g.Idle > 0 && !g.hasOpenSource() && !g.clientsAreIdle() {
		return g.lastArrival + g.Idle
	}
	if g.waiting.Len() > 0 {
		awaited = min(awaited, operators.MicrosUp(g.waiting.First().Time, g.unit))
	}
	offset, runs := g.runsOn()
	if !runs || awaited > calendar.LastInstant {
		return operators.Never
	}
	return awaited - offset
}

// Resume says that the server has been down for a time, which is no silence. Its sources have to prove idle anew.
func (g *Gate) Resume(downtime int64) {
	g.lastArrival += downtime
	for i := range g.inputs {
		if in := &g.inputs[i]; in.status == Idle {
			in.status = Reading
		}
	}
}

// Flush releases every row, and moves the watermark to the highest time seen.
func (g *Gate) Flush(int) {
	g.advance(Place{highest(g.inputs), math.MaxInt64}, 0)
	g.emitReleased()
}

// Waiting returns how many rows wait.
func (g *Gate) Waiting() int { return g.waiting.Len() }

// WaitingFor names the input that holds the watermark back.
func (g *Gate) WaitingFor() string {
	if slowest := g.slowest(nil); slowest != nil {
		return slowest.Name
	}
	return "the clock"
}

// Report implements operators.Reporter.
func (g *Gate) Report() operators.Status {
	status := operators.Status{Rows: g.Waiting(), Waiting: g.Waiting(), WaitingFor: g.WaitingFor()}
	if status.Waiting > 0 {
		status.WaitingSince = g.waiting.FirstStamp()
	}
	return status
}
