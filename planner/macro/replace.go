package macro

import (
	"reflect"

	"github.com/freshet-sql/freshet/sql"
)

// replace returns a piece of syntax with each expression in it replaced, from the inside out.
// It copies only the nodes on the way to a change, and so leaves the given syntax as it is.
func replace[T any](syntax T, with func(sql.Expr) sql.Expr) T {
	replaced, _ := replaceIn(reflect.ValueOf(&syntax).Elem(), with)
	reflect.ValueOf(&syntax).Elem().Set(replaced)
	return syntax
}

func replaceIn(v reflect.Value, with func(sql.Expr) sql.Expr) (replaced reflect.Value, changed bool) {
	switch v.Kind() {
	case reflect.Interface:
		if v.IsNil() {
			return v, false
		}
		inner, changed := replaceIn(v.Elem(), with)
		if v.Type() != reflect.TypeFor[sql.Expr]() {
			return inner, changed
		}
		before := inner.Interface().(sql.Expr)
		after := with(before)
		return reflect.ValueOf(after), changed || after != before
	case reflect.Pointer:
		if v.IsNil() || v.Type() == reflect.TypeFor[*sql.Source]() {
			return v, false
		}
		if inner, changed := replaceIn(v.Elem(), with); changed {
			return inner.Addr(), true
		}
	case reflect.Struct:
		return replaceParts(v, v.NumField(), reflect.Value.Field, with)
	case reflect.Slice:
		return replaceParts(v, v.Len(), reflect.Value.Index, with)
	}
	return v, false
}

// replaceParts goes through the fields of a struct or the elements of a slice.
func replaceParts(v reflect.Value, n int, part func(reflect.Value, int) reflect.Value, with func(sql.Expr) sql.Expr) (reflect.Value, bool) {
	result, copied := v, false
	for i := range n {
		if !part(v, i).CanInterface() {
			continue
		}
		replaced, changed := replaceIn(part(v, i), with)
		if changed && !copied {
			result = shallowCopy(v)
			copied = true
		}
		if changed {
			part(result, i).Set(replaced)
		}
	}
	return result, copied
}

func shallowCopy(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	if v.Kind() == reflect.Slice {
		c.Set(reflect.AppendSlice(c, v))
	} else {
		c.Set(v)
	}
	return c
}
