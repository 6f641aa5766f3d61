package catalog

import "maps"

// maxRecent balances the two copies that a change can cost.
const maxRecent = 64

// names is a map that is cheap to copy: the copies share all but the entries that are recent.
// A recent nil hides a settled entry.
type names[T any] struct{ settled, recent map[string]*T }

func (n names[T]) get(name string) *T {
	if found, ok := n.recent[name]; ok {
		return found
	}
	return n.settled[name]
}

// fork returns a copy whose recent entries may be added to.
func (n names[T]) fork() names[T] {
	next := names[T]{n.settled, map[string]*T{}}
	if len(n.recent) < maxRecent {
		maps.Copy(next.recent, n.recent)
		return next
	}
	next.settled = maps.Clone(n.settled)
	if next.settled == nil {
		next.settled = map[string]*T{}
	}
	for name, entry := range n.recent {
		if entry == nil {
			delete(next.settled, name)
		} else {
			next.settled[name] = entry
		}
	}
	return next
}
