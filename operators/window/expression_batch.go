package window

import "github.com/freshet-sql/freshet/operators/aggregate"

type expressionBatchRule struct{ include, streaming bool }

func defineExpressionBatch(a *arguments) rule {
	a.condition()
	var r expressionBatchRule
	r.include = a.flag("include")
	r.streaming = a.flag("streaming")
	a.batched(waitsForRows, r.streaming)
	return r
}

// expressionBatch ends a batch at the row that makes a condition false.
type expressionBatch struct {
	batches
	tester  *tester // of the open batch
	include bool    // that row in the batch that it ends
}

func (r expressionBatchRule) newPolicy(w *Window) (policy, error) {
	tester, err := newTester(w, aggregate.Never)
	x := &expressionBatch{tester: tester, include: r.include}
	x.declare(w, r.streaming)
	return x, err
}

func (x *expressionBatch) arrive(handle int32) {
	added := x.tester.add(handle)
	if !added {
		x.store.Release(handle)
		return
	}
	oldest := handle
	if x.openSize() > 0 {
		oldest = x.gathered().First(x.part)
	}
	if x.tester.holds(oldest, handle) {
		x.add(handle)
	} else {
		x.endAt(handle)
	}
}

// endAt ends the open batch because of a row, which is its last or the first of the next.
func (x *expressionBatch) endAt(handle int32) {
	x.tester.clear()
	switch {
	case !x.include:
		x.end()
		x.add(handle)
		x.tester.add(handle)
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
	x.tester.clear()
}
