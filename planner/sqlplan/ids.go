package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// ids is a set of a statement's columns, in ascending order. It never changes.
type ids []int

func setOf(list ...int) ids { return slices.Compact(slices.Sorted(slices.Values(list))) }

// readBy returns the columns that some expressions read. An expression may be nil.
func readBy(list ...*scalar.Expr) ids {
	var all []int
	for _, e := range list {
		if e != nil {
			all = append(all, e.Columns()...)
		}
	}
	return setOf(all...)
}

func (s ids) has(id int) bool {
	_, found := slices.BinarySearch(s, id)
	return found
}

func (s ids) plus(other ids) ids {
	if len(other) == 0 {
		return s
	}
	return setOf(slices.Concat(s, other)...)
}

func (s ids) minus(other ids) ids { return slices.DeleteFunc(slices.Clone(s), other.has) }

func (s ids) among(other ids) ids {
	return slices.DeleteFunc(slices.Clone(s), func(id int) bool { return !other.has(id) })
}

func (s ids) meets(other ids) bool { return slices.ContainsFunc(s, other.has) }

func (s ids) within(other ids) bool {
	return !slices.ContainsFunc(s, func(id int) bool { return !other.has(id) })
}

// split returns the items for which chosen is true, and the others.
func split[T any](all []T, chosen func(T) bool) (yes, no []T) {
	for _, item := range all {
		if chosen(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

func mapped[T, U any](all []T, f func(T) U) []U {
	out := make([]U, len(all))
	for i, item := range all {
		out[i] = f(item)
	}
	return out
}
