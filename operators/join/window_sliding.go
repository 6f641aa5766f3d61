package join

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// sliding keeps the aggregates of each key's latest window, so a right row is added once and
// removed once, however many windows it is in.
//
// The join only records what is to happen to them. emit then gathers the arguments of all those
// rows at once, and applies the changes in their order. A dropped row can still be read by then,
// since the store is recycled after that.
type sliding struct {
	results
	store     *column.Store // of the right side
	arguments []int         // where the store has each argument of the calls

	changes []change // recorded, and not applied yet
	handles []int32  // one for each addRow and removeRow among them
	args    *column.Batch
}

// change is something that happens to the aggregates of a key.
type change struct {
	kind changeKind
	slot int32 // of the key plus one: slot 0 is the empty window of a null key
}

type changeKind uint8

const (
	addRow     changeKind = iota
	removeRow             // the oldest
	takeResult            // for the next window that goes out
	reset
)

func newSliding(ctx operators.Context, w Window, right *side) *sliding {
	removal := aggregate.OldestFirst
	if w.SincePrevious {
		removal = aggregate.Never
	}
	return &sliding{
		results:   newResults(ctx, w, removal),
		store:     &right.store.Store,
		arguments: right.placesOf(w.Arguments),
		args:      column.NewBatch(right.Schema.Pick(w.Arguments)),
	}
}

func (s *sliding) record(kind changeKind, slot, handle int32) {
	s.changes = append(s.changes, change{kind, slot + 1})
	if handle != column.NoRow {
		s.handles = append(s.handles, handle)
	}
}

func (s *sliding) emit(joined *column.Batch, _, ends []int32) {
	s.gatherArguments()
	s.applyChanges()
	var row int32
	for window, end := range ends {
		for ; row < end; row++ {
			s.pick(joined, row, int32(window), int32(window))
		}
	}
	s.finish(joined)
}

func (s *sliding) gatherArguments() {
	s.args.Reset()
	for i, place := range s.arguments {
		s.store.GatherColumn(&s.args.Cols[i], place, s.handles)
	}
	for _, handle := range s.handles {
		s.args.Meta = append(s.args.Meta, s.store.Meta(handle, column.Meta{}))
	}
	s.handles = s.handles[:0]
}

// applyChanges leaves a row in values for each window.
func (s *sliding) applyChanges() {
	row := 0
	for _, c := range s.changes {
		switch c.kind {
		case addRow:
			s.set.AddRow(c.slot, s.args, row)
			row++
		case removeRow:
			s.set.RemoveRow(c.slot, s.args, row)
			row++
		case takeResult:
			s.set.Result(c.slot, s.values.Cols)
			s.noteFailures()
		case reset:
			s.set.Reset(c.slot)
		}
	}
	s.changes = s.changes[:0]
}
