package incremental

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
)

// Formula is an expression, and what becomes of a row on which it fails.
type Formula struct {
	Value *scalar.Expr
	// Rejects has the row rejected, as one from a stream must be, which nobody could take back.
	// Otherwise it makes reads of the view fail until it is retracted.
	Rejects bool
}

// evaluator computes formulas over rows of one schema.
type evaluator struct {
	ctx      operators.Context
	schema   column.Schema
	failures *failures
	formulas []Formula
	programs []*scalar.Program

	rows    []int32             // scratch
	failed  []bool              // scratch, by row
	pickers [2]operators.Picker // used in turn, since one reads what the other has picked
	out     column.Batch
}

func newEvaluator(ctx operators.Context, schema column.Schema, failures *failures, formulas []Formula) (*evaluator, error) {
	e := &evaluator{ctx: ctx, schema: schema, failures: failures, formulas: formulas}
	for _, formula := range formulas {
		program, err := scalar.Compile(formula.Value)
		if err != nil {
			return nil, err
		}
		e.programs = append(e.programs, program)
	}
	return e, nil
}

// eval computes one formula. Of the failures of a row, only the first since failed was emptied counts.
func (e *evaluator) eval(i int, b *column.Batch) *column.Vector {
	values := e.programs[i].Eval(b, e.ctx.Env())
	for _, failure := range e.programs[i].Failures() {
		failed := column.At(&e.failed, failure.Row)
		switch {
		case *failed:
		case e.formulas[i].Rejects:
			reject(e.ctx, e.schema, b, int(failure.Row), failure.Err)
		default:
			e.failures.count(failureOf(failure.Err), b.Meta[failure.Row].Kind)
		}
		*failed = true
	}
	return values
}

func (e *evaluator) forgetFailed() {
	clear(e.failed)
	e.failed = e.failed[:0]
}

// filter returns the rows for which every formula is true, until the next call.
func (e *evaluator) filter(b *column.Batch) *column.Batch {
	turn := 0
	for i := 0; i < len(e.programs) && b.Len() > 0; i++ {
		e.forgetFailed()
		e.rows = e.eval(i, b).TrueRows(e.rows[:0])
		if len(e.rows) < b.Len() {
			b = e.pickers[turn].Pick(b, e.rows)
			turn = 1 - turn
		}
	}
	return b
}

// project returns a column for each formula, without the rows that failed, until the next call.
func (e *evaluator) project(b *column.Batch) *column.Batch {
	e.forgetFailed()
	e.out.Cols = e.out.Cols[:0]
	e.out.Meta = b.Meta
	for i := range e.programs {
		e.out.Cols = append(e.out.Cols, *e.eval(i, b))
	}
	if len(e.failed) == 0 {
		return &e.out
	}
	e.rows = e.rows[:0]
	for row := range b.Len() {
		if row >= len(e.failed) || !e.failed[row] {
			e.rows = append(e.rows, int32(row))
		}
	}
	return e.pickers[0].Pick(&e.out, e.rows)
}

// Compute passes the changes that meet some conditions, with new columns. It holds no rows.
type Compute struct {
	Input              column.Schema
	Conditions, Values []Formula
}

// New returns the operator.
func (c Compute) New(ctx operators.Context) (operators.Operator, error) {
	failures := newFailures(ctx.State().Single())
	conditions, err := newEvaluator(ctx, c.Input, failures, c.Conditions)
	if err != nil {
		return nil, err
	}
	values, err := newEvaluator(ctx, c.Input, failures, c.Values)
	return &compute{failures: failures, ctx: ctx, conditions: conditions, values: values}, err
}

type compute struct {
	*failures
	ctx                operators.Context
	conditions, values *evaluator
}

func (c *compute) Push(_ int, b *column.Batch) {
	if passing := c.conditions.filter(b); passing.Len() > 0 {
		c.ctx.Emit(c.values.project(passing))
	}
}

// Union passes the changes of its first input, and then those of its second.
type Union struct{ Schema column.Schema }

// New returns the operator.
func (u Union) New(ctx operators.Context) (operators.Operator, error) {
	return &union{ctx: ctx, second: column.NewBatch(u.Schema)}, nil
}

type union struct {
	ctx    operators.Context
	second *column.Batch // waits for the end of the entry
	view   column.Batch
}

func (u *union) Push(port int, b *column.Batch) {
	if port == 0 {
		u.ctx.Emit(b)
	} else {
		u.second.AppendAll(b)
	}
}

func (u *union) Settle() {
	for b := range pieces(u.second, &u.view) {
		u.ctx.Emit(b)
	}
	empty(u.second)
}
