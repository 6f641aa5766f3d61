package calendar

import "strings"

// DateTime is a date and time as a text gives it.
type DateTime struct {
	Wall      int64
	Offset    int64 // of the wall time from UTC
	HasOffset bool
	Nanos     int64 // past the microsecond of Wall
}

// In returns the instant that is meant, if a time without an offset is one of the given zone.
func (d DateTime) In(zone Zone) int64 {
	if d.HasOffset {
		return d.Wall - d.Offset
	}
	return zone.Instant(d.Wall)
}

// ParseISO reads year-month-day, with an optional time after T or a space, and an
// optional offset. It is the part of ParseDateTime that is fast and allocates nothing.
func ParseISO(text string) (DateTime, bool) {
	var s scanner
	wall, ok := parseFullTimestamp(text)
	if ok {
		s.rest = text[len(fullTimestamp):]
		wall += s.fraction()
	} else {
		s.rest = text
		wall = s.date()
		if s.atTimeOfDay() {
			s.rest = s.rest[1:]
			wall += s.timeOfDay()
		}
	}
	if s.rest == "" {
		return DateTime{Wall: wall, Nanos: s.nanos}, !s.bad
	}
	offset, hasOffset := s.offset()
	return DateTime{wall, offset, hasOffset, s.nanos}, s.done()
}

// ParseOffset reads an offset from UTC: Z, UTC, GMT, +1, -0330 or +05:30.
func ParseOffset(text string) (offset int64, ok bool) {
	s := scanner{rest: text}
	offset, found := s.offset()
	return offset, found && s.done()
}

const fullTimestamp = "2006-01-02 15:04:05"

// parseFullTimestamp is the short cut for a text that starts as nearly all do.
func parseFullTimestamp(text string) (wall int64, ok bool) {
	if len(text) < len(fullTimestamp) || text[4] != '-' || text[7] != '-' ||
		text[10] != ' ' && text[10] != 'T' || text[13] != ':' || text[16] != ':' {
		return 0, false
	}
	var greatestDigit byte // above 9 if any byte is no digit
	pair := func(at int) int64 {
		tens, ones := text[at]-'0', text[at+1]-'0'
		greatestDigit = max(greatestDigit, tens, ones)
		return 10*int64(tens) + int64(ones)
	}
	midnight, ok := Midnight(100*pair(0)+pair(2), pair(5), pair(8))
	hour, minute, second := pair(11), pair(14), pair(17)
	ok = ok && greatestDigit <= 9 && hour < 24 && minute < 60 && second < 60
	return midnight + hour*Hour + minute*Minute + second*Second, ok
}

// scanner reads the parts of a time from the front of rest. After a fault it stays
// bad, so that a caller checks once, at the end.
type scanner struct {
	rest  string
	bad   bool
	nanos int64 // what the fraction of a second had past its microsecond
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func (s *scanner) done() bool { return !s.bad && s.rest == "" }

func (s *scanner) accept(c byte) bool {
	if s.rest == "" || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *scanner) expect(c byte) {
	found := s.accept(c)
	s.bad = s.bad || !found
}

// digits reads a number of so many digits that is at most limit.
func (s *scanner) digits(fewest, most int, limit int64) int64 {
	var n int64
	count := 0
	for ; count < most && count < len(s.rest) && isDigit(s.rest[count]); count++ {
		n = 10*n + int64(s.rest[count]-'0')
	}
	s.rest = s.rest[count:]
	s.bad = s.bad || count < fewest || n > limit
	return n
}

func (s *scanner) date() int64 {
	year := s.digits(4, 4, 9999)
	s.expect('-')
	month := s.digits(1, 2, 12)
	s.expect('-')
	day := s.digits(1, 2, 31)
	midnight, ok := Midnight(year, month, day)
	s.bad = s.bad || !ok
	return midnight
}

// atTimeOfDay reports whether a separator and a digit come next.
func (s *scanner) atTimeOfDay() bool {
	return len(s.rest) > 1 && strings.IndexByte("Tt ", s.rest[0]) >= 0 && isDigit(s.rest[1])
}

// timeOfDay reads H:MM[:SS[.fraction]].
func (s *scanner) timeOfDay() int64 {
	micros := s.digits(1, 2, 24) * Hour
	s.expect(':')
	micros += s.digits(1, 2, 59) * Minute
	if s.accept(':') {
		micros += s.digits(1, 2, 60) * Second
		micros += s.fraction()
	}
	s.bad = s.bad || micros > Day
	return micros
}

var fractionPlaces = [...]int64{100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1000, 100, 10, 1}

// fraction reads the part of a second, if any. Digits past the nanosecond are dropped.
func (s *scanner) fraction() (micros int64) {
	if s.rest == "" || s.rest[0] != '.' && s.rest[0] != ',' {
		return 0
	}
	digits := s.rest[1:]
	var nanos int64
	count := 0
	for ; count < len(digits) && isDigit(digits[count]); count++ {
		if count < len(fractionPlaces) {
			nanos += int64(digits[count]-'0') * fractionPlaces[count]
		}
	}
	s.rest = digits[count:]
	s.nanos = nanos % nanosInMicro
	return nanos / nanosInMicro
}

// offset reads an offset from UTC, which must end the text.
func (s *scanner) offset() (micros int64, found bool) {
	s.accept(' ')
	if strings.EqualFold(s.rest, "Z") || strings.EqualFold(s.rest, "UTC") || strings.EqualFold(s.rest, "GMT") {
		s.rest = ""
		return 0, true
	}
	if s.rest == "" || s.rest[0] != '+' && s.rest[0] != '-' {
		return 0, false
	}
	negative := s.rest[0] == '-'
	s.rest = s.rest[1:]
	micros = s.digits(1, 2, 18) * Hour
	for _, unit := range [...]int64{Minute, Second} {
		if s.rest != "" {
			s.accept(':')
			micros += s.digits(2, 2, 59) * unit
		}
	}
	if negative {
		return -micros, true
	}
	return micros, true
}
