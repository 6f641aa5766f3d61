package column

import (
	"iter"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/calendar"
)

// NoSlot is what a search for an absent key gives.
const NoSlot int32 = -1

// Keys turns key values into dense slot numbers, so that state by key can live
// in slices. Null is a key like any other, and so is NaN. The slots of deleted
// keys are reused, so no output may depend on their numbers: In gives an order.
//
// A slot is either free, or has its key in table and in the list of its partition.
type Keys struct {
	types  []Type
	shared bool // rows of all partitions have the same keys

	table   keyTable
	keys    []key    // by slot
	texts   []string // by slot: the value of a text key, or the cells of a composite one
	links   []link   // by slot
	members []link   // by partition: its last and first slots
	free    []int32

	arena  Arena
	packed Encoder  // scratch
	slots  []int32  // scratch
	words  []uint64 // scratch
}

// link holds slots plus one, so that its zero value is the end of a list.
type link struct{ before, after int32 }

// NewKeys returns a table for keys of the given types, in which each partition
// (Meta.Part) has keys of its own. With no types, the partition is the key.
func NewKeys(types []Type) *Keys { return &Keys{types: types} }

// NewSharedKeys returns a table that pays no heed to partitions.
func NewSharedKeys(types []Type) *Keys { return &Keys{types: types, shared: true} }

// Types returns the types of a key's values.
func (k *Keys) Types() []Type { return k.types }

// Len returns the number of keys.
func (k *Keys) Len() int { return len(k.keys) - len(k.free) }

// Cap returns a number above every slot.
func (k *Keys) Cap() int { return len(k.keys) }

// Bytes returns the memory of the table.
func (k *Keys) Bytes() int {
	return SliceBytes(k.table.buckets) + SliceBytes(k.keys) + textsBytes(k.texts) +
		SliceBytes(k.links) + SliceBytes(k.members) + SliceBytes(k.free)
}

// Slots returns the slot of each row's key, which is in the given columns, and
// adds the new ones. The result is valid until the next Slots or Find.
func (k *Keys) Slots(b *Batch, columns []int) []int32 { return k.resolveAll(b, columns, true) }

// Find is Slots without adding: an absent key gives NoSlot.
func (k *Keys) Find(b *Batch, columns []int) []int32 { return k.resolveAll(b, columns, false) }

// Slot is Slots for one row, for operators that delete keys as they go.
func (k *Keys) Slot(b *Batch, columns []int, row int) int32 {
	key, text := k.keyOf(b, columns, row)
	return k.resolve(key, text, true)
}

// FindRow is Find for one row.
func (k *Keys) FindRow(b *Batch, columns []int, row int) int32 {
	key, text := k.keyOf(b, columns, row)
	return k.resolve(key, text, false)
}

func (k *Keys) resolveAll(b *Batch, columns []int, add bool) []int32 {
	k.slots = k.slots[:0]
	slots := Extend(&k.slots, b.Len())
	if len(columns) == 1 && k.Len() > 0 {
		if v := &b.Cols[columns[0]]; !v.MayHaveNulls() && !v.Type.IsFloating() {
			k.resolveColumn(b, v, slots, add)
			return slots
		}
	}
	for row := range slots {
		key, text := k.keyOf(b, columns, row)
		slots[row] = k.resolve(key, text, add)
	}
	return slots
}

// resolveColumn finds most keys in their home buckets, all at once, and then searches for the others in the order of their rows.
func (k *Keys) resolveColumn(b *Batch, v *Vector, slots []int32, add bool) {
	words, exact := k.wordsOf(v)
	if k.shared {
		k.table.probeHome(words, nil, slots)
	} else {
		k.table.probeHome(words, b.Meta, slots)
	}
	for row, slot := range slots {
		if slot != NoSlot && (exact || k.hasText(slot, v.Texts[row])) {
			continue
		}
		var text string
		if row < len(v.Texts) {
			text = v.Texts[row]
		}
		slots[row] = k.resolve(key{words[row], k.partOf(b, row)}, text, add)
	}
}

// wordsOf returns the word of each cell, and whether equal words mean equal cells.
func (k *Keys) wordsOf(v *Vector) (words []uint64, exact bool) {
	k.words, exact = k.words[:0], true
	words = Extend(&k.words, v.Len())
	for row, word := range v.Words {
		words[row] = uint64(word)
	}
	for row, text := range v.Texts {
		if isShortText(text) {
			words[row] = shortTextWord(text)
		} else {
			words[row] = textWord(text)
			exact = exact && len(text) <= maxExactText
		}
	}
	return words, exact
}

// hasText reports whether a slot whose word is that of a text has that text.
func (k *Keys) hasText(slot int32, text string) bool {
	return len(text) <= maxExactText || k.texts[slot] == text
}

func (k *Keys) partOf(b *Batch, row int) int32 {
	if k.shared || len(b.Meta) == 0 {
		return 0
	}
	return b.Meta[row].Part
}

// keyOf returns a row's key. The text is valid until the next call.
func (k *Keys) keyOf(b *Batch, columns []int, row int) (key, string) {
	if len(columns) == 1 {
		return singleKey(k.partOf(b, row), b.Cols[columns[0]].Value(row))
	}
	k.packed.Reset()
	for _, c := range columns {
		k.packed.Value(canonical(b.Cols[c].Value(row)))
	}
	return k.packedKey(k.partOf(b, row))
}

