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
	Size    int64       // a length of time or a number of rows
	Aligned int64       // a local time at which a window starts
	Unit    column.Unit // of a Size that is a length of time
	Zone    calendar.Zone
	Timeout int64
}

// Slides reports whether each row has a window of its own, which ends with it.
func (o Over) Slides() bool { return o.Kind == sql.LastRows || o.Kind == sql.LastDuration }

// Closes reports whether the rows of a group are cut into disjoint windows.
func (o Over) Closes() bool { return o.Kind != sql.NoWindow && !o.Slides() }

func (o Over) closesByTime() bool { return o.Kind == sql.EveryDuration || o.Kind == sql.GapDuration }

// takesStragglers reports whether a row that is out of order may still count, by the times of its own group.
func (o Over) takesStragglers() bool { return o.Kind == sql.GapDuration || o.Kind == sql.LastDuration }

// Grouping gives each row its window, once for all columns with the same over clause.
// Where windows do not close, a group has a single one that lasts.
type Grouping struct {
	Over

	index        int
	meaning      string // its keys and its kind of window
	id           string // of its state: the meaning, made unique
	assign       *node  // gives each row its window and its position
	by           []int
	pureKeys     bool   // the keys are known before a row is admitted
	position     int    // the column of each row's number in its window
	condition    string // what until tests, if anything
	until        int    // the column of a condition that does not read its own window, or -1
	keepsLastEnd bool   // each group remembers when its last window ended
	sliders      []*node
}

// Group adds a grouping.
func (p *Plan) Group(over Over, by []*scalar.Expr) *Grouping {
	keys := p.columnsOf(by)
	g := &Grouping{Over: over, index: len(p.groupings), by: keys, pureKeys: p.allPure(keys), until: -1}
	g.meaning = p.describeGrouping(g)
	p.groupings = append(p.groupings, g)
	g.assign = p.add(&node{op: assignOp{}, grouping: g.index, reads: append(slices.Clone(keys), p.timeColumn()), fixed: true})
	p.addResult(g.assign, "row_number()", column.Long)
	g.position = g.assign.writes[0]
	return g
}

// assignOp finds the window of each row.
type assignOp struct{}

func (assignOp) start(o *operator, n *node) (step, error) { return o.assigners[n.grouping], nil }

// addOver adds a node that runs once its rows have their windows.
func (p *Plan) addOver(g *Grouping, n *node) *node {
	n.grouping = g.index
	n.after = []*node{g.assign}
	return p.add(n)
}

// Until ends a window with each row that meets the condition.
func (p *Plan) Until(g *Grouping, condition *scalar.Expr) {
	met := p.columnOf(condition)
	g.condition = p.columns[met].Name
	if readsOwnWindow := slices.Contains(p.sources(met), g.assign); readsOwnWindow {
		p.add(&node{op: untilOp{}, grouping: g.index, reads: []int{met}, loopStart: g.assign})
		return
	}
	g.until = met
	g.assign.reads = append(g.assign.reads, met)
}

// untilOp closes the window of a row that meets a condition. It runs row by row.
type untilOp struct{}

func (untilOp) start(o *operator, n *node) (step, error) {
	a, met := o.assigners[n.grouping], n.reads[0]
	return stepFunc(func(f *frame, row, _ int) {
		if f.cols[met].Value(row).True() {
			window := f.windows[a.index][row]
			a.close(a.windows[window].group, f.reached[row])
		}
	}), nil
}

// Lasts reports whether the state of a group stays until @purge forgets it.
func (g *Grouping) Lasts() bool { return len(g.by) > 0 && (!g.Closes() || g.keepsLastEnd) }

// Position returns the number of a row in its window, from 1.
func (p *Plan) Position(g *Grouping) *scalar.Expr { return p.read(g.position) }

// Buckets returns the windows of the kind EveryDuration, in microseconds.
func (o Over) Buckets() calendar.Buckets {
	buckets := calendar.Windows(calendar.Span{Micros: o.Unit.Micros(o.Size)}, o.Zone)
	buckets.Origin = o.Aligned
	return buckets
}

// FitsSlices reports whether a window starts wherever a slice of [from, to) does, after the first.
func (g *Grouping) FitsSlices(from, to, slice int64) bool {
	const enough = 1 << 12 // slices that are looked at
	at := from
	for range enough {
		at += slice
		if at >= to {
			break
		}
		if g.Kind != sql.EveryDuration || g.keepsLastEnd || g.Buckets().Floor(at) != at {
			return false
		}
	}
	return true
}
