package let

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

const never = math.MinInt64

// cutter is a running Grouping. A group has at most one open window. A window keeps
// its slot, by which all functions keep their state, until its last row has come out.
type cutter struct {
	*Grouping
	ctx    operators.Context
	micros int
	recent interval

	keys          *column.Keys
	key           view
	keyColumns    []int
	groups        []group // by the slot of the key
	ended         []int64 // by group, if it remembers: the time of its last window's last row
	vacated       []int32 // groups that may have no more use
	lanes         []cutterLane
	timeout, idle operators.Idle

	windows []window
	since   []int64 // by window, if it remembers
	free    []int32
	states  []windowState
}

type interval struct{ from, to int64 }

type group struct {
	due    int64 // its place in the lane's deadlines, or never
	window int32 // the open one, or NoSlot
	live   bool
}

type window struct {
	first, last int64 // the times of rows
	rows        int64
	closed      event // 0 while it is open
	group       int32
	pending     int32 // rows that have not come out
}

// cutterLane is what a cutter knows of one partition.
type cutterLane struct {
	deadlines column.Heap[deadline] // a gap's may be too early, and is put back when it comes up
	reached   event                 // of its latest row
}

type deadline struct {
	at    int64
	group int32
}

// windowState is what a function keeps for each window.
type windowState interface {
	reset(window int32)
	save(e *column.Encoder, window int32)
	load(d *column.Decoder, window int32)
	bytes() int
}

func newCutter(ctx operators.Context, p *Plan, g *Grouping) *cutter {
	types := make([]column.Type, len(g.by))
	for i, col := range g.by {
		types[i] = p.columns[col].Type
	}
	return &cutter{Grouping: g, ctx: ctx, micros: p.micros(),
		keys: column.NewKeys(types), key: view{columns: g.by}, keyColumns: column.Sequence(len(g.by)),
		timeout: operators.Idle{Period: g.Timeout}, idle: operators.Idle{Period: p.Purge}}
}

// interval returns the bounds of the window of time that t is in.
func (c *cutter) interval(t int64) interval {
	if t < c.recent.from || t >= c.recent.to {
		c.recent.from, c.recent.to = c.Buckets().Bounds(t)
	}
	return c.recent
}

func (c *cutter) run(f *frame, from, to int) {
	slots := c.keys.Slots(c.key.of(f, from, to), c.keyColumns)
	for len(c.groups) < c.keys.Cap() {
		column.Extend(&c.groups, 1)[0] = group{due: never, window: column.NoSlot}
	}
	times := f.cols[c.micros].Words
	windows, positions := column.Extend(&f.windows[c.index], len(slots)), column.Extend(&f.cols[c.position].Words, len(slots))
	byTime, keepsNewest := c.closesByTime(), c.Kind == sql.GapDuration || c.Kind == sql.LastDuration
	for i, slot := range slots {
		row := from + i
		t := times[row]
		if byTime {
			lane := column.At(&c.lanes, f.meta[row].Part)
			if lane.isDue(t) {
				c.advance(f.meta[row].Part, t, f.arrived[row])
			}
			lane.reached = f.reached[row]
		}
		if c.groups[slot].window == column.NoSlot {
			c.open(slot, t)
		}
		windows[i] = c.groups[slot].window
		w := &c.windows[windows[i]]
		w.rows++
		w.pending++
		if positions[i] = w.rows; t > w.last || !keepsNewest {
			w.last = t
		}
		if c.Timeout > 0 || c.idle.Period > 0 {
			c.timeout.Touch(slot, c.ctx.Now())
			c.idle.Touch(slot, c.ctx.Now())
		}
		if c.Kind == sql.EveryRows && w.rows == c.Size || c.until >= 0 && f.cols[c.until].Value(row).True() {
			c.close(slot, f.reached[row])
		}
	}
}

func (l *cutterLane) isDue(t int64) bool {
	return len(l.deadlines.Items) > 0 && l.deadlines.Items[0].at <= t
}

func (c *cutter) newWindow() int32 {
	if n := len(c.free); n > 0 {
		slot := c.free[n-1]
		c.free = c.free[:n-1]
		return slot
	}
	column.Extend(&c.windows, 1)
	return int32(len(c.windows) - 1)
}

func (c *cutter) open(slot int32, t int64) {
	g := &c.groups[slot]
	g.window = c.newWindow()
	c.windows[g.window] = window{first: t, last: t, group: slot}
	if c.remembers {
		if !g.live {
			*column.At(&c.ended, slot) = t
		}
		*column.At(&c.since, g.window) = c.ended[slot]
	}
	g.live = true
	switch c.Kind {
	case sql.EveryDuration:
		c.expect(slot, c.interval(t).to)
	case sql.GapDuration:
		c.expect(slot, t+c.Size)
	}
}

