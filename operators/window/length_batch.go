package window

// lengthBatch cuts batches of a number of rows.
type lengthBatch struct {
	batches
	limit int
}

func defineLengthBatch(a *arguments) rule {
	limit, streaming := a.size(), a.flag("streaming")
	if limit == 0 {
		return lengthRule{0}
	}
	a.batched(waitsForRows, streaming)
	return lengthBatchRule{limit, streaming}
}

type lengthBatchRule struct {
	limit     int
	streaming bool
}

func (r lengthBatchRule) newPolicy(w *Window) (policy, error) {
	return &lengthBatch{batches{plain: plain{w}, streaming: r.streaming}, r.limit}, nil
}

func (l *lengthBatch) arrive(handle int32) {
	if l.streaming && l.openSize() == l.limit {
		l.end()
	}
	l.add(handle)
	if !l.streaming && l.openSize() == l.limit {
		l.end()
	}
}
