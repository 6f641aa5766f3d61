package window

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/row"
)

// keeping says which of two rows with one key a unique window keeps.
type keeping bool

const (
	keepFirst  keeping = true
	keepLatest keeping = false
)

// unique is another window that holds, or has in its open batch, at most one row of each key.
type unique struct {
	policy
	w       *Window
	keeps   keeping
	keys    *column.Index
	replace func(earlier int32)
}

type uniqueRule struct {
	inner rule
	key   []int
	keeps keeping
}

func (r uniqueRule) newPolicy(w *Window) (policy, error) {
	p, err := r.inner.newPolicy(w)
	u := &unique{policy: p, w: w, keeps: r.keeps}
	if batched, ok := p.(interface{ batching() *batches }); ok && !batched.batching().streaming {
		b := batched.batching()
		u.keys, u.replace = b.openKeys.On(w.store, r.key, func(*column.Index) {}), b.withdraw
	} else {
		u.keys, u.replace = w.index(r.key), w.expire
	}
	return u, err
}

// uniqueIn defines a window whose arguments are a key and then those of another.
func uniqueIn(define func(*arguments) rule, keeps keeping) func(*arguments) rule {
	return func(a *arguments) rule {
		a.def.Reorders = keeps == keepLatest
		key := a.column("key")
		return uniqueRule{define(a), []int{key}, keeps}
	}
}

func uniqueForEver(keeps keeping) func(*arguments) rule {
	return func(a *arguments) rule {
		a.def.Reorders, a.def.Unbounded = true, "it keeps a row of every key; unique:time lets them go"
		return uniqueRule{lengthRule{maxSize}, a.keyColumns(), keeps}
	}
}

// defineDeduplicate passes a row unless one with its key has passed within the duration.
func defineDeduplicate(a *arguments) rule {
	a.def.Emits = row.CurrentRows
	return uniqueIn(defineTime, keepFirst)(a)
}

func (u *unique) arrive(handle int32) {
	if earlier := u.keys.FindLike(u.w.part, handle); earlier != column.NoRow {
		if u.keeps == keepFirst {
			u.w.store.Release(handle)
			return
		}
		u.replace(earlier)
	}
	u.policy.arrive(handle)
}