// expect has a group looked at when time reaches at.
func (c *cutter) expect(slot int32, at int64) {
	if c.groups[slot].due == at {
		return
	}
	c.groups[slot].due = at
	deadlines := &column.At(&c.lanes, c.keys.Part(slot)).deadlines
	deadlines.Less = func(a, b deadline) bool { return a.at < b.at }
	deadlines.Push(deadline{at, slot})
}

// advance closes the windows of a partition that end by t, as an event has shown.
func (c *cutter) advance(part int32, t int64, shown event) {
	for lane := column.At(&c.lanes, part); lane.isDue(t); {
		next := lane.deadlines.Pop()
		g := &c.groups[next.group]
		if g.due != next.at || c.keys.Part(next.group) != part {
			continue
		}
		if c.Kind == sql.GapDuration && c.windows[g.window].last+c.Size > t {
			c.expect(next.group, c.windows[g.window].last+c.Size)
			continue
		}
		g.due = never
		c.close(next.group, max(shown, lane.reached))
	}
}

// close ends a group's window, if it has one. A group whose interval of time is
// not over stays, so that its further rows are known to be late.
func (c *cutter) close(slot int32, by event) {
	g := &c.groups[slot]
	column.Extend(&c.vacated, 1)[0] = slot
	if g.window == column.NoSlot {
		return
	}
	w := &c.windows[g.window]
	w.closed = by
	if c.remembers {
		c.ended[slot] = w.last
	}
	if w.pending == 0 {
		c.recycle(g.window)
	}
	if g.window = column.NoSlot; c.Kind != sql.EveryDuration {
		g.due = never
	}
	c.timeout.Remove(slot)
}

// closeAll ends the windows of a partition. With forget, its groups go too.
func (c *cutter) closeAll(part int32, by event, forget bool) {
	if !forget && !c.Closes() {
		return
	}
	for slot := range c.keys.In(part) {
		c.groups[slot].due = never
		if c.close(slot, by); forget {
			c.forget(slot)
		}
	}
	*column.At(&c.lanes, part) = cutterLane{}
}

func (c *cutter) forget(slot int32) {
	c.keys.Delete(slot)
	c.idle.Remove(slot)
	c.groups[slot] = group{due: never, window: column.NoSlot}
}

// sweep forgets the groups that have no state left.
func (c *cutter) sweep() {
	for _, slot := range c.vacated {
		if g := c.groups[slot]; g.live && g.window == column.NoSlot && g.due == never && !c.remembers {
			c.forget(slot)
		}
	}
	c.vacated = c.vacated[:0]
}

// leave notes that rows of the given windows have come out.
func (c *cutter) leave(windows []int32) {
	for _, slot := range windows {
		w := &c.windows[slot]
		if w.pending--; w.pending == 0 && w.closed != 0 {
			c.recycle(slot)
		}
	}
}

func (c *cutter) recycle(window int32) {
	for _, s := range c.states {
		s.reset(window)
	}
	column.Extend(&c.free, 1)[0] = window
}

// groupOf finds the group of a row that is not yet admitted.
func (c *cutter) groupOf(f *frame, row int) (group, bool) {
	slot := c.keys.FindRow(c.key.of(f, row, row+1), c.keyColumns, 0)
	if slot == column.NoSlot {
		return group{}, false
	}
	return c.groups[slot], true
}

// lags reports whether a time is so far behind the newest that only its group can tell if it is late.
func (c *cutter) lags(t, newest int64) bool {
	return (c.Kind == sql.GapDuration || c.Kind == sql.LastDuration) && t+c.Size <= newest
}

// missed reports whether a row that lags has no place in its group's window.
func (c *cutter) missed(f *frame, row int, t int64) bool {
	if !c.pureKeys {
		return true
	}
	g, found := c.groupOf(f, row)
	if c.Kind == sql.LastDuration {
		return found && t+c.Size <= c.windows[g.window].last
	}
	return !found || g.window == column.NoSlot || t+c.Size <= c.windows[g.window].first
}

// endedEarly reports whether a row's interval is closed for its group, though not for others.
func (c *cutter) endedEarly(f *frame, row int, t int64) bool {
	if c.Kind != sql.EveryDuration || !c.pureKeys {
		return false
	}
	g, found := c.groupOf(f, row)
	return found && g.window == column.NoSlot && t < g.due
}
