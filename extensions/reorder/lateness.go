package reorder

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/extensions"
)

// A high quantile of one small batch is mostly chance, so K is taken from as many of the last batches
// as fit in sampleRows: at least one, and at most maxBatches so that it follows a change in time.
const (
	sampleRows = 2000
	maxBatches = 10
)

// latenesses holds how late the rows of the last few batches were. Rows in order are left out, so
// a stream in order costs no memory.
type latenesses struct {
	late   []int64 // in the order of arrival
	ends   []int   // for each batch that has ended, oldest first: where it ends in late
	sorted []int64 // scratch
}

func (l *latenesses) add(lateness int64) { l.late = append(l.late, lateness) }

// endBatch ends a batch of some size, and forgets the one that is now too old.
func (l *latenesses) endBatch(size int64) {
	l.ends = append(l.ends, len(l.late))
	wanted := min(max(sampleRows/size, 1), maxBatches)
	for int64(len(l.ends)) > wanted {
		gone := l.ends[0]
		l.late = slices.Delete(l.late, 0, gone)
		l.ends = slices.Delete(l.ends, 0, 1)
		for i := range l.ends {
			l.ends[i] -= gone
		}
	}
}

// quantile follows endBatch. It returns the lateness that a next row stays within with a given chance.
func (l *latenesses) quantile(chance float64, batchSize int64) int64 {
	rows := int64(len(l.ends)) * batchSize
	rank := min(int64(math.Ceil(chance*float64(rows+1))), rows) // from 1
	later := rows - rank
	if later >= int64(len(l.late)) {
		return 0
	}
	l.sorted = append(l.sorted[:0], l.late...)
	slices.Sort(l.sorted)
	return l.sorted[int64(len(l.sorted))-1-later]
}

func (l *latenesses) bytes() int {
	return sliceBytes(l.late) + sliceBytes(l.ends) + sliceBytes(l.sorted)
}

func (l *latenesses) save(w extensions.Writer) {
	w.Count(len(l.late))
	for _, lateness := range l.late {
		w.Int(lateness)
	}
	w.Count(len(l.ends))
	for _, end := range l.ends {
		w.Int(int64(end))
	}
}

func (l *latenesses) load(r extensions.Reader) {
	for range r.Count() {
		l.add(r.Int())
	}
	for range r.Count() {
		l.ends = append(l.ends, int(r.Int()))
	}
}
