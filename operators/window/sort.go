package window

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// sorted holds the rows that sort first.
type sorted struct {
	plain
	limit int
	keys  []column.SortKey

	heap     column.Heap[int32] // lent the items of one partition at a time
	heaps    [][]int32          // by partition, with the row that sorts last on top
	arrivals []int64            // by handle, to break ties
	arrived  int64
}

func defineSort(a *arguments) rule {
	a.def.Reorders = true
	limit := a.size()
	var keys []column.SortKey
	for len(keys) == 0 || a.more() {
		key := column.SortKey{Column: a.column("sort key")}
		if order, ok := a.nextLiteral(sql.StringLiteral); ok {
			key.Desc = strings.EqualFold(order.Text, "desc")
			a.require(key.Desc || strings.EqualFold(order.Text, "asc"), "the order must be 'asc' or 'desc', not '%s'", order.Text)
		}
		keys = append(keys, key)
	}
	return sortRule{limit, keys}
}

type sortRule struct {
	limit int
	keys  []column.SortKey
}

func (r sortRule) newPolicy(w *Window) (policy, error) {
	s := &sorted{plain: plain{w}, limit: r.limit, keys: r.keys}
	s.heap.Less = s.sortsAfter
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
	s.rank(handle)
	if s.size() > s.limit {
		s.expire(s.heap.Pop())
		s.heaps[s.part] = s.heap.Items
	}
}

func (s *sorted) rank(handle int32) {
	s.arrived++
	*column.At(&s.arrivals, handle) = s.arrived
	s.heap.Items = *column.At(&s.heaps, s.part)
	s.heap.Push(handle)
	s.heaps[s.part] = s.heap.Items
}

func (s *sorted) forget() { *column.At(&s.heaps, s.part) = nil }

func (s *sorted) load(*column.Decoder) {
	for handle := range s.each {
		s.rank(handle)
	}
}
