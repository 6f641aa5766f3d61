package aggregate

import (
	"math"
	"sort"
	"unsafe"

	"github.com/tidwall/btree"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// held keeps the rows of each slot, in the order of one argument or of arrival, for
// the functions that no summary can serve.
type held struct {
	bySlot[*tree]
	removal Removal
	key     int           // the argument that orders the rows, or noKey
	order   ranking       // of that argument
	store   *column.Store // the arguments, unless the key is the only one
	width   int           // of the store
	limit   int           // if not 0, only so many rows from the front are kept

	// finish gives the result of a slot that has rows, and empty that of the others.
	finish func(*tree) (column.Value, error)
	empty  column.Value

	less    func(a, b entry) bool
	arrived int64
	size    int
}

const noKey = -1

type tree = btree.BTreeG[entry]

// entry is a row in a tree, which orders by key, then id, then arrival.
type entry struct {
	rank    int64  // of a key that is a word
	text    string // of any other key
	id      int64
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
		h.less = func(a, b entry) bool {
			if order := h.compareKeys(a, b); order != 0 {
				return order < 0
			}
			return lessByRank(a, b)
		}
	}
	if key != 0 {
		h.keepArguments(c)
	}
	return h
}

func (h *held) keepArguments(c *Call) {
	schema := c.argumentSchema()
	h.store, h.width = column.NewStore(schema), len(schema)
}

func lessByRank(a, b entry) bool {
	switch {
	case a.rank != b.rank:
		return a.rank < b.rank
	case a.id != b.id:
		return a.id < b.id
	}
	return a.arrival < b.arrival
}

func (h *held) compareKeys(a, b entry) int {
	return column.Compare(h.keyOf(a), h.keyOf(b)) * int(h.order.flip|1)
}

func (h *held) keyOf(e entry) column.Value {
	return column.Value{Type: h.order.typ, Word: h.order.word(e.rank), Text: e.text}
}

func (h *held) entryFor(key column.Value) entry {
	if key.Type.InTexts() {
		return entry{text: key.Text}
	}
	return entry{rank: h.order.rank(key.Word)}
}

func (h *held) entryOf(in *input, row int) (e entry) {
	if h.key != noKey {
		e = h.entryFor(in.Cols[h.key].Value(row))
	}
	if h.removal >= AnyOrder {
		e.id = in.id(row)
	}
	return e
}

// valueAt returns the first argument of the i-th row.
func (h *held) valueAt(t *tree, i int) column.Value {
	e, _ := t.GetAt(i)
	return h.value(e)
}

func (h *held) value(e entry) column.Value {
	if h.store == nil {
		return h.keyOf(e)
	}
	return h.store.Value(e.row, 0)
}

func (h *held) add(slot int32, in *input, row int) {
	e := h.entryOf(in, row)
	if h.store != nil {
		e.row = h.store.Add(&in.Batch, row)
	}
	h.insert(slot, e)
}

func (h *held) insert(slot int32, e entry) {
	if h.of[slot] == nil {
		h.of[slot] = btree.NewBTreeGOptions(h.less, btree.Options{NoLocks: true, Degree: 16})
	}
	t := h.of[slot]
	h.arrived++
	h.size++
	if e.arrival = h.arrived; h.key == noKey {
		t.Load(e) // faster than Set for an entry that belongs at the end
	} else {
		t.Set(e)
	}
	if h.limit > 0 && t.Len() > h.limit {
		last, _ := t.PopMax()
		h.release(last)
	}
}

func (h *held) release(e entry) bool {
	h.size--
	if h.store != nil {
		h.store.Release(e.row)
		h.store.Recycle()
	}
	return true
}

func (h *held) remove(slot int32, in *input, row int) {
	t := h.of[slot]
	if t == nil {
		return
	}
	wanted := h.entryOf(in, row)
	e, ok := h.find(t, wanted, in, row)
	if !ok { // A join expires a pair under another id than it had.
		wanted.id = math.MinInt64
		e, ok = h.find(t, wanted, in, row)
	}
	if ok {
		t.Delete(e)
		h.release(e)
	}
}

// find returns the first entry from the given one on that has the row's values.
func (h *held) find(t *tree, from entry, in *input, row int) (found entry, ok bool) {
	t.Ascend(from, func(e entry) bool {
		if e.rank != from.rank || e.text != from.text && h.compareKeys(e, from) != 0 {
			return false
		}
		found, ok = e, true
		for col := range h.width {
			ok = ok && column.Compare(h.store.Value(e.row, col), in.Cols[col].Value(row)) == 0
		}
		return !ok
	})
	return found, ok
}

// before counts the rows that come before all those with the key or, if through is set, up to the last of them.
func (h *held) before(t *tree, key column.Value, through bool) int {
	if key.Type.IsFloating() && key.Float() == 0 { // -0 ranks just below 0, but equals it
		key.Word = column.FloatWord(math.Copysign(0, float64(column.BoolWord(through))-0.5))
	}
	bound := h.entryFor(key)
	if bound.id = math.MinInt64; through {
		bound.id = math.MaxInt64
	}
	return sort.Search(t.Len(), func(i int) bool {
		e, _ := t.GetAt(i)
		return !h.less(e, bound)
	})
}

func (h *held) result(slot int32) (column.Value, error) {
	if t := h.of[slot]; t != nil && t.Len() > 0 {
		return h.finish(t)
	}
	return h.empty, nil
}

func (h *held) reset(slot int32) {
	if t := h.of[slot]; t != nil {
		t.Scan(h.release)
		h.of[slot] = nil
	}
}

func (h *held) save(e *column.Encoder, slot int32) {
	t := h.of[slot]
	if t == nil {
		e.Count(0)
		return
	}
	e.Count(t.Len())
	t.Scan(func(row entry) bool {
		e.Int(row.id)
		if h.store == nil {
			e.Value(h.keyOf(row))
		} else {
			h.store.Save(e, row.row)
		}
		return true
	})
}

func (h *held) load(d *column.Decoder, slot int32) {
	for range d.Count() {
		var e entry
		id := d.Int()
		if h.store == nil {
			e = h.entryFor(d.Value(h.order.typ))
		} else if row := h.store.Load(d); row == column.NoRow {
			d.Fail(column.ErrDamaged)
			return
		} else {
			if h.key != noKey {
				e = h.entryFor(h.store.Value(row, h.key))
			}
			e.row = row
		}
		e.id = id
		h.insert(slot, e)
	}
}

func (h *held) bytes() int {
	size := h.bySlot.bytes() + h.size*int(unsafe.Sizeof(entry{}))
	if h.store != nil {
		size += h.store.Bytes()
	}
	return size
}
