package format1

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/sql"
)

// callsInReleaseOrder returns the indexes of some calls in the order in which the release bound them.
// That is the order of the text, except inside a case or a like.
func callsInReleaseOrder(calls []*aggregate.Call) []int {
	order := column.Sequence(len(calls))
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(calls[i].Pos().Offset, calls[j].Pos().Offset), cmp.Compare(calls[i].Result, calls[j].Result))
	})
	if len(calls) < 2 || calls[0].Pos().Source == nil {
		return order
	}
	statements, _ := sql.Parse(calls[0].Pos().Source) // the calls came from it, so it parses
	visitExpressions(reflect.ValueOf(statements), func(e sql.Expr) {
		if operands := operandsInReleaseOrder(e); operands != nil {
			sortByOperand(order, calls, operands)
		}
	})
	return order
}

// operandsInReleaseOrder returns the operands of an expression if the release did not bind them as they are written.
func operandsInReleaseOrder(e sql.Expr) []sql.Expr {
	switch e := e.(type) {
	case *sql.Like:
		return []sql.Expr{e.Pattern, e.Escape, e.X}
	case *sql.Case:
		var conditions, results []sql.Expr
		for _, when := range e.Whens {
			conditions = append(conditions, when.Cond)
			results = append(results, when.Result)
		}
		return slices.Concat(conditions, results) // its operand came first and its else last, as written
	}
	return nil
}

// sortByOperand sorts the calls that lie in some operands by which one they lie in. The others stay where they are.
func sortByOperand(order []int, calls []*aggregate.Call, operands []sql.Expr) {
	operandAt := map[int]int{} // by the offset of a call
	for i, operand := range operands {
		sql.Walk(operand, func(e sql.Expr) bool {
			if call, ok := e.(*sql.Call); ok {
				operandAt[call.Offset] = i
			}
			return true
		})
	}
	var places, inside []int
	for place, i := range order {
		if _, ok := operandAt[calls[i].Pos().Offset]; ok {
			places = append(places, place)
			inside = append(inside, i)
		}
	}
	slices.SortStableFunc(inside, func(i, j int) int {
		return cmp.Compare(operandAt[calls[i].Pos().Offset], operandAt[calls[j].Pos().Offset])
	})
	for n, place := range places {
		order[place] = inside[n]
	}
}

// visitExpressions visits every expression in a syntax tree of any kind.
func visitExpressions(node reflect.Value, visit func(sql.Expr)) {
	switch node.Kind() {
	case reflect.Interface:
		visitExpressions(node.Elem(), visit)
	case reflect.Pointer:
		if e, ok := node.Interface().(sql.Expr); ok && !node.IsNil() {
			visit(e)
		}
		visitExpressions(node.Elem(), visit)
	case reflect.Slice:
		for i := range node.Len() {
			visitExpressions(node.Index(i), visit)
		}
	case reflect.Struct:
		for field, value := range node.Fields() {
			if field.IsExported() && field.Type != reflect.TypeFor[sql.Pos]() {
				visitExpressions(value, visit)
			}
		}
	}
}
