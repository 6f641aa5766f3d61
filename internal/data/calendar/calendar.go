// Package calendar is all that Freshet knows of dates, zones and lengths of time:
// how they are written, how they convert, and which bucket a time falls in.
//
// A time is an int64 of microseconds since 1970. An instant counts them in UTC. A
// wall time is what the clocks of some zone show, counted as if that were UTC.
//
// Zone, Span and Buckets are plain values that can be compared with ==, so a plan
// can hold them. Where there is a choice of meaning, it is PostgreSQL's.
package calendar

import "time"

// Lengths of time in microseconds, the unit of the clock and of all temporal types.
const (
	Millisecond int64 = 1000
	Second            = 1000 * Millisecond
	Minute            = 60 * Second
	Hour              = 60 * Minute
	Day               = 24 * Hour
)

// Times lie in the years 1 to 9999, which is what can be written and read back.
const (
	FirstInstant = -62135596800 * Second
	LastInstant  = 253402300800*Second - 1
)

// FloorTo rounds t down to a multiple of step, also before the epoch.
func FloorTo(t, step int64) int64 {
	rest := t % step
	if rest < 0 {
		rest += step
	}
	return t - rest
}

// FloorDiv divides t by step and rounds down, also before the epoch.
func FloorDiv(t, step int64) int64 {
	if t%step < 0 {
		return t/step - 1
	}
	return t / step
}

// Millis rounds microseconds down to milliseconds.
func Millis(micros int64) int64 { return FloorDiv(micros, Millisecond) }

// SinceMidnight returns the time of day of t.
func SinceMidnight(t int64) int64 { return t - FloorTo(t, Day) }

// Midnight returns the start of a day of the years 0 to 9999, and whether there is such a day.
func Midnight(year, month, day int64) (t int64, ok bool) {
	if year < 0 || year > 9999 || month < 1 || month > 12 || day < 1 || day > daysInMonth(year, month) {
		return 0, false
	}
	// Count in years that start in March, so that the leap day comes last, and from
	// 400 years before the year 0, so that no number is negative.
	const daysUntilEpoch = 865565
	years, months := uint32(year+400), uint32(month+9)%12
	if month < 3 {
		years--
	}
	leapDays := years/4 - years/100 + years/400
	daysBeforeMonth := (153*months + 2) / 5
	days := int64(365*years+leapDays+daysBeforeMonth) + day - 1
	return (days - daysUntilEpoch) * Day, true
}

var monthLengths = [...]int64{1: 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

func daysInMonth(year, month int64) int64 {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return monthLengths[month]
}

// MonthNumber counts the months from January of the year 0 to the month of t.
func MonthNumber(t int64) int64 {
	year, month, _ := time.UnixMicro(t).UTC().Date()
	return 12*int64(year) + int64(month) - 1
}

// AddMonths moves t by whole months. It keeps the day of the month, or takes the last one.
func AddMonths(t, months int64) int64 {
	year, month, day := time.UnixMicro(t).UTC().Date()
	lastDay := time.Date(year, month+time.Month(months)+1, 0, 0, 0, 0, 0, time.UTC)
	daysBeforeLast := int64(max(lastDay.Day()-day, 0))
	return lastDay.UnixMicro() - daysBeforeLast*Day + SinceMidnight(t)
}
