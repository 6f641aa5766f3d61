package rollup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// unitNames has the spellings of each unit, the proper one first.
var unitNames = [...][]string{
	sql.Seconds: {"seconds", "second", "sec"}, sql.Minutes: {"minutes", "minute", "min"}, sql.Hours: {"hours", "hour"},
	sql.Days: {"days", "day"}, sql.Months: {"months", "month"}, sql.Years: {"years", "year"},
}

// UnitNamed finds a unit by any of its spellings.
func UnitNamed(name string) (sql.TimeUnit, bool) {
	unit := slices.IndexFunc(unitNames[:], func(names []string) bool {
		return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
	})
	return sql.TimeUnit(max(unit, 0)), unit >= 0
}

func inCalendar(micros int64) bool {
	return micros >= calendar.FirstInstant && micros <= calendar.LastInstant
}

// unitBuckets has the buckets of each unit, which are those of UTC.
var unitBuckets = [...]calendar.Buckets{
	sql.Seconds: calendar.Every(calendar.Second),
	sql.Minutes: calendar.Every(calendar.Minute),
	sql.Hours:   calendar.Every(calendar.Hour),
	sql.Days:    calendar.Every(calendar.Day),
	sql.Months:  {Length: calendar.Span{Months: 1}},
	sql.Years:   {Length: calendar.Span{Months: 12}},
}

// bucketOf returns the start of the bucket that holds a time.
func bucketOf(t int64, unit sql.TimeUnit) int64 { return unitBuckets[unit].Floor(t) }

// Bounds reads the values of within from [, to] per unit. Without a to, from is a text that may
// end in stars. It returns the level and the times [from, to) in microseconds.
func Bounds(levels []Level, values []column.Value) (bounds [3]int64, err error) {
	per := values[len(values)-1]
	unit, isUnit := UnitNamed(per.Text)
	level := levelOf(levels, unit)
	if !isUnit || per.Null || level < 0 {
		var names []string
		for _, level := range levels {
			names = append(names, "'"+unitNames[level.Unit][0]+"'")
		}
		return bounds, fmt.Errorf("per must be one of %s, not %q", strings.Join(names, ", "), per)
	}
	from, to, err := within(values[:len(values)-1])
	return [3]int64{int64(level), from, to}, err
}

func within(values []column.Value) (from, to int64, err error) {
	if len(values) == 1 {
		return wildcard(values[0].Text)
	}
	from, err = instant(values[0])
	if err != nil {
		return 0, 0, err
	}
	to, err = instant(values[1])
	return from, to, err
}

// instant returns a time or a text in microseconds, within the calendar.
func instant(v column.Value) (int64, error) {
	if unit := v.Type.Unit(); unit != 0 && !v.Null {
		return max(min(unit.Micros(v.Word), calendar.LastInstant+1), calendar.FirstInstant), nil
	}
	parsed, err := calendar.ParseDateTime(v.Text, calendar.UnknownOrder)
	if err != nil || v.Null {
		return 0, fmt.Errorf("a bound of within must be a time, such as '2020-01-01 03:00:00', not %q", v)
	}
	return parsed.Wall - parsed.Offset, nil
}

// wildcard returns the times that fit a text such as "2020-01-01 03:**:** +02:00".
func wildcard(text string) (from, to int64, err error) {
	const layout = "2006-01-01 00:00:00" // its fields after the year are the lowest that they can be
	bad := fmt.Errorf("within with one bound needs a time whose last fields may be stars, such as '2020-01-01 **:**:**', not %q", text)
	if len(text) < len(layout) {
		return 0, 0, bad
	}
	// Each field of stars, from the right, is filled in and makes the span one unit longer.
	filled := []byte(text)
	unit := sql.Seconds
	for at := len(layout) - 2; unit < sql.Years && text[at:at+2] == "**"; at -= 3 {
		copy(filled[at:], layout[at:at+2])
		unit++
	}
	parsed, ok := calendar.ParseISO(string(filled))
	if !ok {
		return 0, 0, bad
	}
	_, end := unitBuckets[unit].Bounds(parsed.Wall)
	return parsed.Wall - parsed.Offset, end - parsed.Offset, nil
}
