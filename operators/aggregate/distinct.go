package aggregate

import "github.com/freshet-sql/freshet/internal/data/column"

// distinct shows another state each different row of a slot once, for as long as
// the slot has such a row.
type distinct struct {
	state
	values  *column.Keys // a slot is a partition here
	repeats []int64      // by slot of values
	columns []int
	one     column.Batch // scratch
}

func newDistinct(c *Call, inner state) *distinct {
	schema := c.argumentSchema()[:c.values]
	d := &distinct{state: inner, values: column.NewKeys(schema.Types()), columns: column.Sequence(c.values)}
	d.one = column.Batch{Cols: column.NewBatch(schema).Cols, Meta: make([]column.Meta, 1)}
	return d
}

// key returns a batch of one row, in the partition of the slot, with the values that cell gives.
func (d *distinct) key(slot int32, cell func(col int) column.Value) *column.Batch {
	for col := range d.one.Cols {
		d.one.Cols[col].Reset()
		d.one.Cols[col].Append(cell(col))
	}
	d.one.Meta[0].Part = slot
	return &d.one
}

func (d *distinct) keyOf(slot int32, in *input, row int) *column.Batch {
	return d.key(slot, func(col int) column.Value { return in.Cols[col].Value(row) })
}

func (d *distinct) add(slot int32, in *input, row int) {
	repeats := column.At(&d.repeats, d.values.Slot(d.keyOf(slot, in, row), d.columns, 0))
	if *repeats++; *repeats == 1 {
		d.state.add(slot, in, row)
	}
}

func (d *distinct) remove(slot int32, in *input, row int) {
	value := d.values.FindRow(d.keyOf(slot, in, row), d.columns, 0)
	if value == column.NoSlot {
		return
	}
	if d.repeats[value]--; d.repeats[value] == 0 {
		d.values.Delete(value)
		d.state.remove(slot, in, row)
	}
}

func (d *distinct) reset(slot int32) {
	for value := range d.values.In(slot) {
		d.values.Delete(value)
		d.repeats[value] = 0
	}
	d.state.reset(slot)
}

func (d *distinct) save(e *column.Encoder, slot int32) {
	for value := range d.values.In(slot) {
		e.Int(d.repeats[value])
		for col := range d.columns {
			e.Value(d.values.Value(value, col))
		}
	}
	e.Int(0)
	d.state.save(e, slot)
}

func (d *distinct) load(from *column.Decoder, slot int32) {
	for repeats := from.Int(); repeats > 0; repeats = from.Int() {
		key := d.key(slot, func(col int) column.Value { return from.Value(d.one.Cols[col].Type) })
		*column.At(&d.repeats, d.values.Slot(key, d.columns, 0)) = repeats
	}
	d.state.load(from, slot)
}

func (d *distinct) bytes() int { return d.values.Bytes() + 8*len(d.repeats) + d.state.bytes() }

// modes is the most frequent value. Of equally frequent ones it is the first in order.
type modes struct {
	*distinct
	descending bool
}

func (m modes) result(slot int32) (column.Value, error) {
	best, most := null, int64(0)
	for at := range m.values.In(slot) {
		value, repeats := m.values.Value(at, 0), m.repeats[at]
		if repeats > most || repeats == most && column.Compare(value, best) < 0 != m.descending {
			best, most = value, repeats
		}
	}
	return best, nil
}
