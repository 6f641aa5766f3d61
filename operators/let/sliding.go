package let

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/data/state"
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
		mark = p.timeColumn()
	}
	n := p.addOver(g, &node{op: &slideOp{}, meaning: "sliding", reads: []int{mark}})
	g.sliders = append(g.sliders, n)
	return n
}

// slidingLayout says how the rows of a sliding window are stored. Each column is there once, however many calls read it.
type slidingLayout struct {
	columns []int // of the plan
	args    []int // where among them each argument of each call is
	mark    int   // where the mark is
}

func slidingLayoutOf(n *node) slidingLayout {
	columns := slices.Compact(slices.Sorted(slices.Values(n.reads)))
	l := slidingLayout{columns: columns, mark: slices.Index(columns, n.reads[0])}
	for _, col := range n.reads[1:] {
		l.args = append(l.args, slices.Index(columns, col))
	}
	return l
}

// sliding keeps the rows whose mark, a time or a position, is less than size behind their group's
// newest. A row's id in the store is its sequence number. Once the moves have been applied, the
// aggregates of a window cover exactly its rows, so only those that outlast rows are stored.
type sliding struct {
	grouping int
	size     int64
	layout   slidingLayout
	stored   view
	outs     []int

	set     *aggregate.Set
	store   *state.Rows
	members []members // by window

	// The moves are rows that enter or leave, which the aggregates have yet to hear of.
	moves   column.Batch
	handles []int32 // by move
	slots   []int32 // by move: its window
	wanted  []int32 // the moves after which a row asks for results

	// These are scratch space.
	in, args column.Batch
	results  []column.Vector
}

// members has the rows of one sliding window, so that the least mark is at hand.
type members struct {
	ordered    column.Ring[member]
	stragglers *column.Heap[member] // rows that came out of order, if any did
}

type member struct {
	mark   int64 `state:"-"`
	handle int32 `state:"row"`
}

func (m member) before(other member) bool { return m.mark < other.mark }

func (op *slideOp) start(o *operator, n *node) (step, error) {
	g, layout := o.groupings[n.grouping], slidingLayoutOf(n)
	removal := aggregate.OldestFirst
	if g.Kind == sql.LastDuration && o.Time != byClock {
		removal = aggregate.AnyOrder
	}
	schema := o.columns.Pick(layout.columns)
	s := &sliding{grouping: g.index, size: g.Size, layout: layout, stored: view{columns: layout.columns}, outs: n.writes,
		set: aggregate.NewSet(op.calls, removal, o.ctx.Env()), moves: *column.NewBatch(schema), results: make([]column.Vector, len(op.calls))}

	scope := o.keep(n, s)
	s.set.DeclareLasting(scope) // first, so that it is loaded before rows are added to it again
	s.store = state.NewRows(scope, "rows", schema)
	state.DeclareCollection(scope, "members", s, state.RefersTo("row", s.store.Scope()))
	scope.AfterLoad(s.applyMoves)
	return s, nil
}

func (s *sliding) run(f *frame, from, to int) {
	s.in.Cols = s.stored.of(f, from, to).Cols
	s.in.Meta = s.in.Meta[:0]
	for _, arrived := range f.arrived[from:to] {
		s.in.Meta = append(s.in.Meta, column.Meta{ID: arrived})
	}
	marks := s.in.Cols[s.layout.mark].Words
	for i, handle := range s.store.AddAll(&s.in) {
		window := f.windows[s.grouping][from+i]
		s.expire(window, marks[i]-s.size)
		s.enter(window, member{mark: marks[i], handle: handle})
		s.wanted = append(s.wanted, int32(len(s.handles)-1))
	}
	for i, out := range s.outs {
		s.results[i] = f.cols[out]
	}
	s.applyMoves()
	for i, out := range s.outs {
		f.cols[out] = s.results[i]
	}
	f.failAll(s.set.Failures(), 0)
}

func (s *sliding) enter(window int32, row member) {
	s.addMove(window, row.handle, column.Current)
	m := column.At(&s.members, window)
	if m.ordered.Len() == 0 || m.ordered.Back().mark <= row.mark {
		m.ordered.PushBack(row)
		return
	}
	if m.stragglers == nil {
		m.stragglers = &column.Heap[member]{Less: member.before}
	}
	m.stragglers.Push(row)
}

// expire lets go the rows of a window whose mark is at most upTo.
func (s *sliding) expire(window int32, upTo int64) {
	m := column.At(&s.members, window)
	for m.ordered.Len() > 0 && m.ordered.Front().mark <= upTo {
		row := m.ordered.PopFront()
		s.leave(window, row.handle)
	}
	for m.stragglers != nil && m.stragglers.Len() > 0 && m.stragglers.Items[0].mark <= upTo {
		row := m.stragglers.Pop()
		s.leave(window, row.handle)
	}
}

func (s *sliding) leave(window, handle int32) {
	s.addMove(window, handle, column.Expired)
	s.store.Release(handle)
}

func (s *sliding) addMove(window, handle int32, kind column.Kind) {
	s.handles = append(s.handles, handle)
	s.slots = append(s.slots, window)
	s.moves.Meta = append(s.moves.Meta, column.Meta{ID: s.store.ID(handle), Kind: kind})
}

// applyMoves takes the moves to the aggregates, which append the wanted results.
func (s *sliding) applyMoves() {
	for col := range s.moves.Cols {
		if slices.Contains(s.layout.args, col) {
			s.store.GatherColumn(&s.moves.Cols[col], col, s.handles)
		}
	}
	s.set.Run(s.args.Pick(&s.moves, s.layout.args), s.slots, s.wanted, s.results)
	s.store.Recycle()
	s.moves.Reset()
	s.handles = s.handles[:0]
	s.slots = s.slots[:0]
	s.wanted = s.wanted[:0]
}

func (s *sliding) reset(window int32) {
	s.Clear(window)
	s.set.Reset(window)
}

// AppendItems appends the rows of a window in order of arrival.
func (s *sliding) AppendItems(dst []member, window int32) []member {
	m, first := column.At(&s.members, window), len(dst)
	for i := range m.ordered.Len() {
		dst = append(dst, *m.ordered.At(i))
	}
	if m.stragglers != nil {
		dst = append(dst, m.stragglers.Items...)
		slices.SortFunc(dst[first:], func(a, b member) int { return cmp.Compare(s.store.ID(a.handle), s.store.ID(b.handle)) })
	}
	return dst
}

// AddItem has a loaded row enter again.
func (s *sliding) AddItem(window int32, row member) {
	row.mark = s.store.Word(row.handle, s.layout.mark)
	s.enter(window, row)
	if len(s.handles) == column.BatchRows {
		s.applyMoves()
	}
}

// Clear releases the rows of a window.
func (s *sliding) Clear(window int32) {
	for _, row := range s.AppendItems(nil, window) {
		s.store.Release(row.handle)
	}
	s.members[window] = members{}
}

// Bytes returns the memory of the members.
func (s *sliding) Bytes() int {
	total := column.SliceBytes(s.members)
	for i := range s.members {
		m := &s.members[i]
		total += column.SliceBytes(m.ordered.Room())
		if m.stragglers != nil {
			total += column.SliceBytes(m.stragglers.Items)
		}
	}
	return total
}
