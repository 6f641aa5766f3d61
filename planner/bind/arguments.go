package bind

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// constants reads the arguments and options that may read no column.
type constants struct{ query *queryBinder }

func (b *queryBinder) constants() constants { return constants{b} }

// value evaluates any constant. what names it in an error.
func (c constants) value(e sql.Expr, what string) (column.Value, error) {
	notConstant := sql.Errorf(e.Position(), sql.InvalidParameterValue, "%s must be a constant", what)
	binder := c.query.binder(rows{})
	binder.Column = func(*sql.Column) (*scalar.Expr, error) { return nil, notConstant }
	bound, err := binder.Bind(e)
	if err != nil {
		return column.Value{}, err
	}
	value, ok := bound.AsConstant()
	if !ok || value.Null {
		return column.Value{}, notConstant
	}
	return value, nil
}

func wrongArgument(e sql.Expr, what, wanted string) *sql.Error {
	return sql.Errorf(e.Position(), sql.InvalidParameterValue, "%s must be %s, not %s", what, wanted, sql.Format(e))
}

// integer reads a constant whole number.
func (c constants) integer(e sql.Expr, what string) (int64, error) {
	value, err := c.value(e, what)
	if err == nil && !value.Type.IsInteger() {
		return 0, wrongArgument(e, what, "a whole number")
	}
	return value.Word, err
}

// boolean reads a constant true or false.
func (c constants) boolean(e sql.Expr, what string) (bool, error) {
	value, err := c.value(e, what)
	if err == nil && value.Type != column.Bool {
		return false, wrongArgument(e, what, "true or false")
	}
	return value.True(), err
}

// text reads a constant string.
func (c constants) text(e sql.Expr, what string) (string, error) {
	value, err := c.value(e, what)
	if err == nil && !value.Type.IsText() {
		return "", wrongArgument(e, what, "a string")
	}
	return value.Text, err
}

// duration reads a duration, or a whole number of milliseconds, as microseconds. It may be negative.
func (c constants) duration(e sql.Expr, what string) (int64, error) {
	literal, _ := e.(*sql.Literal)
	if literal != nil && literal.Kind == sql.DurationLiteral {
		return checkDuration(literal.Int, e, what)
	}
	value, err := c.value(e, what)
	if err != nil {
		return 0, err
	}
	if !value.Type.IsInteger() {
		return 0, wrongArgument(e, what, "a duration, such as 5 sec")
	}
	const limit = math.MaxInt64 / calendar.Millisecond
	return checkDuration(max(min(value.Word, limit), -limit)*calendar.Millisecond, e, what)
}

func checkDuration(micros int64, e sql.Expr, what string) (int64, error) {
	if micros > operators.MaxDuration || micros < -operators.MaxDuration {
		return 0, wrongArgument(e, what, "at most 1000 years")
	}
	return micros, nil
}

// interval reads, as microseconds, a length of time whose multiples a column of type t can hold.
func (c constants) interval(e sql.Expr, what string, t column.Type) (int64, error) {
	length, err := c.duration(e, what)
	if err != nil {
		return 0, err
	}
	return length, checkLength(length, e, what, t)
}

func checkLength(length int64, e sql.Expr, what string, t column.Type) error {
	switch {
	case length <= 0:
		return wrongArgument(e, what, "above zero")
	case t == column.Date && length%calendar.Day != 0:
		return wrongArgument(e, what, "whole days, as the time is a date")
	case t.IsInteger() && length%calendar.Millisecond != 0:
		return wrongArgument(e, what, "whole milliseconds, as the time is a "+t.String())
	}
	return nil
}

// zone reads the time zone in which times of type t are to be seen.
func (c constants) zone(e sql.Expr, what string, t column.Type) (calendar.Zone, error) {
	name, err := c.text(e, what)
	if err != nil {
		return calendar.Zone{}, err
	}
	if t == column.Date || t.InMicros() == column.Time {
		return calendar.Zone{}, sql.Errorf(e.Position(), sql.DatatypeMismatch, "%s does not apply to a %s, which is local already", what, t)
	}
	zone, err := calendar.ParseZone(name)
	if err != nil {
		return calendar.Zone{}, wrongArgument(e, what, "a time zone, such as 'Europe/Berlin' or '+02:00'")
	}
	return zone, nil
}
