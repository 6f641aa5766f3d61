package scalar

import (
	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// The overloads here are those whose results depend on nanoseconds. Any other
// function takes a time of nanoseconds rounded down to its microsecond.

// Go types for timestamp(9) and time(9).
type (
	fineTimestamp int64
	fineTimeOfDay int64
)

var errFineRange = unfit(sql.DatetimeFieldOverflow, "the time is out of range for a timestamp(9), which has the years 1678 to 2261")

func withNanos(t timestamp, nanos int64) (fineTimestamp, error) {
	word, ok := column.JoinNanos(int64(t), nanos)
	if !ok {
		return 0, errFineRange
	}
	return fineTimestamp(word), nil
}

// moved applies a function to the microseconds of t, and keeps the nanoseconds past them.
func (t fineTimestamp) moved(move func(timestamp) (timestamp, error)) (fineTimestamp, error) {
	micros, nanos := column.SplitNanos(int64(t))
	result, err := move(timestamp(micros))
	if err != nil {
		return 0, err
	}
	return withNanos(result, nanos)
}

func (t fineTimestamp) plus(s calendar.Span) (fineTimestamp, error) {
	micros, nanos := column.SplitNanos(int64(t))
	s = s.PlusNanos(nanos)
	return withNanos(timestamp(s.AddTo(micros)), s.Nanos)
}

func (t fineTimestamp) plusMillis(n, sign int64) (fineTimestamp, error) {
	return t.moved(func(t timestamp) (timestamp, error) { return addUnits(t, n, sign*calendar.Millisecond) })
}

func (t fineTimestamp) wall(zone calendar.Zone) (fineTimestamp, error) {
	return t.moved(func(t timestamp) (timestamp, error) { return t.wall(zone), nil })
}

func (t fineTimestamp) fromWall(zone calendar.Zone) (fineTimestamp, error) {
	return t.moved(func(t timestamp) (timestamp, error) { return t.fromWall(zone), nil })
}

func (t fineTimeOfDay) plus(s calendar.Span) fineTimeOfDay {
	s = s.PlusNanos(int64(t))
	return fineTimeOfDay(column.Nanos.FromMicros(calendar.SinceMidnight(s.Micros)) + s.Nanos)
}

func (d date) atFine(t fineTimeOfDay) (fineTimestamp, error) {
	micros, nanos := column.SplitNanos(int64(t))
	return withNanos(timestamp(int64(d)+micros), nanos)
}

// fineSpan returns a - b, which may be too long for a word of nanoseconds.
func fineSpan[T ~int64](a, b T) calendar.Span {
	aMicros, aNanos := column.SplitNanos(int64(a))
	bMicros, bNanos := column.SplitNanos(int64(b))
	return calendar.Span{Micros: aMicros - bMicros}.PlusNanos(aNanos - bNanos)
}

func fineMillisBetween[T ~int64](a, b T) float64 {
	if nanos, exact := subtraction.whole(int64(a), int64(b)); exact {
		return float64(nanos) / float64(column.Millis)
	}
	return (float64(a) - float64(b)) / float64(column.Millis)
}

func fineSums() []*overload {
	return []*overload{
		try2(fineTimestamp.plus), fn2(fineTimeOfDay.plus), try2(date.atFine),
		try2(func(s calendar.Span, t fineTimestamp) (fineTimestamp, error) { return t.plus(s) }),
		try2(func(t fineTimeOfDay, d date) (fineTimestamp, error) { return d.atFine(t) }),
		fn2(func(s calendar.Span, t fineTimeOfDay) fineTimeOfDay { return t.plus(s) }).only(SQL),
		try2(func(t fineTimestamp, millis int64) (fineTimestamp, error) { return t.plusMillis(millis, 1) }).only(Streaming),
	}
}

func fineDifferences() []*overload {
	return []*overload{
		fn2(fineMillisBetween[fineTimestamp]).cheap().only(Streaming), fn2(fineMillisBetween[fineTimeOfDay]).cheap().only(Streaming),
		fn2(func(a, b fineTimestamp) calendar.Span { return justifyHours(fineSpan(a, b)) }).only(SQL),
		fn2(fineSpan[fineTimeOfDay]).only(SQL),
		try2(func(t fineTimestamp, s calendar.Span) (fineTimestamp, error) { return t.plus(s.Neg()) }),
		fn2(func(t fineTimeOfDay, s calendar.Span) fineTimeOfDay { return t.plus(s.Neg()) }),
		try2(func(t fineTimestamp, millis int64) (fineTimestamp, error) { return t.plusMillis(millis, -1) }).only(Streaming),
	}
}

// nanosInField has the fields with a fraction, and the nanoseconds in one of each.
var nanosInField = map[string]float64{"microsecond": 1e3, "millisecond": 1e6, "second": 1e9, "epoch": 1e9}

// plusNanos adds to the value of a field the nanoseconds past a microsecond.
func (f field) plusNanos(value float64, nanos int64) float64 {
	if nanos == 0 || nanosInField[f.name] == 0 {
		return value
	}
	return toDigits(roundDecimal)(value+float64(nanos)/nanosInField[f.name], nanoDigits)
}

func fieldOfFine[T ~int64](f field, t T) float64 {
	micros, nanos := column.SplitNanos(int64(t))
	return f.plusNanos(f.ofTimestamp(timestamp(micros)), nanos)
}

func spanInNanos(s calendar.Span) (int64, error) {
	nanos, ok := column.JoinNanos(s.Length(), s.Nanos)
	if !ok {
		return 0, errRange(column.Long)
	}
	return nanos, nil
}
