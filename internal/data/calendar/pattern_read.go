package calendar

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ErrNoSuchDay is wrapped by the error for a text that fits its pattern, but names a day like February 30.
var ErrNoSuchDay = errors.New("date field value out of range")

// Parse reads a time as leniently as to_timestamp does: the text may end early, or go on
// after the pattern. The zone tells what an abbreviation such as EST means.
func (p Pattern) Parse(text string, zone Zone) (DateTime, error) { return p.parse(text, zone, false) }

// ParseWhole is Parse for a text that must have all the parts of the pattern and no more.
// Only a fraction of a second or a zone at its end may be left out.
func (p Pattern) ParseWhole(text string, zone Zone) (DateTime, error) {
	return p.parse(text, zone, true)
}

func (p Pattern) parse(text string, zone Zone, whole bool) (DateTime, error) {
	r := patternReader{rest: text}
	for i, it := range p {
		r.rest = strings.TrimLeft(r.rest, " ")
		isOptional := !whole || it.field == literal || it.field == fraction || it.field == zoneField
		if r.rest == "" && text != "" && isOptional {
			continue
		}
		// Where no sign parts two numbers, only their widths show where they meet.
		needsAllDigits := whole && it.padded && it.field != fraction && i > 0 && p[i-1].digits > 0
		if !r.read(it, needsAllDigits) {
			return DateTime{}, misfit(text, r.rest)
		}
	}
	if whole && r.rest != "" {
		return DateTime{}, misfit(text, r.rest)
	}
	midnight, err := r.midnight()
	if err != nil {
		return DateTime{}, err
	}
	parsed, ok := withZone(midnight+r.timeOfDay(), r.zone, zone.offsetCalled)
	if !ok {
		return DateTime{}, misfit(text, r.zone)
	}
	parsed.Nanos = r.nanos
	return parsed, nil
}

func misfit(text, rest string) error {
	return fmt.Errorf("%.80q does not fit the format at %.20q", text, rest)
}

// patternReader collects what a text says about a time. A field that is not given has the value 0.
type patternReader struct {
	rest   string
	values fieldValues
	given  [fieldCount]bool
	zone   string // as written
	nanos  int64  // of the fraction, past its microsecond
}

var greatestValues = fieldValues{
	century: 99, year: 9999, quarter: 4, month: 12, weekOfYear: 53, weekOfMonth: 5, dayOfYear: 366, dayOfMonth: 31, dayOfWeek: 7,
	isoYear: 9999, isoWeek: 53, isoDayOfYear: 371, isoDayOfWeek: 7, julianDay: 9_999_999,
	hourOfDay: 23, hourOfHalfDay: 12, minute: 59, second: 59, secondOfDay: 86_399, fraction: 999_999_999,
}

// read takes one item from the text. If it fails it takes nothing.
func (r *patternReader) read(it item, needsAllDigits bool) bool {
	switch {
	case it.field == literal:
		r.skipLiteral(it.text)
		return true
	case it.field == zoneField:
		r.zone, r.rest = cutZone(r.rest)
		return true
	case it.names != nil:
		return r.readName(it)
	}
	return r.readNumber(it, needsAllDigits)
}

// skipLiteral lets any sign stand for any other, or be missing.
func (r *patternReader) skipLiteral(text string) {
	rest, found := strings.CutPrefix(r.rest, text)
	if next, size := utf8.DecodeRuneInString(rest); !found && text != " " && unicode.IsPunct(next) {
		rest = rest[size:]
	}
	r.rest = rest
}

// readName takes the longest name that fits, so that II is not read as I.
func (r *patternReader) readName(it item) bool {
	longest := 0
	for value, name := range it.names {
		if _, fits := cutFolded(r.rest, name); fits && len(name) > longest {
			longest = len(name)
			r.set(it.field, int64(value))
		}
	}
	r.rest = r.rest[longest:]
	return longest > 0
}

