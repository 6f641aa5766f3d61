package column

import "slices"

// SortKey is a column to order rows by.
type SortKey struct {
	Column           int
	Desc, NullsFirst bool
}

// Compare orders two of the column's values.
func (k SortKey) Compare(a, b Value) int {
	order := Compare(a, b)
	if hasNull := a.Null || b.Null; hasNull && k.NullsFirst || !hasNull && k.Desc {
		return -order
	}
	return order
}

// CompareRows orders row i of a and row j of b by the keys.
func CompareRows(keys []SortKey, a *Batch, i int, b *Batch, j int) int {
	for _, key := range keys {
		if order := key.Compare(a.Cols[key.Column].Value(i), b.Cols[key.Column].Value(j)); order != 0 {
			return order
		}
	}
	return 0
}

// SortRows sorts rows of b by the keys. Those that tie stay in their order.
func SortRows(keys []SortKey, b *Batch, rows []int32) {
	if len(keys) > 0 {
		slices.SortStableFunc(rows, func(i, j int32) int { return CompareRows(keys, b, int(i), b, int(j)) })
	}
}
