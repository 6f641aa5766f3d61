package scalar

import (
	"encoding/hex"
	"fmt"
	"math"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// The name of a type can say more than the column type that holds it: timestamp(3) has fewer digits
// than a timestamp, and a uuid is one of few texts. A cast to such a name ends with one of these operators.
const (
	roundSecondsName = "round_seconds"
	uuidName         = "to_uuid"
)

func castOperators() []*function {
	return []*function{
		operator(roundSecondsName,
			try2(func(t timestamp, digits int64) (timestamp, error) {
				// PostgreSQL counts from 2000, and rounds a tie away from there.
				const year2000 = 10957 * calendar.Day
				return inRange(year2000 + roundMicros(int64(t)-year2000, digits))
			}),
			fn2(func(t timeOfDay, digits int64) timeOfDay { return timeOfDay(roundMicros(int64(t), digits)) }),
			fn2(roundNanos[fineTimestamp]), fn2(roundNanos[fineTimeOfDay]),
			fn2(func(s calendar.Span, digits int64) calendar.Span {
				s.Nanos = 0
				s.Micros = roundMicros(s.Micros, digits)
				return s
			})).since(sql.Level2),
		operator(uuidName, try1(canonicalUUID)).since(sql.Level2),
	}
}

// The digits after the point of a second.
const microDigits, nanoDigits = 6, 9

// narrowed applies what the name of a type says about a value that has been cast to it.
func (b *Binder) narrowed(pos sql.Pos, e *Expr, name sql.TypeName) (*Expr, error) {
	hasSeconds := e.Type == column.Timestamp || e.Type == column.Time || e.Type == column.Interval
	isModified := len(name.Modifiers) > 0
	modifier := func(i int) *Expr { return Constant(column.LongValue(int64(name.Modifiers[i]))) }
	switch {
	case isModified && e.Type == column.Double && flavorOfType(name) == Decimal: // which it is only at level 1
		if len(name.Modifiers) == 1 {
			return b.builtin(pos, "round", e, Constant(column.LongValue(0)))
		}
		return b.builtin(pos, "round", e, modifier(1))
	case isModified && e.Type.IsText():
		cut, err := b.builtin(pos, "left", e, modifier(0))
		if err != nil {
			return nil, err
		}
		return b.coerce(cut, e.Type)
	case b.Dialect != SQL || pos.Level() < sql.Level2:
	case isModified && (hasSeconds && name.Modifiers[0] < microDigits || e.Type.IsNanos() && name.Modifiers[0] < nanoDigits):
		return b.builtin(pos, roundSecondsName, e, modifier(0))
	case name.Name == "uuid" && !name.Array:
		return b.builtin(pos, uuidName, e)
	}
	return e, nil
}

// roundMicros keeps so many digits of a second. A tie goes away from zero.
func roundMicros(micros, digits int64) int64 {
	unit := int64(math.Pow10(microDigits - int(min(max(digits, 0), microDigits))))
	if micros < 0 {
		return (micros - unit/2) / unit * unit
	}
	return (micros + unit/2) / unit * unit
}

func roundNanos[T ~int64](t T, digits int64) T {
	unit := int64(math.Pow10(nanoDigits - int(min(max(digits, 0), nanoDigits))))
	return T(calendar.FloorTo(int64(t)+unit/2, unit))
}

// canonicalUUID reads 32 hexadecimal digits, with or without hyphens and braces.
func canonicalUUID(text string) (string, error) {
	digits := strings.ReplaceAll(text, "-", "")
	if strings.HasPrefix(digits, "{") && strings.HasSuffix(digits, "}") {
		digits = digits[1 : len(digits)-1]
	}
	b, err := hex.DecodeString(digits)
	if err != nil || len(b) != 16 {
		return "", unfit(sql.InvalidTextRepresentation, "%.80q is not a valid uuid: write it as 6f1c2a9e-03b4-4d57-9a10-5e2b7c8d9f00", text)
	}
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]), nil
}

// daysFromToday has the words that stand for a day.
var daysFromToday = map[string]int32{"yesterday": -1, "today": 0, "tomorrow": 1}

// clockWord returns the word of a literal such as 'today' or 'now', if it is a t that depends on the clock.
func (b *Binder) clockWord(e *Expr, t column.Type) (string, bool) {
	if b.Dialect != SQL || !t.IsTemporal() || e.form != constantForm || e.Pos.Level() < sql.Level2 {
		return "", false
	}
	word := strings.ToLower(strings.TrimSpace(e.value.Text))
	_, isDay := daysFromToday[word]
	return word, word == "now" || isDay && t.InMicros() != column.Time
}

func (b *Binder) readClock(pos sql.Pos, word string, t column.Type) (*Expr, error) {
	days, isDay := daysFromToday[word]
	name := "now"
	if isDay {
		name = "current_date"
	}
	e, err := b.builtin(pos, name)
	if err == nil && days != 0 {
		e, err = b.builtin(pos, string(sql.Add), e, Constant(column.IntValue(days)))
	}
	if err != nil {
		return nil, err
	}
	return b.coerce(e, t)
}
