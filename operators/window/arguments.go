package window

import (
	"cmp"
	"fmt"
	"math"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// maxSize is the most rows or keys that a window can be asked to hold.
const maxSize = math.MaxInt32 / 2

// arguments reads those of a call from left to right. After a fault it returns
// zeros, so a window's function reads on and Define reports the first.
type arguments struct {
	Call
	def          *Definition
	name, params string
	next         int
	err          error
}

func (a *arguments) more() bool { return a.err == nil && a.next < len(a.Step.Args) }

// note keeps the first error.
func (a *arguments) note(err error) {
	if a.err == nil {
		a.err = err
	}
}

func (a *arguments) failAt(pos sql.Pos, format string, args ...any) {
	a.note(sql.Errorf(pos, sql.InvalidParameterValue, "window %s: %s", a.name, fmt.Sprintf(format, args...)).
		WithHint("write %s(%s)", a.name, a.params))
}

// require blames the argument that was read last unless ok.
func (a *arguments) require(ok bool, format string, args ...any) {
	if !ok && a.err == nil {
		a.failAt(a.last().Position(), format, args...)
	}
}

func (a *arguments) last() sql.Expr { return a.Step.Args[a.next-1] }

// finish refuses what has not been read, and returns the first error.
func (a *arguments) finish() error {
	if a.more() {
		a.failAt(a.Step.Args[a.next].Position(), "%s is one argument too many", sql.Format(a.Step.Args[a.next]))
	}
	if len(a.Step.Options) > 0 {
		a.failAt(a.Step.Options[0].Name.Pos, "it takes no options, such as %s", a.Step.Options[0].Name.Text)
	}
	return a.err
}

// peek binds the next argument. It gives a null if there is none.
func (a *arguments) peek() *scalar.Expr {
	if a.more() {
		bound, err := a.Binder.Bind(a.Step.Args[a.next])
		if err == nil {
			return bound
		}
		a.note(err)
	}
	return scalar.Constant(column.NullOf(column.Unknown))
}

// take binds the next argument and moves past it.
func (a *arguments) take(what string) *scalar.Expr {
	if !a.more() {
		a.failAt(a.Step.Name.Pos, "the %s is missing", what)
	}
	bound := a.peek()
	a.next++
	return bound
}

func (a *arguments) nextIsColumn() bool {
	_, ok := a.peek().AsColumn()
	return ok
}

func (a *arguments) nextIsFlag() bool { return a.peek().Type == column.Bool }

// constant reads an argument whose type fits, which the words in want describe.
func (a *arguments) constant(what, want string, fits func(column.Type) bool) column.Value {
	value, ok := a.take(what).AsConstant()
	if a.err == nil {
		a.require(ok && !value.Null && fits(value.Type), "the %s must be %s, not %s", what, want, sql.Format(a.last()))
	}
	return value
}

// size reads a number of rows or keys, which may be 0.
func (a *arguments) size() int {
	n := a.constant("size", "a whole number", column.Type.IsInteger).Word
	a.require(n >= 0 && n <= maxSize, "the size must be from 0 to %d", maxSize)
	return int(n)
}

// duration reads a length of time, or a number of milliseconds, as microseconds.
func (a *arguments) duration(what string) int64 {
	var micros int64
	literal, isLiteral := a.takeLiteral(sql.DurationLiteral)
	if isLiteral {
		micros = literal.Int
	} else {
		millis := a.constant(what, "a duration such as 10 sec", column.Type.IsInteger).Word
		micros = min(max(millis, -1), math.MaxInt64/calendar.Millisecond) * calendar.Millisecond
	}
	a.require(micros >= 0 && micros <= operators.MaxDuration, "the %s must be from 0 to 1000 years", what)
	return micros
}

// period reads a duration that is above zero.
func (a *arguments) period(what string) int64 {
	micros := a.duration(what)
	a.require(micros > 0, "the %s must be above zero", what)
	return micros
}

// takeLiteral takes the next argument if it is a literal of that kind.
func (a *arguments) takeLiteral(kind sql.LiteralKind) (*sql.Literal, bool) {
	if !a.more() {
		return nil, false
	}
	literal, ok := a.Step.Args[a.next].(*sql.Literal)
	if !ok || literal.Kind != kind {
		return nil, false
	}
	a.next++
	return literal, true
}

// text reads a quoted argument. It gives nil after a fault.
func (a *arguments) text(what string) *sql.Literal {
	literal, ok := a.takeLiteral(sql.StringLiteral)
	if !ok {
		a.take(what)
		a.require(false, "the %s must be a text in quotes", what)
	}
	return literal
}

// flag reads an optional true or false.
func (a *arguments) flag(name string) bool {
	if !a.more() {
		return false
	}
	isBool := func(t column.Type) bool { return t == column.Bool }
	return a.constant(name+" flag", "true or false", isBool).True()
}

func (a *arguments) column(what string) int {
	col, ok := a.take(what).AsColumn()
	a.require(ok, "the %s must be a column of the input", what)
	if ok {
		a.def.reads += " " + sql.Fold(a.Schema[col].Name)
	}
	return col
}

// keyColumns reads the remaining arguments. None means every column.
func (a *arguments) keyColumns() []int {
	if !a.more() {
		a.def.NeedsWholeRows = true
		return column.Sequence(len(a.Schema))
	}
	var columns []int
	for a.more() {
		columns = append(columns, a.column("key"))
	}
	return columns
}

// timeColumn is a column that holds times.
type timeColumn struct {
	col  int
	unit column.Unit
}

func (a *arguments) timeColumn() timeColumn {
	col := a.column("time")
	if a.err != nil {
		return timeColumn{unit: column.Micros}
	}
	field := a.Schema[col]
	a.require(field.Type.Unit() != 0, "column %q is a %s, which holds no time", field.Name, field.Type)
	if a.def.TimeColumn < 0 {
		a.def.TimeColumn = col
		a.def.NeedsWholeRows = true
	}
	return timeColumn{col: col, unit: cmp.Or(field.Type.Unit(), column.Micros)}
}

// longestPeriod leaves room to add a period to a time, also in nanoseconds, where it is 73 years.
const longestPeriod = 1 << 61

// periodIn reads a duration in the units of a time column.
func (a *arguments) periodIn(times timeColumn) int64 {
	micros := a.period("duration")
	a.require(times.unit != column.Millis || micros%calendar.Millisecond == 0, "the time column counts whole milliseconds, so the duration must too")
	return min(times.unit.FromMicros(micros), longestPeriod)
}

// start reads a constant point in time, in a unit.
func (a *arguments) start(unit column.Unit) int64 {
	text, isText := a.takeLiteral(sql.StringLiteral)
	if isText {
		t := column.Timestamp
		if unit == column.Nanos {
			t = column.TimestampNanos
		}
		value, err := column.Parse(t, text.Text)
		a.require(err == nil, "%v", err)
		return inUnit(value, unit)
	}
	value := a.constant("start", "a timestamp or milliseconds since the epoch", func(t column.Type) bool { return t.Unit() != 0 })
	return inUnit(value, unit)
}

// inUnit converts a timestamp, or milliseconds since the epoch.
func inUnit(value column.Value, unit column.Unit) int64 {
	return cmp.Or(value.Type.Unit(), unit).To(unit, value.Word)
}
