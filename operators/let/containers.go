package let

import (
	"math"

	"github.com/tidwall/btree"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// entry is an element of a set or a list, which is its key, or a pair in a map.
type entry struct{ key, value column.Value }

// container is the contents of a data structure for one group.
type container interface {
	size() int
	// apply makes a change. It is given no null.
	apply(c change)
	// find returns the value of a key, or whether an element is there.
	find(key column.Value) (column.Value, bool)
	// end returns the first or last key of a container that is not empty.
	end(last bool) column.Value
	appendTo(dst []entry) []entry
}

// change is an update with its arguments.
type change struct {
	update Update
	entry
}

// sequence is a deque or a vector.
type sequence struct{ items column.Ring[column.Value] }

func (s *sequence) size() int { return s.items.Len() }

func (s *sequence) at(position column.Value) *column.Value {
	if position.Word < 1 || position.Word > int64(s.size()) {
		return nil
	}
	return s.items.At(int(position.Word - 1))
}

func (s *sequence) apply(c change) {
	switch {
	case c.update == PushBack:
		s.items.PushBack(c.key)
	case c.update == PushFront:
		s.items.PushFront(c.key)
	case s.size() == 0:
	case c.update == PopBack:
		s.items.PopBack()
	case c.update == PopFront:
		s.items.PopFront()
	case s.at(c.key) == nil:
	case c.update == Put:
		*s.at(c.key) = c.value
	case c.update == Remove:
		s.remove(int(c.key.Word - 1))
	}
}

// remove closes the hole from the nearer end.
func (s *sequence) remove(at int) {
	if at < s.size()/2 {
		for ; at > 0; at-- {
			*s.items.At(at) = *s.items.At(at - 1)
		}
		s.items.PopFront()
		return
	}
	for ; at < s.size()-1; at++ {
		*s.items.At(at) = *s.items.At(at + 1)
	}
	s.items.PopBack()
}

func (s *sequence) find(element column.Value) (column.Value, bool) {
	for i := range s.size() {
		if compareKeys(*s.items.At(i), element) == 0 {
			return element, true
		}
	}
	return element, false
}

func (s *sequence) end(last bool) column.Value {
	if last {
		return s.items.Back()
	}
	return s.items.Front()
}

func (s *sequence) appendTo(dst []entry) []entry {
	for i := range s.size() {
		dst = append(dst, entry{key: *s.items.At(i)})
	}
	return dst
}

// hashed is a hash set or map, in order of insertion.
type hashed struct {
	places  map[column.Value]int32
	entries []entry
	order   column.Lists // only list 0
	free    []int32
}

// hashKey makes values that compare as equal the same.
func hashKey(v column.Value) column.Value {
	switch {
	case !v.Type.IsFloating():
	case math.IsNaN(v.Float()):
		v.Word = column.FloatWord(math.NaN())
	case v.Float() == 0:
		v.Word = 0
	}
	return v
}

func (h *hashed) size() int { return len(h.places) }

func (h *hashed) apply(c change) {
	key := hashKey(c.key)
	place, found := h.places[key]
	switch {
	case c.update == Remove && found:
		delete(h.places, key)
		h.order.Remove(0, place)
		h.entries[place], h.free = entry{}, append(h.free, place)
	case c.update == Remove:
	case found:
		h.entries[place].value = c.value
	default:
		place = int32(len(h.entries))
		if n := len(h.free); n > 0 {
			place, h.free = h.free[n-1], h.free[:n-1]
		}
		h.places[key], *column.At(&h.entries, place) = place, c.entry
		h.order.PushBack(0, place)
	}
}

func (h *hashed) find(key column.Value) (column.Value, bool) {
	if place, found := h.places[hashKey(key)]; found {
		return h.entries[place].value, true
	}
	return column.Value{}, false
}

func (h *hashed) end(last bool) column.Value {
	if last {
		return h.entries[h.order.Last(0)].key
	}
	return h.entries[h.order.First(0)].key
}

func (h *hashed) appendTo(dst []entry) []entry {
	for place := h.order.First(0); place != column.NoRow; place = h.order.Next(place) {
		dst = append(dst, h.entries[place])
	}
	return dst
}

// tree is a tree set or map.
type tree struct{ entries *btree.BTreeG[entry] }

func newTree() tree {
	less := func(a, b entry) bool { return compareKeys(a.key, b.key) < 0 }
	return tree{btree.NewBTreeGOptions(less, btree.Options{Degree: 8, NoLocks: true})}
}

func (t tree) size() int { return t.entries.Len() }

func (t tree) apply(c change) {
	if c.update == Remove {
		t.entries.Delete(c.entry)
	} else {
		t.entries.Set(c.entry)
	}
}

func (t tree) find(key column.Value) (column.Value, bool) {
	e, found := t.entries.Get(entry{key: key})
	return e.value, found
}

func (t tree) end(last bool) column.Value {
	e, _ := t.entries.Min()
	if last {
		e, _ = t.entries.Max()
	}
	return e.key
}

// nearest returns the closest key that is at most, or with above at least, the given one.
func (t tree) nearest(key column.Value, above bool) column.Value {
	found := column.Value{Null: true}
	first := func(e entry) bool {
		found = e.key
		return false
	}
	if above {
		t.entries.Ascend(entry{key: key}, first)
	} else {
		t.entries.Descend(entry{key: key}, first)
	}
	return found
}

func (t tree) appendTo(dst []entry) []entry {
	t.entries.Scan(func(e entry) bool {
		dst = append(dst, e)
		return true
	})
	return dst
}

// compareKeys lets a read ask with a wider number than the structure holds.
func compareKeys(a, b column.Value) int {
	if a.Type.IsFloating() != b.Type.IsFloating() {
		return column.CompareFloats(a.Float(), b.Float())
	}
	return column.Compare(a, b)
}

// narrow returns a number as the type t, or false if that has no such value.
func narrow(v column.Value, t column.Type) (column.Value, bool) {
	same := column.Value{Type: t, Word: v.Word, Text: v.Text}
	if v.Type.IsFloating() && t.IsInteger() {
		same.Word = int64(v.Float())
		return same, float64(same.Word) == v.Float()
	}
	return same, true
}
