package scalar

import (
	"math"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

var errTimeRange = unfit(sql.DatetimeFieldOverflow, "the time is out of range")

func inRange(micros int64) (timestamp, error) {
	if micros < calendar.FirstInstant || micros > calendar.LastInstant {
		return 0, errTimeRange
	}
	return timestamp(micros), nil
}

// instant is so many units after the epoch.
func instant(count float64, unit int64) (timestamp, error) {
	whole, fraction := math.Modf(count)
	if !(math.Abs(whole)*float64(unit) < 1e18) {
		return 0, errTimeRange
	}
	return inRange(int64(whole)*unit + int64(math.Round(fraction*float64(unit))))
}

func (t timestamp) utc() time.Time { return time.UnixMicro(int64(t)).UTC() }

func timeFunctions() []*function {
	const long = column.Long
	now := func(t column.Type, f func(int64) int64) *overload {
		return ambient(t, readsClock, func(s *site) int64 { return f(s.env().Now) })
	}
	fromParts := func(count int) *overload {
		return general(column.Timestamp, of(long, long, long, long, long, column.Double, long)[:count], timestampOfParts)
	}
	since := func(unit int64) *overload {
		return fn1(func(t timestamp) int64 { return calendar.FloorDiv(int64(t), unit) }).cheap()
	}
	return append([]*function{
		def("now()", "The engine's clock.", "now() = now()", "t", now(column.Timestamp, func(t int64) int64 { return t })).
			also("current_timestamp", "localtimestamp", "clock_timestamp", "statement_timestamp", "transaction_timestamp"),
		def("current_date()", "The clock's date.",
			"current_date() <= now()", "t", now(column.Date, func(t int64) int64 { return t - calendar.SinceMidnight(t) })),
		def("current_time()", "The clock's time of day.",
			"current_time() >= '00:00'", "t", now(column.Time, calendar.SinceMidnight)).also("localtime"),
		def("currentTimeMillis()", "The clock, in epoch milliseconds.", "currentTimeMillis() = epoch_ms(now())", "t", now(long, calendar.Millis)),
		def("timestamp(text | year, month, day [, hour, minute, second [, microsecond]])",
			"A timestamp from text, epoch milliseconds or parts.", "timestamp(2024, 2, 29, 9, 30, 0)", "2024-02-29 09:30:00+00",
			fromParts(3), fromParts(6), fromParts(7)).rewritten(1, 1, convertTo(column.Timestamp)),
		def("make_timestamp(year, month, day, hour, minute, second)", "A timestamp from its parts, which in SQL has no zone yet.",
			"make_timestamp(2024, 2, 29, 9, 30, 0.5)", "2024-02-29 09:30:00.5+00").rewritten(3, 7, makeWallTime),
		def("make_timestamptz(year, month, day, hour, minute, second [, zone])", "The instant at which a clock in the zone shows these parts.",
			"make_timestamptz(2024, 2, 29, 9, 30, 0, 'Asia/Tokyo')", "2024-02-29 00:30:00+00").rewritten(3, 7, makeInstant),
		def("date(x)", "The date of a timestamp or a text.",
			"date('2024-02-29 09:30')", "2024-02-29").rewritten(1, 1, convertTo(column.Date)),
		def("make_date(year, month, day)", "A date from its parts.",
			"make_date(2024, 12, 31)", "2024-12-31", general(column.Date, of(long, long, long), timestampOfParts)),
		def("make_time(hour, minute, second)", "A time of day from its parts.", "make_time(9, 30, 0.5)", "09:30:00.5", try3(makeTime)),
		def("epoch_ms(t)", "Milliseconds since 1970.", "epoch_ms('1970-01-01 00:00:01')", "1000", since(calendar.Millisecond)),
		def("epoch_us(t)", "Microseconds since 1970.", "epoch_us('1970-01-01 00:00:01')", "1000000", since(1)),
		def("epoch_ns(t)", "Nanoseconds since 1970 or since midnight, or in an interval.", "epoch_ns('1970-01-01 00:00:01.000000002')", "1000000002",
			fn1(func(t fineTimestamp) int64 { return int64(t) }).cheap(), fn1(func(t fineTimeOfDay) int64 { return int64(t) }).cheap(),
			try1(spanInNanos)).since(sql.Level2),
		def("make_timestamp_ns(n)", "The timestamp(9) of epoch nanoseconds.", "make_timestamp_ns(1500)", "1970-01-01 00:00:00.0000015+00",
			try1(func(n int64) (fineTimestamp, error) { return fineTimestamp(n).plus(calendar.Span{}) })).since(sql.Level2),
		def("epoch(t)", "Seconds since 1970, with their fraction.",
			"epoch('1970-01-01 00:00:01.5')", "1.5", fn1(func(t timestamp) float64 { return float64(t) / 1e6 }).cheap()),
		def("from_epoch_ms(n)", "The timestamp of epoch milliseconds.", "from_epoch_ms(1500)", "1970-01-01 00:00:01.5+00",
			try1(func(n float64) (timestamp, error) { return instant(n, calendar.Millisecond) })),
		def("from_epoch_us(n)", "The timestamp of epoch microseconds.",
			"from_epoch_us(1500)", "1970-01-01 00:00:00.0015+00", try1(inRange)),
		def("from_epoch_ns(n)", "The timestamp of epoch nanoseconds, rounded down.", "from_epoch_ns(1500)", "1970-01-01 00:00:00.000001+00",
			fn1(func(n int64) timestamp { return timestamp(calendar.FloorDiv(n, 1000)) })),
		def("date_part(field, x)", "A field of a time or an interval, such as year, dow, doy, week or epoch; also extract(field from x).",
			"date_part('doy', '2024-02-01')", "32",
			fn2(field.ofTimestamp), fn2(func(f field, t timeOfDay) float64 { return f.ofTimestamp(timestamp(t)) }),
			try2(field.ofSpan), fn2(fieldOfFine[fineTimestamp]), fn2(fieldOfFine[fineTimeOfDay])).also("extract"),
		def("date_trunc(unit, t [, zone])", "The start of t's second, minute, hour, day, week, month, quarter or year.",
			"date_trunc('month', '2024-02-29 09:30')", "2024-02-01 00:00:00+00",
			fn2(unit.truncate), fn3(unit.truncateIn), fn2(unit.truncateSpan)),
		def("time_bucket(width, t [, origin | zone])",
			"The start of t's bucket, counted from the epoch, an origin, or the epoch in a zone.",
			"time_bucket('15 min', '2024-02-29 09:44')", "2024-02-29 09:30:00+00",
			try2(func(width calendar.Span, t timestamp) (timestamp, error) { return bucket(width, t, 0) }),
			try2(func(millis int64, t timestamp) (timestamp, error) {
				return bucket(calendar.Span{Micros: millis * calendar.Millisecond}, t, 0)
			}).only(Streaming),
			try2(func(width calendar.Span, t timeOfDay) (timeOfDay, error) {
				start, err := bucket(width, timestamp(t), 0)
				return timeOfDay(start), err
			}),
			try2(bucketOfNumber), try3(bucket), try3(bucketIn)),
		def("date_bin(width, t, origin)", "The start of t's bucket, counted from an origin.",
			"date_bin('1 hour', '2024-02-29 10:15', '2024-01-01 09:30')", "2024-02-29 09:30:00+00", try3(bucket)),
		def("timezone(zone, t)", "What a clock in the zone shows at t; also t at time zone zone. In SQL, from_zone if t has no zone.",
			"timezone('Asia/Tokyo', '2024-02-29 09:30')", "2024-02-29 18:30:00+00",
			fn2(func(zone calendar.Zone, t timestamp) timestamp { return t.wall(zone) }),
			try2(func(zone calendar.Zone, t fineTimestamp) (fineTimestamp, error) { return t.wall(zone) }),
			try2(wallAtOffset).since(sql.Level2)).rewritten(2, 2, atTimeZone),
		def("from_zone(t, zone)", "The instant at which a clock in the zone shows t.",
			"from_zone('2024-07-01 09:30', 'America/New_York')", "2024-07-01 13:30:00+00",
			fn2(timestamp.fromWall), try2(fineTimestamp.fromWall), try2(instantAtOffset).since(sql.Level2)).rewritten(2, 2, fromZone),
		def("overlaps(start1, end1, start2, end2)",
			"Whether two periods, which include only their starts, share an instant; also (a, b) overlaps (c, d). An end may be a length.",
			"overlaps(date '2024-01-01', interval '2 days', date '2024-01-02', date '2024-01-09')", "t",
			general(column.Bool, of(anyElement, anyElement, anyElement, anyElement), periodsOverlap).with(seesNulls)).rewritten(4, 4, withEnds),
		def("date_add(unit, n, t)", "t moved by n units.", "date_add('month', 1, '2024-01-31')", "2024-02-29 00:00:00+00", try3(unit.add),
			try3(func(u unit, n float64, t fineTimestamp) (fineTimestamp, error) {
				return t.moved(func(t timestamp) (timestamp, error) { return u.add(n, t) })
			})),
		def("date_diff(unit, from, to)", "The whole units from one time to another.",
			"date_diff('hour', '2024-01-01', '2024-01-02 12:30')", "36", fn3(unit.between)),
		def("last_day(t)", "The last date of t's month.", "last_day('2024-02-10')", "2024-02-29", fn1(func(t timestamp) date {
			year, month, _ := t.utc().Date()
			return date(time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).UnixMicro())
		})),
		def("is_weekend(t)", "Whether t is on a Saturday or Sunday.",
			"is_weekend('2024-03-02')", "t", fn1(func(t timestamp) bool { return weekday(t) > 5 }).cheap()),
		def("add_business_days(t, n)", "t moved by n days from Monday to Friday.",
			"add_business_days('2024-03-01', 1)", "2024-03-04 00:00:00+00", try2(addBusinessDays)),
		def("business_days(from, to)", "The days from Monday to Friday, from one date up to but not including another.",
			"business_days('2024-03-01', '2024-03-11')", "6",
			fn2(func(from, to timestamp) int64 { return businessDay(to) - businessDay(from) })),
	}, fieldFunctions()...)
}

