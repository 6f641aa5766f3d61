package plan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// Conjuncts splits a condition at each and. The condition may be nil.
func Conjuncts(condition *scalar.Expr) []*scalar.Expr {
	if condition == nil {
		return nil
	}
	if value, known := condition.AsConstant(); known && value.True() {
		return nil
	}
	name, args := condition.AsCall()
	if name != string(sql.And) {
		return []*scalar.Expr{condition}
	}
	var all []*scalar.Expr
	for _, arg := range args {
		all = append(all, Conjuncts(arg)...)
	}
	return all
}

// The comparisons that are no operator of SQL.
const (
	StartsWith sql.Operator = "starts with"
	IsStartOf  sql.Operator = "is the start of"
)

// Comparison is a condition that an index can serve: Indexed Op Given, with one type on both sides.
type Comparison struct {
	Op             sql.Operator
	Indexed, Given *scalar.Expr
}

// AsComparison reads a condition as a comparison of a value of the indexed columns with a value of the others.
func AsComparison(condition *scalar.Expr, isIndexed func(col int) bool) (Comparison, bool) {
	name, args := condition.AsCall()
	op, mirrored := sql.Operator(name), sql.Operator(name).Mirrored()
	if sql.FoldCall(name) == "startswith" {
		op, mirrored = StartsWith, IsStartOf
	}
	if mirrored == "" || len(args) != 2 || args[0].Type != args[1].Type {
		return Comparison{}, false
	}
	isOther := func(col int) bool { return !isIndexed(col) }
	for _, c := range []Comparison{{op, args[0], args[1]}, {mirrored, args[1], args[0]}} {
		indexed := c.Indexed.Columns()
		if len(indexed) > 0 && !slices.ContainsFunc(indexed, isOther) && !slices.ContainsFunc(c.Given.Columns(), isIndexed) {
			return c, true
		}
	}
	return Comparison{}, false
}

// Comparisons returns the parts of a lookup's condition that an index on the held rows could serve.
// Their Indexed reads the held row by its own columns, and their Given reads the probing row.
func (l Lookup) Comparisons() []Comparison {
	width := len(l.Probing)
	var found []Comparison
	for _, part := range Conjuncts(l.Condition) {
		c, ok := AsComparison(part, func(col int) bool { return col >= width })
		if !ok || c.Op.Mirrored() == "" || !ComparesPlainly(c.Given.Type) || c.Indexed.Volatile() || c.Given.Draws() {
			continue
		}
		c.Indexed = Unwidened(c.Indexed).Remap(func(col int) int { return col - width })
		found = append(found, c)
	}
	return found
}

// ComparesPlainly reports whether values of a type can be compared as mere words or strings.
func ComparesPlainly(t column.Type) bool { return !t.InTexts() || t.ComparesByBytes() }

// Unwidened takes off a conversion that keeps the words, as from int to long.
func Unwidened(e *scalar.Expr) *scalar.Expr {
	name, args := e.AsCall()
	if name != "::" || len(args) != 1 {
		return e
	}
	from, to := args[0].Type, e.Type
	if from == column.Int && to == column.Long || from == column.Float && to == column.Double {
		return args[0]
	}
	return e
}
