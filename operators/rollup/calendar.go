package rollup

import (
	"fmt"
	"slices"
	"strings"
	"time"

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

func inCalendar(t, tick int64) bool {
	return t >= column.FirstInstant/tick && t <= column.LastInstant/tick
}

// bucketOf returns the start of the UTC calendar bucket that holds a time.
func bucketOf(t int64, unit sql.TimeUnit) int64 {
	if unit <= sql.Days {
		return column.FloorTo(t, [...]int64{column.Second, column.Minute, column.Hour, column.Day}[unit])
	}
	year, month, _ := time.UnixMicro(t).UTC().Date()
	if unit == sql.Years {
		month = time.January
	}
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
}

// Bounds reads the values of within from [, to] per unit. Without a to, from is a text that may
// end in stars. It returns the level and the times [from, to) in microseconds.
func Bounds(levels []Level, values []column.Value) (bounds [3]int64, err error) {
	per := values[len(values)-1]
	unit, ok := UnitNamed(per.Text)
	if bounds[0] = int64(levelOf(levels, unit)); !ok || per.Null || bounds[0] < 0 {
		var names []string
		for _, level := range levels {
			names = append(names, "'"+unitNames[level.Unit][0]+"'")
		}
		return bounds, fmt.Errorf("per must be one of %s, not %q", strings.Join(names, ", "), per)
	}
	if len(values) == 2 {
		bounds[1], bounds[2], err = wildcard(values[0].Text)
	} else if bounds[1], err = instant(values[0]); err == nil {
		bounds[2], err = instant(values[1])
	}
	return bounds, err
}

func instant(v column.Value) (int64, error) {
	if tick := v.Type.Tick(); tick != 0 && !v.Null {
		return max(min(v.Word, (column.LastInstant+1)/tick), column.FirstInstant/tick) * tick, nil
	}
	local, offset, _, ok := column.ParseTimestamp(v.Text)
	if !ok || v.Null {
		return 0, fmt.Errorf("a bound of within must be a time, such as '2020-01-01 03:00:00', not %q", v)
	}
	return local - offset, nil
}

// wildcard returns the times that fit a text such as "2020-01-01 03:**:** +02:00".
func wildcard(text string) (from, to int64, err error) {
	const layout = "2006-01-01 00:00:00" // its fields after the year are the lowest that they can be
	bad := fmt.Errorf("within with one bound needs a time whose last fields may be stars, such as '2020-01-01 **:**:**', not %q", text)
	if len(text) < len(layout) {
		return 0, 0, bad
	}
	filled, unit := []byte(text), sql.Seconds
	for at := len(layout) - 2; unit < sql.Years && text[at:at+2] == "**"; at, unit = at-3, unit+1 {
		copy(filled[at:], layout[at:at+2])
	}
	local, offset, _, ok := column.ParseTimestamp(string(filled))
	if !ok {
		return 0, 0, bad
	}
	longest := [...]int64{column.Second, column.Minute, column.Hour, column.Day, 31 * column.Day, 366 * column.Day}[unit]
	return local - offset, bucketOf(local+longest, unit) - offset, nil
}
