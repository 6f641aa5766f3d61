package scalar

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
)

// toBody returns a value as a body, or a registered Go function, sees it.
func toBody(v column.Value) any {
	switch t := v.Type; {
	case v.Null:
		return nil
	case t == column.Bool:
		return v.True()
	case t.IsInteger():
		return int(v.Word)
	case t.IsNumber():
		return v.Float()
	case t.InMicros() == column.Time:
		return time.Duration(t.Unit().To(column.Nanos, v.Word))
	case t.IsTemporal():
		micros, nanos := v.SplitTime()
		return time.UnixMicro(micros).Add(time.Duration(nanos)).UTC()
	case t == column.Interval:
		span := calendar.UnpackSpan(v.Text)
		return time.Duration(span.Length())*time.Microsecond + time.Duration(span.Nanos)
	case t == column.Object:
		return jsonToBody(gjson.Parse(v.Text))
	case t.IsArray():
		list := []any{}
		for element := range v.Elements() {
			list = append(list, toBody(element))
		}
		return list
	}
	return v.Text
}

func jsonToBody(value gjson.Result) any {
	switch {
	case value.IsArray():
		list := []any{}
		for _, item := range value.ForEach {
			list = append(list, jsonToBody(item))
		}
		return list
	case value.IsObject():
		fields := map[string]any{}
		for key, item := range value.ForEach {
			fields[key.Str] = jsonToBody(item)
		}
		return fields
	}
	if n, err := strconv.Atoi(value.Raw); err == nil {
		return n
	}
	return value.Value()
}

// plainValue converts a value of a body that is no list or map.
func plainValue(value any) (column.Value, bool) {
	switch v := value.(type) {
	case nil:
		return null, true
	case bool:
		return column.BoolValue(v), true
	case int32:
		return column.IntValue(v), true
	case int64:
		return column.LongValue(v), true
	case int:
		return column.LongValue(int64(v)), true
	case float32:
		return column.DoubleValue(float64(v)), true
	case float64:
		return column.DoubleValue(v), true
	case string:
		return column.StringValue(v), true
	case time.Time:
		return column.TimestampValue(v.UnixMicro()), true
	case time.Duration:
		return column.Value{Type: column.Interval, Text: calendar.Span{Micros: v.Microseconds()}.Pack()}, true
	}
	return null, false
}

func asList(value any) ([]any, bool) {
	if list, ok := value.([]any); ok {
		return list, true
	}
	v := reflect.ValueOf(value)
	if v.Kind() != reflect.Slice {
		return nil, false
	}
	list := make([]any, v.Len())
	for i := range list {
		list[i] = v.Index(i).Interface()
	}
	return list, true
}

// fromBody converts what a body gives to the type t, or with Unknown to the nearest type.
func fromBody(value any, t column.Type) (column.Value, error) {
	plain, isPlain := plainValue(value)
	list, isList := asList(value)
	switch {
	case value == nil:
		return column.NullOf(t), nil
	case t == column.Object, t == column.Unknown && !isPlain && !isList:
		text, err := json.Marshal(value)
		return column.Value{Type: column.Object, Text: string(text)}, err
	case t == column.Bytes && plain.Type == column.String:
		return column.Value{Type: t, Text: plain.Text}, nil
	case isList && (t.IsArray() || t == column.Unknown):
		return listFromBody(list, t.Elem())
	case !isPlain:
		return null, fmt.Errorf("got a value of type %T", value)
	case t == column.Unknown || t == plain.Type:
		return plain, nil
	case plain.Type.IsFloating() && t.IsInteger():
		plain = column.DoubleValue(math.Trunc(plain.Float()))
	}
	convert := converterFor(plain.Type, t, SQL, false)
	if convert == nil {
		return null, fmt.Errorf("got a value of type %s", plain.Type)
	}
	result, err := convert(&site{}, plain)
	result.Type = t
	if t.IsNanos() {
		result.Word += nanosPastMicrosecond(value)
	}
	return result, err
}

// nanosPastMicrosecond returns what plainValue leaves out of a time or a duration.
func nanosPastMicrosecond(value any) int64 {
	switch v := value.(type) {
	case time.Time:
		return int64(time.Duration(v.Nanosecond()) % time.Microsecond)
	case time.Duration:
		return int64(v % time.Microsecond)
	}
	return 0
}

func listFromBody(list []any, t column.Type) (column.Value, error) {
	if t == column.Unknown {
		for _, item := range list {
			plain, _ := plainValue(item)
			t, _ = wider(t, plain.Type)
		}
		t = cmp.Or(t, column.Double)
	}
	var packed []byte
	for _, item := range list {
		element, err := fromBody(item, t)
		if err != nil {
			return null, err
		}
		packed = column.PackElement(packed, element)
		if len(packed) > maxValueBytes {
			return null, errTooLarge
		}
	}
	return column.Value{Type: column.ArrayOf(t), Text: column.Borrow(packed)}, nil
}
