package relation

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// Columns is a set of the ids of columns, in ascending order. It never changes.
type Columns []int

// SetOf returns the set of some ids.
func SetOf(ids ...int) Columns { return normalized(slices.Clone(ids)) }

func normalized(ids []int) Columns {
	slices.Sort(ids)
	return slices.Compact(ids)
}

// ReadBy returns the columns that some expressions read. An expression may be nil.
func ReadBy(list ...*scalar.Expr) Columns {
	var all []int
	for _, e := range list {
		if e != nil {
			all = append(all, e.Columns()...)
		}
	}
	return normalized(all)
}

// Has reports whether a column is in the set.
func (s Columns) Has(id int) bool {
	_, found := slices.BinarySearch(s, id)
	return found
}

// Plus returns the union.
func (s Columns) Plus(other Columns) Columns {
	switch {
	case len(other) == 0:
		return s
	case len(s) == 0:
		return other
	}
	return normalized(slices.Concat(s, other))
}

// Minus returns the difference.
func (s Columns) Minus(other Columns) Columns {
	return s.where(func(id int) bool { return !other.Has(id) })
}

// Among returns the intersection.
func (s Columns) Among(other Columns) Columns { return s.where(other.Has) }

func (s Columns) where(keep func(int) bool) Columns {
	var kept Columns
	for _, id := range s {
		if keep(id) {
			kept = append(kept, id)
		}
	}
	return kept
}

// Meets reports whether the sets have a column in common.
func (s Columns) Meets(other Columns) bool { return slices.ContainsFunc(s, other.Has) }

// Within reports whether other has all columns of s.
func (s Columns) Within(other Columns) bool {
	return !slices.ContainsFunc(s, func(id int) bool { return !other.Has(id) })
}
