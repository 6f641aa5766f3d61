package column

import "slices"

// Index finds the rows of a Store by the values in some columns. As in Keys, each
// partition has keys of its own, and null and NaN are keys like any other.
type Index struct {
	Columns []int
	// InEqualForm makes it compare the EqualForm of values. It is set while the index is empty.
	InEqualForm bool

	store  *Store
	keys   *Keys
	rows   Lists   // by slot
	slots  []int32 // by handle
	key    *Batch  // scratch: one row
	places []int   // of the columns in key
}

// NewIndex returns an empty index. The caller tells it of each row that comes or goes.
func NewIndex(store *Store, columns []int) *Index {
	schema := make(Schema, len(columns))
	for i, col := range columns {
		schema[i].Type = store.types[col]
	}
	key := NewBatch(schema)
	key.Meta = make([]Meta, 1)
	return &Index{Columns: columns, store: store, keys: NewKeys(schema.Types()), key: key, places: Sequence(len(columns))}
}

// Add enters a row, after the others with its key.
func (x *Index) Add(part, handle int32) {
	slot := x.keys.Slot(x.keyOf(part, handle), x.places, 0)
	*At(&x.slots, handle) = slot
	x.rows.PushBack(slot, handle)
}

// Remove forgets a row, and its key if no other row has it.
func (x *Index) Remove(handle int32) {
	slot := x.slots[handle]
	x.rows.Remove(slot, handle)
	if x.rows.Len(slot) == 0 {
		x.keys.Delete(slot)
	}
}

func (x *Index) setKey(i int, v Value) {
	if x.InEqualForm && v.Type == Interval {
		v = EqualForm(v)
	}
	x.key.Cols[i].Reset()
	x.key.Cols[i].Append(v)
}

func (x *Index) keyOf(part, handle int32) *Batch {
	for i, col := range x.Columns {
		x.setKey(i, x.store.Value(handle, col))
	}
	x.key.Meta[0].Part = part
	return x.key
}

// Find returns the first row with the key that a row of b has in the given columns, or NoRow.
func (x *Index) Find(part int32, b *Batch, columns []int, row int) int32 {
	for i, col := range columns {
		x.setKey(i, b.Cols[col].Value(row))
	}
	x.key.Meta[0].Part = part
	return x.first(x.key)
}

// FindLike returns the first row with the same key as a row of the store, or NoRow.
func (x *Index) FindLike(part, handle int32) int32 { return x.first(x.keyOf(part, handle)) }

func (x *Index) first(key *Batch) int32 {
	slot := x.keys.FindRow(key, x.places, 0)
	if slot == NoSlot {
		return NoRow
	}
	return x.rows.First(slot)
}

// First is Find for a key that is in the first columns of a row of keys.
func (x *Index) First(part int32, keys *Batch, row int) int32 {
	return x.Find(part, keys, x.places, row)
}

// AppendEqual appends the rows whose key is in the first columns of a row of keys.
func (x *Index) AppendEqual(dst []int32, part int32, keys *Batch, row int) []int32 {
	for handle := x.First(part, keys, row); handle != NoRow; handle = x.Next(handle) {
		dst = append(dst, handle)
	}
	return dst
}

// Next returns the next row with the same key, or NoRow.
func (x *Index) Next(handle int32) int32 { return x.rows.Next(handle) }

// Bytes estimates the memory of the index.
func (x *Index) Bytes() int { return x.keys.Bytes() + x.rows.Bytes() + SliceBytes(x.slots) }

// Indexes are those of one Store. Each is built when it is first asked for.
type Indexes []*Index

// On returns the index on some columns. If it is new, fill enters the rows that are there.
func (all *Indexes) On(store *Store, columns []int, fill func(*Index)) *Index {
	for _, index := range *all {
		if slices.Equal(index.Columns, columns) {
			return index
		}
	}
	index := NewIndex(store, columns)
	fill(index)
	*all = append(*all, index)
	return index
}

// Add enters a row in every index.
func (all Indexes) Add(part, handle int32) {
	for _, index := range all {
		index.Add(part, handle)
	}
}

// Remove takes a row out of every index.
func (all Indexes) Remove(handle int32) {
	for _, index := range all {
		index.Remove(handle)
	}
}

// Bytes estimates the memory of all indexes.
func (all Indexes) Bytes() (total int) {
	for _, index := range all {
		total += index.Bytes()
	}
	return total
}
