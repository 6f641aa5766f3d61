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
		condition, err := operators.NewEvaluator(ctx, filter)
		if err != nil {
			return nil, err
		}
		condition.Schema = t.Sides[Right].Schema
		j.conditions = append(j.conditions, condition)
	}
	return j, nil
}

type tableLookup struct {
	TableLookup
	ctx        operators.Context
	conditions []*operators.Evaluator

	// The rest is scratch space.
	keys          column.Batch
	found         []int32
	candidates    *column.Batch
	lefts, rights []int32
	out           *column.Batch
}

func (t *tableLookup) Push(port int, b *column.Batch) {
	left, right := &t.Sides[Left], &t.Sides[Right]
	t.keys.Pick(b, left.Key)
	table := t.ctx.Peer(t.Table).(operators.Holder)
	for row, meta := range b.Meta {
		t.found = t.found[:0]
		if !b.AnyNull(left.Key, row) {
			t.found = table.Equal(t.found, meta.Part, right.Key, &t.keys, row)
			t.filter(table.Store(), meta)
			t.choose(table.Store())
		} else if t.Inner {
			t.ctx.Reject(operators.Rejection{Port: port, Reason: operators.NullKey,
				Detail: nullKeyDetail, Row: operators.RowOf(b, row), Schema: left.Schema})
		}
		if len(t.found) == 0 && !t.Inner {
			t.found = append(t.found, column.NoRow)
		}
		for _, handle := range t.found {
			t.lefts, t.rights, t.out.Meta = append(t.lefts, int32(row)), append(t.rights, handle), append(t.out.Meta, meta)
		}
		if len(t.lefts) >= column.BatchRows {
			t.emit(b, table.Store())
		}
	}
	t.emit(b, table.Store())
}

// filter keeps the found rows that meet the conditions.
func (t *tableLookup) filter(store *column.Store, cause column.Meta) {
	for _, condition := range t.conditions {
		if len(t.found) == 0 {
			return
		}
		t.candidates.Reset()
		store.Gather(t.candidates.Cols, t.found)
		for range t.found {
			t.candidates.Meta = append(t.candidates.Meta, cause)
		}
		passing := condition.Passing(t.candidates)
		for i, row := range passing {
			t.found[i] = t.found[row]
		}
		t.found = t.found[:len(passing)]
	}
}

// choose keeps the found rows that are a match. One whose time is null never is.
func (t *tableLookup) choose(store *column.Store) {
	time := t.Sides[Right].Time
	chosen := t.found[:0]
	for _, handle := range t.found {
		switch {
		case time != NoTime && store.IsNull(handle, time):
		case t.Match == MatchAll || len(chosen) == 0:
			chosen = append(chosen, handle)
		case time == NoTime || store.Word(handle, time) >= store.Word(chosen[0], time):
			chosen[0] = handle
		}
	}
	t.found = chosen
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
	t.lefts, t.rights = t.lefts[:0], t.rights[:0]
}
