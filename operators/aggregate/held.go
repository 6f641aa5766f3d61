package aggregate

import (
	"math"
	"sort"

	"github.com/tidwall/btree"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// held keeps the rows of each slot in a tree, in the order of one argument or of arrival,
// for the functions that no summary can serve. Each row of the store is in exactly one tree.
type held struct {
	bySlot[*tree]
	removal Removal
	key     int           // the argument that orders the rows, or noKey
	order   ranking       // of that argument
	schema  column.Schema // of the store
	store   *column.Store // the arguments; nil if the key is the only one that matters
	limit   int           // if not 0, only so many rows from the front are kept

	// finish gives the result of a slot that has rows, and empty that of the others.
	finish func(*tree) (column.Value, error)
	empty  column.Value

	less     func(a, b item) bool
	arrivals int64 // how many rows have ever been inserted

	trees, items, textBytes int // how many are held, for Bytes
}

const noKey = -1

type tree = btree.BTreeG[item]

// item is a row in a tree, which orders by key, then id, then arrival.
type item struct {
	rank    int64  // of a key that is a word
	text    string // of any other key
	id      int64  // the row's Meta.ID, if rows leave in any order
	arrival int64
	row     int32 // in the store
}

// newHeld keeps whole rows in order of arrival.
func newHeld(c *Call, removal Removal) *held {
	h := &held{removal: removal, key: noKey, empty: null, less: lessByRank}
	h.keepArguments(c)
	return h
}

// newSorted keeps rows in the order of an argument. If that is the first, it keeps nothing else.
func newSorted(c *Call, removal Removal, key int, descending bool) *held {
	h := &held{removal: removal, key: key, order: newRanking(c.Args[key].Type, descending), empty: null, less: lessByRank}
	if h.order.typ.InTexts() {
		h.less = h.lessByText
	}
	if key != 0 {
		h.keepArguments(c)
	}
	return h
}

func (h *held) keepArguments(c *Call) {
	h.schema = c.argumentSchema()
	h.store = column.NewStore(h.schema)
}

func lessByRank(a, b item) bool {
	switch {
	case a.rank != b.rank:
		return a.rank < b.rank
	case a.id != b.id:
		return a.id < b.id
	}
	return a.arrival < b.arrival
}

func (h *held) lessByText(a, b item) bool {
	if order := h.compareKeys(a, b); order != 0 {
		return order < 0
	}
	return lessByRank(a, b)
}

func (h *held) compareKeys(a, b item) int {
	if h.order.flip != 0 {
		a, b = b, a
	}
	return column.Compare(h.keyOf(a), h.keyOf(b))
}

func (h *held) keyOf(it item) column.Value {
	return column.Value{Type: h.order.typ, Word: h.order.word(it.rank), Text: it.text}
}

func (h *held) itemWithKey(key column.Value) item {
	if key.Type.InTexts() {
		return item{text: key.Text}
	}
	return item{rank: h.order.rank(key.Word)}
}

// itemOf returns the key and id by which a row is sorted.
func (h *held) itemOf(in *input, row int) item {
	var it item
	if h.key != noKey {
		it = h.itemWithKey(in.Cols[h.key].Value(row))
	}
	if h.removal >= AnyOrder {
		it.id = in.id(row)
	}
	return it
}

// valueAt returns the first argument of the i-th row.
func (h *held) valueAt(t *tree, i int) column.Value {
	it, _ := t.GetAt(i)
	if h.store == nil {
		return h.keyOf(it)
	}
	return h.store.Value(it.row, 0)
}

func (h *held) add(slot int32, in *input, row int) { h.addRow(slot, in, row) }

// addRow is add, and returns the row's item.
func (h *held) addRow(slot int32, in *input, row int) item {
	it := h.itemOf(in, row)
	if h.store != nil {
		it.row = h.store.Add(&in.Batch, row)
	}
	return h.insert(slot, it)
}

// insert puts an item after those with its key and id, and returns it as the tree has it.
func (h *held) insert(slot int32, it item) item {
	if h.of[slot] == nil {
		h.of[slot] = btree.NewBTreeGOptions(h.less, btree.Options{NoLocks: true, Degree: 16})
		h.trees++
	}
	t := h.of[slot]
	h.items++
	h.textBytes += len(it.text)
	h.arrivals++
	it.arrival = h.arrivals
	if h.key == noKey {
		t.Load(it) // faster than Set for an item that belongs at the end
	} else {
		t.Set(it)
	}
	if h.limit > 0 && t.Len() > h.limit {
		last, _ := t.PopMax()
		h.release(last)
	}
	return it
}

// release frees what an item held, once it has left its tree.
func (h *held) release(it item) {
	h.items--
	h.textBytes -= len(it.text)
	if h.store != nil {
		h.store.Release(it.row)
		h.store.Recycle()
	}
}

func (h *held) remove(slot int32, in *input, row int) {
	if it, found := h.find(slot, in, row); found {
		h.delete(slot, it)
	}
}

func (h *held) delete(slot int32, it item) {
	h.of[slot].Delete(it)
	h.release(it)
}

// find returns the item of a row that leaves.
func (h *held) find(slot int32, in *input, row int) (it item, found bool) {
	t := h.of[slot]
	if t == nil {
		return item{}, false
	}
	from := h.itemOf(in, row)
	it, found = h.findFrom(t, from, in, row)
	if !found { // A join expires a pair under another id than it had.
		from.id = math.MinInt64
		it, found = h.findFrom(t, from, in, row)
	}
	return it, found
}

// findFrom returns the first item from the given one on that has the row's values.
func (h *held) findFrom(t *tree, from item, in *input, row int) (match item, found bool) {
	t.Ascend(from, func(it item) bool {
		if it.rank != from.rank || it.text != from.text && h.compareKeys(it, from) != 0 {
			return false // past the rows with this key
		}
		match = it
		found = h.hasArguments(it, in, row)
		return !found
	})
	return match, found
}

func (h *held) hasArguments(it item, in *input, row int) bool {
	for col := range h.schema {
		if column.Compare(h.store.Value(it.row, col), in.Cols[col].Value(row)) != 0 {
			return false
		}
	}
	return true
}

// previous and next return the neighbours of an item that is in a slot's tree.
func (h *held) previous(slot int32, of item) (neighbour item, found bool) {
	h.of[slot].Descend(of, func(it item) bool {
		neighbour = it
		found = it.arrival != of.arrival
		return !found
	})
	return neighbour, found
}

func (h *held) next(slot int32, of item) (neighbour item, found bool) {
	h.of[slot].Ascend(of, func(it item) bool {
		neighbour = it
		found = it.arrival != of.arrival
		return !found
	})
	return neighbour, found
}

// countBelow counts the rows whose key is less than the given one, or also equal to it.
func (h *held) countBelow(t *tree, key column.Value, orEqual bool) int {
	zero := math.Copysign(0, -1) // -0 ranks just below 0, but equals it
	id := int64(math.MinInt64)
	if orEqual {
		zero = 0
		id = math.MaxInt64
	}
	if key.Type.IsFloating() && key.Float() == 0 {
		key.Word = column.FloatWord(zero)
	}
	bound := h.itemWithKey(key)
	bound.id = id
	return sort.Search(t.Len(), func(i int) bool {
		it, _ := t.GetAt(i)
		return !h.less(it, bound)
	})
}

func (h *held) result(slot int32) (column.Value, error) {
	if t := h.of[slot]; t != nil && t.Len() > 0 {
		return h.finish(t)
	}
	return h.empty, nil
}

func (h *held) reset(slot int32) {
	if h.of[slot] == nil {
		return
	}
	h.scan(slot, h.release)
	h.of[slot] = nil
	h.trees--
}

// scan visits the items of a slot in order.
func (h *held) scan(slot int32, visit func(item)) {
	if t := *h.of.At(slot); t != nil {
		t.Scan(func(it item) bool {
			visit(it)
			return true
		})
	}
}
