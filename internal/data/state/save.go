package state

import (
	"github.com/freshet-sql/freshet/internal/data/column"
)

// Save copies the state into pieces, which come in the order of their ids.
//
// Which rows are live is only known from the lists and values that refer to them, and a row can
// refer to more. So the containers take turns at saving the slots that have been found since their
// last turn, until none finds any more.
func (s *Set) Save() []*Piece {
	for _, settle := range s.beforeSave {
		settle()
	}
	containers := s.byID()
	pieces := make([]*Piece, len(containers))
	for i, c := range containers {
		pieces[i] = newPiece(c.Header)
	}

	found := numberings{}
	saved := make([]int, len(containers)) // how many slots of its owner each has saved
	for progress := true; progress; {
		progress = false
		for i, c := range containers {
			slots := found.slotsOf(c.owner)[saved[i]:]
			if len(slots) > 0 {
				found.save(c, pieces[i], slots)
				saved[i] += len(slots)
				progress = true
			}
		}
	}

	for i, c := range containers {
		found.replaceSlotsByPlaces(c, pieces[i])
	}
	return pieces
}

// Blank returns a piece without rows for each container, to be filled from another format.
func (s *Set) Blank() []*Piece {
	pieces := make([]*Piece, len(s.containers))
	for i, c := range s.containers {
		pieces[i] = newPiece(c.Header)
	}
	return pieces
}

// numbering gives the live slots of a domain their places. slots and places are each other's inverse.
type numbering struct {
	slots  []int32 // by place
	places []int32 // by slot: the place plus one, or 0 for a slot that has not been found
}

func (n *numbering) add(slot int32) {
	if int(slot) >= len(n.places) {
		column.At(&n.places, max(int(slot), cap(n.places)-1))
	}
	place := &n.places[slot]
	if *place == 0 {
		column.Extend(&n.slots, 1)[0] = slot
		*place = int32(len(n.slots))
	}
}

// numberings holds the slots that one Save has found so far.
type numberings map[*domain]*numbering

func (all numberings) of(d *domain) *numbering {
	n := all[d]
	if n == nil {
		n = &numbering{}
		all[d] = n
		if d.live != nil {
			for slot := range d.live {
				n.add(slot)
			}
		}
	}
	if d.base != nil {
		for _, slot := range all.slotsOf(d.base)[len(n.slots)/int(d.times):] {
			for i := range d.times {
				n.add(slot*d.times + i)
			}
		}
	}
	return n
}

func (all numberings) slotsOf(d *domain) []int32 { return all.of(d).slots }

// save adds what some slots hold to a container's piece, and notes the slots that this brings to light.
func (all numberings) save(c *container, piece *Piece, slots []int32) {
	if keys, ok := c.contents.(*keyContents); ok {
		defined := all.of(c.defines)
		first := len(defined.slots)
		keys.list(slots, defined)
		keys.save(piece, defined.slots[first:])
		all.follow(c, piece, first)
		return
	}
	first := piece.Len()
	c.contents.save(piece, slots)
	all.follow(c, piece, first)
}

// follow makes live the rows and pool slots that a piece refers to, from one of its rows on.
func (all numberings) follow(c *container, piece *Piece, first int) {
	for col, target := range c.targets {
		if target == nil {
			continue
		}
		times := int64(1)
		for ; target.base != nil; target = target.base {
			times *= int64(target.times)
		}
		if target.release == nil {
			continue
		}
		n := all.of(target)
		for _, slot := range piece.Rows().Cols[col].Words[first:] {
			if slot >= 0 {
				n.add(int32(slot / times))
			}
		}
	}
}

func (all numberings) replaceSlotsByPlaces(c *container, piece *Piece) {
	for col, target := range c.targets {
		if target == nil {
			continue
		}
		places, words := all.of(target).places, piece.Rows().Cols[col].Words
		for row, slot := range words {
			words[row] = int64(column.NoSlot)
			if slot >= 0 && slot < int64(len(places)) {
				words[row] = int64(places[slot] - 1)
			}
		}
	}
}

// reserve makes room in a piece for more rows.
func reserve(b *column.Batch, rows int) {
	for i := range b.Cols {
		if v := &b.Cols[i]; v.Type.InTexts() {
			makeRoom(&v.Texts, rows)
		} else {
			makeRoom(&v.Words, rows)
		}
	}
}

// makeRoom is slices.Grow with the huge pages of column.Extend. Faults of small pages would be most of a checkpoint's pause.
func makeRoom[T any](s *[]T, n int) {
	length := len(*s)
	column.Extend(s, n)
	*s = (*s)[:length]
}
