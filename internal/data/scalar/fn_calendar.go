package scalar

import (
	"strings"
	"time"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// unit is a unit of the calendar: some months, or a fixed length.
type unit calendar.Span

func parseUnit(name string) (unit, error) {
	name = sql.Fold(name)
	span, ok := calendar.Unit(name)
	if !ok {
		return unit{}, problem(sql.InvalidParameterValue,
			"there is no unit of time %q; the usual ones are us, ms, second, minute, hour, day, week, month, quarter and year", name)
	}
	return unit(span), nil
}

func (u unit) length() int64 { return calendar.Span(u).Length() }

func monthNumber(t timestamp) int64 { return calendar.MonthNumber(int64(t)) }

func addMonths(t timestamp, months int64) timestamp {
	return timestamp(calendar.AddMonths(int64(t), months))
}

func (u unit) truncate(t timestamp) timestamp { return u.truncateIn(t, calendar.Zone{}) }

func (u unit) truncateIn(t timestamp, zone calendar.Zone) timestamp {
	return timestamp(calendar.Truncate(int64(t), calendar.Span(u), zone))
}

// truncateSpan drops the parts of an interval that are finer than the unit.
func (u unit) truncateSpan(s calendar.Span) calendar.Span {
	switch {
	case u.Months != 0:
		return calendar.Span{Months: s.Months - s.Months%u.Months}
	case u.Days != 0:
		return calendar.Span{Months: s.Months, Days: s.Days - s.Days%u.Days}
	}
	s.Micros -= s.Micros % u.Micros
	return s
}

func (u unit) times(n float64) (calendar.Span, error) { return scaleSpan(calendar.Span(u), n) }

func (u unit) add(n float64, t timestamp) (timestamp, error) {
	span, err := u.times(n)
	if err != nil {
		return 0, err
	}
	return addSpan(t, span)
}

// between counts the whole units from one time to another.
func (u unit) between(from, to timestamp) int64 {
	if to < from {
		return -u.between(to, from)
	}
	if u.Months == 0 {
		return int64(to-from) / u.length()
	}
	months := monthNumber(to) - monthNumber(from)
	return (months - column.BoolWord(addMonths(from, months) > to)) / u.Months
}

// field is a part of a time or an interval.
type field struct {
	name   string
	ofTime func(t timestamp) float64
	span   func(s calendar.Span) float64 // nil if an interval has none
}

func (f field) ofTimestamp(t timestamp) float64 { return f.ofTime(t) }

func (f field) ofSpan(s calendar.Span) (float64, error) {
	if f.span == nil {
		return 0, problem(sql.InvalidParameterValue, "an interval has no field %q", f.name)
	}
	return f.plusNanos(f.span(s), s.Nanos), nil
}

func clockField(name string, f func(micros int64) float64) field {
	return field{name, func(t timestamp) float64 { return f(calendar.SinceMidnight(int64(t))) }, func(s calendar.Span) float64 { return f(s.Micros) }}
}

func dateField(name string, ofTime func(time.Time) int, ofSpan func(calendar.Span) int64) field {
	f := field{name: name, ofTime: func(t timestamp) float64 { return float64(ofTime(t.utc())) }}
	if ofSpan != nil {
		f.span = func(s calendar.Span) float64 { return float64(ofSpan(s)) }
	}
	return f
}

var fields = []field{
	clockField("microsecond", func(t int64) float64 { return float64(t % calendar.Minute) }),
	clockField("millisecond", func(t int64) float64 { return float64(t%calendar.Minute) / 1e3 }),
	clockField("second", func(t int64) float64 { return float64(t%calendar.Minute) / 1e6 }),
	clockField("minute", func(t int64) float64 { return float64(t / calendar.Minute % 60) }),
	clockField("hour", func(t int64) float64 { return float64(t / calendar.Hour) }),
	dateField("day", time.Time.Day, func(s calendar.Span) int64 { return s.Days }),
	dateField("month", func(t time.Time) int { return int(t.Month()) }, func(s calendar.Span) int64 { return s.Months % 12 }),
	dateField("quarter", func(t time.Time) int { return int(t.Month()+2) / 3 }, func(s calendar.Span) int64 { return s.Months%12/3 + 1 }),
	dateField("year", time.Time.Year, func(s calendar.Span) int64 { return s.Months / 12 }),
	dateField("decade", func(t time.Time) int { return t.Year() / 10 }, func(s calendar.Span) int64 { return s.Months / 120 }),
	dateField("century", func(t time.Time) int { return (t.Year() + 99) / 100 }, func(s calendar.Span) int64 { return s.Months / 1200 }),
	dateField("millennium", func(t time.Time) int { return (t.Year() + 999) / 1000 },
		func(s calendar.Span) int64 { return s.Months / 12000 }),
	dateField("week", func(t time.Time) int { _, week := t.ISOWeek(); return week }, nil),
	dateField("isoyear", func(t time.Time) int { year, _ := t.ISOWeek(); return year }, nil),
	dateField("doy", time.Time.YearDay, nil),
	dateField("dow", func(t time.Time) int { return int(t.Weekday()) }, nil),
	dateField("timezone", func(time.Time) int { return 0 }, nil),
	dateField("timezone_hour", func(time.Time) int { return 0 }, nil),
	dateField("timezone_minute", func(time.Time) int { return 0 }, nil),
	{name: "julian", ofTime: func(t timestamp) float64 { return julianEpoch + float64(t)/float64(calendar.Day) }},
	{name: "isodow", ofTime: func(t timestamp) float64 { return float64(weekday(t)) }},
	{"epoch", func(t timestamp) float64 { return float64(t) / 1e6 }, func(s calendar.Span) float64 {
		const beyondTwelveMonths = 5*calendar.Day + 6*calendar.Hour // a year has 365.25 days
		return float64(s.Length()+s.Months/12*beyondTwelveMonths) / 1e6
	}},
}

// julianEpoch is the Julian day of 1970-01-01.
const julianEpoch = 2_440_588

// parseField also knows the other spellings of a unit, such as mins and ms.
func parseField(name string) (field, error) {
	var names []string
	u, notUnit := parseUnit(name)
	for _, f := range fields {
		own, err := parseUnit(f.name)
		if sql.Fold(name) == f.name || notUnit == nil && err == nil && own == u {
			return f, nil
		}
		names = append(names, f.name)
	}
	return field{}, problem(sql.InvalidParameterValue, "there is no field %q; the fields are %s", name, strings.Join(names, ", "))
}

func fieldFunctions() []*function {
	const sample = "('2024-02-29 09:30:07.25')"
	getter := func(name, help, result string, get func(timestamp) int32) *function {
		return def(name+"(t)", help, name+sample, result, fn1(get).cheap())
	}
	part := func(name, fieldName, help, result string) *function {
		f, _ := parseField(fieldName)
		return getter(name, help, result, func(t timestamp) int32 { return int32(f.ofTime(t)) })
	}
	clock := func(name, help, result string, size, count int64) *function {
		get := func(t int64) int32 { return int32(calendar.SinceMidnight(t) / size % count) }
		f := getter(name, help, result, func(t timestamp) int32 { return get(int64(t)) })
		f.overloads = append(f.overloads, fn1(func(t timeOfDay) int32 { return get(int64(t)) }).cheap())
		return f
	}
	return []*function{
		part("year", "year", "The year.", "2024"),
		part("quarter", "quarter", "The quarter, from 1 to 4.", "1"),
		part("month", "month", "The month, from 1 to 12.", "2"),
		part("week", "week", "The ISO 8601 week of the year.", "9"),
		part("day", "day", "The day of the month.", "29"),
		part("day_of_year", "doy", "The day of the year, from 1.", "60"),
		part("weekday", "isodow", "1 for Monday, up to 7 for Sunday.", "4"),
		clock("hour", "The hour, from 0 to 23.", "9", calendar.Hour, 24),
		clock("minute", "The minute of the hour.", "30", calendar.Minute, 60),
		clock("second", "The whole second of the minute.", "7", calendar.Second, 60),
		clock("millisecond", "The whole milliseconds after the second.", "250", calendar.Millisecond, 1000),
		clock("microsecond", "The microseconds after the second.", "250000", 1, 1_000_000),
		def("day_name(t)", "The day of the week, in English.",
			"day_name"+sample, "Thursday", fn1(func(t timestamp) string { return t.utc().Weekday().String() })),
		def("month_name(t)", "The month, in English.",
			"month_name"+sample, "February", fn1(func(t timestamp) string { return t.utc().Month().String() })),
	}
}
