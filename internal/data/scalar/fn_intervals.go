package scalar

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// mostDays bounds each part of an interval, at about 50,000 years, so that no sum overflows.
const mostDays = 18_000_000

func spanFits(s calendar.Span, factor float64) bool {
	longest := max(math.Abs(float64(s.Months))*30, math.Abs(float64(s.Days)),
		math.Abs(float64(s.Micros/calendar.Day))+float64(magnitude(s.Micros%calendar.Day))/float64(calendar.Day))
	return longest*math.Abs(factor) <= mostDays
}

func scaleSpan(s calendar.Span, factor float64) (calendar.Span, error) {
	if !spanFits(s, factor) {
		return s, errRange(column.Interval)
	}
	return s.Times(factor), nil
}

func divideSpan(s calendar.Span, divisor float64) (calendar.Span, error) {
	if divisor == 0 {
		return s, errDivision
	}
	return scaleSpan(s, 1/divisor)
}

func sumOfSpans(a, b calendar.Span) (calendar.Span, error) {
	if !spanFits(a.Add(b), 1) {
		return a, errRange(column.Interval)
	}
	return a.Add(b), nil
}

func addSpan(t timestamp, s calendar.Span) (timestamp, error) {
	return inRange(s.AddTo(int64(t)))
}

func addUnits(t timestamp, n, size int64) (timestamp, error) {
	micros, exact := multiplication.whole(n, size)
	if !exact {
		return 0, errTimeRange
	}
	return inRange(int64(t) + micros)
}

// shifts are the overloads of + or - that move a time. A number is milliseconds in a stream, and in SQL days of a date.
func shifts(sign int64) []*overload {
	signed := func(s calendar.Span) calendar.Span {
		if sign < 0 {
			return s.Neg()
		}
		return s
	}
	return []*overload{
		try2(func(t timestamp, s calendar.Span) (timestamp, error) { return addSpan(t, signed(s)) }),
		try2(func(t timestamp, millis int64) (timestamp, error) {
			return addUnits(t, millis, sign*calendar.Millisecond)
		}).only(Streaming),
		try2(func(d date, days int64) (date, error) { return d.plus(days, sign*calendar.Day) }).only(SQL),
		fn2(func(t timeOfDay, s calendar.Span) timeOfDay { return t.plus(signed(s)) }),
		try2(func(a, b calendar.Span) (calendar.Span, error) { return sumOfSpans(a, signed(b)) }),
	}
}

func (d date) plus(n, size int64) (date, error) {
	t, err := addUnits(timestamp(d), n, size)
	return date(t), err
}

func (d date) at(t timeOfDay) (timestamp, error) { return inRange(int64(d) + int64(t)) }

func (t timeOfDay) plus(s calendar.Span) timeOfDay {
	return timeOfDay(calendar.SinceMidnight(int64(t) + s.Micros))
}

func timeSums() []*overload {
	return append(shifts(1),
		try2(func(s calendar.Span, t timestamp) (timestamp, error) { return addSpan(t, s) }),
		try2(date.at), try2(func(t timeOfDay, d date) (timestamp, error) { return d.at(t) }),
		fn2(func(s calendar.Span, t timeOfDay) timeOfDay { return t.plus(s) }).only(SQL),
		try2(func(days int64, d date) (date, error) { return d.plus(days, calendar.Day) }).only(SQL))
}

func millisBetween[T ~int64](a, b T) float64 { return float64(a-b) / 1e3 }

func timeDifferences() []*overload {
	return append([]*overload{
		fn2(millisBetween[timestamp]).cheap().only(Streaming), fn2(millisBetween[timeOfDay]).cheap().only(Streaming),
		fn2(func(a, b timestamp) calendar.Span { return justifyHours(calendar.Span{Micros: int64(a - b)}) }).only(SQL),
		fn2(func(a, b timeOfDay) calendar.Span { return calendar.Span{Micros: int64(a - b)} }).only(SQL),
		fn2(func(a, b date) int32 { return int32(int64(a-b) / calendar.Day) }).only(SQL),
	}, shifts(-1)...)
}

