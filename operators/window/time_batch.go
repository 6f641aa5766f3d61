package window

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// timeBatch cuts batches at even boundaries of the clock. A partition with
// nothing to emit skips its boundaries, and finds the next when a row comes.
type timeBatch struct {
	batches
	period  int64
	start   int64
	aligned bool // to start, and not to the partition's first row

	grids []grid // by partition
}

type grid struct {
	boundary int64 // the next, or any earlier one while the partition is empty
	begun    bool
}

func defineTimeBatch(a *arguments) rule {
	t := timeBatchRule{period: a.period("duration")}
	if t.aligned = a.more() && !a.nextIsFlag(); t.aligned {
		t.start = a.start(1)
	}
	t.streaming = a.flag("streaming")
	a.batched(waitsForClock, t.streaming)
	return t
}

type timeBatchRule struct {
	period, start      int64
	aligned, streaming bool
}

func (r timeBatchRule) newPolicy(w *Window) (policy, error) {
	return &timeBatch{batches: batches{plain: plain{w}, streaming: r.streaming}, period: r.period, start: r.start, aligned: r.aligned}, nil
}

func (t *timeBatch) isEmpty() bool { return t.size() == 0 && t.openSize() == 0 }

func (t *timeBatch) arrive(handle int32) {
	if t.isEmpty() {
		g := column.At(&t.grids, t.part)
		if t.aligned {
			g.boundary = t.start
		} else if !g.begun {
			g.boundary = t.now
		}
		g.boundary, g.begun = operators.NextTick(g.boundary, t.period, t.now), true
		t.wake(g.boundary)
	}
	t.add(handle)
}

func (t *timeBatch) timer() {
	g := column.At(&t.grids, t.part)
	if g.boundary <= t.now {
		t.end()
		g.boundary = operators.NextTick(g.boundary, t.period, t.now)
	}
	if !t.isEmpty() {
		t.wake(g.boundary)
	}
}

func (t *timeBatch) forget() {
	t.batches.forget()
	*column.At(&t.grids, t.part) = grid{}
}

func (t *timeBatch) save(e *column.Encoder) {
	t.batches.save(e)
	g := column.At(&t.grids, t.part)
	e.Word(g.boundary)
	e.Bool(g.begun)
}

func (t *timeBatch) load(d *column.Decoder) {
	t.batches.load(d)
	*column.At(&t.grids, t.part) = grid{boundary: d.Word(), begun: d.Bool()}
}
