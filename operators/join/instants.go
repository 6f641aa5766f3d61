package join

import "github.com/freshet-sql/freshet/internal/data/column"

// occupant is a row of either side.
type occupant int32

const nobody occupant = -1

func occupantOf(port int, handle int32) occupant { return occupant(handle<<1 | int32(port)) }

func (o occupant) port() int     { return int(o & 1) }
func (o occupant) handle() int32 { return int32(o >> 1) }

func (o occupant) ref(row *held) ref {
	return ref{time: row.time, seq: row.seq, handle: o.handle(), port: uint8(o & 1)}
}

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
	latest occupant // the row at that time, unless it has gone
}

var newKeyInstants = keyInstants{newest: dawn, latest: nobody}

// headsPerRow keeps most chains empty, so that the branch on them is predicted.
const headsPerRow = 4

func (x *instants) row(o occupant) *held { return &x.sides[o.port()].rows[o.handle()] }

func (x *instants) head(row *held) *int32 {
	return &x.heads[column.Hash(uint64(row.time), row.slot)&uint(len(x.heads)-1)]
}

// latest returns the newest row of a key, if it is still there and has that time.
func (x *instants) latest(slot int32, time int64) *held {
	if o := x.keys[slot].latest; o != nobody {
		if row := x.row(o); row.seq != 0 && row.time == time && row.slot == slot {
			return row
		}
	}
	return nil
}

// find returns the occupant with the key and time of a row that is not after its key's newest.
func (x *instants) find(row *held) occupant {
	switch key := x.keys[row.slot]; {
	case row.time == key.newest:
		if there := x.latest(row.slot, row.time); there == nil || there == row {
			return nobody
		}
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
