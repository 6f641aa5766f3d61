package state

import (
	"unsafe"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// Values is a T for each slot of its owner. A slot past the end has the zero T. See [Field] for what T may be.
type Values[T any] []T

// Declare makes the values state.
func (v *Values[T]) Declare(owner Scope, name string, fields ...Field) {
	contents := &valueContents[T]{values: v}
	c := owner.newContainer(name, KindValues, contents)
	contents.codec = newCodec[T](owner.set, c, fields)
	owner.set.add(c)
}

// At returns the place of a slot's value, which lasts until a higher slot is first used.
func (v *Values[T]) At(slot int32) *T { return column.At((*[]T)(v), slot) }

type valueContents[T any] struct {
	values *Values[T]
	codec  codec
}

func (v *valueContents[T]) Bytes() int { return sliceBytes(v.codec, *v.values) }

func (v *valueContents[T]) save(piece *Piece, slots []int32) {
	rows, values := piece.Rows(), *v.values
	reserve(rows, len(slots))
	for _, slot := range slots {
		if int(slot) < len(values) {
			v.codec.write(rows.Cols, unsafe.Pointer(&values[slot]))
		} else {
			v.codec.writeZero(rows.Cols)
		}
	}
}

func (v *valueContents[T]) load(piece *Piece) error {
	for row := piece.Len() - 1; row >= 0; row-- { // from the end, so that the slice grows once
		err := v.codec.read(piece.Rows().Cols, row, unsafe.Pointer(v.values.At(int32(row))))
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *valueContents[T]) clear(slot int32) {
	if int(slot) < len(*v.values) {
		clear((*v.values)[slot : slot+1])
	}
}

// DeclareValue makes state of one variable, which all partitions share.
func DeclareValue[T any](in Scope, name string, value *T, fields ...Field) {
	values := Values[T](unsafe.Slice(value, 1))
	values.Declare(in.Single(), name, fields...)
}

// Cells is a row of a schema for each slot of its owner, kept by column. A slot past the end has nulls.
type Cells struct{ column.Batch }

// Declare gives the cells their columns and makes them state. Meta is not saved.
func (c *Cells) Declare(owner Scope, name string, schema column.Schema) {
	c.Batch = *column.NewBatch(schema)
	declared := owner.newContainer(name, KindCells, (*cellContents)(c))
	declared.addSchema(schema)
	owner.set.add(declared)
}

// Reach makes sure that a slot has cells.
func (c *Cells) Reach(slot int32) {
	for i := range c.Cols {
		if v := &c.Cols[i]; int(slot) >= v.Len() {
			v.Repeat(column.NullOf(v.Type), int(slot)+1-v.Len())
		}
	}
}

type cellContents Cells

func (c *cellContents) Bytes() int { return c.HeapBytes() }

func (c *cellContents) save(piece *Piece, slots []int32) {
	rows := piece.Rows()
	reserve(rows, len(slots))
	for i := range c.Cols {
		v := &c.Cols[i]
		for _, slot := range slots {
			if int(slot) < v.Len() {
				rows.Cols[i].Append(v.Value(int(slot)))
			} else {
				rows.Cols[i].AppendNull()
			}
		}
	}
}

func (c *cellContents) load(piece *Piece) error {
	c.AppendAll(piece.Rows())
	return nil
}

func (c *cellContents) clear(slot int32) {
	for i := range c.Cols {
		if v := &c.Cols[i]; int(slot) < v.Len() {
			v.Set(int(slot), column.NullOf(v.Type))
		}
	}
}
