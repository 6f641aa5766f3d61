package scalar

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

var goTypes = map[reflect.Type]column.Type{
	reflect.TypeFor[bool](): column.Bool, reflect.TypeFor[string](): column.String,
	reflect.TypeFor[int32](): column.Int, reflect.TypeFor[int64](): column.Long, reflect.TypeFor[int](): column.Long,
	reflect.TypeFor[float32](): column.Float, reflect.TypeFor[float64](): column.Double,
	reflect.TypeFor[time.Time](): column.Timestamp, reflect.TypeFor[time.Duration](): column.Interval,
}

// Register adds a function to the library, with the Name, Signature, Help and Example of doc.
// fn is a Go function of bool, int, int32, int64, float32, float64, string, time.Time or
// time.Duration, or of slices of those, that returns one and perhaps an error. It must be
// deterministic and safe for concurrent use. It is not called for null arguments, and a panic fails only its row.
func Register(doc Function, fn any) error {
	return register(doc, fn, false)
}

// RegisterAggregate is Register for an aggregate. fn takes a slice for each argument, with
// the values of a group's rows.
func RegisterAggregate(doc Function, fn any) error { return register(doc, fn, true) }

// RegisteredAggregate returns what RegisterAggregate added under a name, or nil.
func RegisteredAggregate(name string) *UserFunction {
	if f := lookup(name); f != nil {
		return f.aggregate
	}
	return nil
}

func register(doc Function, fn any, aggregate bool) error {
	o, err := reflected(reflect.ValueOf(fn))
	switch {
	case err != nil:
	case doc.Name == "" || isOperator(doc.Name):
		err = errors.New("that is not a name")
	case aggregate && (len(o.params) == 0 || slices.ContainsFunc(o.params, func(t column.Type) bool { return !t.IsArray() })):
		err = errors.New("an aggregate takes a slice for each argument")
	}
	if err != nil {
		return fmt.Errorf("cannot register function %q: %w", doc.Name, err)
	}
	f := operator(doc.Name, o)
	if aggregate {
		f.aggregate = &UserFunction{Name: doc.Name, Aggregate: true, Results: column.Schema{{Type: o.result}}, overloads: []*overload{o}}
		for i, t := range o.params {
			f.aggregate.Params = append(f.aggregate.Params, column.Field{Name: fmt.Sprint("x", i+1), Type: t.Elem()})
		}
	}
	f.Function = doc
	f.Group = cmp.Or(doc.Group, "Registered")
	f.Signature = cmp.Or(doc.Signature, doc.Name+"(...)")
	library.Lock()
	defer library.Unlock()
	return add(f)
}

// reflected makes an overload of a Go function.
func reflected(fn reflect.Value) (*overload, error) {
	if fn.Kind() != reflect.Func || fn.IsNil() || fn.Type().IsVariadic() {
		return nil, errors.New("it must be a function with a fixed number of parameters")
	}
	t := fn.Type()
	if t.NumOut() != 1 && (t.NumOut() != 2 || t.Out(1) != reflect.TypeFor[error]()) {
		return nil, errors.New("it must return a value, or a value and an error")
	}
	var all []column.Type
	for _, goType := range append(slices.Collect(t.Ins()), t.Out(0)) {
		matching := goTypes[goType]
		if goType.Kind() == reflect.Slice && goTypes[goType.Elem()] != column.Unknown {
			matching = column.ArrayOf(goTypes[goType.Elem()])
		}
		if matching == column.Unknown {
			return nil, fmt.Errorf("no column type matches %s", goType)
		}
		all = append(all, matching)
	}
	var o *overload
	o = general(all[t.NumIn()], all[:t.NumIn()], func(_ *site, args []column.Value) (result column.Value, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = problem(sql.DataException, "%s panicked: %v", o.name, cause)
			}
		}()
		in := make([]reflect.Value, len(args))
		for i, arg := range args {
			in[i] = reflect.New(t.In(i)).Elem()
			if err := ToGo(arg, in[i]); err != nil {
				return null, err
			}
		}
		out := fn.Call(in)
		if len(out) == 2 && !out[1].IsNil() {
			return null, out[1].Interface().(error)
		}
		return fromBody(out[0].Interface(), o.result)
	})
	return o, nil
}
