package scalar

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// FromGo converts a program's value to a type, or to its natural one if that is Unknown.
// Nil and a nil pointer are null, and a string is read as the text of the type.
func FromGo(value any, t column.Type) (column.Value, error) {
	switch v := value.(type) {
	case json.RawMessage:
		return column.Parse(column.Object, string(v))
	case []byte:
		if t == column.Bytes {
			return column.Value{Type: t, Null: v == nil, Text: string(v)}, nil
		}
	case *big.Rat:
		if t.IsDecimal() && v != nil {
			return column.Parse(t, v.FloatString(t.Scale()))
		}
	case nil, time.Time, time.Duration:
		return fromBody(value, t)
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Pointer && v.IsNil():
		return column.NullOf(t), nil
	case v.Kind() == reflect.Pointer:
		return FromGo(v.Elem().Interface(), t)
	case v.Kind() == reflect.String && t != column.Unknown:
		return column.Parse(t, v.String())
	case t.IsDecimal() && v.Kind() == reflect.Struct && v.Type().Implements(reflect.TypeFor[fmt.Stringer]()): // as the decimals of libraries do
		return column.Parse(t, fmt.Sprint(value))
	case v.CanInt():
		value = v.Int()
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		value = int64(v.Uint())
	case v.CanFloat() && t.IsInteger() && v.Float() != math.Trunc(v.Float()):
		return null, fmt.Errorf("%v is not a whole number", value)
	}
	return fromBody(value, t)
}

// ParameterFromGo is FromGo, except that it does not round to the type of a decimal, which the value may only be compared with.
func ParameterFromGo(value any, t column.Type) (column.Value, error) {
	if !t.IsDecimal() {
		return FromGo(value, t)
	}
	if exact, ok := column.ExactDecimal(fmt.Sprint(value)); ok {
		return exact, nil
	}
	return FromGo(value, t)
}

// ToGo stores a value in a variable of a program. Only a pointer, a slice or an interface can take null.
func ToGo(value column.Value, to reflect.Value) error {
	kind, t := to.Kind(), value.Type
	switch {
	case value.Null && (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Interface):
		to.SetZero()
	case value.Null:
		return fmt.Errorf("a null does not fit %s; use a pointer to one", to.Type())
	case kind == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return ToGo(value, to.Elem())
	case t == column.Bytes && reflect.TypeFor[[]byte]().AssignableTo(to.Type()) && to.Type() != reflect.TypeFor[json.RawMessage]():
		to.Set(reflect.ValueOf([]byte(value.Text)))
	case t.IsDecimal() && kind == reflect.Interface && reflect.TypeFor[string]().AssignableTo(to.Type()):
		to.Set(reflect.ValueOf(value.String()))
	case t.IsDecimal() && to.CanAddr() && to.Addr().Type().Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return to.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText(value.AppendText(nil))
	case kind == reflect.String:
		to.SetString(value.String())
	case to.Type() == reflect.TypeFor[json.RawMessage]():
		to.SetBytes(value.AppendJSON(nil))
	case kind == reflect.Slice && t.IsArray():
		return elementsToGo(value, to)
	case to.CanInt() && t.IsInteger() && to.Type() != reflect.TypeFor[time.Duration]() && !to.OverflowInt(value.Word):
		to.SetInt(value.Word)
	case to.CanFloat() && t.IsNumber():
		to.SetFloat(value.Float())
	case t.IsInteger() && reflect.TypeFor[int64]().AssignableTo(to.Type()):
		to.Set(reflect.ValueOf(value.Word))
	default:
		natural := reflect.ValueOf(toBody(value))
		if !natural.IsValid() || !natural.Type().AssignableTo(to.Type()) {
			return fmt.Errorf("the %s %s does not fit %s", t, value, to.Type())
		}
		to.Set(natural)
	}
	return nil
}

func elementsToGo(array column.Value, to reflect.Value) error {
	to.Set(reflect.MakeSlice(to.Type(), 0, 0))
	for element := range array.Elements() {
		to.Grow(1)
		to.SetLen(to.Len() + 1)
		if err := ToGo(element, to.Index(to.Len()-1)); err != nil {
			return err
		}
	}
	return nil
}
