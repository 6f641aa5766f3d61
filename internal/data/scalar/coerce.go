package scalar

import (
	"cmp"
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// The costs of giving an argument to a parameter, beside those of widening a number.
const (
	asPreferredType = 2 // a literal or null is a string, double or timestamp if it can be
	asOtherType     = 3
	asRoundedFloat  = 5 // more than any widening, so that SQL takes a double
	asMicroseconds  = 8 // a time loses its nanoseconds only if no overload keeps them
	asMilliseconds  = 10
	unreadable      = 100 // a quoted literal that is no such value; chosen only to say so
	never           = math.MaxInt
)

// open reports whether e takes its type from its place.
func (e *Expr) open() bool { return e.untyped || e.Type == column.Unknown }

// cost says how far e is from the type t, for a conversion that nobody asked for.
func (b *Binder) cost(e *Expr, t column.Type) int {
	from := e.Type
	switch {
	case from == t:
		return 0
	case e.open():
		if _, isClock := b.clockWord(e, t); !isClock && e.form == constantForm && !e.value.Null {
			if _, err := b.read(e, t); err != nil {
				return unreadable
			}
		}
		if t == column.String || t == column.Double || t == column.Timestamp {
			return asPreferredType
		}
		return asOtherType
	case t.IsDecimal() && isExact(e.besideDecimal()), from.IsDecimal() && t == column.Double, from == column.Char && t == column.String:
		return 1
	case t.IsDecimal(), from.IsDecimal() && t.IsNumber():
		return never
	case t.IsNanos() && from.IsTemporal() && from.InNanos() == t:
		return 2
	case from.IsNanos() && t == from.InMicros():
		return asMicroseconds
	case from.IsInteger() && t == column.Float && b.Dialect == SQL:
		return asRoundedFloat
	case from.IsNumber() && t.IsNumber() && from < t:
		return int(t - from)
	case from == column.Date && t == column.Timestamp:
		return 1
	case from.IsArray() && t.IsArray():
		if e.form == constantForm && e.value.Text == "" {
			return 1
		}
		return b.cost(&Expr{Type: from.Elem()}, t.Elem())
	case b.Dialect == SQL:
		return never
	case from.IsNumber() && t == column.Interval:
		return asMilliseconds
	case from == column.Long && t == column.Timestamp:
		return asMilliseconds + 1
	case from == column.Long && t == column.TimestampNanos:
		return asMilliseconds + 2
	}
	return never
}

// commonType returns the narrowest type that holds all, or the first expression that fits none.
func commonType(all []*Expr) (t column.Type, clash *Expr) {
	quoted := false
	exact := hasDecimal(all)
	for _, e := range all {
		quoted = quoted || e.untyped
		own := e.Type
		if exact {
			own = e.besideDecimal()
		} else if e.open() {
			continue
		}
		wide, ok := wider(t, own)
		if !ok {
			return t, e
		}
		t = wide
	}
	if t == column.Unknown && quoted {
		return column.String, nil
	}
	return t, nil
}

// wider returns the type that holds both, if there is one. The basic types of numbers are ordered by width.
func wider(a, b column.Type) (column.Type, bool) {
	switch {
	case a == b, a == column.Unknown, b == column.Unknown:
		return max(a, b), true
	case (a.IsDecimal() || b.IsDecimal()) && isExact(a) && isExact(b):
		return widerDecimal(a, b), true
	case a.IsNumber() && b.IsNumber():
		return min(max(a, b), column.Double), true
	case a.IsText() && b.IsText():
		return column.String, true
	case (a.IsNanos() || b.IsNanos()) && a.IsTemporal() && b.IsTemporal():
		return a.InNanos(), a.InNanos() == b.InNanos()
	case min(a, b) == column.Timestamp && max(a, b) == column.Date:
		return column.Timestamp, true
	case a.IsArray() && b.IsArray():
		element, ok := wider(a.Elem(), b.Elem())
		return column.ArrayOf(element), ok
	}
	return a, false
}

// Unify converts expressions to their common type, and in SQL gives them one flavor.
func (b *Binder) Unify(all ...*Expr) ([]*Expr, error) {
	t, clash := commonType(all)
	if clash != nil {
		return nil, sql.Errorf(clash.Pos, sql.DatatypeMismatch, "types %s and %s cannot be matched", t, clash.Type).
			WithHint("convert one of them with cast(x as type)")
	}
	unified, err := b.coerceAll(all, t)
	if err != nil || b.Dialect != SQL || slices.ContainsFunc(all, isOfFirstLevel) {
		return unified, err
	}
	flavor := CommonFlavor(all...)
	for i, e := range unified {
		unified[i] = e.WithFlavor(flavor)
	}
	return unified, nil
}

func isOfFirstLevel(e *Expr) bool { return e.Pos.Level() == sql.Level1 }

func (b *Binder) coerceAll(all []*Expr, t column.Type) ([]*Expr, error) {
	return mapAll(all, func(e *Expr) (*Expr, error) { return b.coerce(e, t) })
}

func mapAll[T any](all []T, f func(T) (*Expr, error)) ([]*Expr, error) {
	result := make([]*Expr, len(all))
	for i, item := range all {
		var err error
		result[i], err = f(item)
		if err != nil {
			return nil, err
		}
	}
	return result, nil
}

// Assign converts e as for storing it in a column of type t. What does not fit fails, in both dialects.
func (b *Binder) Assign(e *Expr, t column.Type) (*Expr, error) {
	if !e.open() && !assignable(e.Type, t) && b.cost(e, t) == never {
		return nil, sql.Errorf(e.Pos, sql.DatatypeMismatch, "expected a value of type %s, not %s", t, e.Type).
			WithHint("convert it with cast(x as %s)", t)
	}
	if t == column.Object && e.Type.IsText() && !e.untyped && b.Dialect == Streaming {
		return b.builtin(e.Pos, "to_json", e)
	}
	return b.coerce(e, t)
}

// Refines reports whether two types differ only by a refinement, so that a streaming query may insert the one
// as the other: any number as a decimal, a decimal as a double, a char(n) and a string, a time and its nanoseconds.
func Refines(from, to column.Type) bool {
	if from.IsArray() && to.IsArray() {
		return Refines(from.Elem(), to.Elem())
	}
	return from.IsNumber() && to.IsDecimal() || from.IsDecimal() && to == column.Double ||
		from.IsText() && to.IsText() || from.InMicros() == to.InMicros()
}

func assignable(from, to column.Type) bool {
	if from.IsArray() && to.IsArray() {
		return assignable(from.Elem(), to.Elem())
	}
	return from == to || from.IsNumber() && to.IsNumber() || to.IsText() || to == column.Object ||
		from.InMicros() == column.Timestamp && to.IsTemporal() || from.IsInteger() && to.InMicros() == column.Timestamp
}

// coerce converts by SQL's rules. A constant that does not fit is an error at once.
func (b *Binder) coerce(e *Expr, t column.Type) (*Expr, error) {
	switch {
	case e.Type == t && !e.untyped:
		return e, nil
	case e.form == paramForm && e.untyped:
		b.inferred(e.index, t)
		return &Expr{Type: t, Pos: e.Pos, form: paramForm, index: e.index}, nil
	case e.Type == column.Unknown, e.form == constantForm && e.value.Null:
		return constantAt(e.Pos, column.NullOf(t)), nil
	case e.untyped, e.givesDigitsTo(t):
		if word, isClock := b.clockWord(e, t); isClock {
			return b.readClock(e.Pos, word, t)
		}
		value, err := b.read(e, t)
		if err != nil {
			return nil, placed(e.Pos, err)
		}
		return constantAt(e.Pos, value), nil
	}
	return converted(e.Pos, e, t, SQL)
}

// givesDigitsTo reports whether e becomes a t by its text, and not by the double that it is.
func (e *Expr) givesDigitsTo(t column.Type) bool {
	return t.IsDecimal() && e.isNumericLiteral() && e.form == constantForm
}

// read gives a quoted or numeric literal the type t.
func (b *Binder) read(e *Expr, t column.Type) (column.Value, error) {
	value, err := parse(t, cmp.Or(e.digits, e.value.Text))
	if err != nil && t == column.Object && b.Dialect == Streaming {
		return column.Value{Type: t, Text: string(e.value.AppendJSON(nil))}, nil
	}
	return value, err
}

func (b *Binder) inferred(param int, t column.Type) {
	if b.Params != nil {
		*column.At(&b.Params.Types, param) = t
	}
}

// cast is a conversion that the user asked for.
func (b *Binder) cast(pos sql.Pos, e *Expr, t column.Type) (*Expr, error) {
	if e.Type == t || e.givesDigitsTo(t) || e.open() && (b.Dialect == SQL || e.form != constantForm || e.value.Null || t == column.Object) {
		return b.coerce(e, t)
	}
	result, err := converted(pos, e, t, b.Dialect)
	if result != nil {
		return result, nil // as in invoke, a failure waits for a row
	}
	return nil, err
}

// asText cannot fail, since every type has a text.
func (b *Binder) asText(e *Expr) *Expr {
	text, _ := b.cast(e.Pos, e, column.String)
	return text
}

// converted casts by the rules of a dialect. If a constant does not fit, it returns the call and the error.
func converted(pos sql.Pos, e *Expr, t column.Type, d Dialect) (*Expr, error) {
	o := newCast(e, t, d).overload()
	if o == nil {
		return nil, sql.Errorf(pos, sql.CannotCoerce, "cannot convert %s to %s", e.Type, t)
	}
	call := newCall(pos, o, t, e)
	call.lenient = d == Streaming
	return fold(call, o)
}

func constantAt(pos sql.Pos, value column.Value) *Expr {
	e := Constant(value)
	e.Pos = pos
	return e
}
