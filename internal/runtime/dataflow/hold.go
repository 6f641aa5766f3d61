package dataflow

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

// hold keeps the rows that come to a meet until every branch has run.
type hold struct {
	vertex *vertex
	ports  []*column.Batch // each one of copies, or a piece of the feeder
	copies []*column.Batch
	steps  uint32

	order  []uint8
	next   []int // by port
	keys   []int64
	rows   []int32
	sorted *column.Batch
	view   column.Batch
}

func newHold(v *vertex) *hold {
	h := &hold{vertex: v, sorted: &column.Batch{}, next: make([]int, max(len(v.node.Inputs), 1))}
	for port := range h.next {
		schema := v.node.Schema
		if port < len(v.node.Inputs) {
			schema = v.node.Inputs[port].From.Schema
		}
		h.copies = append(h.copies, column.NewBatch(schema))
	}
	h.ports = slices.Clone(h.copies)
	return h
}

func (h *hold) keep(port int, b *column.Batch) {
	earlier := h.ports[port]
	if len(earlier.Meta) == 0 && h.vertex.graph.feeder.lends(b) {
		h.ports[port] = b
		return
	}
	if earlier != h.copies[port] {
		h.ports[port] = h.copies[port]
		h.copy(port, earlier)
	}
	h.copy(port, b)
}

func (h *hold) copy(port int, b *column.Batch) {
	held := h.copies[port]
	start := len(held.Meta)
	if start == 0 {
		held.ResetLike(b)
	}
	held.AppendAll(b)
	// Steps of different batches may have the same number, and must stay apart.
	var last uint32
	for row := range b.Meta {
		step := b.Meta[row].Step
		if step != 0 {
			if step != last {
				h.steps++
			}
			held.Meta[start+row].Step = h.steps
		}
		last = step
	}
}

func (h *hold) release() {
	filled, only := 0, 0
	for port, held := range h.ports {
		if len(held.Meta) > 0 {
			filled, only = filled+1, port
		}
		if held == h.copies[port] {
			h.sort(port)
		}
	}
	if filled == 1 {
		h.vertex.push(only, h.ports[only])
	} else if filled > 1 {
		h.interleave()
		h.pushInOrder()
	}
	for port, held := range h.copies {
		held.Reset()
		h.ports[port] = held
	}
	h.steps = 0
}

// sort orders the rows of a port by cause, and then as they came.
func (h *hold) sort(port int) {
	held, ordered := h.ports[port], true
	for row := 1; row < len(held.Meta) && ordered; row++ {
		ordered = held.Meta[row-1].Cause <= held.Meta[row].Cause
	}
	if ordered {
		return
	}
	h.keys, h.rows = h.keys[:0], h.rows[:0]
	for row := range held.Meta {
		h.keys = append(h.keys, int64(held.Meta[row].Cause)<<32|int64(row))
	}
	slices.Sort(h.keys)
	for _, key := range h.keys {
		h.rows = append(h.rows, int32(key))
	}
	h.sorted.ResetLike(held)
	h.sorted.Gather(held, h.rows)
	h.ports[port], h.copies[port], h.sorted = h.sorted, h.sorted, held
}

// interleave lists the port of each next row.
func (h *hold) interleave() {
	h.order = h.order[:0]
	if f := &h.vertex.graph.feeder; len(h.ports) == 2 && len(f.sources) == 2 {
		if first := slices.Index(h.ports, &f.pieces[0]); first >= 0 && h.ports[1-first] == &f.pieces[1] {
			order := column.Extend(&h.order, len(f.fed))
			for row, source := range f.fed[:len(order)] {
				order[row] = source ^ uint8(first)
			}
			return
		}
	}
	if len(h.ports) == 2 {
		h.interleaveTwo(h.ports[0].Meta, h.ports[1].Meta)
		return
	}
	clear(h.next)
	for {
		first, cause := -1, int64(math.MaxInt64)
		for port, held := range h.ports {
			if row := h.next[port]; row < len(held.Meta) && int64(held.Meta[row].Cause) < cause {
				first, cause = port, int64(held.Meta[row].Cause)
			}
		}
		if first < 0 {
			return
		}
		h.order = append(h.order, uint8(first))
		h.next[first]++
	}
}

// interleaveTwo is the common case of a join, without a branch to mispredict.
func (h *hold) interleaveTwo(left, right []column.Meta) {
	order := column.Extend(&h.order, len(left)+len(right))
	l, r := 0, 0
	for row := 0; row < len(order) && uint(l) < uint(len(left)) && uint(r) < uint(len(right)); row++ {
		port := int(column.BoolWord(right[r].Cause < left[l].Cause))
		order[row] = uint8(port)
		l, r = l+1-port, r+port
	}
	for i := l + r; i < len(order); i++ {
		order[i] = uint8(column.BoolWord(l == len(left)))
	}
}

func (h *hold) pushInOrder() {
	v := h.vertex
	if interleaver, ok := v.operator.(operators.Interleaver); ok && !v.stepwise {
		v.arrive(len(h.order))
		v.guard(func() { interleaver.PushInterleaved(h.ports, h.order) })
		return
	}
	clear(h.next)
	for port, rows := range runs(h.order) {
		from := h.next[port]
		h.next[port] += rows
		v.push(port, h.view.View(h.ports[port], from, from+rows))
	}
}

// runs yields each stretch of equal values, with its length.
func runs(order []uint8) func(yield func(value, length int) bool) {
	return func(yield func(int, int) bool) {
		for from, to := 0, 0; from < len(order); from = to {
			for to < len(order) && order[to] == order[from] {
				to++
			}
			if !yield(int(order[from]), to-from) {
				return
			}
		}
	}
}
