package join

import "github.com/freshet-sql/freshet/internal/column"

// occupant is a row of either side.
type occupant int32

const nobody occupant = -1

func occupantOf(port int, handle int32) occupant { return occupant(handle<<1 | int32(port)) }

func (o occupant) port() int     { return int(o & 1) }
func (o occupant) handle() int32 { return int32(o >> 1) }

// instants finds the row that has a key and a time, of which there is at most one. It is a hash
// table whose chains run through held.next, so a row that comes or goes touches little but itself.
type instants struct {
	sides *[2]side
	heads []int32 // occupants; a power of two long
	count int
}

// headsPerRow keeps most chains empty, so that the branch on them is predicted.
const headsPerRow = 4

func newInstants(sides *[2]side) instants {
	return instants{sides: sides, heads: []int32{int32(nobody)}}
}

func (x *instants) row(o occupant) *held { return &x.sides[o.port()].rows[o.handle()] }

func (x *instants) head(row *held) *int32 {
	return &x.heads[column.Hash(uint64(row.time), row.slot)&uint(len(x.heads)-1)]
}

// find returns the occupant with the key and time of a row.
func (x *instants) find(row *held) occupant {
	o := occupant(*x.head(row))
	for o != nobody {
		there := x.row(o)
		if there.time == row.time && there.slot == row.slot {
			break
		}
		o = occupant(there.next)
	}
	return o
}

func (x *instants) add(o occupant, row *held) {
	if x.count++; x.count*headsPerRow > len(x.heads) {
		x.grow()
	}
	x.link(o, row)
}

func (x *instants) link(o occupant, row *held) {
	head := x.head(row)
	row.next, *head = *head, int32(o)
}

func (x *instants) remove(o occupant, row *held) {
	link := x.head(row)
	for occupant(*link) != o {
		link = &x.row(occupant(*link)).next
	}
	*link = row.next
	x.count--
}

func (x *instants) grow() {
	old := x.heads
	x.heads = make([]int32, 2*len(old))
	for i := range x.heads {
		x.heads[i] = int32(nobody)
	}
	for _, head := range old {
		for o := occupant(head); o != nobody; {
			row := x.row(o)
			next := occupant(row.next)
			x.link(o, row)
			o = next
		}
	}
}
