// Package row has the operators that look at one row at a time and keep nothing.
//
// This package is part of the engine. Programs use the root package, freshet.
package row

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
)

// Pass hands rows on as they are.
type Pass struct{}

// New returns the operator.
func (Pass) New(ctx operators.Context) (operators.Operator, error) { return &pass{ctx: ctx}, nil }

type pass struct {
	ctx operators.Context
}

func (p *pass) Push(_ int, b *column.Batch) { p.ctx.Emit(b) }

// Project replaces each row by the values of expressions.
type Project []*scalar.Expr

// New returns the operator.
func (p Project) New(ctx operators.Context) (operators.Operator, error) {
	columns, err := operators.NewEvaluator(ctx, p...)
	if err != nil {
		return nil, err
	}
	return &project{ctx: ctx, columns: columns, pacer: columns.NewPacer()}, nil
}

type project struct {
	ctx     operators.Context
	columns *operators.Evaluator
	pacer   *scalar.Pacer
}

func (p *project) Push(_ int, b *column.Batch) {
	if p.pacer == nil {
		p.ctx.Emit(p.columns.Eval(b))
		return
	}
	for piece := range p.pacer.Pieces(b) {
		p.ctx.Emit(p.columns.Eval(piece))
	}
}

// Filter passes the rows that meet a condition.
type Filter struct {
	Condition  *scalar.Expr
	KeepResets bool // whatever the condition says of them
}

// New returns the operator.
func (f Filter) New(ctx operators.Context) (operators.Operator, error) {
	condition, err := operators.NewEvaluator(ctx, f.Condition)
	if err != nil {
		return nil, err
	}
	op := &filter{ctx: ctx, condition: condition, pacer: condition.NewPacer(), keepResets: f.KeepResets}
	if f.KeepResets {
		op.verdicts.Declare(ctx.State())
	}
	return op, nil
}

type filter struct {
	ctx        operators.Context
	condition  *operators.Evaluator
	pacer      *scalar.Pacer
	keepResets bool
	verdicts   Verdicts
	keep       []int32
	picker     operators.Picker
}

func (f *filter) Verdicts() *Verdicts { return &f.verdicts }

func (f *filter) Push(_ int, b *column.Batch) {
	if f.pacer == nil {
		f.pass(b)
		return
	}
	for piece := range f.pacer.Pieces(b) {
		f.pass(piece)
	}
}

func (f *filter) pass(b *column.Batch) {
	if !f.keepResets {
		f.picker.Emit(f.ctx, b, f.condition.Passing(b))
		return
	}
	f.keep = f.keep[:0]
	met := f.condition.Test(b)
	hasVerdicts := f.verdicts.Any()
	for row, meta := range b.Meta {
		passes := meta.Kind == column.Reset || met.Value(row).True()
		if hasVerdicts {
			if passed, found := f.verdicts.Take(meta); found {
				passes = passed
			}
		}
		if passes {
			f.keep = append(f.keep, int32(row))
		}
	}
	f.picker.Emit(f.ctx, b, f.keep)
}

// Kinds is a set of row kinds. As an operator, it passes the rows of those kinds.
type Kinds uint8

// The sets that a query can ask for.
const (
	CurrentRows Kinds = 1 << column.Current
	ExpiredRows Kinds = 1 << column.Expired
	AllRows           = CurrentRows | ExpiredRows

	// Resets are for a query's aggregates, and never come out of it.
	Resets Kinds = 1 << column.Reset
)

// Has reports whether the set has a kind.
func (k Kinds) Has(kind column.Kind) bool { return k>>kind&1 != 0 }

// New returns the operator.
func (k Kinds) New(ctx operators.Context) (operators.Operator, error) {
	return &kindFilter{ctx: ctx, kinds: k}, nil
}

type kindFilter struct {
	ctx    operators.Context
	kinds  Kinds
	keep   []int32
	picker operators.Picker
}

func (f *kindFilter) Push(_ int, b *column.Batch) {
	f.keep = f.keep[:0]
	for row := range b.Meta {
		if f.kinds.Has(b.Meta[row].Kind) {
			f.keep = append(f.keep, int32(row))
		}
	}
	f.picker.Emit(f.ctx, b, f.keep)
}

// Insert makes rows what a stream carries: current, and each a step of its own.
type Insert struct {
	KeepPartition bool // for a stream inside the partition
}

// New returns the operator.
func (i Insert) New(ctx operators.Context) (operators.Operator, error) {
	return &insert{Insert: i, ctx: ctx}, nil
}

type insert struct {
	Insert
	ctx operators.Context
	out column.Batch
}

func (i *insert) Push(_ int, b *column.Batch) {
	if i.isInserted(b.Meta) {
		i.ctx.Emit(b)
		return
	}
	i.out.Cols, i.out.Meta = b.Cols, append(i.out.Meta[:0], b.Meta...)
	for row := range i.out.Meta {
		meta := &i.out.Meta[row]
		meta.Kind, meta.Step = column.Current, 0
		if !i.KeepPartition {
			meta.Part = 0
		}
	}
	i.ctx.Emit(&i.out)
}

// isInserted reports whether rows already are what a stream carries, which spares a copy.
func (i *insert) isInserted(metas []column.Meta) bool {
	for row := range metas {
		if meta := &metas[row]; meta.Kind != column.Current || meta.Step != 0 || meta.Part != 0 && !i.KeepPartition {
			return false
		}
	}
	return true
}
