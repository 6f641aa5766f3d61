package window

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// tallies holds the latest row of some keys, each with a count.
type tallies struct {
	plain
	keys   *column.Index
	counts []tally // by handle
}

// tally has how often a key was seen, and how often it may have been before that.
type tally struct{ count, missed int64 }

// replace holds a row in the place of its key's earlier one, if there is any, and counts it.
func (t *tallies) replace(handle int32) bool {
	earlier := t.keys.FindLike(t.part, handle)
	if earlier == column.NoRow {
		return false
	}
	t.enter(handle, t.counts[earlier])
	t.drop(earlier)
	return true
}

func (t *tallies) enter(handle int32, before tally) {
	before.count++
	*column.At(&t.counts, handle) = before
	t.hold(handle)
}

func (t *tallies) save(e *column.Encoder) {
	for handle := range t.each {
		e.Int(t.counts[handle].count)
		e.Int(t.counts[handle].missed)
	}
}

func (t *tallies) load(d *column.Decoder) {
	for handle := range t.each {
		*column.At(&t.counts, handle) = tally{count: d.Int(), missed: d.Int()}
	}
}

// frequent is the summary of Misra and Gries. It passes the rows of the keys that it holds.
type frequent struct {
	tallies
	limit int
}

func defineFrequent(a *arguments) rule {
	a.def.Reorders = true
	limit, key := a.size(), a.keyColumns()
	return frequentRule{limit, key}
}

type frequentRule struct {
	limit int
	key   []int
}

func (r frequentRule) newPolicy(w *Window) (policy, error) {
	return &frequent{tallies{plain: plain{w}, keys: w.index(r.key)}, r.limit}, nil
}

func (f *frequent) arrive(handle int32) {
	if !f.replace(handle) {
		if f.size() == f.limit {
			f.countDown()
		}
		if f.size() == f.limit {
			f.store.Release(handle)
			return
		}
		f.enter(handle, tally{})
	}
	f.current(handle)
}

func (f *frequent) countDown() {
	for handle := range f.each {
		tally := &f.counts[handle]
		if tally.count--; tally.count == 0 {
			f.expire(handle)
		}
	}
}

// lossyFrequent is the lossy counting of Manku and Motwani. It passes the rows
// of the keys whose share of all rows is high enough.
type lossyFrequent struct {
	tallies
	share float64
	width int64   // of a bucket, in rows
	seen  []int64 // by partition
}

func defineLossyFrequent(a *arguments) rule {
	a.def.Reorders, a.def.Strays = true, true
	support := a.constant("support", "a number", column.Type.IsNumber).Float()
	a.require(support > 0 && support <= 1, "the support must be above 0 and at most 1")
	slack := support / 10
	if a.more() && !a.nextIsColumn() {
		slack = a.constant("error", "a number", column.Type.IsNumber).Float()
		a.require(slack > 0 && slack <= 1, "the error must be above 0 and at most 1")
	}
	key, width := a.keyColumns(), int64(min(math.Ceil(1/slack), 1<<62))
	return lossyFrequentRule{key, support - slack, width}
}

type lossyFrequentRule struct {
	key   []int
	share float64
	width int64
}

func (r lossyFrequentRule) newPolicy(w *Window) (policy, error) {
	return &lossyFrequent{tallies: tallies{plain: plain{w}, keys: w.index(r.key)}, share: r.share, width: r.width}, nil
}

func (l *lossyFrequent) arrive(handle int32) {
	seen := column.At(&l.seen, l.part)
	*seen++
	bucket := (*seen-1)/l.width + 1
	if !l.replace(handle) {
		l.enter(handle, tally{missed: bucket - 1})
	}
	if float64(l.counts[handle].count) >= l.share*float64(*seen) {
		l.current(handle)
	}
	if *seen%l.width != 0 {
		return
	}
	for held := range l.each {
		if tally := l.counts[held]; tally.count+tally.missed <= bucket {
			l.expire(held)
		}
	}
}

func (l *lossyFrequent) forget() { *column.At(&l.seen, l.part) = 0 }

func (l *lossyFrequent) save(e *column.Encoder) {
	l.tallies.save(e)
	e.Int(*column.At(&l.seen, l.part))
}

func (l *lossyFrequent) load(d *column.Decoder) {
	l.tallies.load(d)
	*column.At(&l.seen, l.part) = d.Int()
}