func timestampOfParts(_ *site, args []column.Value) (column.Value, error) {
	var parts [7]column.Value
	copy(parts[:], args)
	year, month, day, micros := parts[0].Word, parts[1].Word, parts[2].Word, parts[6].Word
	midnight, ok := calendar.Midnight(year, month, day)
	if !ok || year < 1 || micros < 0 || micros >= calendar.Second {
		return null, unfit(sql.DatetimeFieldOverflow, "date field value out of range: %d-%02d-%02d", year, month, day)
	}
	clock, err := makeTime(parts[3].Word, parts[4].Word, parts[5].Float())
	return column.TimestampValue(midnight + int64(clock) + micros), err
}

func makeWallTime(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
	return flavored(WallTime)(b.builtin(pos, "timestamp", args...))
}

func makeInstant(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
	const parts = 6
	t, err := b.builtin(pos, "timestamp", args[:min(len(args), parts)]...)
	if err != nil || len(args) <= parts {
		return t, err
	}
	return fromZone(b, pos, []*Expr{t, args[parts]})
}

// withEnds turns the lengths among the arguments of overlaps into ends.
func withEnds(b *Binder, pos sql.Pos, args []*Expr) (_ *Expr, err error) {
	args = slices.Clone(args)
	for end := 1; end < len(args); end += 2 {
		if args[end].Type != column.Interval {
			continue
		}
		args[end], err = b.builtin(pos, "+", args[end-1], args[end])
		if err != nil {
			return nil, err
		}
	}
	return b.resolve(pos, lookup("overlaps"), args)
}

