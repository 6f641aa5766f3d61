package window

import "github.com/freshet-sql/freshet/internal/data/column"

type frequentRule struct {
	limit int
	key   []int
}

func defineFrequent(a *arguments) rule {
	a.def.Reorders = true
	limit := a.size()
	return frequentRule{limit: limit, key: a.keyColumns()}
}

// frequent is the summary of Misra and Gries. It passes the rows of the keys that it holds.
type frequent struct {
	tallies
	limit int
}

func (r frequentRule) newPolicy(w *Window) (policy, error) {
	f := &frequent{limit: r.limit}
	f.declare(w, r.key)
	return f, nil
}

func (f *frequent) arrive(handle int32) {
	if earlier := f.keys.FindLike(f.part, handle); earlier != column.NoRow {
		f.replace(earlier, handle)
		f.current(handle)
		return
	}
	if f.isFull() {
		f.countDown()
	}
	if f.isFull() {
		f.store.Release(handle)
		return
	}
	f.enter(handle, tally{})
	f.current(handle)
}

func (f *frequent) isFull() bool { return f.size() >= f.limit }

// countDown takes one from every count, and expires the keys that reach zero.
func (f *frequent) countDown() {
	for handle := range f.each {
		f.counts[handle].count--
		if f.counts[handle].count == 0 {
			f.expire(handle)
		}
	}
}
