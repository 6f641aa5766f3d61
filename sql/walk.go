package sql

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
