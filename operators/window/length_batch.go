package window

type lengthBatchRule struct {
	limit     int
	streaming bool
}

func defineLengthBatch(a *arguments) rule {
	var r lengthBatchRule
	r.limit = a.size()
	r.streaming = a.flag("streaming")
	if r.limit == 0 {
		return lengthRule{limit: 0}
	}
	a.batched(waitsForRows, r.streaming)
	return r
}

// lengthBatch cuts batches of a number of rows.
type lengthBatch struct {
	batches
	limit int
}

func (r lengthBatchRule) newPolicy(w *Window) (policy, error) {
	l := &lengthBatch{limit: r.limit}
	l.declare(w, r.streaming)
	return l, nil
}

// arrive ends a batch with its last row or, when streaming, with the first row of the next.
func (l *lengthBatch) arrive(handle int32) {
	if l.streaming && l.openSize() >= l.limit {
		l.end()
	}
	l.add(handle)
	if !l.streaming && l.openSize() >= l.limit {
		l.end()
	}
}