func (r *patternReader) readNumber(it item, needsAllDigits bool) bool {
	s := scanner{rest: r.rest}
	value := s.digits(1, it.digits, greatestValues[it.field])
	digits := len(r.rest) - len(s.rest)
	if s.bad || needsAllDigits && digits < it.digits {
		return false
	}
	r.rest = s.rest
	if it.ordinal {
		r.rest = r.rest[min(len("th"), len(r.rest)):]
	}
	switch {
	case it.field == fraction:
		r.set(fraction, r.values[fraction]+value*Second/powersOfTen[digits])
		r.nanos = value * Second % powersOfTen[digits] * nanosInMicro / powersOfTen[digits]
	case (it.field == year || it.field == isoYear) && it.digits < 4:
		r.set(it.field, yearNear2020(value, it.digits))
	case it.text == twelveHourClock && value <= 12:
		r.set(hourOfHalfDay, value)
	default:
		r.set(it.field, value)
	}
	return true
}

// yearNear2020 completes the last digits of a year, as PostgreSQL does.
func yearNear2020(last int64, digits int) int64 {
	earliest := [...]int64{1: 2000, 2: 1970, 3: 1520}[digits]
	period := powersOfTen[digits]
	return earliest + (last-earliest%period+period)%period
}

func (r *patternReader) set(f field, value int64) {
	r.values[f] = value
	r.given[f] = true
}

func (r *patternReader) valueOr(f field, absent int64) int64 {
	if r.given[f] {
		return r.values[f]
	}
	return absent
}

// midnight finds the day by the first way that the text has: a Julian day, an ISO week, or a year.
func (r *patternReader) midnight() (int64, error) {
	if r.given[julianDay] {
		return (r.values[julianDay] - julianEpoch) * Day, nil
	}
	y := r.valueOr(year, r.valueOr(isoYear, 1970))
	if r.given[century] && !r.given[year] && !r.given[isoYear] {
		y = 100*(r.values[century]-1) + 1
	}
	m := r.valueOr(month, 1)
	d := r.valueOr(dayOfMonth, 7*r.valueOr(weekOfMonth, 1)-6)
	midnight, ok := Midnight(y, m, d)
	if !ok || y < 1 || r.values[era] != 0 {
		return 0, fmt.Errorf("%w: %d-%02d-%02d", ErrNoSuchDay, y, m, d)
	}
	switch {
	case r.given[isoWeek] || r.given[isoDayOfYear]:
		return r.dayOfISOYear(r.valueOr(isoYear, y)), nil
	case r.given[month] || r.given[dayOfMonth]:
		return midnight, nil
	}
	days := r.valueOr(dayOfYear, 7*r.valueOr(weekOfYear, 1)-6)
	return midnight + max(days-1, 0)*Day, nil
}

func (r *patternReader) dayOfISOYear(y int64) int64 {
	inFirstWeek, _ := Midnight(y, 1, 4)
	firstMonday := Truncate(inFirstWeek, Span{Days: 7}, Zone{})
	weekday := r.valueOr(isoDayOfWeek, 1)
	if r.given[dayOfWeek] {
		weekday = fromSundayToISO(r.values[dayOfWeek])
	}
	days := r.valueOr(isoDayOfYear, 7*(r.values[isoWeek]-1)+weekday)
	return firstMonday + (days-1)*Day
}

func (r *patternReader) timeOfDay() int64 {
	v := &r.values
	hour := r.valueOr(hourOfDay, v[hourOfHalfDay]%12+12*v[halfOfDay])
	return hour*Hour + v[minute]*Minute + (v[second]+v[secondOfDay])*Second + v[fraction]
}

// cutZone takes what may be an offset, an abbreviation or the name of a zone.
func cutZone(text string) (zone, rest string) {
	rest = strings.TrimLeftFunc(text, unicode.IsLetter)
	switch word := text[:len(text)-len(rest)]; {
	case strings.HasPrefix(rest, "/"):
		rest = strings.TrimLeftFunc(rest, func(r rune) bool {
			return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("/_+-", r)
		})
	case word == "", word == "GMT" && strings.IndexAny(rest, "+-") == 0: // Java writes GMT+01:00
		return cutAny(rest, "+-:"+decimalDigits)
	}
	return text[:len(text)-len(rest)], rest
}
