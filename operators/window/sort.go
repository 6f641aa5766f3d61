package window

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

type sortRule struct {
	limit int
	keys  []column.SortKey
}

func defineSort(a *arguments) rule {
	a.def.Reorders = true
	r := sortRule{limit: a.size()}
	for len(r.keys) == 0 || a.more() {
		r.keys = append(r.keys, a.sortKey())
	}
	return r
}

// sortKey reads a column and perhaps its order.
func (a *arguments) sortKey() column.SortKey {
	key := column.SortKey{Column: a.column("sort key")}
	order, hasOrder := a.takeLiteral(sql.StringLiteral)
	if hasOrder {
		key.Desc = strings.EqualFold(order.Text, "desc")
		a.require(key.Desc || strings.EqualFold(order.Text, "asc"), "the order must be 'asc' or 'desc', not '%s'", order.Text)
	}
	return key
}

// sorted holds the rows that sort first. Each held row is in its partition's heap.
type sorted struct {
	plain
	sortRule

	heaps    [][]int32          // by partition, with the row that sorts last on top
	heap     column.Heap[int32] // works on one of heaps at a time, so that a partition costs only a slice
	arrivals []int64            // by handle: its number in the order of arrival, to break ties
	arrived  int64
}

func (r sortRule) newPolicy(w *Window) (policy, error) {
	s := &sorted{plain: plain{w}, sortRule: r}
	s.heap.Less = s.sortsAfter
	w.scope.Derived(s)
	w.afterLoad(s.push)
	return s, nil
}

// sortsAfter puts nulls last in both directions, as order by does.
func (s *sorted) sortsAfter(a, b int32) bool {
	for _, key := range s.keys {
		if order := key.Compare(s.store.Value(a, key.Column), s.store.Value(b, key.Column)); order != 0 {
			return order > 0
		}
	}
	return s.arrivals[a] > s.arrivals[b]
}

func (s *sorted) arrive(handle int32) {
	s.admit(handle)
	s.push(handle)
	for s.size() > s.limit {
		last := s.pop()
		s.expire(last)
	}
}

func (s *sorted) push(handle int32) {
	s.arrived++
	*column.At(&s.arrivals, handle) = s.arrived
	s.heap.Items = *column.At(&s.heaps, s.part)
	s.heap.Push(handle)
	s.heaps[s.part] = s.heap.Items
}

// pop takes the row that sorts last off the heap.
func (s *sorted) pop() int32 {
	s.heap.Items = s.heaps[s.part]
	last := s.heap.Pop()
	s.heaps[s.part] = s.heap.Items
	return last
}

func (s *sorted) forget() { *column.At(&s.heaps, s.part) = nil }

// Bytes returns the memory of the heaps.
func (s *sorted) Bytes() int {
	total := column.SliceBytes(s.heaps) + column.SliceBytes(s.arrivals)
	for _, items := range s.heaps {
		total += column.SliceBytes(items)
	}
	return total
}
