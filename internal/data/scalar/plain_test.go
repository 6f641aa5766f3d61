package scalar

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// holdsFunc reports whether a func value can be reached from v.
func holdsFunc(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Func:
		return true
	case reflect.Pointer, reflect.Interface:
		return !v.IsNil() && holdsFunc(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			if holdsFunc(v.Field(i)) {
				return true
			}
		}
	case reflect.Slice, reflect.Array, reflect.Map:
		for _, element := range v.Seq2() {
			if holdsFunc(element) {
				return true
			}
		}
	}
	return false
}

func TestBindingTwiceGivesTheSamePlainData(t *testing.T) {
	texts := []string{
		"spread(double1, double2)", "nullif(random(), double1)", "string1 like 'a%'", "regexp_like(string1, 'a', 'i')",
		"try_cast(string1, 'long')", "int1 > all(ints)", "array[int1, long1]", "int1 in (1, 2, 3, 4, 5, 6, 7)",
	}
	for _, f := range Functions() {
		if !strings.Contains(f.Name, ":") {
			texts = append(texts, f.Example)
		}
	}
	random := rand.New(rand.NewPCG(11, 12))
	for range 200 {
		texts = append(texts, randomText(random, 'B', 3))
	}
	for _, text := range texts {
		bind := func() *Expr {
			e, err := bindText(testBinder(SQL, defineFunction(t, spread)), text)
			if err != nil {
				t.Fatalf("%s: %v", text, err)
			}
			return e
		}
		first := bind()
		second := bind().Remap(func(column int) int { return column })
		if !reflect.DeepEqual(first, second) {
			t.Errorf("%s binds to two expressions that differ", text)
		}
		if holdsFunc(reflect.ValueOf(first)) {
			t.Errorf("%s holds a func", text)
		}
	}
}