func (k *Keys) packedKey(part int32) (key, string) {
	text := Borrow(k.packed.Bytes())
	return key{word: textWord(text), part: part}, text
}

func singleKey(part int32, v Value) (key, string) {
	switch {
	case v.Null:
		return key{part: ^part}, ""
	case v.Type.InTexts():
		return key{word: textWord(v.Text), part: part}, v.Text
	}
	return key{word: uint64(canonical(v).Word), part: part}, ""
}

func canonical(v Value) Value {
	if v.Type.IsFloating() {
		v.Word = canonicalFloat(v.Word)
	}
	return v
}

func (k *Keys) resolve(key key, text string, add bool) int32 {
	buckets := k.table.buckets
	for i := k.table.home(key); i < uint(len(buckets)) && buckets[i].used(); i = (i + 1) & uint(len(buckets)-1) {
		b := buckets[i]
		if b.word == key.word && b.part == key.part && k.hasText(b.slot(), text) {
			return b.slot()
		}
	}
	if !add {
		return NoSlot
	}
	return k.add(key, text)
}

func (k *Keys) add(key key, text string) int32 {
	slot := int32(len(k.keys))
	if n := len(k.free); n > 0 {
		slot = k.free[n-1]
		k.free = k.free[:n-1]
	}
	*At(&k.keys, slot) = key
	if text != "" {
		*At(&k.texts, slot) = k.arena.Clone(text)
	}
	k.table.insert(key, slot)
	k.linkAtBack(slot)
	return slot
}

// MoveToBack gives a key the place in its partition's order that it would have if it were added now.
func (k *Keys) MoveToBack(slot int32) {
	k.unlink(slot)
	k.linkAtBack(slot)
}

func (k *Keys) linkAtBack(slot int32) {
	members := At(&k.members, k.Part(slot))
	*At(&k.links, slot) = link{before: members.before}
	k.neighbour(members.before, members).after = slot + 1
	members.before = slot + 1
}

func (k *Keys) unlink(slot int32) {
	members := &k.members[k.Part(slot)]
	l := k.links[slot]
	k.neighbour(l.before, members).after = l.after
	k.neighbour(l.after, members).before = l.before
}

// neighbour returns the link of a slot plus one, or the list's own at its ends.
func (k *Keys) neighbour(ref int32, members *link) *link {
	if ref == 0 {
		return members
	}
	return &k.links[ref-1]
}

// Delete forgets a key. The caller clears its own state for the slot.
func (k *Keys) Delete(slot int32) {
	k.table.remove(k.keys[slot], slot)
	if int(slot) < len(k.texts) {
		k.texts[slot] = ""
	}
	k.unlink(slot)
	k.free = append(k.free, slot)
}

// Part returns the partition that a slot's key belongs to.
func (k *Keys) Part(slot int32) int32 {
	part := k.keys[slot].part
	return max(part, ^part)
}

// In yields the slots of a partition (0 if there are none) in the order in which
// their keys were added. The slot just yielded may be deleted.
func (k *Keys) In(part int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		if int(part) >= len(k.members) {
			return
		}
		for ref := k.members[part].after; ref != 0; {
			slot := ref - 1
			ref = k.links[slot].after
			if !yield(slot) {
				return
			}
		}
	}
}

// All yields every slot. Only within a partition is the order that of In.
func (k *Keys) All() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for part := range k.members {
			for slot := range k.In(int32(part)) {
				if !yield(slot) {
					return
				}
			}
		}
	}
}

func (k *Keys) textOf(slot int32) string {
	if int(slot) < len(k.texts) {
		return k.texts[slot]
	}
	return ""
}

// Value returns the i-th value of a slot's key.
func (k *Keys) Value(slot int32, i int) Value {
	text := k.textOf(slot)
	switch t := k.types[i]; {
	case len(k.types) > 1:
		cells := cellReader(text)
		for _, before := range k.types[:i] {
			cells.Value(before)
		}
		return cells.Value(t)
	case k.keys[slot].part < 0:
		return NullOf(t)
	case t.InTexts():
		return Value{Type: t, Text: text}
	default:
		return Value{Type: t, Word: int64(k.keys[slot].word)}
	}
}

// EqualForm returns v in a form that all values equal to it share: an interval of a day becomes 24 hours.
// Keys tells the two apart, since it must give back what it was given.
func EqualForm(v Value) Value {
	if v.Type == Interval && !v.Null {
		v.Text = calendar.Span{Micros: calendar.UnpackSpan(v.Text).Length()}.Pack()
	}
	return v
}

// InEqualForm returns b with the EqualForm of the cells of some columns. Mostly that is b itself.
func (b *Batch) InEqualForm(columns []int) *Batch {
	for _, c := range columns {
		given := &b.Cols[c]
		if given.Type != Interval {
			continue
		}
		cells := Vector{Type: Interval}
		for row := range given.Len() {
			cells.Append(EqualForm(given.Value(row)))
		}
		b = &Batch{Cols: slices.Clone(b.Cols), Meta: b.Meta}
		b.Cols[c] = cells
	}
	return b
}
