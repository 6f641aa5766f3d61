package state

import (
	"unsafe"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// Collection is any number of items for each slot, in a structure of the operator's own, such as a heap or a tree.
type Collection[T any] interface {
	Sized
	// AppendItems appends the items of a slot to dst, in an order that does not depend on how they came.
	AppendItems(dst []T, slot int32) []T
	// AddItem is given each item again, in that order, when every other kind of container is loaded.
	AddItem(slot int32, item T)
	// Clear frees the items of a slot.
	Clear(slot int32)
}

// DeclareCollection makes a collection state. See [Field] for what T may be.
func DeclareCollection[T any](owner Scope, name string, collection Collection[T], fields ...Field) {
	declareItems(owner, name, collection, fields)
}

func declareItems[T any](owner Scope, name string, collection Collection[T], fields []Field) codec {
	contents := &itemContents[T]{Collection: collection}
	c := owner.newContainer(name, KindItems, contents)
	c.addReference(OwnerColumn, owner.domain)
	contents.codec = newCodec[T](owner.set, c, fields)
	owner.set.add(c)
	return contents.codec
}

type itemContents[T any] struct {
	Collection[T]
	codec codec
}

func (c *itemContents[T]) save(piece *Piece, owners []int32) {
	cols := piece.Rows().Cols
	var items []T
	for _, owner := range owners {
		items = c.AppendItems(items[:0], owner)
		for i := range items {
			cols[0].AppendWord(int64(owner))
			c.codec.write(cols[1:], unsafe.Pointer(&items[i]))
		}
	}
}

func (c *itemContents[T]) load(piece *Piece) error {
	cols := piece.Rows().Cols
	item := make([]T, 1)
	for row, owner := range cols[0].Words {
		clear(item)
		err := c.codec.read(cols[1:], row, unsafe.Pointer(&item[0]))
		if err != nil {
			return err
		}
		c.AddItem(int32(owner), item[0])
	}
	return nil
}

func (c *itemContents[T]) clear(owner int32) { c.Clear(owner) }

// Rings is a double-ended queue of T for each slot of its owner. See [Field] for what T may be.
type Rings[T any] []column.Ring[T]

// Declare makes the rings state.
func (r *Rings[T]) Declare(owner Scope, name string, fields ...Field) {
	items := &ringItems[T]{rings: r}
	items.codec = declareItems[T](owner, name, items, fields)
}

// At returns a slot's ring, which lasts until a higher slot is first used.
func (r *Rings[T]) At(slot int32) *column.Ring[T] { return column.At((*[]column.Ring[T])(r), slot) }

type ringItems[T any] struct {
	rings *Rings[T]
	codec codec
}

func (r *ringItems[T]) Bytes() int {
	total := column.SliceBytes(*r.rings)
	for i := range *r.rings {
		total += sliceBytes(r.codec, (*r.rings)[i].Room())
	}
	return total
}

func (r *ringItems[T]) AppendItems(dst []T, slot int32) []T {
	ring := r.rings.At(slot)
	for i := range ring.Len() {
		dst = append(dst, *ring.At(i))
	}
	return dst
}

func (r *ringItems[T]) AddItem(slot int32, item T) { r.rings.At(slot).PushBack(item) }

func (r *ringItems[T]) Clear(slot int32) { *r.rings.At(slot) = column.Ring[T]{} }
