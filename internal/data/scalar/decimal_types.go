package scalar

import (
	"slices"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
)

// The digits of the whole numbers, where they meet a decimal.
const intDigits, longDigits = 10, 19

// A quotient has the most places that leave room for its whole part, within these bounds.
const fewestQuotientPlaces, mostQuotientPlaces = 16, 20

// decimalType returns the decimal with so many digits before and after the point. Past the most
// that a type can have, it keeps the places: a value that needs the lost digits is an overflow.
func decimalType(whole, places int) column.Type {
	return column.DecimalOf(min(max(whole+places, 1), decimal.MaxDigits), places)
}

// isExact reports whether t is a decimal or a whole number.
func isExact(t column.Type) bool { return t.IsDecimal() || t.IsInteger() }

// wholeDigits returns how many digits an exact type has before the point.
func wholeDigits(t column.Type) int {
	switch t {
	case column.Int:
		return intDigits
	case column.Long:
		return longDigits
	}
	return t.Precision() - t.Scale()
}

func widerDecimal(a, b column.Type) column.Type {
	return decimalType(max(wholeDigits(a), wholeDigits(b)), max(a.Scale(), b.Scale()))
}

func sumType(a, b column.Type) column.Type {
	return decimalType(max(wholeDigits(a), wholeDigits(b))+1, max(a.Scale(), b.Scale()))
}

func productType(a, b column.Type) column.Type {
	places := a.Scale() + b.Scale()
	if places > decimal.MaxDigits { // no type holds it exactly
		places = max(a.Scale(), b.Scale())
	}
	return decimalType(wholeDigits(a)+wholeDigits(b), places)
}

// QuotientType returns the type of a / b, where each is a decimal or a whole number.
func QuotientType(a, b column.Type) column.Type {
	whole := wholeDigits(a) + b.Scale()
	places := min(max(decimal.MaxDigits-whole, fewestQuotientPlaces), mostQuotientPlaces)
	return decimalType(whole, max(places, a.Scale()))
}

func hasDecimal(all []*Expr) bool {
	return slices.ContainsFunc(all, func(e *Expr) bool { return e.Type.IsDecimal() })
}

// isNumericLiteral reports whether e is a double that still knows the digits that it was written with.
func (e *Expr) isNumericLiteral() bool { return e.digits != "" && e.flavor == Decimal }

// numericLiteral returns the double nearest to a number, which is exact where it meets a decimal.
func numericLiteral(digits string) *Expr {
	f, _ := strconv.ParseFloat(digits, 64)
	e := Constant(column.DoubleValue(f))
	e.flavor = Decimal
	e.digits = digits
	return e
}

// exactValue returns a constant as the narrowest decimal that holds it as it was written.
func (e *Expr) exactValue() (column.Value, bool) {
	switch {
	case e.isNumericLiteral():
		return column.ExactDecimal(e.digits)
	case e.form != constantForm || e.value.Null:
		return null, false
	case e.untyped:
		return column.ExactDecimal(strings.TrimSpace(e.value.Text))
	case e.Type.IsInteger():
		return column.ExactDecimal(e.value.String())
	}
	return null, false
}

// besideDecimal returns the type that e has where it meets a decimal. That is Unknown if e is to take the decimal's.
func (e *Expr) besideDecimal() column.Type {
	if value, ok := e.exactValue(); ok {
		return value.Type
	}
	if e.open() {
		return column.Unknown
	}
	return e.Type
}
