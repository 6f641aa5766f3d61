package alter

import (
	"reflect"

	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// sameOperator reports whether two nodes make operators that do the same. Places in the text do not count.
func sameOperator(a, b *operators.Node) bool {
	c := specComparer{seen: map[[2]uintptr]bool{}}
	return c.same(reflect.ValueOf(a.Spec), reflect.ValueOf(b.Spec)) && c.same(reflect.ValueOf(a.Provides), reflect.ValueOf(b.Provides))
}

// specComparer is reflect.DeepEqual for plans. seen has the pairs of pointers that it has met, since plans share their parts.
type specComparer struct{ seen map[[2]uintptr]bool }

func (c specComparer) same(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		return !a.IsValid() && !b.IsValid()
	}
	switch a.Kind() {
	case reflect.Pointer:
		return c.samePointee(a, b)
	case reflect.Interface:
		return c.same(a.Elem(), b.Elem())
	case reflect.Slice:
		return a.IsNil() == b.IsNil() && a.Len() == b.Len() && c.sameParts(a.Len(), a.Index, b.Index)
	case reflect.Array:
		return c.sameParts(a.Len(), a.Index, b.Index)
	case reflect.Struct:
		return a.Type() == reflect.TypeFor[sql.Pos]() || c.sameParts(a.NumField(), a.Field, b.Field)
	case reflect.Map:
		return c.sameMap(a, b)
	case reflect.Func:
		return a.IsNil() && b.IsNil()
	}
	return a.Equal(b)
}

// samePointee takes a node for itself: an operator that reads another's state holds on to that node.
func (c specComparer) samePointee(a, b reflect.Value) bool {
	pair := [2]uintptr{a.Pointer(), b.Pointer()}
	if pair[0] == pair[1] || c.seen[pair] {
		return true
	}
	c.seen[pair] = true
	return a.Type() != reflect.TypeFor[*operators.Node]() && c.same(a.Elem(), b.Elem())
}

func (c specComparer) sameParts(n int, a, b func(int) reflect.Value) bool {
	for i := range n {
		if !c.same(a(i), b(i)) {
			return false
		}
	}
	return true
}

func (c specComparer) sameMap(a, b reflect.Value) bool {
	if a.Len() != b.Len() {
		return false
	}
	for entry := a.MapRange(); entry.Next(); {
		found := false
		for other := b.MapRange(); other.Next() && !found; {
			found = entry.Key().Comparable() && entry.Key().Equal(other.Key()) && c.same(entry.Value(), other.Value())
		}
		if !found {
			return false
		}
	}
	return true
}
