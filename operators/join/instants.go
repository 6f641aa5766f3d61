package join

import "github.com/freshet-sql/freshet/internal/data/column"

// rowID names a row of either side: its handle, with its port in the lowest bit.
type rowID int32

const noRowID rowID = -1

func rowIDOf(port int, handle int32) rowID { return rowID(handle<<1 | int32(port)) }

func (o rowID) port() int     { return int(o & 1) }
func (o rowID) handle() int32 { return int32(o >> 1) }

func (o rowID) ref(row *rowState) rowRef {
	return rowRef{time: row.time, arrival: row.arrival, handle: o.handle(), port: uint8(o & 1)}
}

// instants finds the row at an instant, which is a key and a time. There is at most one.
//
// While the rows of each key come in order of time, only its newest can be asked for, so nothing
// is hashed. The first row out of order brings in a hash table, whose chains run through rowState.next.
type instants struct {
	sides  *[2]side
	keys   []keyInstants // by slot
	heads  []int32       // row ids; a power of two long, or nil before it is needed
	hashed int           // how many rows the table has
}

type keyInstants struct {
	newest int64 // no row is after it
	latest rowID // the row at that time, unless it has gone
}

var newKeyInstants = keyInstants{newest: minTime, latest: noRowID}

// headsPerRow keeps most chains empty, so that the branch on them is predicted.
const headsPerRow = 4

func (x *instants) row(o rowID) *rowState { return &x.sides[o.port()].rows[o.handle()] }

func (x *instants) head(row *rowState) *int32 {
	return &x.heads[column.Hash(uint64(row.time), row.slot)&uint(len(x.heads)-1)]
}

// latest returns the newest row of a key, if it is still there and has that time.
func (x *instants) latest(slot int32, time int64) *rowState {
	if o := x.keys[slot].latest; o != noRowID {
		if row := x.row(o); row.arrival != released && row.time == time && row.slot == slot {
			return row
		}
	}
	return nil
}

// find returns the rowID with the key and time of a row that is not after its key's newest.
func (x *instants) find(row *rowState) rowID {
	switch key := x.keys[row.slot]; {
	case row.time == key.newest:
		if there := x.latest(row.slot, row.time); there == nil || there == row {
			return noRowID
		}
		return key.latest
	case x.heads == nil:
		x.hashAllBut(row)
	}
	o := rowID(*x.head(row))
	for o != noRowID {
		there := x.row(o)
		if there.time == row.time && there.slot == row.slot {
			break
		}
		o = rowID(there.next)
	}
	return o
}

// hashAllBut makes the hash table, of the rows that are kept.
func (x *instants) hashAllBut(arriving *rowState) {
	x.heads = []int32{int32(noRowID)}
	for port := range x.sides {
		for handle := range x.sides[port].rows {
			if row := &x.sides[port].rows[handle]; row.arrival != released && row != arriving {
				x.hash(rowIDOf(port, int32(handle)), row)
			}
		}
	}
}

func (x *instants) hash(o rowID, row *rowState) {
	x.hashed++
	if x.hashed*headsPerRow > len(x.heads) {
		x.grow()
	}
	x.link(o, row)
}

func (x *instants) link(o rowID, row *rowState) {
	head := x.head(row)
	row.next = *head
	*head = int32(o)
}

func (x *instants) unhash(o rowID, row *rowState) {
	link := x.head(row)
	for rowID(*link) != o {
		link = &x.row(rowID(*link)).next
	}
	*link = row.next
	x.hashed--
}

func (x *instants) grow() {
	old := x.heads
	x.heads = make([]int32, 2*len(old))
	for i := range x.heads {
		x.heads[i] = int32(noRowID)
	}
	for _, head := range old {
		for o := rowID(head); o != noRowID; {
			row := x.row(o)
			next := rowID(row.next)
			x.link(o, row)
			o = next
		}
	}
}
