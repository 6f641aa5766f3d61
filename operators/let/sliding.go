package let

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/sql"
)

// slideOp is the aggregates of a sliding window that share one buffer: all of them, unless one reads another.
// Its node reads the mark, and then the arguments of each call. It writes a column for each call.
type slideOp struct{ calls []*aggregate.Call }

func (p *Plan) slide(g *Grouping, call *aggregate.Call, args []int) *scalar.Expr {
	n := p.sliderFor(g, args)
	op := n.op.(*slideOp)
	op.calls = append(op.calls, call)
	n.reads = append(n.reads, args...)
	return p.addResult(n, call.Meaning, call.Type)
}

// sliderFor returns the first node of a sliding window that the given columns do not come from.
func (p *Plan) sliderFor(g *Grouping, args []int) *node {
	sources := p.sources(args...)
	for _, n := range g.sliders {
		if !slices.Contains(sources, n) {
			return n
		}
	}
	mark := g.position
	if g.Kind == sql.LastDuration {
		mark = p.micros()
	}
	n := p.addOver(g, &node{op: &slideOp{}, meaning: "sliding", reads: []int{mark}})
	g.sliders = append(g.sliders, n)
	return n
}

// sliding keeps the rows whose mark, a time or a position, is less than size behind their group's newest.
type sliding struct {
	grouping int
	size     int64
	args     view // the mark is last
	outs     []int
	set      *aggregate.Set
	store    *column.Store
	spans    []span // by window

	// These are scratch space.
	in, moves              column.Batch
	handles, slots, wanted []int32
	results                []column.Vector
}

type span struct {
	ordered    column.Ring[marked]
	stragglers *column.Heap[marked] // rows that came out of order, if any did
}

type marked struct {
	mark   int64
	handle int32
}

func (def *slideOp) start(o *operator, n *node) (step, error) {
	g, mark := o.groupings[n.grouping], n.reads[0]
	removal := aggregate.OldestFirst
	if g.Kind == sql.LastDuration && o.Time != byClock {
		removal = aggregate.AnyOrder
	}
	s := &sliding{grouping: g.index, size: g.Size, args: view{columns: append(slices.Clone(n.reads[1:]), mark)}, outs: n.writes,
		set: aggregate.NewSet(def.calls, removal, o.ctx.Env()), results: make([]column.Vector, len(def.calls))}
	var schema column.Schema
	for _, col := range s.args.columns {
		schema = append(schema, column.Field{Type: o.columns[col].Type})
	}
	s.store, s.moves = column.NewStore(schema), *column.NewBatch(schema)
	o.keep(n, s)
	return s, nil
}

func (s *sliding) run(f *frame, from, to int) {
	s.in.Cols, s.in.Meta = s.args.of(f, from, to).Cols, s.in.Meta[:0]
	for _, arrived := range f.arrived[from:to] {
		s.in.Meta = append(s.in.Meta, column.Meta{ID: arrived})
	}
	marks := s.in.Cols[len(s.in.Cols)-1].Words
	for i, handle := range s.store.AddAll(&s.in) {
		window := f.windows[s.grouping][from+i]
		s.expire(window, marks[i]-s.size)
		s.enter(window, marked{marks[i], handle})
		s.wanted = append(s.wanted, int32(len(s.handles)-1))
	}
	for i, out := range s.outs {
		s.results[i] = f.cols[out]
	}
	s.apply()
	for i, out := range s.outs {
		f.cols[out] = s.results[i]
	}
	f.failAll(s.set.Failures(), 0)
}

func (s *sliding) move(window, handle int32, kind column.Kind) {
	s.handles, s.slots = append(s.handles, handle), append(s.slots, window)
	s.moves.Meta = append(s.moves.Meta, column.Meta{ID: s.store.ID(handle), Kind: kind})
	if kind == column.Expired {
		s.store.Release(handle)
	}
}

func (s *sliding) enter(window int32, row marked) {
	switch span := column.At(&s.spans, window); {
	case span.ordered.Len() == 0 || span.ordered.Back().mark <= row.mark:
		span.ordered.PushBack(row)
	case span.stragglers == nil:
		span.stragglers = &column.Heap[marked]{Less: func(a, b marked) bool { return a.mark < b.mark }}
		fallthrough
	default:
		span.stragglers.Push(row)
	}
	s.move(window, row.handle, column.Current)
}

func (s *sliding) expire(window int32, upTo int64) {
	span := column.At(&s.spans, window)
	for span.ordered.Len() > 0 && span.ordered.Front().mark <= upTo {
		s.move(window, span.ordered.PopFront().handle, column.Expired)
	}
	for span.stragglers != nil && span.stragglers.Len() > 0 && span.stragglers.Items[0].mark <= upTo {
		s.move(window, span.stragglers.Pop().handle, column.Expired)
	}
}

// apply takes the moves to the aggregates.
func (s *sliding) apply() {
	s.store.Gather(s.moves.Cols, s.handles)
	s.set.Run(&s.moves, s.slots, s.wanted, s.results)
	s.store.Recycle()
	s.moves.Reset()
	s.handles, s.slots, s.wanted = s.handles[:0], s.slots[:0], s.wanted[:0]
}

// held returns the rows of a window in order of arrival.
func (s *sliding) held(window int32) (rows []marked) {
	span := column.At(&s.spans, window)
	for i := range span.ordered.Len() {
		rows = append(rows, *span.ordered.At(i))
	}
	if span.stragglers != nil {
		rows = append(rows, span.stragglers.Items...)
		slices.SortFunc(rows, func(a, b marked) int { return cmp.Compare(s.store.ID(a.handle), s.store.ID(b.handle)) })
	}
	return rows
}

func (s *sliding) reset(window int32) {
	for _, row := range s.held(window) {
		s.store.Release(row.handle)
	}
	s.spans[window] = span{}
	s.set.Reset(window)
}

func (s *sliding) save(e *column.Encoder, window int32) {
	s.set.SaveLasting(e, window)
	rows := s.held(window)
	e.Count(len(rows))
	for _, row := range rows {
		s.store.Save(e, row.handle)
	}
}

func (s *sliding) load(d *column.Decoder, window int32) {
	s.set.LoadLasting(d, window)
	s.store.LoadEach(d, func(handle int32) { s.enter(window, marked{s.store.Word(handle, len(s.args.columns)-1), handle}) })
	s.apply()
}

func (s *sliding) bytes() int {
	return s.set.Bytes() + s.store.Bytes() + 16*s.store.Len() + 40*len(s.spans)
}
