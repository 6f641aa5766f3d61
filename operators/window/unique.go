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

type uniqueRule struct {
	inner rule
	key   []int
	keeps keeping
}

// unique is another window that holds, or has in its open batch, at most one row of each key.
type unique struct {
	policy
	w       *Window
	keeps   keeping
	keys    *column.Index       // of the rows among which keys are unique
	replace func(earlier int32) // takes one of those away
}

func (r uniqueRule) newPolicy(w *Window) (policy, error) {
	inner, err := r.inner.newPolicy(w)
	if err != nil {
		return nil, err
	}
	u := &unique{policy: inner, w: w, keeps: r.keeps}
	if batched, ok := inner.(interface{ batching() *batches }); ok && !batched.batching().streaming {
		b := batched.batching()
		u.keys = b.openKeys.On(w.Store(), r.key, func(*column.Index) {})
		u.replace = b.withdraw
	} else {
		u.keys = w.index(r.key)
		u.replace = w.expire
	}
	return u, nil
}

// uniqueIn defines a window whose arguments are a key and then those of another.
func uniqueIn(define func(*arguments) rule, keeps keeping) func(*arguments) rule {
	return func(a *arguments) rule {
		a.def.Reorders = keeps == keepLatest
		key := a.column("key")
		return uniqueRule{inner: define(a), key: []int{key}, keeps: keeps}
	}
}

func uniqueForEver(keeps keeping) func(*arguments) rule {
	return func(a *arguments) rule {
		a.def.Reorders = true
		a.def.Unbounded = "it keeps a row of every key; unique:time lets them go"
		return uniqueRule{inner: lengthRule{limit: maxSize}, key: a.keyColumns(), keeps: keeps}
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
