package window

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

type lossyFrequentRule struct {
	key   []int
	share float64 // of all rows, from which a key's rows pass
	width int64   // of a bucket, in rows
}

func defineLossyFrequent(a *arguments) rule {
	a.def.Reorders = true
	a.def.Strays = true
	support := a.constant("support", "a number", column.Type.IsNumber).Float()
	a.require(support > 0 && support <= 1, "the support must be above 0 and at most 1")
	errorBound := support / 10
	if a.more() && !a.nextIsColumn() {
		errorBound = a.constant("error", "a number", column.Type.IsNumber).Float()
		a.require(errorBound > 0 && errorBound <= 1, "the error must be above 0 and at most 1")
	}
	width := int64(min(math.Ceil(1/errorBound), 1<<62))
	return lossyFrequentRule{key: a.keyColumns(), share: support - errorBound, width: width}
}

// lossyFrequent is the lossy counting of Manku and Motwani. It passes the rows
// of the keys whose share of all rows is high enough.
type lossyFrequent struct {
	tallies
	lossyFrequentRule
	seen state.Values[int64] // by partition: all its rows so far
}

func (r lossyFrequentRule) newPolicy(w *Window) (policy, error) {
	l := &lossyFrequent{lossyFrequentRule: r}
	l.declare(w, r.key)
	l.seen.Declare(w.scope, "rows seen")
	return l, nil
}

func (l *lossyFrequent) arrive(handle int32) {
	seen := l.seen.At(l.part)
	*seen++
	bucket := (*seen-1)/l.width + 1
	if earlier := l.keys.FindLike(l.part, handle); earlier != column.NoRow {
		l.replace(earlier, handle)
	} else {
		l.enter(handle, tally{missed: bucket - 1})
	}
	if float64(l.counts[handle].count) >= l.share*float64(*seen) {
		l.current(handle)
	}
	if endsBucket := *seen%l.width == 0; endsBucket {
		l.expireRare(bucket)
	}
}

// expireRare expires the keys that cannot have been seen more than once for each bucket so far.
func (l *lossyFrequent) expireRare(buckets int64) {
	for handle := range l.each {
		if tally := l.counts[handle]; tally.count+tally.missed <= buckets {
			l.expire(handle)
		}
	}
}
