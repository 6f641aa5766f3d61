package aggregate

import (
	"unsafe"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// state is what one call keeps for every slot. It sees only the rows that count.
type state interface {
	// grow makes room for that many slots.
	grow(slots int)
	add(slot int32, in *input, row int)
	// remove must survive a row that was never added.
	remove(slot int32, in *input, row int)
	result(slot int32) (column.Value, error)
	reset(slot int32)
	save(e *column.Encoder, slot int32)
	load(d *column.Decoder, slot int32)
	bytes() int
}

// batchAdder is a state with a loop of its own for Set.Add.
type batchAdder interface {
	addAll(in *input, slots []int32)
}

// runner is a state with a loop of its own for Set.Run. Its results cannot fail.
type runner interface {
	run(in *input, slots, wanted []int32, out *column.Vector)
}

// prober is the state of a call whose result depends on the row that asks.
type prober interface {
	probe(slot int32, in *input, row int) (column.Value, error)
}

// input is the arguments of one call.
type input struct {
	column.Batch
	skip skipped
}

// skipped is by row, and may end early. A loop holds it in a variable, since it would read a field again after each write.
type skipped []bool

func (s skipped) has(row int) bool { return uint(row) < uint(len(s)) && s[row] }

func (in *input) skips(row int) bool { return in.skip.has(row) }

func (in *input) leaves(row int) bool {
	return uint(row) < uint(len(in.Meta)) && in.Meta[row].Kind == column.Expired
}

// sign is 1 for a row that enters and -1 for one that leaves.
func (in *input) sign(row int) int64 { return 1 - 2*column.BoolWord(in.leaves(row)) }

func (in *input) id(row int) int64 {
	if row < len(in.Meta) {
		return in.Meta[row].ID
	}
	return 0
}

func (in *input) float(col, row int) float64 {
	return column.Value{Type: in.Cols[col].Type, Word: in.Cols[col].Words[row]}.Float()
}

var null = column.Value{Null: true}

// bySlot is embedded by states that have one T for each slot, empty when it is zero.
type bySlot[T any] struct{ of []T }

func (s *bySlot[T]) grow(slots int) { column.At(&s.of, slots-1) }

func (s *bySlot[T]) reset(slot int32) {
	var empty T
	s.of[slot] = empty
}

func (s *bySlot[T]) bytes() int {
	var one T
	return len(s.of) * int(unsafe.Sizeof(one))
}

// addOnly is embedded by states that are only chosen where no row leaves.
type addOnly struct{}

func (addOnly) remove(int32, *input, int) {}
