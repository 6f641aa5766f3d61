package window

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

const partitions = 3

var schema = column.Schema{{Name: "id", Type: column.Long}, {Name: "k", Type: column.Long}, {Name: "ts", Type: column.Long}}

// event is a row of the schema, with its stamp in milliseconds.
type event struct{ id, k, ts, stamp int64 }

func (e event) addTo(b *column.Batch, part int32) {
	b.AppendRow(column.LongValue(e.id), column.LongValue(e.k), column.LongValue(e.ts))
	b.Meta = append(b.Meta, column.Meta{Stamp: e.stamp * calendar.Millisecond, ID: e.id, Part: part})
}

// harness is the engine as one window sees it. It writes down the steps of each partition.
type harness struct {
	operators.Context
	def    Definition
	window *Window
	state  *state.Set
	now    int64
	timers [partitions]int64 // 0 for none
	steps  [partitions][]string
	mute   bool
}

func newHarness(t testing.TB, call string) *harness {
	statements, err := sql.Parse(&sql.Source{Text: "define window W (id long) " + call})
	if err != nil {
		t.Fatal(err)
	}
	binder := &scalar.Binder{Column: func(c *sql.Column) (*scalar.Expr, error) {
		return scalar.Column(schema.Index(c.Name.Text), column.Long), nil
	}}
	h := &harness{}
	h.def, err = Define(Call{Step: statements[0].(*sql.DefineWindow).Window, Schema: schema, Binder: binder})
	if err != nil {
		t.Fatal(err)
	}
	h.open(t)
	return h
}

// open gives the harness a new, empty window.
func (h *harness) open(t testing.TB) {
	h.state = state.NewSet(h.Partitions())
	var err error
	h.window, err = h.def.Open(h, h.state.ByPartition())
	if err := cmp.Or(err, h.state.Err()); err != nil {
		t.Fatal(err)
	}
}

func (h *harness) Now() int64                    { return h.now }
func (h *harness) Origin(part int32) column.Meta { return column.Meta{Stamp: h.now, Part: part} }
func (h *harness) Partitions() iter.Seq[int32]   { return slices.Values([]int32{0, 1, 2}) }

func (h *harness) Wake(part int32, at int64) {
	if h.timers[part] == 0 || at < h.timers[part] {
		h.timers[part] = at
	}
}

func (h *harness) Emit(b *column.Batch) {
	for row := 0; row < b.Len() && !h.mute; {
		part, step := b.Meta[row].Part, ""
		for end := b.StepEnd(row); row < end; row++ {
			step += describe(b.Meta[row].Kind, b.Cols[0].Words[row], b.Meta[row].Stamp/calendar.Millisecond)
		}
		h.steps[part] = append(h.steps[part], step)
	}
}

func describe(kind column.Kind, id, stamp int64) string {
	if kind == column.Reset {
		return " reset"
	}
	return fmt.Sprintf(" %c%d@%d", "+-"[kind], id, stamp)
}

// advanceTo fires each timer at its own time. Partitions do not affect each other.
func (h *harness) advanceTo(millis int64) {
	for part := range int32(partitions) {
		for h.timers[part] != 0 && h.timers[part] <= millis*calendar.Millisecond {
			h.now = h.timers[part]
			h.timers[part] = 0
			h.window.Timer(part)
		}
	}
	h.now = millis * calendar.Millisecond
}

func (h *harness) restore(t testing.TB) {
	saved := h.state.Save()
	h.open(t)
	if err := h.state.Load(saved); err != nil {
		t.Fatal(err)
	}
}
