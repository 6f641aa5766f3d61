package replay

import (
	"reflect"
	"testing"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/planner/bind"
)

func TestRowsOfUnknownStreamsLeaveAnInterleaving(t *testing.T) {
	c := catalog.New(bind.ImpliedStream("B", nil), bind.ImpliedStream("C", nil))
	two := &column.Batch{Cols: []column.Vector{{Type: column.Long, Words: []int64{1, 2}}}}
	parts := []engine.Part{{Target: "A", Batch: two}, {Target: "B", Batch: two}, {Target: "C", Batch: two}}
	stamps := []int64{1, 2, 3, 4, 5, 6}
	for _, test := range []struct{ logged, want engine.Rows }{
		{engine.Rows{Order: []uint8{2, 0, 1, 1, 0, 2}, Stamps: stamps},
			engine.Rows{Order: []uint8{1, 0, 0, 1}, Stamps: []int64{1, 3, 4, 6}}},
		{engine.Rows{Stamps: stamps}, engine.Rows{Order: []uint8{0, 0, 1, 1}, Stamps: stamps[2:]}},
		{engine.Rows{Continues: true}, engine.Rows{Continues: true}},
	} {
		test.logged.Parts = parts
		test.want.Parts = parts[1:]
		test.want.Lenient = true
		if got := known(&test.logged, c); !reflect.DeepEqual(*got, test.want) {
			t.Errorf("got %+v, want %+v", *got, test.want)
		}
	}
}
