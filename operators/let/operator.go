package let

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// operator runs a Plan.
type operator struct {
	*Plan
	ctx     operators.Context
	started map[*node]step

	lanes   []lane // by partition
	cutters []*cutter
	holds   []*hold // one after each level but the last
	waiting int
	lateRun int

	past    event   // the last event that has had all its effects
	causes  []int32 // the Meta.Cause of each event since
	touched []int32 // their partitions

	entry        *frame
	earlySteps   steps
	earlyColumns view
	frames       []*frame // by level
	levelSteps   []steps
	out          view

	rows, kept               []int32
	inRange, admitted, sound operators.Picker
}

// New returns the operator of a finished plan.
func (p *Plan) New(ctx operators.Context) (operators.Operator, error) {
	o := &operator{Plan: p, ctx: ctx, started: map[*node]step{}, entry: p.newFrame(), out: view{columns: p.outputs}, past: 1}
	for _, g := range p.groupings {
		o.cutters = append(o.cutters, newCutter(ctx, p, g))
	}
	for col := range p.columns {
		if p.allPure([]int{col}) {
			o.earlyColumns.columns = append(o.earlyColumns.columns, col)
		}
	}
	for _, n := range p.ancestors(p.nodes...) {
		var err error
		if o.started[n], err = n.op.start(o, n); err != nil {
			return nil, err
		}
	}
	o.earlySteps = o.stepsOf(p.early)
	for level, s := range p.levels {
		o.frames, o.levelSteps = append(o.frames, p.newFrame()), append(o.levelSteps, o.stepsOf(s))
		if level < len(p.levels)-1 {
			o.holds = append(o.holds, o.newHold(level))
		}
	}
	return o, nil
}

func (o *operator) stepsOf(s stage) steps {
	running := func(nodes []*node) (list []step) {
		for _, n := range nodes {
			list = append(list, o.started[n])
		}
		return list
	}
	return steps{running(s.before), running(s.loop), running(s.after)}
}

// keep makes a function's state part of each window of a grouping.
func (o *operator) keep(n *node, s windowState) {
	o.cutters[n.grouping].states = append(o.cutters[n.grouping].states, s)
}

// note starts an event.
func (o *operator) note(lane *lane, cause column.Meta) event {
	if lane.touched <= o.past {
		o.touched = append(o.touched, cause.Part)
	}
	o.causes = append(o.causes, cause.Cause)
	lane.touched = o.past + event(len(o.causes))
	return lane.touched
}

func (o *operator) tick(part int32) event { return o.note(o.lane(part), o.ctx.Origin(part)) }

// runLevel computes the columns of a level for the rows in its frame, and hands them on.
func (o *operator) runLevel(level int) {
	f := o.frames[level]
	o.levelSteps[level].run(f)
	if level < len(o.holds) {
		o.holds[level].add(f)
		return
	}
	out := o.out.all(f)
	if len(f.failures) > 0 {
		o.rows = o.rows[:0]
		for row := range f.meta {
			if failure := f.failure(row); failure != "" {
				o.reject(f, row, operators.Failed, failure)
			} else {
				o.rows = append(o.rows, int32(row))
			}
		}
		out = o.sound.Pick(out, o.rows)
	}
	for _, c := range o.cutters {
		c.leave(f.windows[c.index])
	}
	o.waiting -= len(f.meta)
	o.ctx.Emit(out)
}

// ending says what the latest events do to the windows of their partitions.
type ending uint8

const (
	passTime ending = iota
	closeAll
	forgetAll
)

// settle closes windows and lets rows go, level by level, until the events have had all their effects.
func (o *operator) settle(how ending) {
	for level := range o.levels {
		for _, c := range o.cutters {
			if c.cut.level == level {
				o.end(c, how)
			}
		}
		if level < len(o.holds) {
			h := o.holds[level]
			for rows := range slices.Chunk(h.take(o.touched), column.BatchRows) {
				h.fill(o.frames[level+1], rows, o.past, o.causes)
				o.runLevel(level + 1)
			}
		}
	}
	for _, c := range o.cutters {
		c.sweep()
		o.wake(c)
	}
	o.past, o.causes, o.touched = o.past+event(len(o.causes)), o.causes[:0], o.touched[:0]
}

func (o *operator) end(c *cutter, how ending) {
	for _, part := range o.touched {
		if how != passTime {
			c.closeAll(part, o.lanes[part].touched, how == forgetAll)
		} else if c.closesByTime() {
			t, shown := o.horizon(c.cut.level, part)
			c.advance(part, t, shown)
		}
	}
}

