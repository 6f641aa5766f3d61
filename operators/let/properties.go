package let

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// property is something that is known of a row's window without any state of its own.
type property string

const (
	windowLength property = "window_length()"
	startTime    property = "window_start_time()"
	endTime      property = "window_end_time()"
	elapsed      property = "window_elapsed()"
	sinceLast    property = "since_last_window()"
)

// Length returns the number of rows in the whole window.
func (p *Plan) Length(g *Grouping) *scalar.Expr {
	return p.addProperty(g, windowLength, column.Long, true)
}

// Start returns where an interval of time begins, or else the time of the window's first row.
func (p *Plan) Start(g *Grouping, whole bool) *scalar.Expr {
	return p.addProperty(g, startTime, p.RowTime().Type, whole)
}

// End returns where an interval of time ends, or else the time of the window's last row.
func (p *Plan) End(g *Grouping, whole bool) *scalar.Expr {
	return p.addProperty(g, endTime, p.RowTime().Type, whole)
}

// Elapsed returns the milliseconds since the first row of the window.
func (p *Plan) Elapsed(g *Grouping) *scalar.Expr {
	return p.addProperty(g, elapsed, column.Double, false)
}

// SinceLast returns the milliseconds since the last row of the group's previous window, or else since its first row.
func (p *Plan) SinceLast(g *Grouping) *scalar.Expr {
	g.keepsLastEnd = true
	return p.addProperty(g, sinceLast, column.Double, false)
}

// addProperty adds the column of a property. With whole, it waits for the window to close.
func (p *Plan) addProperty(g *Grouping, which property, t column.Type, whole bool) *scalar.Expr {
	n := p.addOver(g, &node{op: which, reads: []int{p.timeColumn()}})
	if whole {
		n.waits = g
	}
	return p.addResult(n, string(which), t)
}

func (which property) start(o *operator, n *node) (step, error) {
	a, out := o.assigners[n.grouping], n.writes[0]
	cell := which.reader(a, n.waits != nil, o.Unit(), o.RowTime().Type.Unit())
	return stepFunc(func(f *frame, from, to int) {
		windows, times := f.windows[a.index], f.cols[a.timeColumn].Words
		for row := from; row < to; row++ {
			f.cols[out].AppendWord(cell(windows[row], times[row]))
		}
	}), nil
}

// cellReader gives the cell of a row that is in a window and has the time t, in the plan's unit.
type cellReader func(window int32, t int64) int64

// reader returns how to read the property. Times go in in the plan's unit, and come out in that of the input.
func (which property) reader(a *assigner, whole bool, own, shown column.Unit) cellReader {
	switch which {
	case windowLength:
		return func(window int32, _ int64) int64 { return a.windows[window].rows }
	case startTime:
		return inUnit(a.startOf, own, shown)
	case endTime:
		return inUnit(func(window int32, t int64) int64 { return a.endOf(window, t, whole) }, own, shown)
	case elapsed:
		return func(window int32, t int64) int64 { return milliseconds(t-a.windows[window].first, own) }
	}
	return func(window int32, t int64) int64 { return milliseconds(t-a.since[window], own) }
}

func inUnit(read cellReader, own, shown column.Unit) cellReader {
	if own == shown {
		return read // saves a call for each row
	}
	return func(window int32, t int64) int64 { return own.To(shown, read(window, t)) }
}

func milliseconds(length int64, unit column.Unit) int64 {
	return column.FloatWord(float64(length) / float64(column.Millis/unit))
}

func (a *assigner) startOf(window int32, t int64) int64 {
	switch a.Kind {
	case sql.EveryDuration:
		return a.interval(t).from
	case sql.LastDuration:
		return t - a.Size
	}
	return a.windows[window].first
}

func (a *assigner) endOf(window int32, t int64, whole bool) int64 {
	switch {
	case a.Kind == sql.EveryDuration:
		return a.interval(t).to
	case whole:
		return a.windows[window].last
	}
	return t
}

// Wait makes rows wait for their window, as a window function does.
func (p *Plan) Wait(g *Grouping, value *scalar.Expr) *scalar.Expr {
	in := p.columnsOf([]*scalar.Expr{value})
	n := p.addOver(g, &node{op: copyOp{}, reads: in, waits: g})
	return p.addResult(n, p.describeCall("wait", in), value.Type)
}

// copyOp copies a column.
type copyOp struct{}

func (copyOp) start(_ *operator, n *node) (step, error) {
	in, out := n.reads[0], n.writes[0]
	return stepFunc(func(f *frame, from, to int) {
		cells := f.cols[in].Slice(from, to)
		f.cols[out].AppendAll(&cells)
	}), nil
}
