package let

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// operator runs a Plan. Between calls nothing is under way: kept, causes and
// touched are empty, and every admitted row has come out or is in a buffer.
type operator struct {
	*Plan
	ctx     operators.Context
	started map[*node]step

	progress  state.Values[progress] // by partition
	assigners []*assigner            // by grouping
	buffers   []*buffer              // one after each level but the last
	waiting   int                    // rows that are admitted and have not come out
	lateRun   int                    // how many rows in a row have been late

	done    seqNo   // the last number that has had all its effects
	causes  []int32 // the Meta.Cause of each number since
	touched []int32 // their partitions

	incoming     *frame // the rows of the current batch, before they are admitted
	earlySteps   steps
	earlyColumns view
	kept         []int32  // the rows of incoming that count and are yet to be admitted
	frames       []*frame // by level
	levelSteps   []steps
	out          view

	// These are scratch space.
	rows                         []int32
	inRange, admitted, succeeded operators.Picker
}

// New returns the operator of a finished plan.
func (p *Plan) New(ctx operators.Context) (operators.Operator, error) {
	o := &operator{Plan: p, ctx: ctx, started: map[*node]step{}, incoming: p.newFrame(), out: view{columns: p.outputs}, done: 1}
	o.declare(ctx.State().ByPartition())
	for _, g := range p.groupings {
		o.assigners = append(o.assigners, newAssigner(ctx, p, g))
	}
	for _, n := range p.ancestors(p.nodes...) {
		step, err := n.op.start(o, n)
		if err != nil {
			return nil, err
		}
		o.started[n] = step
	}

	o.earlySteps = o.stepsOf(p.early)
	for col := range p.columns {
		if p.allPure([]int{col}) {
			o.earlyColumns.columns = append(o.earlyColumns.columns, col)
		}
	}
	for level, s := range p.levels {
		o.frames = append(o.frames, p.newFrame())
		o.levelSteps = append(o.levelSteps, o.stepsOf(s))
		if level < len(p.levels)-1 {
			o.buffers = append(o.buffers, o.newBuffer(level))
		}
	}
	return o, nil
}

func (o *operator) declare(scope state.Scope) {
	state.DeclareValue(scope, "sequence number", &o.done)
	o.progress.Declare(scope, "progress")
	scope.BeforeSave(func() {
		for part := range o.ctx.Partitions() {
			o.progressOf(part) // or one that has had no row would be saved with zeros, which are times
		}
	})
}

func (o *operator) stepsOf(s stage) steps {
	running := func(nodes []*node) (list []step) {
		for _, n := range nodes {
			list = append(list, o.started[n])
		}
		return list
	}
	return steps{before: running(s.before), loop: running(s.loop), after: running(s.after)}
}

// keep makes a function's state part of each window of its node's grouping. It returns the scope to declare it in.
func (o *operator) keep(n *node, s windowState) state.Scope {
	a := o.assigners[n.grouping]
	a.states = append(a.states, s)
	return a.slots.Scope().Result(n.id)
}

// number gives the next sequence number to something that happens in a partition.
func (o *operator) number(p *progress, cause column.Meta) seqNo {
	if p.latest <= o.done {
		o.touched = append(o.touched, cause.Part)
	}
	o.causes = append(o.causes, cause.Cause)
	p.latest = o.done + seqNo(len(o.causes))
	return p.latest
}

// numberWithoutRow is number for a timer or a flush.
func (o *operator) numberWithoutRow(part int32) seqNo {
	return o.number(o.progressOf(part), o.ctx.Origin(part))
}

// runLevel computes the columns of a level for the rows in its frame, and hands them on.
func (o *operator) runLevel(level int) {
	f := o.frames[level]
	o.levelSteps[level].run(f)
	if level < len(o.buffers) {
		o.buffers[level].add(f)
	} else {
		o.emit(f)
	}
}

// emit lets the rows of the last level out, and rejects those that have failed on the way.
func (o *operator) emit(f *frame) {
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
		out = o.succeeded.Pick(out, o.rows)
	}
	for _, a := range o.assigners {
		a.rowsLeft(f.windows[a.index])
	}
	o.waiting -= len(f.meta)
	o.ctx.Emit(out)
}

// closing says which windows of the touched partitions close.
type closing uint8

const (
	passTime  closing = iota // those whose time is over
	closeAll                 // all that can close
	forgetAll                // all, and their groups go too
)

// propagate closes windows and lets rows go on, level by level, until all that has happened has had its effects.
func (o *operator) propagate(how closing) {
	for level := range o.levels {
		for _, a := range o.assigners {
			if a.assign.level == level {
				o.closeWindows(a, how)
			}
		}
		if level < len(o.buffers) {
			o.drain(level)
		}
	}
	for _, a := range o.assigners {
		a.forgetVacated()
		o.setTimers(a)
	}
	o.done += seqNo(len(o.causes))
	o.causes = o.causes[:0]
	o.touched = o.touched[:0]
}

func (o *operator) closeWindows(a *assigner, how closing) {
	for _, part := range o.touched {
		if how != passTime {
			a.closeAll(part, o.progress[part].latest, how == forgetAll)
		} else if a.closesByTime() {
			t, shownBy := o.timeAt(a.assign.level, part)
			a.advance(part, t, shownBy)
		}
	}
}

// timeAt returns how far time has come for a level: to the next row that is on its way there, if any is.
func (o *operator) timeAt(level int, part int32) (t int64, shownBy seqNo) {
	for _, b := range slices.Backward(o.buffers[:level]) {
		if next := b.queues.First(part); next != column.NoRow {
			return b.store.Word(next, b.timeColumn), b.arrived[next]
		}
	}
	if o.Time == byClock {
		return o.ctx.Now(), o.progress[part].latest
	}
	return o.progress[part].newest, o.progress[part].latest
}

// drain runs the next level on the rows of a level's buffer that wait no longer.
func (o *operator) drain(level int) {
	b := o.buffers[level]
	ready := b.takeReady(o.touched)
	for rows := range slices.Chunk(ready, column.BatchRows) {
		b.fill(o.frames[level+1], rows, o.done, o.causes)
		o.runLevel(level + 1)
	}
}

// Report names the column that the oldest row waits for.
func (o *operator) Report() operators.Status {
	status := operators.Status{Rows: o.waiting, Waiting: o.waiting}
	for _, b := range o.buffers {
		for part := range o.ctx.Partitions() {
			first := b.queues.First(part)
			if first == column.NoRow || status.WaitingFor != "" && b.store.Stamp(first) >= status.WaitingSince {
				continue
			}
			if a, _ := b.blocker(first); a != nil {
				status.WaitingSince = b.store.Stamp(first)
				status.WaitingFor = "the window of " + a.owner
			}
		}
	}
	return status
}