// horizon returns how far time has come for a level: to the next row that is on its way there, if any is.
func (o *operator) horizon(level int, part int32) (int64, event) {
	for _, h := range slices.Backward(o.holds[:level]) {
		if next := h.queues.First(part); next != column.NoRow {
			return h.store.Word(next, h.micros), h.arrived[next]
		}
	}
	if o.Time == byClock {
		return o.ctx.Now(), o.lanes[part].touched
	}
	return o.lanes[part].newest, o.lanes[part].touched
}

// wake asks for the next timers of a cutter.
func (o *operator) wake(c *cutter) {
	o.wakeIdle(c)
	if o.Time != byClock || !c.closesByTime() {
		return
	}
	for _, part := range o.touched {
		if deadlines := column.At(&c.lanes, part).deadlines.Items; len(deadlines) > 0 && deadlines[0].at > o.ctx.Now() {
			o.ctx.Wake(part, deadlines[0].at)
		}
	}
}

func (o *operator) wakeIdle(c *cutter) {
	for _, idle := range [...]*operators.Idle{&c.timeout, &c.idle} {
		if at, ok := idle.Due(); ok {
			o.ctx.Wake(c.keys.Part(idle.Oldest()), at)
		}
	}
}

// Timer closes the windows that have timed out, in any partition, and those that the clock ends in this one.
func (o *operator) Timer(part int32) {
	now := o.ctx.Now()
	for _, c := range o.cutters {
		for slot := c.timeout.Pop(now); slot != column.NoSlot; slot = c.timeout.Pop(now) {
			o.closeEarly(c, slot, o.tick(c.keys.Part(slot)))
		}
		for slot := c.idle.Pop(now); slot != column.NoSlot; slot = c.idle.Pop(now) {
			c.close(slot, o.tick(c.keys.Part(slot)))
			c.forget(slot)
		}
	}
	o.tick(part)
	o.settle(passTime)
	for _, c := range o.cutters {
		if o.Purge > 0 && o.waiting < c.keys.Cap() {
			operators.ShrinkIfSparse(o.ctx, c.keys)
		}
	}
}

// closeEarly closes a group's window ahead of its end.
func (o *operator) closeEarly(c *cutter, slot int32, by event) {
	if lane := o.lane(c.keys.Part(slot)); c.Kind == sql.EveryDuration {
		lane.shut = max(lane.shut, c.groups[slot].due)
	}
	c.close(slot, by)
}

// Flush closes every window.
func (o *operator) Flush(int) {
	for part := range o.ctx.Partitions() {
		lane := o.lane(part)
		lane.floor = max(lane.floor, lane.ceiling)
		o.tick(part)
	}
	o.settle(closeAll)
	for i := 0; i < len(o.holds) && o.Slice == 0; i++ { // The next slice would need the memory again.
		o.holds[i].store.Recycle()
	}
}

// Forget lets out the rows that wait in a partition, and drops its state.
func (o *operator) Forget(part int32) {
	o.tick(part)
	o.settle(forgetAll)
	o.lanes[part] = newLane
}

// relieve gives up the windows that hold a partition's rows back, until the rows that wait are within the limit.
func (o *operator) relieve(cause column.Meta) {
	for o.waiting > o.Waiting {
		level := slices.IndexFunc(o.holds, func(h *hold) bool { return h.queues.Len(cause.Part) > 0 })
		if level < 0 {
			return
		}
		h := o.holds[level]
		first := h.queues.First(cause.Part)
		a, _ := h.blocker(first)
		window := h.windows[a.index][first]
		message := fmt.Sprintf("more than %d rows were waiting, so the window of column %s that held them was given up; "+
			"give it a timeout, or raise @limit(waiting = %d)", o.Waiting, a.owner, o.Waiting)
		o.ctx.Warn(message)
		for handle, left := first, a.windows[window].pending; left > 0 && handle != column.NoRow; handle = h.queues.Next(handle) {
			if h.windows[a.index][handle] == window {
				h.failures[handle], left = message, left-1
			}
		}
		o.closeEarly(a.cutter, a.windows[window].group, o.note(o.lane(cause.Part), cause))
		o.settle(passTime)
	}
}

// Report names the column that the oldest row waits for.
func (o *operator) Report() operators.Status {
	status := operators.Status{Rows: o.waiting, Waiting: o.waiting}
	for _, c := range o.cutters {
		status.Bytes += c.bytes()
	}
	for _, h := range o.holds {
		status.Bytes += h.bytes()
		for part := range o.ctx.Partitions() {
			first := h.queues.First(part)
			if first == column.NoRow || status.WaitingFor != "" && h.store.Stamp(first) >= status.WaitingSince {
				continue
			}
			if a, _ := h.blocker(first); a != nil {
				status.WaitingSince, status.WaitingFor = h.store.Stamp(first), "the window of "+a.owner
			}
		}
	}
	return status
}
