package sql

import (
	"reflect"
	"strings"
)

// Walk calls visit for e and, if that returns true, walks its operands from
// left to right. It skips nil and does not enter subqueries.
func Walk(e Expr, visit func(Expr) bool) {
	if e == nil || !visit(e) {
		return
	}
	walk := func(list ...Expr) {
		for _, operand := range list {
			Walk(operand, visit)
		}
	}
	switch e := e.(type) {
	case *Unary:
		walk(e.X)
	case *Binary:
		walk(e.Left, e.Right)
	case *Call:
		walkCall(e, walk)
	case *Cast:
		walk(e.X)
	case *Case:
		walk(e.Operand)
		for _, when := range e.Whens {
			walk(when.Cond, when.Result)
		}
		walk(e.Else)
	case *IsNull:
		walk(e.X)
	case *InList:
		walk(e.X)
		walk(e.List...)
	case *InTable:
		walk(e.Cond)
	case *Between:
		walk(e.X, e.Low, e.High)
	case *Like:
		walk(e.X, e.Pattern, e.Escape)
	case *Array:
		walk(e.Elements...)
	case *Subscript:
		walk(e.X, e.Index, e.Upper)
	case *Row:
		walk(e.Fields...)
	case *Field:
		walk(e.X)
	case *Quantified:
		walk(e.X, e.Array)
	}
}

func walkCall(call *Call, walk func(...Expr)) {
	walk(call.Args...)
	for _, item := range call.OrderBy {
		walk(item.Expr)
	}
	walk(call.Filter)
	if call.Over == nil {
		return
	}
	walk(call.Over.PartitionBy...)
	for _, item := range call.Over.OrderBy {
		walk(item.Expr)
	}
	if frame := call.Over.Frame; frame != nil {
		walk(frame.Start.Offset, frame.End.Offset)
	}
}

// Conjuncts returns the conditions that e joins with and, from left to right. For nil there are none.
func Conjuncts(e Expr) (parts []Expr) {
	Walk(e, func(e Expr) bool {
		if both, ok := e.(*Binary); ok && both.Op == And {
			return true
		}
		parts = append(parts, e)
		return false
	})
	return parts
}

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
