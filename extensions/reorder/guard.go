package reorder

import (
	"fmt"
	"math"

	"github.com/freshet-sql/freshet/extensions"
)

// maxConfirming limits how many rows a guard may hold.
const maxConfirming = 1_000_000

// guard holds rows that are far ahead until it is clear whether time really jumped.
type guard struct {
	eventTime
	jump       int64
	confirming int

	stream  extensions.Stream
	started bool
	newest  int64 // of the rows passed
	held    []extensions.Row
}

func planGuard(call extensions.Call) func(extensions.Stream) extensions.Processor {
	g := guard{eventTime: eventTimeOf(call), confirming: 3, newest: math.MinInt64}
	g.jump = g.span(call, 1, "jump")
	if call.Len() > 2 {
		rows := call.Int(2, "rows")
		if g.confirming = int(rows); rows < 1 || rows > maxConfirming {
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
	t, ok := g.read(g.stream, row)
	if !ok {
		return
	}
	if g.started && t > g.newest && distance(t, g.newest) > g.jump {
		if g.held = append(g.held, row); len(g.held) >= g.confirming {
			g.Flush()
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
	g.started, g.newest = true, max(g.newest, t)
	g.stream.Emit(row)
}

func (g *guard) Flush() {
	for _, row := range g.held {
		g.pass(row, g.stream.Int(row, g.column))
	}
	g.held = g.held[:0]
}

func (g *guard) Held(yield func(extensions.Row) bool) {
	for _, row := range g.held {
		if !yield(row) {
			return
		}
	}
}

func (g *guard) Save(w extensions.Writer) {
	w.Bool(g.started)
	w.Int(g.newest)
	w.Count(len(g.held))
	for _, row := range g.held {
		w.Row(row)
	}
}

func (g *guard) Load(r extensions.Reader) {
	g.started, g.newest = r.Bool(), r.Int()
	for range r.Count() {
		g.held = append(g.held, r.Row())
	}
}
