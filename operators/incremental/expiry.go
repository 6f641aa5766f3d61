package incremental

import (
	"math"

	"github.com/tidwall/btree"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// Floor is a value that only rises, since it follows from the watermark of a stream.
type Floor struct {
	Read  *operators.Node // whose Spec is a Read with a Time
	Type  column.Type     // of that time
	Value *scalar.Expr    // of the latest time, which is its column 0
}

// Expiry says when state is of no more use: once its value in a column is below every floor. Without floors it stays.
type Expiry struct {
	Column int
	Floors []Floor
}

// timeIndex orders handles or slots by a time, and then by when they were added.
type timeIndex struct {
	tree  *btree.BTreeG[timed]
	items []timed // by handle or slot
	added int64
}

type timed struct {
	time, serial int64
	item         int32
}

func newTimeIndex(scope state.Scope) *timeIndex {
	earlier := func(a, b timed) bool { return a.time < b.time || a.time == b.time && a.serial < b.serial }
	x := &timeIndex{tree: btree.NewBTreeGOptions(earlier, btree.Options{NoLocks: true})}
	scope.Derived(state.SizedBy(func() int { return 2 * column.SliceBytes(x.items) }))
	return x
}

func (x *timeIndex) add(item int32, time int64) {
	x.added++
	entry := timed{time, x.added, item}
	*column.At(&x.items, item) = entry
	x.tree.Load(entry)
}

func (x *timeIndex) remove(item int32) { x.tree.Delete(x.items[item]) }

// expirer finds the handles or slots that an Expiry frees. A nil one frees none.
type expirer struct {
	Expiry
	ctx      operators.Context
	programs []*scalar.Program // by floor
	index    *timeIndex
	latest   column.Batch // scratch
}

func newExpirer(ctx operators.Context, e Expiry) (*expirer, error) {
	if len(e.Floors) == 0 {
		return nil, nil //nolint:nilnil // a nil expirer is valid
	}
	x := &expirer{Expiry: e, ctx: ctx, index: newTimeIndex(ctx.State().Single())}
	x.latest = column.Batch{Cols: make([]column.Vector, 1), Meta: make([]column.Meta, 1)}
	for _, floor := range e.Floors {
		program, err := scalar.Compile(floor.Value)
		if err != nil {
			return nil, err
		}
		x.programs = append(x.programs, program)
	}
	return x, nil
}

// add notes the value that an item has in the column. One with a null stays.
func (x *expirer) add(item int32, value column.Value) {
	if value.Null {
		value.Word = math.MaxInt64
	}
	x.index.add(item, value.Word)
}

func (x *expirer) remove(item int32) {
	if x != nil {
		x.index.remove(item)
	}
}

// expire calls free for each item that is below the floors. It must remove the item.
func (x *expirer) expire(free func(item int32)) {
	if x == nil {
		return
	}
	floor := x.lowestFloor()
	for {
		first, found := x.index.tree.Min()
		if !found || first.time >= floor {
			return
		}
		free(first.item)
	}
}

func (x *expirer) lowestFloor() int64 {
	lowest := int64(math.MaxInt64)
	for i, floor := range x.Floors {
		latest := x.ctx.Peer(floor.Read).(*reader).latest
		if latest == noTime {
			return noTime
		}
		time := &x.latest.Cols[0]
		time.Reset()
		time.Type = floor.Type
		time.AppendWord(latest)
		value := x.programs[i].Eval(&x.latest, x.ctx.Env()).Value(0)
		if value.Null {
			return noTime
		}
		lowest = min(lowest, value.Word)
	}
	return lowest
}
