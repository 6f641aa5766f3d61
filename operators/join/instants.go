package join

import "github.com/freshet-sql/freshet/internal/column"

// occupant is a row of either side.
type occupant int32

const nobody occupant = -1

func occupantOf(port int, handle int32) occupant { return occupant(handle<<1 | int32(port)) }

func (o occupant) port() int     { return int(o & 1) }
func (o occupant) handle() int32 { return int32(o >> 1) }

// instants finds the row that has a key and a time, of which there is at most one. While the rows
// of each key come in order of time, only its newest can be asked for. The first that does not
// brings in a hash table, whose chains run through held.next.
type instants struct {
	sides  *[2]side
	keys   []keyInstants // by slot
	heads  []int32       // occupants; a power of two long, or nil before it is needed
	hashed int
}

type keyInstants struct {
	newest int64    // no row is after it
	latest occupant // the row at that time, if any
	rows   int32
}

func (x *instants) key(slot int32) *keyInstants {
	for int(slot) >= len(x.keys) {
		x.keys = append(x.keys, keyInstants{newest: dawn, latest: nobody})
	}
	return &x.keys[slot]
}

// headsPerRow keeps most chains empty, so that the branch on them is predicted.
const headsPerRow = 4

func (x *instants) row(o occupant) *held { return &x.sides[o.port()].rows[o.handle()] }

func (x *instants) head(row *held) *int32 {
	return &x.heads[column.Hash(uint64(row.time), row.slot)&uint(len(x.heads)-1)]
}

// find returns the occupant with the key and time of a row.
func (x *instants) find(row *held) occupant {
	switch key := x.key(row.slot); {
	case row.time > key.newest:
		return nobody
	case row.time == key.newest:
		return key.latest
	case x.heads == nil:
		x.hashAllBut(row)
	}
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

func (x *instants) hashAllBut(arriving *held) {
	x.heads = []int32{int32(nobody)}
	for port := range x.sides {
		for handle := range x.sides[port].rows {
			if row := &x.sides[port].rows[handle]; row.seq != 0 && row != arriving {
				x.hash(occupantOf(port, int32(handle)), row)
			}
		}
	}
}

func (x *instants) add(o occupant, row *held) {
	key := x.key(row.slot)
	if key.rows++; row.time >= key.newest {
		key.newest, key.latest = row.time, o
	}
	if x.heads != nil {
		x.hash(o, row)
	}
}

func (x *instants) hash(o occupant, row *held) {
	if x.hashed++; x.hashed*headsPerRow > len(x.heads) {
		x.grow()
	}
	x.link(o, row)
}

func (x *instants) link(o occupant, row *held) {
	head := x.head(row)
	row.next, *head = *head, int32(o)
}

func (x *instants) remove(o occupant, row *held) {
	key := &x.keys[row.slot]
	key.rows--
	key.latest |= -occupant(column.BoolWord(key.latest == o)) // which is nobody, without a branch
	if x.heads != nil {
		x.unhash(o, row)
	}
}

func (x *instants) unhash(o occupant, row *held) {
	link := x.head(row)
	for occupant(*link) != o {
		link = &x.row(occupant(*link)).next
	}
	*link = row.next
	x.hashed--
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
