package rate

import (
	"iter"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// harness is the engine as a rate sees it, with one partition. It keeps the rows of the last tick.
type harness struct {
	operators.Context
	state *state.Set
	rate  *holding
	shown []sale
}

// sale is a row of: select shop, receipt, sum(eur) as total group by shop having total < limit.
type sale struct{ shop, receipt, total int64 }

var snapshotOfGroups = Definition{Mode: Groups, Every: 1, Width: 3, Key: []int{0}, Plain: []int{1}, Input: column.Schema{
	{Name: "shop", Type: column.Long}, {Name: "receipt", Type: column.Long}, {Name: "total", Type: column.Long}, {Name: "present", Type: column.Bool},
}}

func (h *harness) State() *state.Set           { return h.state }
func (h *harness) Partitions() iter.Seq[int32] { return state.OnlySlotZero }
func (h *harness) Now() int64                  { return 0 }
func (h *harness) Origin(int32) column.Meta    { return column.Meta{} }
func (h *harness) Wake(int32, int64)           {}

func (h *harness) Emit(b *column.Batch) {
	for row := range b.Len() {
		h.shown = append(h.shown, sale{b.Cols[0].Words[row], b.Cols[1].Words[row], b.Cols[2].Words[row]})
	}
}

func (h *harness) open() {
	h.state = state.NewSet(state.OnlySlotZero)
	h.rate = newHolding(snapshotOfGroups, h)
}

func (h *harness) push(s sale, kind column.Kind, present bool) {
	b := column.NewBatch(snapshotOfGroups.Input)
	b.AppendRow(column.LongValue(s.shop), column.LongValue(s.receipt), column.LongValue(s.total), column.BoolValue(present))
	b.Meta = []column.Meta{{ID: s.receipt, Kind: kind}}
	h.rate.Push(0, b)
}

// groupsOf gives each shop in a window its newest receipt and its total.
func groupsOf(window []sale) map[int64]sale {
	groups := map[int64]sale{}
	for _, s := range window {
		s.total += groups[s.shop].total
		groups[s.shop] = s
	}
	return groups
}

func TestSnapshotShowsTheNewestRowOfEachGroupInTheWindow(t *testing.T) {
	const limit = 12
	random := rand.New(rand.NewPCG(1, 2))
	h := &harness{}
	h.open()
	var window []sale
	for receipt := range int64(2000) {
		moved, kind := sale{random.Int64N(3), receipt, 1 + random.Int64N(9)}, column.Current
		if random.IntN(8) < len(window) {
			moved, kind = window[0], column.Expired
			window = window[1:]
		} else {
			window = append(window, moved)
		}
		groups := groupsOf(window)
		group, hasRows := groups[moved.shop]
		h.push(sale{moved.shop, moved.receipt, group.total}, kind, hasRows && group.total < limit)

		if random.IntN(10) == 0 {
			saved := h.state.Save()
			h.open()
			if err := h.state.Load(saved); err != nil {
				t.Fatal(err)
			}
		}
		if held := h.rate.Report().Rows; held != len(groups) {
			t.Fatalf("at %d: it holds %d rows for %d groups", receipt, held, len(groups))
		}
		h.shown = nil
		h.rate.Timer(0)
		maps.DeleteFunc(groups, func(_ int64, s sale) bool { return s.total >= limit })
		if len(h.shown) != len(groups) || !maps.Equal(groupsOf(h.shown), groups) {
			t.Fatalf("at %d: it shows %v, want %v", receipt, h.shown, groups)
		}
	}
}
