package format1

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/join"
)

var joinSides = [2]string{join.Right: "right", join.Left: "left"}

// joinLayout is what the bytes of a join depended on.
type joinLayout struct {
	join.Spec
	ordered bool     // it has the newest times of each partition and key
	window  bool     // each key has the end of its last window too
	first   [2][]int // by port: the columns that a row has before those of the output
	queued  [2]bool  // by port: a row has the clock at which it was kept
}

func plainLayout(spec join.Spec) joinLayout {
	return joinLayout{Spec: spec, queued: [2]bool{spec.TTL > 0, spec.TTL > 0}}
}

// wholeLayout is that of a join that keeps all columns of some sides, to show them in a rejection.
func wholeLayout(spec join.Spec, ports ...int) joinLayout {
	layout := plainLayout(spec)
	for _, port := range ports {
		layout.first[port] = column.Sequence(len(spec.Sides[port].Schema) - spec.Sides[port].Derived)
	}
	return layout
}

func asofLayout(spec join.Asof) joinLayout {
	layout := plainLayout(spec.Spec)
	if spec.Sides[join.Left].Time == join.NoTime { // It was a lookup join, with the tolerance as a ttl.
		layout.queued[join.Right] = spec.TTL > 0 || spec.Tolerance != join.Never
		return layout
	}
	layout.ordered = true
	layout.queued[join.Left] = !spec.Sorted && spec.Delay != join.Never
	return layout
}

func windowJoinLayout(spec join.Window) joinLayout {
	layout := plainLayout(spec.Spec)
	layout.ordered = true
	layout.window = true
	layout.first[join.Right] = slidingArguments(spec)
	timed := spec.Sides[join.Left].Time != join.NoTime
	if !spec.SincePrevious && (spec.Sorted || !timed) {
		layout.queued = [2]bool{true, true}
		return layout
	}
	waitsOnClock := spec.High > 0 || spec.Timeout && spec.MaxDelay > 0
	layout.queued[join.Left] = (spec.Timeout || !timed) && waitsOnClock
	return layout
}

// slidingArguments returns the column of each argument of each call, in the order of the release.
func slidingArguments(spec join.Window) []int {
	if !spec.Sliding {
		return nil
	}
	columnsOf := make([][]int, len(spec.Calls))
	rest := spec.Arguments
	for i, call := range spec.Calls {
		columnsOf[i] = rest[:len(call.Args)]
		rest = rest[len(call.Args):]
	}
	var columns []int
	for _, i := range callsInReleaseOrder(spec.Calls) {
		columns = append(columns, columnsOf[i]...)
	}
	return columns
}

// columns returns the columns of a side's input in the order in which its rows were stored.
func (l joinLayout) columns(port int) []int {
	columns := slices.Clone(l.first[port])
	for _, col := range slices.Sorted(slices.Values(l.Sides[port].Output)) {
		if !slices.Contains(columns, col) {
			columns = append(columns, col)
		}
	}
	return columns
}

// readJoin reads the keys, then the rows of both sides in the order of their arrival, then the idle keys.
func readJoin(r *reader, layout joinLayout) {
	if layout.ordered {
		r.eachPartition(func(part int32) { readNewestTimes(r, "", part) })
	}
	keys := r.table("keys")
	r.eachKey(keys, func(key int32) {
		if layout.ordered {
			readNewestTimes(r, "keys/", key)
		}
		if layout.window {
			readJoinTime(r, "keys/emitted until", key)
		}
	})

	var shapes [2]rowShape
	for port, side := range joinSides {
		shapes[port] = newRowShape(r.table(side+"/rows"), layout.Sides[port].Schema, layout.columns(port))
	}
	var order int64
	r.repeat(func() {
		order++
		port := join.Right
		if r.Bool() {
			port = join.Left
		}
		row := shapes[port].read(r)
		kept := r.table(joinSides[port] + "/kept")
		item := kept.addItem(0)
		kept.set(item, "row", int64(row))
		kept.set(item, "order", order)
		kept.set(item, "key", r.Int())
		kept.set(item, "time", r.Word())
		kept.setBool(item, "waits", r.Bool())
		if layout.queued[port] {
			kept.set(item, "since", r.Word())
		} else {
			kept.set(item, "since", shapes[port].rows.Rows().Meta[row].Stamp)
		}
	})

	r.repeat(func() {
		key := r.Int()
		part := keys.Rows().Cols[0].Words[key]
		r.table("idle keys").enqueue(int32(part), int32(key), r.Word())
	})
}

func readNewestTimes(r *reader, prefix string, owner int32) {
	readJoinTime(r, prefix+"left/newest time", owner)
	readJoinTime(r, prefix+"right/newest time", owner)
}

func readJoinTime(r *reader, id string, owner int32) {
	times := r.table(id)
	item := times.addItem(owner)
	times.set(item, "value", r.Word())
}
