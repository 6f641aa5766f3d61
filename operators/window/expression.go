package window

import (
	"slices"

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

func (a *arguments) condition() *Condition {
	text := a.text("condition")
	if text == nil {
		return nil
	}
	condition, err := a.Condition(text)
	a.note(err)
	a.def.NeedsWholeRows = true
	if err == nil && !condition.Bounded {
		a.def.Unbounded = "rows stay for as long as the window's condition holds; count() in it would set a limit"
	}
	return condition
}

// judge evaluates a Condition, and keeps its aggregates by partition.
type judge struct {
	w          *Window
	test, args *operators.Evaluator
	aggregates *aggregate.Set
	row, view  *column.Batch // scratch: one row of the input, and one for test
}

func newJudge(w *Window, c *Condition, removal aggregate.Removal) (j judge, err error) {
	schema := slices.Concat(ConditionSchema(w.def.Schema), aggregate.Schema(c.Aggregates))
	j = judge{w: w, aggregates: aggregate.NewSet(c.Aggregates, removal, w.ctx.Env()),
		row: column.NewBatch(w.def.Schema), view: column.NewBatch(schema)}
	if j.test, err = operators.NewEvaluator(w.ctx, c.Test); err != nil {
		return j, err
	}
	j.test.Schema = w.def.Schema
	j.args, err = operators.NewEvaluator(w.ctx, aggregate.Arguments(c.Aggregates)...)
	return j, err
}

// load makes a held row the first columns of b, its only row.
func (j *judge) load(b *column.Batch, handle int32) {
	b.Reset()
	j.w.store.Gather(b.Cols, []int32{handle})
	b.Meta = append(b.Meta, j.w.store.Meta(handle, column.Meta{Part: j.w.part, Cause: j.w.cause}))
}

// count adds a row to the aggregates or removes it. If that fails, the row has been rejected.
func (j *judge) count(handle int32, change func(*aggregate.Set, int32, *column.Batch, int)) bool {
	j.load(j.row, handle)
	args := j.args.Eval(j.row)
	if args.Len() == 0 {
		return false
	}
	change(j.aggregates, j.w.part, args, 0)
	return true
}

func (j *judge) add(handle int32) bool { return j.count(handle, (*aggregate.Set).AddRow) }
func (j *judge) remove(handle int32)   { j.count(handle, (*aggregate.Set).RemoveRow) }
func (j *judge) clear()                { j.aggregates.Reset(j.w.part) }

func (j *judge) holds(oldest, newest int32) bool {
	j.load(j.view, newest)
	width := len(j.row.Cols)
	j.w.store.Gather(j.view.Cols[width:], []int32{oldest})
	j.view.Cols[2*width].AppendWord(j.w.store.Stamp(oldest) / calendar.Millisecond)
	j.aggregates.Result(j.w.part, j.view.Cols[2*width+1:])
	return j.test.Test(j.view).Value(0).True()
}

// expression holds the longest run of recent rows that meets a condition.
type expression struct {
	plain
	judge judge
}

func defineExpression(a *arguments) rule {
	condition := a.condition()
	return expressionRule{condition}
}

type expressionRule struct {
	condition *Condition
}

func (r expressionRule) newPolicy(w *Window) (policy, error) {
	judge, err := newJudge(w, r.condition, aggregate.OldestFirst)
	return &expression{plain{w}, judge}, err
}

func (x *expression) arrive(handle int32) {
	if !x.judge.add(handle) {
		x.store.Release(handle)
		return
	}
	x.hold(handle)
	for !x.judge.holds(x.oldest(), handle) {
		oldest := x.oldest()
		x.judge.remove(oldest)
		if oldest == handle { // it fails even alone, and must enter before it can leave
			x.current(handle)
			x.expire(handle)
			return
		}
		x.expire(oldest)
	}
	x.current(handle)
}

func (x *expression) forget()                { x.judge.clear() }
func (x *expression) save(e *column.Encoder) { x.judge.aggregates.Save(e, x.part) }
func (x *expression) load(d *column.Decoder) { x.judge.aggregates.Load(d, x.part) }
