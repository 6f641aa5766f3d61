package reorder

import (
	"fmt"
	"math"
	"time"
	"unsafe"

	"github.com/freshet-sql/freshet/extensions"
)

// maxConfirming limits how many rows a guard may hold.
const maxConfirming = 1_000_000

// openingRows is the most rows that a guard holds at its start.
const openingRows = 3

// guard holds rows that are far ahead until it is clear whether time really jumped.
//
// The first row has nothing to be compared with. So the opening rows are held too, and are then
// judged as if the earliest time among them had come first.
type guard struct {
	eventTime
	jump       int64
	confirming int

	stream  extensions.Stream
	started bool
	newest  int64            // of the rows passed
	held    []extensions.Row // the opening rows, or once started those far ahead of newest
}

func planGuard(call extensions.Call) func(extensions.Stream) extensions.Processor {
	g := guard{eventTime: eventTimeOf(call), confirming: 3, newest: math.MinInt64}
	g.jump = g.span(call, 1, "jump")
	if call.Len() > 2 {
		rows := call.Int(2, "rows")
		g.confirming = int(rows)
		if rows < 1 || rows > maxConfirming {
			call.Fail(2, "the number of rows that confirm a jump must be from 1 to 1000000")
		}
	}
	return func(s extensions.Stream) extensions.Processor {
		own := g
		own.stream = s
		return &own
	}
}

func (g *guard) Process(row extensions.Row) {
	switch {
	case g.stream.IsNull(row, g.column):
		rejectWithoutTime(g.stream, row)
	case g.started:
		g.judge(row)
	default:
		g.holdOpening(row)
	}
}

// holdOpening holds a row until there are enough to compare, or the clock has gone on by a jump.
func (g *guard) holdOpening(row extensions.Row) {
	g.held = append(g.held, row)
	if len(g.held) >= min(g.confirming, openingRows) {
		g.start()
	} else {
		g.stream.Wake(g.stream.Now().Add(time.Duration(g.jump) * g.unit))
	}
}

// start judges the opening rows, if any are held.
func (g *guard) start() {
	if g.started || len(g.held) == 0 {
		return
	}
	opening := g.held
	g.held = nil
	g.started = true
	g.newest = math.MaxInt64
	for _, row := range opening {
		g.newest = min(g.newest, g.stream.Int(row, g.column))
	}
	for _, row := range opening {
		g.judge(row)
	}
}

func (g *guard) judge(row extensions.Row) {
	t := g.stream.Int(row, g.column)
	if t > g.newest && distance(t, g.newest) > g.jump {
		g.held = append(g.held, row)
		if len(g.held) >= g.confirming {
			g.confirmJump()
		}
		return
	}
	for _, wild := range g.held {
		g.stream.Reject(wild, extensions.TimeJump, fmt.Sprintf("it is far ahead of %s, and the next row was not", g.format(g.newest)))
	}
	g.held = g.held[:0]
	g.pass(row, t)
}

func (g *guard) pass(row extensions.Row, t int64) {
	g.newest = max(g.newest, t)
	g.stream.Emit(row)
}

func (g *guard) confirmJump() {
	for _, row := range g.held {
		g.pass(row, g.stream.Int(row, g.column))
	}
	g.held = g.held[:0]
}

func (g *guard) Timer() { g.start() }

func (g *guard) Flush() {
	g.start()
	g.confirmJump()
}

func (g *guard) Held(yield func(extensions.Row) bool) {
	for _, row := range g.held {
		if !yield(row) {
			return
		}
	}
}

func (g *guard) Bytes() int { return int(unsafe.Sizeof(*g)) + sliceBytes(g.held) }

func (g *guard) Save(w extensions.Writer) {
	w.Bool(g.started)
	w.Int(g.newest)
	w.Count(len(g.held))
	for _, row := range g.held {
		w.Row(row)
	}
}

func (g *guard) Load(r extensions.Reader) {
	g.started = r.Bool()
	g.newest = r.Int()
	for range r.Count() {
		g.held = append(g.held, r.Row())
	}
}
