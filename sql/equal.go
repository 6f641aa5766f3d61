package sql

import (
	"reflect"
	"strings"
)

// Equal reports whether two expressions are written alike, apart from
// positions, parentheses and the spelling of names and literals.
func Equal(a, b Expr) bool {
	return equalValues(reflect.ValueOf(a), reflect.ValueOf(b))
}

// equalValues uses reflection so that it covers subqueries, and any field added later.
func equalValues(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		return !a.IsValid() && !b.IsValid()
	}
	switch a.Kind() {
	case reflect.Pointer, reflect.Interface:
		return equalValues(a.Elem(), b.Elem())
	case reflect.Slice:
		same := a.Len() == b.Len()
		for i := 0; same && i < a.Len(); i++ {
			same = equalValues(a.Index(i), b.Index(i))
		}
		return same
	case reflect.Struct:
		return equalStructs(a, b)
	}
	return a.Equal(b)
}

func equalStructs(a, b reflect.Value) bool {
	if a.Type() == reflect.TypeFor[Pos]() || a.Type() == reflect.TypeFor[span]() {
		return true
	}
	switch x := a.Interface().(type) {
	case Name:
		return strings.EqualFold(x.Text, b.Interface().(Name).Text)
	case Literal:
		y := b.Interface().(Literal)
		return x.Kind == y.Kind && x.Bool == y.Bool && x.Int == y.Int && x.Float == y.Float &&
			(x.Kind != StringLiteral || x.Text == y.Text)
	case Call:
		y := b.Interface().(Call)
		x.Name.Text, y.Name.Text = FoldCall(x.Name.Text), FoldCall(y.Name.Text)
		a, b = reflect.ValueOf(x), reflect.ValueOf(y)
	}
	for i := range a.NumField() {
		if !equalValues(a.Field(i), b.Field(i)) {
			return false
		}
	}
	return true
}