func intervalFunctions() []*function {
	zero := column.LongValue(0)
	duration := def("duration(n, unit)",
		"n units of time: an interval in SQL, and in a stream milliseconds (or an interval, for months and microseconds).",
		"duration(90, 'min')", "01:30:00",
		try2(func(n float64, u unit) (calendar.Span, error) { return u.times(n) }))
	return []*function{
		duration.rewritten(2, 2, func(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
			u, err := parseUnit(args[1].value.Text)
			// In a stream a fixed length is a number of milliseconds, like the literal 5 sec.
			inMilliseconds := b.Dialect == Streaming && err == nil && u.Months == 0 && u.length() >= calendar.Millisecond
			if !inMilliseconds || !args[0].Type.IsNumber() {
				return b.resolve(pos, duration, args)
			}
			return b.builtin(pos, "*", args[0], Constant(column.LongValue(u.length()/calendar.Millisecond)))
		}),
		def("make_interval([years, months, weeks, days, hours, minutes, seconds])", "An interval from its parts. SQL may name them, as in days => 3, mins => 5 or secs => 1.",
			"make_interval(1, 2, 0, 3)", "1 year 2 mons 3 days",
			general(column.Interval, slices.Repeat(of(column.Double), 7), makeInterval)).
			defaults(slices.Repeat([]column.Value{zero}, 7)...),
		def("age([a,] b)", "a - b in years, months and days. By default a is the clock's date.",
			"age('2024-03-15', '2023-01-10')", "1 year 2 mons 5 days", fn2(age)).rewritten(1, 1, ageToday),
		def("justify_hours(i)", "An interval with each 24 hours as a day.",
			"justify_hours('27 hours')", "1 day 03:00:00", fn1(justifyHours)),
		def("justify_days(i)", "An interval with each 30 days as a month.", "justify_days('35 days')", "1 mon 5 days", fn1(justifyDays)),
		def("justify_interval(i)", "Both of these, with one sign for all parts.", "justify_interval('1 mon -1 hour')", "29 days 23:00:00",
			fn1(func(s calendar.Span) calendar.Span {
				return justifyDays(justifyHours(calendar.Span{Micros: s.Length()}))
			})),
	}
}

func makeInterval(_ *site, args []column.Value) (column.Value, error) {
	var sum calendar.Span
	for i, u := range []unit{{Months: 12}, {Months: 1}, {Days: 7}, {Days: 1},
		{Micros: calendar.Hour}, {Micros: calendar.Minute}, {Micros: calendar.Second}} {
		part, err := u.times(args[i].Float())
		if err == nil {
			sum, err = sumOfSpans(sum, part)
		}
		if err != nil {
			return null, err
		}
	}
	return column.Value{Text: sum.Pack()}, nil
}

func justifyHours(s calendar.Span) calendar.Span {
	micros := s.Days*calendar.Day + s.Micros
	return calendar.Span{Months: s.Months, Days: micros / calendar.Day, Micros: micros % calendar.Day, Nanos: s.Nanos}
}

func justifyDays(s calendar.Span) calendar.Span {
	days := s.Months*30 + s.Days
	return calendar.Span{Months: days / 30, Days: days % 30, Micros: s.Micros, Nanos: s.Nanos}
}

// age borrows, as PostgreSQL does, the days of the earlier time's month.
func age(a, b timestamp) calendar.Span {
	if a < b {
		return age(b, a).Neg()
	}
	month := unit{Months: 1}
	months := monthNumber(a) - monthNumber(b)
	rest := (a - month.truncate(a)) - (b - month.truncate(b))
	if rest < 0 {
		months--
		rest += addMonths(month.truncate(b), 1) - month.truncate(b)
	}
	return justifyHours(calendar.Span{Months: months, Micros: int64(rest)})
}

func ageToday(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
	today, err := b.builtin(pos, "current_date")
	if err != nil {
		return nil, err
	}
	return b.builtin(pos, "age", today, args[0])
}
