package scalar

import (
	"strings"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// unit is a unit of the calendar: some months, or a fixed length.
type unit column.Span

// longUnits has the months in the units that an interval's text does not take.
var longUnits = map[string]int64{"quarter": 3, "decade": 120, "century": 1200, "centurie": 1200, "millennium": 12000}

func parseUnit(name string) (unit, error) {
	name = sql.Fold(name)
	if months := longUnits[strings.TrimSuffix(name, "s")]; months != 0 {
		return unit{Months: months}, nil
	}
	span, ok := column.SpanUnit(name)
	if !ok || name == "" {
		return unit{}, problem(sql.InvalidParameterValue,
			"there is no unit of time %q; the usual ones are us, ms, second, minute, hour, day, week, month, quarter and year", name)
	}
	return unit(span), nil
}

func (u unit) length() int64 { return column.Span(u).Length() }

func monthNumber(t timestamp) int64 {
	year, month, _ := t.utc().Date()
	return int64(year)*12 + int64(month) - 1
}

// addMonths keeps the day of the month, or takes the last one.
func addMonths(t timestamp, months int64) timestamp {
	year, month, day := t.utc().Date()
	last := time.Date(year, month+time.Month(months)+1, 0, 0, 0, 0, 0, time.UTC)
	return timestamp(last.UnixMicro() + int64(min(day-last.Day(), 0))*column.Day + sinceMidnight(int64(t)))
}

func (u unit) truncate(t timestamp) timestamp {
	if u.Months == 0 {
		const monday = firstMonday * column.Day // weeks start here, and all shorter units divide a day
		return timestamp(column.FloorTo(int64(t)-monday, u.length()) + monday)
	}
	first := 12 * column.BoolWord(u.Months >= 1200) // centuries start in the year 1
	months := column.FloorTo(monthNumber(t)-first, u.Months) + first
	return timestamp(time.Date(0, time.Month(months+1), 1, 0, 0, 0, 0, time.UTC).UnixMicro())
}

func (u unit) truncateIn(t timestamp, zone *time.Location) timestamp {
	return backFromWall(u.truncate(t.wall(zone)), t, zone)
}

// truncateSpan drops the parts of an interval that are finer than the unit.
func (u unit) truncateSpan(s column.Span) column.Span {
	switch {
	case u.Months != 0:
		return column.Span{Months: s.Months - s.Months%u.Months}
	case u.Days != 0:
		return column.Span{Months: s.Months, Days: s.Days - s.Days%u.Days}
	}
	s.Micros -= s.Micros % u.Micros
	return s
}

func (u unit) times(n float64) (column.Span, error) { return scaleSpan(column.Span(u), n) }

func (u unit) add(n float64, t timestamp) (timestamp, error) {
	span, err := u.times(n)
	if err != nil {
		return 0, err
	}
	return addSpan(t, span)
}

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
	span   func(s column.Span) float64 // nil if an interval has none
}

func (f field) ofTimestamp(t timestamp) float64 { return f.ofTime(t) }

func (f field) ofSpan(s column.Span) (float64, error) {
	if f.span == nil {
		return 0, problem(sql.InvalidParameterValue, "an interval has no field %q", f.name)
	}
	return f.span(s), nil
}

func clockField(name string, f func(micros int64) float64) field {
	return field{name, func(t timestamp) float64 { return f(sinceMidnight(int64(t))) }, func(s column.Span) float64 { return f(s.Micros) }}
}

func dateField(name string, ofTime func(time.Time) int, ofSpan func(column.Span) int64) field {
	f := field{name: name, ofTime: func(t timestamp) float64 { return float64(ofTime(t.utc())) }}
	if ofSpan != nil {
		f.span = func(s column.Span) float64 { return float64(ofSpan(s)) }
	}
	return f
}

var fields = []field{
	clockField("microsecond", func(t int64) float64 { return float64(t % column.Minute) }),
	clockField("millisecond", func(t int64) float64 { return float64(t%column.Minute) / 1e3 }),
	clockField("second", func(t int64) float64 { return float64(t%column.Minute) / 1e6 }),
	clockField("minute", func(t int64) float64 { return float64(t / column.Minute % 60) }),
	clockField("hour", func(t int64) float64 { return float64(t / column.Hour) }),
	dateField("day", time.Time.Day, func(s column.Span) int64 { return s.Days }),
	dateField("month", func(t time.Time) int { return int(t.Month()) }, func(s column.Span) int64 { return s.Months % 12 }),
	dateField("quarter", func(t time.Time) int { return int(t.Month()+2) / 3 }, func(s column.Span) int64 { return s.Months%12/3 + 1 }),
	dateField("year", time.Time.Year, func(s column.Span) int64 { return s.Months / 12 }),
	dateField("decade", func(t time.Time) int { return t.Year() / 10 }, func(s column.Span) int64 { return s.Months / 120 }),
	dateField("century", func(t time.Time) int { return (t.Year() + 99) / 100 }, func(s column.Span) int64 { return s.Months / 1200 }),
	dateField("millennium", func(t time.Time) int { return (t.Year() + 999) / 1000 },
		func(s column.Span) int64 { return s.Months / 12000 }),
	dateField("week", func(t time.Time) int { _, week := t.ISOWeek(); return week }, nil),
	dateField("isoyear", func(t time.Time) int { year, _ := t.ISOWeek(); return year }, nil),
	dateField("doy", time.Time.YearDay, nil),
	dateField("dow", func(t time.Time) int { return int(t.Weekday()) }, nil),
	dateField("timezone", func(time.Time) int { return 0 }, nil),
	dateField("timezone_hour", func(time.Time) int { return 0 }, nil),
	dateField("timezone_minute", func(time.Time) int { return 0 }, nil),
	{name: "julian", ofTime: func(t timestamp) float64 { return julianEpoch + float64(t)/float64(column.Day) }},
	{name: "isodow", ofTime: func(t timestamp) float64 { return float64(weekday(t)) }},
	{"epoch", func(t timestamp) float64 { return float64(t) / 1e6 }, func(s column.Span) float64 {
		const beyondTwelveMonths = 5*column.Day + 6*column.Hour // a year has 365.25 days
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
		get := func(t int64) int32 { return int32(sinceMidnight(t) / size % count) }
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
		clock("hour", "The hour, from 0 to 23.", "9", column.Hour, 24),
		clock("minute", "The minute of the hour.", "30", column.Minute, 60),
		clock("second", "The whole second of the minute.", "7", column.Second, 60),
		clock("millisecond", "The whole milliseconds after the second.", "250", column.Millisecond, 1000),
		clock("microsecond", "The microseconds after the second.", "250000", 1, 1_000_000),
		def("day_name(t)", "The day of the week, in English.",
			"day_name"+sample, "Thursday", fn1(func(t timestamp) string { return t.utc().Weekday().String() })),
		def("month_name(t)", "The month, in English.",
			"month_name"+sample, "February", fn1(func(t timestamp) string { return t.utc().Month().String() })),
	}
}
