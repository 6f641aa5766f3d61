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
	meaning   string // its keys and its kind of window
	id        string // of its state: the meaning, made unique
	cut       *node  // gives each row its window and its position
	by        []int
	pureKeys  bool   // the keys are known before a row is admitted
	position  int    // the column of each row's number in its window
	condition string // what until tests, if anything
	until     int    // the column of a condition that does not read its own window, or -1
	remembers bool   // when each group's last window ended
	sliders   []*node
}

// Group adds a grouping.
func (p *Plan) Group(over Over, by []*scalar.Expr) *Grouping {
	keys := p.columnsOf(by)
	g := &Grouping{Over: over, index: len(p.groupings), by: keys, pureKeys: p.allPure(keys), until: -1}
	g.meaning = p.describeGrouping(g)
	p.groupings = append(p.groupings, g)
	g.cut = p.add(&node{op: cutOp{}, grouping: g.index, reads: append(slices.Clone(keys), p.micros()), fixed: true})
	p.addResult(g.cut, "row_number()", column.Long)
	g.position = g.cut.writes[0]
	return g
}

// cutOp finds the window of each row.
type cutOp struct{}

func (cutOp) start(o *operator, n *node) (step, error) { return o.cutters[n.grouping], nil }

// addOver adds a node that runs once its rows have their windows.
func (p *Plan) addOver(g *Grouping, n *node) *node {
	n.grouping = g.index
	n.after = []*node{g.cut}
	return p.add(n)
}

// Until ends a window with each row that meets the condition.
func (p *Plan) Until(g *Grouping, condition *scalar.Expr) {
	met := p.columnOf(condition)
	g.condition = p.columns[met].Name
	if readsOwnWindow := slices.Contains(p.sources(met), g.cut); readsOwnWindow {
		p.add(&node{op: untilOp{}, grouping: g.index, reads: []int{met}, opener: g.cut})
		return
	}
	g.until = met
	g.cut.reads = append(g.cut.reads, met)
}

// untilOp closes the window of a row that meets a condition. It runs row by row.
type untilOp struct{}

func (untilOp) start(o *operator, n *node) (step, error) {
	c, met := o.cutters[n.grouping], n.reads[0]
	return stepFunc(func(f *frame, row, _ int) {
		if f.cols[met].Value(row).True() {
			window := f.windows[c.index][row]
			c.close(c.windows[window].group, f.reached[row])
		}
	}), nil
}

// Lasts reports whether the state of a group stays until @purge forgets it.
func (g *Grouping) Lasts() bool { return len(g.by) > 0 && (!g.Closes() || g.remembers) }

// Position returns the number of a row in its window, from 1.
func (p *Plan) Position(g *Grouping) *scalar.Expr { return p.read(g.position) }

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
