package join

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/sql"
)

// Both sides of every test have these columns, and the output has the two ids.
var testSchema = column.Schema{{Name: "ts", Type: column.Long}, {Name: "sym", Type: column.String}, {Name: "id", Type: column.Long}}

const (
	timeColumn = iota
	keyColumn
	idColumn
)

const ms = calendar.Millisecond

func testSpec(timed ...int) Spec {
	var spec Spec
	for port, name := range []string{Right: "R", Left: "L"} {
		spec.Sides[port] = Side{Name: name, Schema: testSchema, Key: []int{keyColumn}, Time: NoTime, Output: []int{idColumn}}
	}
	for _, port := range timed {
		spec.Sides[port].Time = timeColumn
	}
	return spec
}

// withCalls gives a window join the named aggregates of the right id.
func withCalls(t testing.TB, w Window, names ...string) Window {
	binder := aggregate.Binder{Rows: &scalar.Binder{Column: func(*sql.Column) (*scalar.Expr, error) {
		return scalar.Column(1, column.Long), nil
	}}}
	for _, name := range names {
		if _, err := binder.Bind(&sql.Call{Name: sql.Name{Text: name}, Args: []sql.Expr{&sql.Column{}}}); err != nil {
			t.Fatal(err)
		}
		if w.Sliding {
			w.Arguments = append(w.Arguments, idColumn)
		}
	}
	w.Calls = binder.Calls
	return w
}

type definition interface {
	New(operators.Context) (operators.Operator, error)
}

// bench runs one operator as the engine would, with a clock and partitions.
type bench struct {
	operators.Context
	t      testing.TB
	def    definition
	op     operators.Operator
	state  *state.Set
	parts  int32
	now    int64
	timers map[int32]int64
	env    scalar.Env

	// With count set, rows are only counted. Otherwise they are listed by partition.
	count     bool
	withMeta  bool
	rows      int
	discarded int64
	out       map[int32][]string
	rejected  []string
	warnings  []string
}

func newBench(t testing.TB, def definition, parts int32) *bench {
	b := &bench{t: t, def: def, parts: parts, timers: map[int32]int64{}, out: map[int32][]string{}}
	b.renew()
	return b
}

func (b *bench) renew() {
	b.state = state.NewSet(b.Partitions())
	op, err := b.def.New(b)
	if err != nil || b.state.Err() != nil {
		b.t.Fatal(err, b.state.Err())
	}
	b.op = op
}

func (b *bench) Now() int64        { return b.now }
func (b *bench) Env() *scalar.Env  { return &b.env }
func (b *bench) State() *state.Set { return b.state }
func (b *bench) Shrink()           {}

func (b *bench) Warn(message string) { b.warnings = append(b.warnings, message) }

func (b *bench) Origin(part int32) column.Meta { return column.Meta{Stamp: b.now, Part: part} }

func (b *bench) Partitions() iter.Seq[int32] { return slices.Values(b.slots()) }

func (b *bench) slots() (all []int32) {
	for part := range b.parts {
		all = append(all, part)
	}
	return all
}

func (b *bench) Wake(part int32, at int64) {
	if set, ok := b.timers[part]; !ok || at < set {
		b.timers[part] = at
	}
}

func (b *bench) Emit(batch *column.Batch) {
	b.rows += batch.Len()
	if b.count {
		return
	}
	for row, meta := range batch.Meta {
		var cells []column.Value
		for col := range batch.Cols {
			cells = append(cells, batch.Cols[col].Value(row))
		}
		text := fmt.Sprint(cells)
		if b.withMeta {
			text += fmt.Sprint(meta)
		}
		b.out[meta.Part] = append(b.out[meta.Part], text)
	}
}

func (b *bench) ListsRejected() bool { return !b.count }

func (b *bench) Reject(r operators.Rejection) {
	b.discarded += 1 + r.Others
	if !b.count {
		b.rejected = append(b.rejected, fmt.Sprint(r.Row(r.Schema.Index("id")), " ", r.Reason))
	}
}

func (b *bench) advance(to int64) {
	for len(b.timers) > 0 {
		part := slices.MinFunc(slices.Sorted(maps.Keys(b.timers)), func(p, q int32) int { return int(b.timers[p] - b.timers[q]) })
		if b.timers[part] > to {
			break
		}
		b.now = max(b.now, b.timers[part])
		delete(b.timers, part)
		b.op.(operators.Timed).Timer(part)
	}
	b.now = to
}

func (b *bench) flush() {
	if flusher, ok := b.op.(operators.Flusher); ok {
		flusher.Flush(Right)
	}
}

// reload saves the state, and loads it into a new operator.
func (b *bench) reload() {
	pieces := b.state.Save()
	b.renew()
	err := b.state.Load(pieces)
	if err != nil {
		b.t.Fatal(err)
	}
}

// savedRows returns how many rows all pieces of the state have together.
func (b *bench) savedRows() (rows int) {
	for _, piece := range b.state.Save() {
		rows += piece.Len()
	}
	return rows
}

func (b *bench) status() operators.Status { return b.op.(operators.Reporter).Report() }

// event is an input row. An empty key is null.
type event struct {
	port     int
	part     int32
	id, time int64
	key      string
	nullTime bool
}

// input is some rows of both sides in the form that an Interleaver takes.
type input struct {
	ports []*column.Batch
	order []uint8
}

func newInput() *input {
	return &input{ports: []*column.Batch{column.NewBatch(testSchema), column.NewBatch(testSchema)}}
}

func (in *input) add(e event, now int64) {
	b := in.ports[e.port]
	b.AppendRow(column.Value{Type: column.Long, Word: e.time, Null: e.nullTime},
		column.Value{Type: column.String, Text: e.key, Null: e.key == ""}, column.LongValue(e.id))
	b.Meta = append(b.Meta, column.Meta{Stamp: now, ID: e.id, Part: e.part, Cause: int32(len(in.order))})
	in.order = append(in.order, uint8(e.port))
}

func (b *bench) push(events ...event) {
	in := newInput()
	for _, e := range events {
		in.add(e, b.now)
	}
	b.feed(in)
}

func (b *bench) feed(in *input) {
	if port := int(in.order[0]); in.ports[port].Len() == len(in.order) {
		b.op.Push(port, in.ports[port])
	} else {
		b.op.(operators.Interleaver).PushInterleaved(in.ports, in.order)
	}
}
