package calendar

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Unit returns the span of a unit of time, by any of its names in lower case.
func Unit(name string) (Span, bool) {
	if len(name) > 2 && name != "µs" {
		name = strings.TrimSuffix(name, "s")
	}
	switch name {
	case "us", "µs", "usec", "microsec", "microsecond":
		return Span{Micros: 1}, true
	case "ms", "msec", "milli", "millisec", "millisecond":
		return Span{Micros: Millisecond}, true
	case "s", "sec", "second":
		return Span{Micros: Second}, true
	case "m", "min", "minute":
		return Span{Micros: Minute}, true
	case "h", "hr", "hour":
		return Span{Micros: Hour}, true
	case "d", "day":
		return Span{Days: 1}, true
	case "w", "week":
		return Span{Days: 7}, true
	case "mon", "month":
		return Span{Months: 1}, true
	case "quarter":
		return Span{Months: 3}, true
	case "y", "yr", "year":
		return Span{Months: 12}, true
	case "decade":
		return Span{Months: 120}, true
	case "century", "centurie":
		return Span{Months: 1200}, true
	case "millennium", "millennia":
		return Span{Months: 12000}, true
	}
	return Span{}, false
}

// DurationUnit is Unit for a duration, which has a fixed length: as in Siddhi,
// a month is 30 days and a year 365.
func DurationUnit(name string) (Span, bool) {
	unit, ok := Unit(name)
	years, months := unit.Months/12, unit.Months%12
	return Span{Days: 365*years + 30*months + unit.Days, Micros: unit.Micros}, ok
}

var errSpan = errors.New("write it as 5 minutes, 1 day 02:30:00 or PT5M")

// ParseSpan reads an interval such as "1 hour 30 min", "2 days 03:00:00" or "P1DT2H".
// A bare number is seconds, or days before a time. The error for one that is too long is strconv.ErrRange.
func ParseSpan(text string) (Span, error) { return parseSpan(text, Unit) }

// ParseDuration reads what ParseSpan does, in the units of DurationUnit, and returns
// microseconds. A text that is only a number is milliseconds.
func ParseDuration(text string) (int64, error) {
	if _, rest := cutNumber(strings.TrimSpace(text)); rest == "" {
		text += " ms"
	}
	span, err := parseSpan(text, DurationUnit)
	return span.Length(), err
}

func parseSpan(text string, unitNamed func(string) (Span, bool)) (Span, error) {
	text = strings.TrimPrefix(strings.ToLower(text), "@")
	text, ago := strings.CutSuffix(text, " ago")
	text, isISO := strings.CutPrefix(strings.TrimSpace(text), "p")
	if text == "" {
		return Span{}, errSpan
	}
	s := spanScanner{rest: text, inISODate: isISO, unitNamed: unitNamed}
	for s.rest != "" {
		if err := s.part(); err != nil {
			return Span{}, err
		}
		s.rest = strings.TrimLeft(s.rest, " ,\t\r\n")
	}
	if ago {
		return s.sum.Neg(), nil
	}
	return s.sum, nil
}

// spanScanner adds up the parts of an interval's text.
type spanScanner struct {
	rest      string
	inISODate bool // between the P and the T of ISO 8601, where M is a month
	unitNamed func(string) (Span, bool)
	sum       Span
}

// part reads a number with its unit, or a time as on a clock.
func (s *spanScanner) part() error {
	if s.inISODate && s.rest[0] == 't' {
		s.rest = s.rest[1:]
		s.inISODate = false
	}
	number, rest := cutNumber(s.rest)
	s.rest = rest
	amount, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return s.yearsAndMonths(number)
	}
	if strings.HasPrefix(s.rest, ":") {
		return s.clock(amount)
	}
	unit, ok := s.unitNamed(s.unitName())
	if !ok {
		return errSpan
	}
	return s.add(amount, unit)
}

// yearsAndMonths reads the SQL standard's 1-6, which is a year and a half.
func (s *spanScanner) yearsAndMonths(text string) error {
	parts := yearDashMonth.FindStringSubmatch(text)
	if parts == nil || s.inISODate {
		return errSpan
	}
	years, _ := strconv.ParseFloat(parts[1], 64)
	months, _ := strconv.ParseFloat(parts[2], 64)
	return s.add(12*years+math.Copysign(months, years), Span{Months: 1})
}

var yearDashMonth = regexp.MustCompile(`^([-+]?\d+)-(0?\d|1[01])$`)

// clock reads the rest of H:MM, H:MM:SS.f or, as in a lap time, M:SS.f.
func (s *spanScanner) clock(first float64) error {
	clock := scanner{rest: s.rest[len(":"):]}
	second := clock.digits(1, 2, 59)
	firstUnit, rest := Hour, second*Minute
	switch {
	case clock.accept(':'):
		rest += clock.digits(1, 2, 60) * Second
		rest += clock.fraction()
	case strings.HasPrefix(clock.rest, "."):
		firstUnit, rest = Minute, second*Second
		rest += clock.fraction()
	}
	if clock.bad {
		return errSpan
	}
	s.rest = clock.rest
	if err := s.add(first, Span{Micros: firstUnit}); err != nil {
		return err
	}
	return s.add(math.Copysign(1, first), Span{Micros: rest})
}

func (s *spanScanner) unitName() string {
	name, rest := cutAny(strings.TrimLeft(s.rest, " \t"), "abcdefghijklmnopqrstuvwxyzµ")
	if s.inISODate && len(name) == 2 && name[1] == 't' { // the DT of P1DT2H
		name, rest = name[:1], "t"+rest
	}
	s.rest = rest
	switch {
	case name == "" && startsWithClock(rest): // the 3 of 3 4:05:06
		return "day"
	case name == "":
		return "second"
	case name == "m" && s.inISODate:
		return "month"
	}
	return name
}

func startsWithClock(text string) bool {
	number, rest := cutNumber(text)
	return number != "" && strings.HasPrefix(rest, ":")
}

func (s *spanScanner) add(amount float64, unit Span) error {
	if math.Abs(amount*float64(unit.Length()))+s.sum.magnitude() >= math.MaxInt64 {
		return strconv.ErrRange
	}
	s.sum = s.sum.Add(unit.Times(amount))
	return nil
}

// magnitude is the length of a span if none of its parts were negative.
func (s Span) magnitude() float64 {
	days := 30*math.Abs(float64(s.Months)) + math.Abs(float64(s.Days))
	return days*float64(Day) + math.Abs(float64(s.Micros))
}

// cutNumber splits text after what may be a number, with its exponent.
func cutNumber(text string) (number, rest string) {
	_, rest = cutAny(text, "+-.0123456789")
	if len(rest) > 1 && rest[0] == 'e' && strings.IndexByte("+-0123456789", rest[1]) >= 0 {
		_, rest = cutAny(rest[2:], "0123456789")
	}
	return text[:len(text)-len(rest)], rest
}

func cutAny(text, chars string) (head, rest string) {
	rest = strings.TrimLeft(text, chars)
	return text[:len(text)-len(rest)], rest
}