// periodsOverlap is null only if the answer depends on an end that is null.
func periodsOverlap(_ *site, args []column.Value) (column.Value, error) {
	type period struct{ start, end column.Value }
	ordered := func(a, b column.Value) period {
		if column.Compare(a, b) > 0 { // null sorts last, and so becomes the end
			return period{b, a}
		}
		return period{a, b}
	}
	earlier, later := ordered(args[0], args[1]), ordered(args[2], args[3])
	if column.Compare(earlier.start, later.start) > 0 {
		earlier, later = later, earlier
	}
	startsTogether := same(earlier.start, later.start)
	switch {
	case later.start.Null || earlier.end.Null:
		return null, nil
	case !startsTogether && column.Compare(later.start, earlier.end) < 0:
		return column.BoolValue(true), nil
	case later.end.Null:
		return null, nil
	}
	return column.BoolValue(startsTogether), nil
}

func makeTime(hour, minute int64, second float64) (timeOfDay, error) {
	if hour < 0 || hour > 23 || minute < 0 || minute > 59 || !(second >= 0 && second < 60) {
		return 0, unfit(sql.DatetimeFieldOverflow, "time field value out of range: %d:%02d:%02v", hour, minute, second)
	}
	return timeOfDay(hour*calendar.Hour + minute*calendar.Minute + int64(math.Round(second*1e6))), nil
}

var errWidth = unfit(sql.InvalidParameterValue, "a bucket must be longer than zero, and be either months or days and time")

func bucket(width calendar.Span, t, origin timestamp) (timestamp, error) {
	return startOfBucket(calendar.Buckets{Length: width, Origin: int64(origin)}, t)
}

func bucketIn(width calendar.Span, t timestamp, zone calendar.Zone) (timestamp, error) {
	return startOfBucket(calendar.Buckets{Length: width, Zone: zone}, t)
}

func startOfBucket(buckets calendar.Buckets, t timestamp) (timestamp, error) {
	if !buckets.Valid() {
		return 0, errWidth
	}
	return inRange(buckets.Floor(int64(t)))
}

func bucketOfNumber(width, n int64) (int64, error) {
	if width <= 0 {
		return 0, errWidth
	}
	return calendar.FloorTo(n, width), nil
}

// firstMonday is the day, counted from the epoch, of a Monday before it.
const firstMonday = calendar.Monday / calendar.Day

func dayNumber(t timestamp) int64 { return calendar.FloorDiv(int64(t), calendar.Day) }

// weekday is 1 for Monday, up to 7 for Sunday.
func weekday(t timestamp) int64 {
	days := dayNumber(t) - firstMonday
	return days - calendar.FloorTo(days, 7) + 1
}

// businessDay counts the working days before t's day.
func businessDay(t timestamp) int64 {
	return calendar.FloorTo(dayNumber(t)-firstMonday, 7)/7*5 + min(weekday(t)-1, 5)
}

func addBusinessDays(t timestamp, n int64) (timestamp, error) {
	if n == 0 {
		return t, nil
	}
	if n > mostDays || n < -mostDays {
		return 0, errTimeRange
	}
	if n > 0 && weekday(t) > 5 {
		n-- // a weekend has the number of the Monday after it
	}
	target := businessDay(t) + n
	weekStart := calendar.FloorTo(target, 5)
	return inRange((weekStart/5*7+target-weekStart+firstMonday)*calendar.Day + calendar.SinceMidnight(int64(t)))
}
