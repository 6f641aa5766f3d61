package join

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
)

// TableLookup is a lookup join whose right side is a table or a named cross-section.
// It has one port, for the left rows, and keeps nothing.
type TableLookup struct {
	Lookup
	Table   *operators.Node // whose operator is an operators.Holder
	Filters []*scalar.Expr  // on the table's rows
}

// New returns the operator.
func (t TableLookup) New(ctx operators.Context) (operators.Operator, error) {
	j := &tableLookup{TableLookup: t, ctx: ctx, out: column.NewBatch(t.Schema()), candidates: column.NewBatch(t.Sides[Right].Schema)}
	for _, filter := range t.Filters {
		condition, err := newEvaluator(ctx, 0, t.Sides[Right].Schema, filter)
		if err != nil {
			return nil, err
		}
		j.conditions = append(j.conditions, condition)
	}
	return j, nil
}

// newEvaluator returns an evaluator that rejects a failing row as one of a port, with a schema.
func newEvaluator(ctx operators.Context, port int, schema column.Schema, expressions ...*scalar.Expr) (*operators.Evaluator, error) {
	evaluator, err := operators.NewEvaluator(ctx, expressions...)
	if err != nil {
		return nil, err
	}
	evaluator.Port = port
	evaluator.Schema = schema
	return evaluator, nil
}

// latestFinder is a holder that can find the last rows of a key without reading them all. A table is one.
type latestFinder interface {
	Latest(dst []int32, columns []int, time int, keys *column.Batch, row, limit int) []int32
}

type tableLookup struct {
	TableLookup
	ctx        operators.Context
	conditions []*operators.Evaluator

	// The rest is scratch space.
	keys          column.Batch // of the left rows
	found         []int32
	candidates    *column.Batch
	lefts, rights []int32 // the pairs in out: a row of the batch, and a handle of the table
	out           *column.Batch
}

func (t *tableLookup) Push(port int, b *column.Batch) {
	left := &t.Sides[Left]
	t.keys.Pick(b, left.Key)
	table := t.ctx.Peer(t.Table).(operators.Holder)
	for row, meta := range b.Meta {
		var matches []int32
		if !b.AnyNull(left.Key, row) {
			matches = t.findMatches(table, row, meta)
		} else if t.Inner {
			t.ctx.Reject(operators.Rejection{Port: port, Reason: operators.NullKey,
				Detail: nullKeyDetail, Row: operators.RowOf(b, row), Schema: left.Schema})
		}
		for _, handle := range matches {
			t.pair(row, handle, meta)
		}
		if len(matches) == 0 && !t.Inner {
			t.pair(row, column.NoRow, meta)
		}
		if len(t.lefts) >= column.BatchRows {
			t.emit(b, table.Store())
		}
	}
	t.emit(b, table.Store())
}

func (t *tableLookup) findMatches(table operators.Holder, row int, cause column.Meta) []int32 {
	if finder, ok := table.(latestFinder); ok && t.Match != MatchAll {
		return t.findLatest(finder, table.Store(), row, cause)
	}
	t.found = table.Equal(t.found[:0], cause.Part, t.Sides[Right].Key, &t.keys, row)
	return t.choose(table.Store(), t.filter(table.Store(), t.found, cause))
}

// findLatest returns the last row of a key that meets the conditions, if any does. It asks for
// twice as many rows each time, so the cost follows how far back that row is.
func (t *tableLookup) findLatest(table latestFinder, store *column.Store, row int, cause column.Meta) []int32 {
	right := &t.Sides[Right]
	for tested, limit := 0, 1; ; tested, limit = limit, 2*limit {
		t.found = table.Latest(t.found[:0], right.Key, right.Time, &t.keys, row, limit)
		passing := t.filter(store, t.found[tested:], cause)
		if len(passing) > 0 {
			return passing[:1]
		}
		if len(t.found) < limit {
			return nil
		}
	}
}

// filter keeps, in place, the rows that meet the conditions.
func (t *tableLookup) filter(store *column.Store, handles []int32, cause column.Meta) []int32 {
	for _, condition := range t.conditions {
		if len(handles) == 0 {
			break
		}
		t.candidates.Reset()
		store.Gather(t.candidates.Cols, handles)
		for range handles {
			t.candidates.Meta = append(t.candidates.Meta, cause)
		}
		passing := condition.Passing(t.candidates)
		for i, row := range passing {
			handles[i] = handles[row]
		}
		handles = handles[:len(passing)]
	}
	return handles
}

// choose keeps, in place, the rows that are a match. One whose time is null never is.
func (t *tableLookup) choose(store *column.Store, handles []int32) []int32 {
	time := t.Sides[Right].Time
	chosen := handles[:0]
	for _, handle := range handles {
		switch {
		case time != NoTime && store.IsNull(handle, time):
		case t.Match == MatchAll || len(chosen) == 0:
			chosen = append(chosen, handle)
		case time == NoTime || store.Word(handle, time) >= store.Word(chosen[0], time):
			chosen[0] = handle
		}
	}
	return chosen
}

func (t *tableLookup) pair(row int, handle int32, meta column.Meta) {
	t.lefts = append(t.lefts, int32(row))
	t.rights = append(t.rights, handle)
	t.out.Meta = append(t.out.Meta, meta)
}

func (t *tableLookup) emit(b *column.Batch, store *column.Store) {
	left, right := t.Sides[Left].Output, t.Sides[Right].Output
	for i, col := range left {
		t.out.Cols[i].Gather(&b.Cols[col], t.lefts)
	}
	for i, col := range right {
		store.GatherColumn(&t.out.Cols[len(left)+i], col, t.rights)
	}
	t.ctx.Emit(t.out)
	t.out.Reset()
	t.lefts = t.lefts[:0]
	t.rights = t.rights[:0]
}
