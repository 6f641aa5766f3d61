package window

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// Condition is what an expression window asks of its rows. Test reads the columns
// of [ConditionSchema], and after them the results of the Aggregates.
type Condition struct {
	Test       *scalar.Expr
	Aggregates []*aggregate.Call
	Bounded    bool // it looks at the number of rows, or at the oldest
}

// ConditionSchema has the columns of the newest row, those of the oldest, and the
// oldest's stamp in milliseconds.
func ConditionSchema(input column.Schema) column.Schema {
	return slices.Concat(input, input, column.Schema{{Name: "first stamp", Type: column.Long}})
}

// condition reads the text of a condition into the definition.
func (a *arguments) condition() {
	text := a.text("condition")
	if text == nil {
		return
	}
	condition, err := a.Condition(text)
	a.note(err)
	a.def.Condition = condition
	a.def.NeedsWholeRows = true
	if err == nil && !condition.Bounded {
		a.def.Unbounded = "rows stay for as long as the window's condition holds; count() in it would set a limit"
	}
}

// tester evaluates a window's Condition. Its aggregates, by partition, cover the rows that the policy has added.
type tester struct {
	w          *Window
	test, args *operators.Evaluator
	aggregates *aggregate.Set

	row       *column.Batch // scratch: one row of the input
	testInput *column.Batch // scratch: one row of ConditionSchema and the aggregates' results
}

func newTester(w *Window, removal aggregate.Removal) (*tester, error) {
	condition := w.def.Condition
	test, err := operators.NewEvaluator(w.ctx, condition.Test)
	if err != nil {
		return nil, err
	}
	test.Schema = w.def.Schema
	args, err := operators.NewEvaluator(w.ctx, aggregate.Arguments(condition.Aggregates)...)
	if err != nil {
		return nil, err
	}
	aggregates := aggregate.NewSet(condition.Aggregates, removal, w.ctx.Env())
	aggregates.Declare(w.scope.Under("condition"))
	w.scope.Means(strings.Join(slices.Sorted(slices.Values(aggregate.IDs(condition.Aggregates))), ", "))
	testSchema := slices.Concat(ConditionSchema(w.def.Schema), aggregate.Schema(condition.Aggregates))
	return &tester{w: w, test: test, args: args, aggregates: aggregates,
		row: column.NewBatch(w.def.Schema), testInput: column.NewBatch(testSchema)}, nil
}

// fetch makes a row of the store the only row of b, in its first columns.
func (t *tester) fetch(b *column.Batch, handle int32) {
	b.Reset()
	t.w.store.Gather(b.Cols, []int32{handle})
	b.Meta = append(b.Meta, t.w.store.Meta(handle, column.Meta{Part: t.w.part, Cause: t.w.cause}))
}

// argumentsOf evaluates the aggregates' arguments for a row. If that fails, it rejects the row and returns no rows.
func (t *tester) argumentsOf(handle int32) *column.Batch {
	t.fetch(t.row, handle)
	return t.args.Eval(t.row)
}

// add adds a row to the aggregates, unless it is rejected.
func (t *tester) add(handle int32) (added bool) {
	args := t.argumentsOf(handle)
	if args.Len() == 0 {
		return false
	}
	t.aggregates.AddRow(t.w.part, args, 0)
	return true
}

func (t *tester) remove(handle int32) {
	args := t.argumentsOf(handle)
	if args.Len() > 0 {
		t.aggregates.RemoveRow(t.w.part, args, 0)
	}
}

func (t *tester) clear() { t.aggregates.Reset(t.w.part) }

// holds tests the condition on the run of rows from oldest to newest.
func (t *tester) holds(oldest, newest int32) bool {
	width := len(t.row.Cols)
	cols := t.testInput.Cols
	oldestCols, oldestStamp, results := cols[width:], &cols[2*width], cols[2*width+1:]

	t.fetch(t.testInput, newest)
	t.w.store.Gather(oldestCols, []int32{oldest})
	oldestStamp.AppendWord(t.w.store.Stamp(oldest) / calendar.Millisecond)
	t.aggregates.Result(t.w.part, results)
	return t.test.Test(t.testInput).Value(0).True()
}
