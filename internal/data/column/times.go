package column

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/calendar"
)

// Unit is what one step of a time column counts, in nanoseconds.
type Unit int64

// The units.
const (
	Nanos  Unit = 1
	Micros Unit = 1000
	Millis Unit = 1000 * Micros
)

// Unit returns that of a time column of type t, where a whole number means
// epoch milliseconds. It is 0 if t cannot hold a time.
func (t Type) Unit() Unit {
	switch {
	case t.IsNanos():
		return Nanos
	case t.IsTemporal():
		return Micros
	case t.IsInteger():
		return Millis
	}
	return 0
}

// To converts an instant or a length to another unit. It rounds down, and stops at the ends of an int64.
func (u Unit) To(other Unit, count int64) int64 {
	switch {
	case u == other:
		return count
	case u < other:
		return calendar.FloorDiv(count, int64(other/u))
	}
	factor := int64(u / other)
	switch {
	case count > math.MaxInt64/factor:
		return math.MaxInt64
	case count < math.MinInt64/factor:
		return math.MinInt64
	}
	return count * factor
}

// AllTo is To for each of some words, in place. The common cases have constant factors, which are faster.
func (u Unit) AllTo(other Unit, words []int64) {
	switch {
	case u == other:
	case u == Nanos && other == Micros:
		for i, word := range words {
			words[i] = calendar.FloorDiv(word, int64(Micros))
		}
	case u == Millis && other == Micros:
		const factor = calendar.Millisecond
		for i, word := range words {
			words[i] = min(max(word, math.MinInt64/factor), math.MaxInt64/factor) * factor
		}
	default:
		for i, word := range words {
			words[i] = u.To(other, word)
		}
	}
}

// Micros converts a word of the column to microseconds, the unit of the clock.
func (u Unit) Micros(word int64) int64 { return u.To(Micros, word) }

// FromMicros converts microseconds to a word of the column.
func (u Unit) FromMicros(micros int64) int64 { return Micros.To(u, micros) }

// IsNanos reports whether t is TimestampNanos or TimeNanos.
func (t Type) IsNanos() bool { return t == TimestampNanos || t == TimeNanos }

// InMicros returns Timestamp or Time for a type of nanoseconds, and any other type as it is.
func (t Type) InMicros() Type {
	if t.IsNanos() {
		return t &^ nanosKind
	}
	return t
}

// InNanos returns the type of nanoseconds that holds a Timestamp, a Date or a Time.
func (t Type) InNanos() Type {
	if t.InMicros() == Time {
		return TimeNanos
	}
	return TimestampNanos
}

// SplitNanos returns nanoseconds as microseconds, rounded down, and what is left over.
func SplitNanos(word int64) (micros, nanos int64) {
	micros = calendar.FloorDiv(word, int64(Micros))
	return micros, word - micros*int64(Micros)
}

// The first and last microsecond of a TimestampNanos: it has the years 1678 to 2261.
const (
	firstFineInstant = -9214560000 * calendar.Second
	lastFineInstant  = 9214646400*calendar.Second - 1
)

// JoinNanos is the reverse of SplitNanos. It reports whether a TimestampNanos has that time.
func JoinNanos(micros, nanos int64) (word int64, ok bool) {
	return micros*int64(Micros) + nanos, micros >= firstFineInstant && micros <= lastFineInstant
}

// TimeValue returns a time of a temporal type, which keeps the nanoseconds past its microsecond if it can.
// Its error is strconv.ErrRange.
func TimeValue(t Type, micros, nanos int64) (Value, error) {
	if !t.IsNanos() {
		return Value{Type: t, Word: micros}, nil
	}
	word, ok := JoinNanos(micros, nanos)
	if !ok {
		return NullOf(t), strconv.ErrRange
	}
	return Value{Type: t, Word: word}, nil
}

// SplitTime is the reverse of TimeValue.
func (v Value) SplitTime() (micros, nanos int64) {
	if v.Type.IsNanos() {
		return SplitNanos(v.Word)
	}
	return v.Word, 0
}

// parseTime reads 01/02/03 as PostgreSQL does by default, with the month first.
func parseTime(t Type, text string) (Value, error) {
	var parsed calendar.DateTime
	var err error
	if t.InMicros() == Time {
		parsed, err = calendar.ParseTimeOfDay(text)
	} else {
		parsed, err = calendar.ParseDateTime(text, calendar.MonthFirst)
	}
	switch {
	case err != nil:
		return Value{}, err
	case t == Date:
		return Value{Type: t, Word: calendar.FloorTo(parsed.Wall, calendar.Day)}, nil
	}
	return TimeValue(t, parsed.Wall-parsed.Offset, parsed.Nanos)
}

// LosesNanos reports whether a text has digits that a Timestamp or a Time drops.
func LosesNanos(t Type, text string) bool {
	const shortest = len(".0000001")
	if t != Timestamp && t != Time {
		return false
	}
	if point := strings.LastIndexByte(text, '.'); point < 0 || len(text)-point < shortest {
		return false
	}
	fine, err := parseTime(t.InNanos(), strings.TrimSpace(text))
	return err == nil && fine.Word%int64(Micros) != 0
}

// LostNanosWarning is the text of the warning that a column of type t has been given finer times.
func LostNanosWarning(name string, t Type) string {
	return fmt.Sprintf("column %s: its times have digits past the microsecond, which a %s drops; the type %s keeps them", name, t, t.InNanos())
}
