package format1

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// reader turns the bytes of one operator into the pieces that it declares today.
type reader struct {
	*column.Decoder
	definition *definition
	node       *operators.Node
	pieces     []*state.Piece
	tables     map[string]*table
}

func (d *definition) newReader(node *operators.Node, body []byte) *reader {
	r := &reader{Decoder: column.NewDecoder(body), definition: d, node: node, tables: map[string]*table{}}
	r.pieces = d.graph.Blank(node)
	for _, piece := range r.pieces {
		r.tables[piece.ID] = &table{Piece: piece}
	}
	return r
}

// has reports whether the operator declares a piece.
func (r *reader) has(id string) bool { return r.tables[id] != nil }

// table returns a piece to be filled. It is a bug to ask for one that the operator does not declare.
func (r *reader) table(id string) *table {
	if !r.has(id) {
		panic(fmt.Sprintf("the operator declares no state %q", id))
	}
	return r.tables[id]
}

// partitions returns how many partitions the operator has state for. Their places are 0, 1 and so on.
func (r *reader) partitions() int32 {
	if r.node.Partition == nil {
		return 1
	}
	return int32(r.definition.partitions)
}

// partition reads the place of a partition. Outside one, nothing was written for it.
func (r *reader) partition() int32 {
	if r.node.Partition == nil {
		return 0
	}
	return int32(r.Below(r.definition.partitions))
}

// eachPartition reads a list of partitions, each followed by what read reads.
func (r *reader) eachPartition(read func(part int32)) {
	for r.Bool() {
		if part := r.partition(); r.Err() == nil {
			read(part)
		}
	}
}

// repeat reads a count, and calls read that many times.
func (r *reader) repeat(read func()) {
	for n := r.Count(); n > 0 && r.Err() == nil; n-- {
		read()
	}
}

// eachKey reads a list of keys, each followed by what read reads.
func (r *reader) eachKey(keys *table, read func(place int32)) {
	r.repeat(func() { read(r.key(keys)) })
}

// key reads a partition and a key in it, and returns the key's place, which is new at its first mention.
func (r *reader) key(keys *table) int32 { return r.keyOf(keys, r.partition()) }

// keyOf is key where the owner is known already.
func (r *reader) keyOf(keys *table, owner int32) int32 {
	before := r.Rest()
	values := make([]column.Value, len(keys.Columns))
	values[0] = column.IntValue(owner)
	for i := 1; i < len(values); i++ {
		values[i] = r.Value(keys.Columns[i].Type)
	}
	identity := strconv.Itoa(int(owner)) + " " + string(before[:len(before)-len(r.Rest())])
	place, known := keys.places[identity]
	if !known {
		place = int32(keys.Len())
		keys.Rows().AppendRow(values...)
		if keys.places == nil {
			keys.places = map[string]int32{}
		}
		keys.places[identity] = place
	}
	return place
}

// row reads a stored row or the lack of one, and returns its place or column.NoRow.
func (r *reader) row(rows *table) int32 {
	if !r.Bool() {
		return column.NoRow
	}
	b := rows.Rows()
	b.Meta = append(b.Meta, column.Meta{Stamp: r.Word(), ID: r.Int()})
	for i := range b.Cols {
		b.Cols[i].Append(r.Value(b.Cols[i].Type))
	}
	return int32(len(b.Meta) - 1)
}

// rowList reads a list of rows into one owner's list, and returns their places.
func (r *reader) rowList(rows, lists *table, owner int32) []int32 {
	var places []int32
	r.repeat(func() {
		place := r.row(rows)
		lists.push(owner, place)
		places = append(places, place)
	})
	return places
}

// idle reads the keys that an operators.Idle watched, the longest idle first.
func (r *reader) idle(keys, queue *table) {
	for r.Bool() {
		queue.enqueue(0, r.key(keys), r.Word())
	}
}

// table is a piece that is being filled.
type table struct {
	*state.Piece
	places map[string]int32 // of keys, by their owner and their stored bytes
}

// add appends a row of zeros, in which references are to nothing, and returns its place.
func (t *table) add() int32 {
	for i, c := range t.Columns {
		zero := column.Value{Null: t.Kind == state.KindCells}
		if c.Refers != "" {
			zero.Word = int64(column.NoSlot)
		}
		t.Rows().Cols[i].Append(zero)
	}
	return int32(t.Len() - 1)
}

// addItem is add for an item of an owner's collection.
func (t *table) addItem(owner int32) int32 {
	place := t.add()
	t.set(place, state.OwnerColumn, int64(owner))
	return place
}

// setValue sets a cell, and first adds the rows up to its place.
func (t *table) setValue(place int32, name string, value column.Value) {
	col := slices.IndexFunc(t.Columns, func(c state.Column) bool { return c.Name == name })
	if col < 0 {
		panic(fmt.Sprintf("the state %q has no column %q", t.ID, name))
	}
	for t.Len() <= int(place) {
		t.add()
	}
	t.Rows().Cols[col].Set(int(place), value)
}

// set sets a cell of an integer, a reference or the bits of a float.
func (t *table) set(place int32, name string, word int64) {
	t.setValue(place, name, column.Value{Word: word})
}

func (t *table) setBool(place int32, name string, flag bool) {
	t.set(place, name, column.BoolWord(flag))
}

// push adds an item at the back of an owner's list.
func (t *table) push(owner, item int32) { t.set(t.addItem(owner), "item", int64(item)) }

// enqueue adds an item at the back of an owner's queue.
func (t *table) enqueue(owner, item int32, since int64) {
	t.push(owner, item)
	t.set(int32(t.Len()-1), "since", since)
}
