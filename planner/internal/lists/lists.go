// Package lists has the two operations on slices that planning needs and the standard library lacks.
package lists

// Map returns what f makes of each item.
func Map[T, U any](all []T, f func(T) U) []U {
	out := make([]U, len(all))
	for i, item := range all {
		out[i] = f(item)
	}
	return out
}

// Split returns the items for which chosen is true, and the others, both in their order.
func Split[T any](all []T, chosen func(T) bool) (yes, no []T) {
	for _, item := range all {
		if chosen(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}
