package feed

import (
	"iter"
	"slices"
	"sync"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// batchesAhead is how far, over all workers, reading may run ahead of the slices.
const batchesAhead = 512

// spreadable names the queries whose rows may come out some entries late, since only files and selects see them.
func spreadable(c *catalog.Catalog) (names []string) {
	if rejected := c.Relation(catalog.Rejected); rejected != nil && c.IsRead(rejected) {
		return nil
	}
	queries := c.Queries()
	for _, q := range queries {
		target := c.Relation(q.Target)
		shared := slices.ContainsFunc(queries, func(other *catalog.Query) bool { return other != q && other.Target == q.Target })
		peers := slices.ContainsFunc(q.Definition.Nodes, func(n *operators.Node) bool { return len(n.Reads) > 0 })
		if target != nil && target.IsStream() && !c.IsRead(target) && !shared && !peers && !q.Definition.Backfill {
			names = append(names, q.Name)
		}
	}
	return names
}

// instantiate makes the operator of a node, on several cores if it has slices.
func (f *Feed) instantiate(node *operators.Node, ctx operators.Context) (operators.Operator, error) {
	if node.Slice == nil || !slices.Contains(f.spread, node.Query.Name) {
		return node.New(ctx)
	}
	s := &spreader{ctx: ctx, sliceOf: node.Slice}
	for range f.config.Cores {
		ahead := max(batchesAhead/f.config.Cores, 16)
		w := &worker{in: make(chan *column.Batch, ahead), out: make(chan effect, ahead), closed: f.closed, inputs: &s.inputs}
		operator, err := node.New(w)
		if err != nil {
			return nil, err
		}
		s.workers = append(s.workers, w)
		go w.run(operator)
	}
	return s, nil
}

// spreader deals the slices of a query to copies of its operator, each on a goroutine,
// and gives the engine what they emit slice by slice. A job over files is never saved.
type spreader struct {
	ctx     operators.Context
	sliceOf func(b *column.Batch, row int) int64
	workers []*worker
	slice   int64                // the latest
	current int                  // its worker
	ending  column.Ring[*worker] // those of earlier slices whose rows are still to come
	view    column.Batch
	inputs  batches
}

// batches reuses the copies of rows that go between goroutines.
type batches struct{ sync.Pool }

func (p *batches) copyOf(b *column.Batch) *column.Batch {
	spare, ok := p.Get().(*column.Batch)
	if !ok {
		return b.Clone()
	}
	spare.Reset()
	spare.AppendAll(b)
	return spare
}

// effect is something that a worker's operator did. Nil marks the end of a flush.
type effect func(operators.Context)

func (s *spreader) Push(_ int, b *column.Batch) {
	from := 0
	for row := range b.Meta {
		if slice := s.sliceOf(b, row); slice > s.slice {
			if row > from {
				s.send(s.inputs.copyOf(s.view.View(b, from, row)))
			}
			s.flushCurrent()
			from = row
			s.slice = slice
			s.current = (s.current + 1) % len(s.workers)
		}
	}
	s.send(s.inputs.copyOf(s.view.View(b, from, len(b.Meta))))
	for len(s.oldest().out) > 0 {
		s.apply(<-s.oldest().out)
	}
}

func (s *spreader) Flush(int) {
	s.flushCurrent()
	for s.ending.Len() > 0 {
		s.apply(<-s.oldest().out)
	}
}

func (s *spreader) flushCurrent() {
	s.send(nil)
	s.ending.PushBack(s.workers[s.current])
}

func (s *spreader) oldest() *worker {
	if s.ending.Len() > 0 {
		return s.ending.Front()
	}
	return s.workers[s.current]
}

// send takes what the oldest slice gives for as long as the current one has no room.
func (s *spreader) send(b *column.Batch) {
	for {
		select {
		case s.workers[s.current].in <- b:
			return
		case e := <-s.oldest().out:
			s.apply(e)
		}
	}
}

func (s *spreader) apply(e effect) {
	if e == nil {
		s.ending.PopFront()
	} else {
		e(s.ctx)
	}
}

// worker is the context of one copy of an operator, which needs nothing of the engine but to emit.
type worker struct {
	operators.Context
	in      chan *column.Batch // nil asks for a flush
	out     chan effect
	closed  <-chan struct{}
	env     scalar.Env
	inputs  *batches
	outputs batches
}

// State is a set of the worker's own, which is never saved.
func (w *worker) State() *state.Set { return state.NewSet(state.OnlySlotZero) }

func (w *worker) run(operator operators.Operator) {
	for {
		select {
		case b := <-w.in:
			w.take(operator, b)
			if b == nil {
				w.give(nil)
			}
		case <-w.closed:
			return
		}
	}
}

// take leaves a panic to the engine, which knows how to go on.
func (w *worker) take(operator operators.Operator, b *column.Batch) {
	defer func() {
		if cause := recover(); cause != nil {
			w.give(func(operators.Context) { panic(cause) })
		}
	}()
	if b == nil {
		operator.(operators.Flusher).Flush(0)
	} else {
		operator.Push(0, b)
		w.inputs.Put(b)
	}
}

func (w *worker) give(e effect) {
	select {
	case w.out <- e:
	case <-w.closed:
	}
}

func (w *worker) Emit(b *column.Batch) {
	rows := w.outputs.copyOf(b)
	for i := range rows.Meta {
		rows.Meta[i].Cause = 0 // its entry is over
	}
	w.give(func(ctx operators.Context) {
		ctx.Emit(rows)
		w.outputs.Put(rows)
	})
}

func (w *worker) Reject(r operators.Rejection) {
	cells := make([]column.Value, len(r.Schema))
	for col := range cells {
		cells[col] = r.Row(col)
	}
	r.Row = func(col int) column.Value { return cells[col] }
	w.give(func(ctx operators.Context) { ctx.Reject(r) })
}

func (w *worker) Warn(message string) { w.give(func(ctx operators.Context) { ctx.Warn(message) }) }

func (w *worker) Env() *scalar.Env            { return &w.env }
func (w *worker) Origin(int32) column.Meta    { return column.Meta{} }
func (w *worker) Partitions() iter.Seq[int32] { return slices.Values([]int32{0}) }
