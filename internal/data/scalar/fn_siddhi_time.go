package scalar

import (
	"cmp"
	"strconv"
	"time"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
)

// Siddhi's time extension holds times as text in Java's patterns, or as epoch milliseconds.

const siddhiFormat = "yyyy-MM-dd HH:mm:ss.SSS"

var siddhiLayout, _ = parseJavaLayout(siddhiFormat)

func (l javaLayout) parse(text string) (timestamp, error) { return layout(l).parse(text) }
func (l javaLayout) format(t timestamp) (string, error)   { return layout(l).format(t) }

// ofText makes a function of a time into one of a text and its format.
func ofText[R any](f func(timestamp) (R, error)) func(string, javaLayout) (R, error) {
	return func(text string, l javaLayout) (none R, _ error) {
		t, err := l.parse(text)
		if err != nil {
			return none, err
		}
		return f(t)
	}
}

func siddhiTimeFunctions() []*function {
	usual := column.StringValue(siddhiFormat)
	clockAs := func(format string) *overload {
		l, _ := parseJavaLayout(format)
		return general(column.String, nil, func(s *site, _ []column.Value) (column.Value, error) {
			text, err := l.format(timestamp(s.env().Now))
			return column.StringValue(text), err
		}).with(volatile | readsClock)
	}
	millis := ofText(func(t timestamp) (int64, error) { return calendar.Millis(int64(t)), nil })
	dayName := func(t timestamp) string { return t.utc().Weekday().String() }
	return []*function{
		operator("time:currentDate", clockAs("yyyy-MM-dd")), operator("time:currentTime", clockAs("HH:mm:ss")),
		operator("time:currentTimestamp", clockAs("yyyy-MM-dd HH:mm:ss")).also("time:utcTimestamp"),
		def("time:timestampInMilliseconds([text [, format]])", "The epoch milliseconds of a text, or of the clock.",
			"time:timestampInMilliseconds('1970-01-02', 'yyyy-MM-dd')", "86400000",
			try2(millis), try1(func(text string) (int64, error) { return millis(text, siddhiLayout) }),
			ambient(column.Long, readsClock, func(s *site) int64 { return calendar.Millis(s.env().Now) })),
		def("time:dateFormat(time, to [, from])", "A text or epoch milliseconds in another format.",
			"time:dateFormat('2024/02/29', 'dd MMM yyyy', 'yyyy/MM/dd')", "29 Feb 2024",
			try3(func(text string, to, from javaLayout) (string, error) { return ofText(to.format)(text, from) }),
			try2(func(text string, to javaLayout) (string, error) { return ofText(to.format)(text, siddhiLayout) }),
			try2(func(t timestamp, to javaLayout) (string, error) { return to.format(t) })),
		def("time:date(text [, format])", "The date in a text, as yyyy-MM-dd.", "time:date('2024-02-29 09:30:00.000')", "2024-02-29",
			try2(ofText(func(t timestamp) (string, error) { return t.utc().Format(time.DateOnly), nil }))).defaults(usual),
		def("time:dateAdd(time, n, unit [, format])", "A text or epoch milliseconds, n units later.",
			"time:dateAdd('2024-02-29', 1, 'day', 'yyyy-MM-dd')", "2024-03-01", siddhiShifts(1)...),
		def("time:dateSub(time, n, unit [, format])", "A text or epoch milliseconds, n units earlier.",
			"time:dateSub('2024-03-01', 1, 'day', 'yyyy-MM-dd')", "2024-02-29", siddhiShifts(-1)...),
		def("time:dateDiff(a, b [, format of a, format of b])", "The whole days from b to a.",
			"time:dateDiff('2024-03-01', '2024-02-28', 'yyyy-MM-dd', 'yyyy-MM-dd')", "2",
			try4(daysBetweenTexts), try2(func(a, b string) (int32, error) { return daysBetweenTexts(a, b, siddhiLayout, siddhiLayout) }),
			fn2(daysBetween)),
		def("time:extract(unit, text [, format])", "A field of a text; of epoch milliseconds, as time:extract(time, unit).",
			"time:extract('year', '2024-02-29', 'yyyy-MM-dd')", "2024",
			try3(fieldOfText), try2(func(f field, text string) (int32, error) { return fieldOfText(f, text, siddhiLayout) }),
			fn2(func(t timestamp, f field) int32 { return int32(f.ofTime(t)) })),
		operator("time:dayOfWeek", try2(ofText(func(t timestamp) (string, error) { return dayName(t), nil })),
			fn1(dayName)).defaults(usual),
	}
}

func siddhiShifts(sign float64) []*overload {
	ofFormat := func(text string, n float64, u unit, l javaLayout) (string, error) {
		return ofText(func(t timestamp) (string, error) {
			t, err := u.add(sign*n, t)
			if err != nil {
				return "", err
			}
			return l.format(t)
		})(text, l)
	}
	return []*overload{
		try4(ofFormat),
		try3(func(text string, n float64, u unit) (string, error) { return ofFormat(text, n, u, siddhiLayout) }),
		try3(func(t timestamp, n float64, u unit) (timestamp, error) { return u.add(sign*n, t) }),
		try3(func(millis int64, n float64, u unit) (string, error) {
			t, err := addUnits(0, millis, calendar.Millisecond)
			if err == nil {
				t, err = u.add(sign*n, t)
			}
			return strconv.FormatInt(calendar.Millis(int64(t)), 10), err
		}),
	}
}

func daysBetween(a, b timestamp) int32 { return int32(int64(a-b) / calendar.Day) }

func daysBetweenTexts(a, b string, ofA, ofB javaLayout) (int32, error) {
	later, errA := ofA.parse(a)
	earlier, errB := ofB.parse(b)
	return daysBetween(later, earlier), cmp.Or(errA, errB)
}

func fieldOfText(f field, text string, l javaLayout) (int32, error) {
	t, err := l.parse(text)
	return int32(f.ofTime(t)), err
}
