package state

import "github.com/freshet-sql/freshet/internal/data/column"

// Lists is a list of rows, keys or pool slots for each slot of its owner.
type Lists struct {
	column.Lists
	owned *domain // of the items, if clearing a list frees them
}

// Declare makes the lists state. They own their items if those are rows or pool slots:
// clearing an owner's slot clears and releases its items.
func (l *Lists) Declare(owner Scope, name string, items Scope) {
	l.DeclareIndex(owner, name, items)
	if items.domain.release != nil {
		l.owned = items.domain
	}
}

// DeclareIndex is Declare for lists of items that something else owns.
func (l *Lists) DeclareIndex(owner Scope, name string, items Scope) {
	c := owner.newContainer(name, KindLists, (*listContents)(l))
	c.addReference(OwnerColumn, owner.domain)
	c.addReference("item", items.domain)
	owner.set.add(c)
}

type listContents Lists

func (l *listContents) save(piece *Piece, owners []int32) {
	total := 0
	for _, owner := range owners {
		total += l.Len(owner)
	}
	rows := piece.Rows()
	reserve(rows, total)
	for _, owner := range owners {
		for item := l.First(owner); item != column.NoRow; item = l.Next(item) {
			rows.Cols[0].AppendWord(int64(owner))
			rows.Cols[1].AppendWord(int64(item))
		}
	}
}

func (l *listContents) load(piece *Piece) error {
	owners, items := piece.Rows().Cols[0].Words, piece.Rows().Cols[1].Words
	var listed []bool
	for row, item := range items {
		if *column.At(&listed, int(item)) {
			return column.ErrDamaged
		}
		listed[item] = true
		l.PushBack(int32(owners[row]), int32(item))
	}
	return nil
}

func (l *listContents) clear(owner int32) {
	for l.Len(owner) > 0 {
		item := l.PopFront(owner)
		if l.owned != nil {
			l.owned.clear(item)
			l.owned.release(item)
		}
	}
}

// Queues is a queue by time for each slot of its owner. It does not own its items.
type Queues struct{ column.Queues }

// Declare makes the queues state.
func (q *Queues) Declare(owner Scope, name string, items Scope) {
	c := owner.newContainer(name, KindQueues, (*queueContents)(q))
	c.addReference(OwnerColumn, owner.domain)
	c.addReference("item", items.domain)
	c.addColumn("since", column.Long)
	owner.set.add(c)
}

type queueContents Queues

func (q *queueContents) save(piece *Piece, owners []int32) {
	rows := piece.Rows()
	for _, owner := range owners {
		for item := q.First(owner); item != column.NoRow; item = q.Next(item) {
			rows.Cols[0].AppendWord(int64(owner))
			rows.Cols[1].AppendWord(int64(item))
			rows.Cols[2].AppendWord(q.Since(item))
		}
	}
}

func (q *queueContents) load(piece *Piece) error {
	cols := piece.Rows().Cols
	for row, item := range cols[1].Words {
		if q.Has(int32(item)) {
			return column.ErrDamaged
		}
		q.Add(int32(cols[0].Words[row]), int32(item), cols[2].Words[row])
	}
	return nil
}

func (q *queueContents) clear(owner int32) {
	for q.First(owner) != column.NoRow {
		q.Remove(owner, q.First(owner))
	}
}
