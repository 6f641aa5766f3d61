package calendar

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Format prints what the clocks of a zone show at an instant.
func (p Pattern) Format(instant int64, zone Zone) string {
	offset := zone.Offset(instant)
	fields := fieldsOfWall(instant + offset)
	text := make([]byte, 0, 64)
	for _, it := range p {
		if it.field == zoneField && offset != 0 {
			shown := time.FixedZone(zone.Abbreviation(instant), int(offset/Second))
			text = time.UnixMicro(instant).In(shown).AppendFormat(text, zoneLayouts[it.text])
		} else {
			text = it.append(text, fields[it.field])
		}
	}
	return string(text)
}

// zoneLayouts has the layout of the time package for each way of writing UTC.
var zoneLayouts = map[string]string{"Z": "Z07:00", "+0000": "-0700", "+00": "-07", "+00:00": "-07:00", "UTC": "MST"}

// FormatSpan prints the parts of an interval.
func (p Pattern) FormatSpan(s Span) (string, error) {
	fields := fieldsOfClock(s.Micros)
	fields[century] = s.Months / 1200
	fields[year] = s.Months / 12
	fields[quarter] = s.Months%12/3 + 1
	fields[month] = s.Months % 12
	fields[weekOfMonth] = weekOfDay(s.Days)
	fields[dayOfMonth] = s.Days
	var text []byte
	for _, it := range p {
		switch it.field {
		case era, weekOfYear, dayOfYear, dayOfWeek, isoYear, isoWeek, isoDayOfYear, isoDayOfWeek, julianDay:
			return "", errors.New("an interval has no field such as a weekday, that depends on a date")
		}
		text = it.append(text, fields[it.field])
	}
	return string(text), nil
}

// fieldValues has a number for each field. That of the fraction is microseconds.
type fieldValues [fieldCount]int64

func fieldsOfClock(micros int64) (f fieldValues) {
	hours := micros / Hour
	f[hourOfDay] = hours
	f[hourOfHalfDay] = (hours+11)%12 + 1
	f[halfOfDay] = max(hours, -hours) / 12 % 2
	f[minute] = micros / Minute % 60
	f[second] = micros / Second % 60
	f[secondOfDay] = SinceMidnight(micros) / Second
	f[fraction] = micros % Second
	return f
}

func fieldsOfWall(wall int64) fieldValues {
	t := time.UnixMicro(wall).UTC()
	y, m, d := t.Date()
	weekYear, week := t.ISOWeek()
	f := fieldsOfClock(SinceMidnight(wall))
	f[century] = int64(y+99) / 100
	f[year] = int64(y)
	f[quarter] = int64(m+2) / 3
	f[month] = int64(m)
	f[dayOfMonth] = int64(d)
	f[dayOfYear] = int64(t.YearDay())
	f[dayOfWeek] = int64(t.Weekday()) + 1
	f[weekOfMonth] = weekOfDay(f[dayOfMonth])
	f[weekOfYear] = weekOfDay(f[dayOfYear])
	f[isoYear] = int64(weekYear)
	f[isoWeek] = int64(week)
	f[isoDayOfWeek] = fromSundayToISO(f[dayOfWeek])
	f[isoDayOfYear] = 7*(f[isoWeek]-1) + f[isoDayOfWeek]
	f[julianDay] = julianEpoch + FloorDiv(wall, Day)
	return f
}

func weekOfDay(day int64) int64 { return (day + 6) / 7 }

func fromSundayToISO(day int64) int64 { return (day+5)%7 + 1 }

func (it item) append(text []byte, value int64) []byte {
	switch {
	case it.field == literal, it.field == zoneField:
		return append(text, it.text...)
	case it.names != nil:
		return it.appendName(text, max(value, -value)) // the months of an interval can be negative
	case it.field == fraction:
		value = value * powersOfTen[it.digits] / Second
	case (it.field == year || it.field == isoYear) && it.digits < 4:
		value %= powersOfTen[it.digits]
	}
	return it.appendNumber(text, value)
}

func (it item) appendName(text []byte, value int64) []byte {
	name := it.names[value]
	text = append(text, it.letters.apply(name)...)
	if !it.padded {
		return text
	}
	longest := slices.MaxFunc(it.names, func(a, b string) int { return len(a) - len(b) })
	return append(text, strings.Repeat(" ", len(longest)-len(name))...)
}

func (it item) appendNumber(text []byte, n int64) []byte {
	if n < 0 {
		text = append(text, '-')
		n = -n
	}
	start := len(text)
	text = strconv.AppendInt(text, n, 10)
	for it.padded && len(text)-start < it.digits {
		text = slices.Insert(text, start, '0')
	}
	if it.ordinal {
		ending := strings.TrimLeft(humanize.Ordinal(int(n)), decimalDigits)
		text = append(text, it.letters.apply(ending)...)
	}
	return text
}
