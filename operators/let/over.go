package let

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// Over is a checked over clause. Lengths of time are in microseconds.
type Over struct {
	Kind    sql.OverKind
	Size    int64 // a length of time or a number of rows
	Aligned int64 // a local time at which a window starts
	Zone    calendar.Zone
	Timeout int64
}

// Slides reports whether each row has a window of its own, which ends with it.
func (o Over) Slides() bool { return o.Kind == sql.LastRows || o.Kind == sql.LastDuration }

// Closes reports whether the rows of a group are cut into disjoint windows.
func (o Over) Closes() bool { return o.Kind != sql.NoWindow && !o.Slides() }

func (o Over) closesByTime() bool { return o.Kind == sql.EveryDuration || o.Kind == sql.GapDuration }

// Grouping gives each row its window, once for all columns with the same over clause.
// Where windows do not close, a group has a single one that lasts.
type Grouping struct {
	Over

	index     int
	cut       *node
	by        []int
	pureKeys  bool // the keys are known before a row is admitted
	position  int
	until     int  // the column of a condition that does not read its own window, or -1
	remembers bool // when each group's last window ended
	sliders   []*slider
}

// Group adds a grouping.
func (p *Plan) Group(over Over, by []*scalar.Expr) *Grouping {
	g := &Grouping{Over: over, index: len(p.groupings), by: p.columnsOf(by), until: -1}
	g.pureKeys, p.groupings = p.allPure(g.by), append(p.groupings, g)
	g.cut = p.add(&node{reads: append(slices.Clone(g.by), p.micros()), fixed: true,
		start: func(o *operator) (step, error) { return o.cutters[g.index], nil }})
	g.position = p.newColumn(column.Long, g.cut)
	return g
}

// Until ends a window with each row that meets the condition.
func (p *Plan) Until(g *Grouping, condition *scalar.Expr) {
	met := p.columnOf(condition)
	if !slices.Contains(p.sources(met), g.cut) {
		g.until, g.cut.reads = met, append(g.cut.reads, met)
		return
	}
	p.add(&node{reads: []int{met}, opener: g.cut, start: func(o *operator) (step, error) {
		c := o.cutters[g.index]
		return stepFunc(func(f *frame, row, _ int) {
			if f.cols[met].Value(row).True() {
				c.close(c.windows[f.windows[g.index][row]].group, f.reached[row])
			}
		}), nil
	}})
}

// Lasts reports whether the state of a group stays until @purge forgets it.
func (g *Grouping) Lasts() bool { return len(g.by) > 0 && (!g.Closes() || g.remembers) }

// Position returns the number of a row in its window, from 1.
func (p *Plan) Position(g *Grouping) *scalar.Expr { return p.read(g.position) }

// fact adds a column that a word of each row's window gives. With whole, it waits for the window.
func (p *Plan) fact(g *Grouping, t column.Type, whole bool, word func(c *cutter, window int32, t int64) int64) *scalar.Expr {
	n := &node{after: []*node{g.cut}, reads: []int{p.micros()}}
	if whole {
		n.waits = g
	}
	return p.addColumn(n, t, func(o *operator, out int) (step, error) {
		c := o.cutters[g.index]
		return stepFunc(func(f *frame, from, to int) {
			windows, times := f.windows[g.index], f.cols[p.micros()].Words
			for row := from; row < to; row++ {
				f.cols[out].AppendWord(word(c, windows[row], times[row]))
			}
		}), nil
	})
}

// Wait makes rows wait for their window, as a window function does.
func (p *Plan) Wait(g *Grouping, value *scalar.Expr) *scalar.Expr {
	in := p.columnOf(value)
	return p.addColumn(&node{after: []*node{g.cut}, reads: []int{in}, waits: g}, value.Type, func(_ *operator, out int) (step, error) {
		return stepFunc(func(f *frame, from, to int) {
			cells := f.cols[in].Slice(from, to)
			f.cols[out].AppendAll(&cells)
		}), nil
	})
}

// Length returns the number of rows in the whole window.
func (p *Plan) Length(g *Grouping) *scalar.Expr {
	return p.fact(g, column.Long, true, func(c *cutter, window int32, _ int64) int64 { return c.windows[window].rows })
}

// Start returns where an interval of time begins, or else the time of the window's first row.
func (p *Plan) Start(g *Grouping, whole bool) *scalar.Expr {
	return p.timeFact(g, whole, func(c *cutter, window int32, t int64) int64 {
		switch g.Kind {
		case sql.EveryDuration:
			return c.interval(t).from
		case sql.LastDuration:
			return t - g.Size
		}
		return c.windows[window].first
	})
}

// End returns where an interval of time ends, or else the time of the window's last row.
func (p *Plan) End(g *Grouping, whole bool) *scalar.Expr {
	return p.timeFact(g, whole, func(c *cutter, window int32, t int64) int64 {
		switch {
		case g.Kind == sql.EveryDuration:
			return c.interval(t).to
		case whole:
			return c.windows[window].last
		}
		return t
	})
}

func (p *Plan) timeFact(g *Grouping, whole bool, micros func(c *cutter, window int32, t int64) int64) *scalar.Expr {
	typ := p.RowTime().Type
	if typ.Tick() == 1 {
		return p.fact(g, typ, whole, micros)
	}
	return p.fact(g, typ, whole, func(c *cutter, window int32, t int64) int64 { return micros(c, window, t) / typ.Tick() })
}

// Elapsed returns the milliseconds since the first row of the window.
func (p *Plan) Elapsed(g *Grouping) *scalar.Expr {
	return p.fact(g, column.Double, false, func(c *cutter, window int32, t int64) int64 {
		return milliseconds(t - c.windows[window].first)
	})
}

// SinceLast returns the milliseconds since the last row of the group's previous window, or else since its first row.
func (p *Plan) SinceLast(g *Grouping) *scalar.Expr {
	g.remembers = true
	return p.fact(g, column.Double, false, func(c *cutter, window int32, t int64) int64 { return milliseconds(t - c.since[window]) })
}

func milliseconds(micros int64) int64 {
	return column.FloatWord(float64(micros) / float64(calendar.Millisecond))
}

// Buckets returns the windows of the kind EveryDuration.
func (o Over) Buckets() calendar.Buckets {
	buckets := calendar.Windows(calendar.Span{Micros: o.Size}, o.Zone)
	buckets.Origin = o.Aligned
	return buckets
}

// FitsSlices reports whether a window starts wherever a slice of [from, to) does, after the first.
func (g *Grouping) FitsSlices(from, to, slice int64) bool {
	const enough = 1 << 12 // slices that are looked at
	for at, n := from+slice, 0; at < to && n < enough; at, n = at+slice, n+1 {
		if g.Kind != sql.EveryDuration || g.remembers || g.Buckets().Floor(at) != at {
			return false
		}
	}
	return true
}
