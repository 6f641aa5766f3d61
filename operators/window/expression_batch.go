package window

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// expressionBatch ends a batch at the row that makes a condition false.
type expressionBatch struct {
	batches
	judge   judge
	include bool // that row in the batch that it ends
}

func defineExpressionBatch(a *arguments) rule {
	condition, include, streaming := a.condition(), a.flag("include"), a.flag("streaming")
	a.batched(waitsForRows, streaming)
	return expressionBatchRule{condition, include, streaming}
}

type expressionBatchRule struct {
	condition          *Condition
	include, streaming bool
}

func (r expressionBatchRule) newPolicy(w *Window) (policy, error) {
	judge, err := newJudge(w, r.condition, aggregate.Never)
	return &expressionBatch{batches{plain: plain{w}, streaming: r.streaming}, judge, r.include}, err
}

func (x *expressionBatch) arrive(handle int32) {
	if !x.judge.add(handle) {
		x.store.Release(handle)
		return
	}
	oldest := handle
	if x.openSize() > 0 {
		oldest = x.gathered().First(x.part)
	}
	if x.judge.holds(oldest, handle) {
		x.add(handle)
		return
	}
	x.judge.clear()
	switch {
	case !x.include:
		x.end()
		x.add(handle)
		x.judge.add(handle)
	case x.streaming:
		x.hold(handle)
		x.end()
		x.current(handle)
	default:
		x.add(handle)
		x.end()
	}
}

func (x *expressionBatch) flush() {
	x.batches.flush()
	x.judge.clear()
}

func (x *expressionBatch) forget() {
	x.batches.forget()
	x.judge.clear()
}

func (x *expressionBatch) save(e *column.Encoder) {
	x.batches.save(e)
	x.judge.aggregates.Save(e, x.part)
}

func (x *expressionBatch) load(d *column.Decoder) {
	x.batches.load(d)
	x.judge.aggregates.Load(d, x.part)
}
