package scalar

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// Flavor marks a value that PostgreSQL would hold in a type that we fold into another.
type Flavor uint8

// The flavors.
const (
	Plain Flavor = iota
	// Decimal is a numeric: its ties round away from zero, and its division keeps the fraction.
	Decimal
	// WallTime is a timestamp without time zone: "at time zone" finds the instant at which clocks there show it.
	WallTime
)

// Flavor returns the flavor of e.
func (e *Expr) Flavor() Flavor { return e.flavor }

// WithFlavor returns e with a flavor in place of its own.
func (e *Expr) WithFlavor(flavor Flavor) *Expr {
	if e.flavor != flavor {
		e = e.at(e.Pos)
		e.flavor = flavor
	}
	return e
}

func (e *Expr) isDecimal() bool { return e.flavor == Decimal }

// CommonFlavor returns the flavor of a value that may be any of these. A whole number can be
// a numeric and a date a wall time, but a double or an instant outweighs them.
func CommonFlavor(all ...*Expr) Flavor {
	common := Plain
	for _, e := range all {
		switch t := e.Type.Elem(); {
		case e.flavor != Plain:
			common = e.flavor
		case !e.open() && !isExact(t) && t != column.Date:
			return Plain
		}
	}
	return common
}

// flavorOfType returns the flavor that a cast gives.
func flavorOfType(name sql.TypeName) Flavor {
	switch name.Name {
	case "numeric", "decimal":
		return Decimal
	case "timestamp", "timestamp without time zone":
		return WallTime
	}
	return Plain
}

// flavorOfCall returns the flavor of a call's result, given the arguments before their conversion.
func flavorOfCall(call *Expr, args []*Expr) Flavor {
	if call.Type.Elem().InMicros() == column.Timestamp {
		arithmetic := isOperator(call.name)
		if slices.ContainsFunc(args, func(e *Expr) bool { return e.flavor == WallTime || arithmetic && e.Type == column.Date }) {
			return WallTime
		}
		return Plain
	}
	inexact := func(e *Expr) bool { return !e.isDecimal() && !isExact(e.Type) }
	if (slices.ContainsFunc(args, (*Expr).isDecimal) || hasDecimal(args)) && !slices.ContainsFunc(args, inexact) {
		return Decimal
	}
	return Plain
}

// flavored returns the function that gives the outcome of a binding a flavor.
func flavored(flavor Flavor) func(*Expr, error) (*Expr, error) {
	return func(e *Expr, err error) (*Expr, error) {
		if err != nil {
			return nil, err
		}
		return e.WithFlavor(flavor), nil
	}
}
