package column

import (
	"errors"
	"strings"
	"time"
)

// Lengths of time in microseconds, the unit of the clock and of all temporal types.
const (
	Millisecond int64 = 1000
	Second            = 1000 * Millisecond
	Minute            = 60 * Second
	Hour              = 60 * Minute
	Day               = 24 * Hour
)

// FloorTo rounds t down to a multiple of step, also before the epoch.
func FloorTo(t, step int64) int64 {
	rest := t % step
	if rest < 0 {
		rest += step
	}
	return t - rest
}

func appendTimestamp(dst []byte, micros int64, separator byte) []byte {
	return appendTimeOfDay(append(appendDate(dst, micros), separator), micros-FloorTo(micros, Day))
}

func appendDate(dst []byte, micros int64) []byte {
	year, month, day := time.UnixMicro(micros).UTC().Date()
	return appendPair(appendPair(appendPadded(dst, int64(year), 4), '-', int64(month)), '-', int64(day))
}

func appendTimeOfDay(dst []byte, micros int64) []byte {
	dst = appendPair(appendPair(appendPadded(dst, micros/Hour, 2), ':', micros/Minute%60), ':', micros/Second%60)
	return appendFraction(dst, uint64(micros-FloorTo(micros, Second)), 6)
}

func appendPair(dst []byte, separator byte, n int64) []byte {
	return append(dst, separator, '0'+byte(n)/10, '0'+byte(n)%10)
}

func appendPadded(dst []byte, n int64, width int) []byte {
	for limit := int64(10); width > 1; width, limit = width-1, limit*10 {
		if n >= 0 && n < limit {
			dst = append(dst, '0')
		}
	}
	return AppendInt(dst, n)
}

var (
	errTimestamp = errors.New("write it as 2024-03-31 or 2024-03-31 09:30:00.250+01:00")
	errTimeOfDay = errors.New("write it as 09:30 or 09:30:00.250")
)

func parseTemporal(t Type, text string) (int64, error) {
	local, offset, _, ok := ParseTimestamp(text)
	switch {
	case t == Time && ok:
		return local - FloorTo(local, Day), nil
	case t == Time:
		s := timeScanner{rest: text}
		micros := s.timeOfDay()
		if s.offset(); s.bad || s.rest != "" {
			return 0, errTimeOfDay
		}
		return micros, nil
	case !ok:
		return 0, errTimestamp
	case t == Date:
		return FloorTo(local, Day), nil
	}
	return local - offset, nil
}

// ParseTimestamp reads a date with an optional time, after T or a space, and an
// optional offset. It returns the time as written, the offset to subtract from it
// for UTC, and whether the text had one.
func ParseTimestamp(text string) (local, offset int64, zoned, ok bool) {
	s := timeScanner{rest: text}
	year := s.digits(4, 4, 9999)
	s.expect('-')
	month := s.digits(1, 2, 12)
	s.expect('-')
	day := s.digits(1, 2, 31)
	midnight := time.Date(int(year), time.Month(month), int(day), 0, 0, 0, 0, time.UTC)
	if s.bad || month == 0 || int64(midnight.Day()) != day {
		return 0, 0, false, false
	}
	local = midnight.UnixMicro()
	if len(s.rest) > 1 && isDigit(s.rest[1]) && (s.accept('T') || s.accept(' ') || s.accept('t')) {
		local += s.timeOfDay()
	}
	offset, zoned = s.offset()
	return local, offset, zoned, !s.bad && s.rest == ""
}

// timeScanner reads the parts of a time. After a fault it stays bad.
type timeScanner struct {
	rest string
	bad  bool
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func (s *timeScanner) accept(c byte) bool {
	if s.rest == "" || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *timeScanner) expect(c byte) { s.bad = !s.accept(c) || s.bad }

func (s *timeScanner) digits(fewest, most int, limit int64) int64 {
	var n int64
	i := 0
	for ; i < most && i < len(s.rest) && isDigit(s.rest[i]); i++ {
		n = 10*n + int64(s.rest[i]-'0')
	}
	s.rest, s.bad = s.rest[i:], s.bad || i < fewest || n > limit
	return n
}

func (s *timeScanner) timeOfDay() int64 {
	micros := s.digits(1, 2, 24)*Hour + s.afterHours()
	s.bad = s.bad || micros > Day
	return micros
}

// afterHours reads :MM[:SS[.fraction]]. Digits past the microsecond are dropped.
func (s *timeScanner) afterHours() int64 {
	s.expect(':')
	micros := s.digits(1, 2, 59) * Minute
	if !s.accept(':') {
		return micros
	}
	micros += s.digits(1, 2, 60) * Second
	if s.accept('.') || s.accept(',') {
		for unit := Second / 10; s.rest != "" && isDigit(s.rest[0]); unit /= 10 {
			micros += int64(s.rest[0]-'0') * unit
			s.rest = s.rest[1:]
		}
	}
	return micros
}

func (s *timeScanner) offset() (micros int64, found bool) {
	s.accept(' ')
	if strings.EqualFold(s.rest, "Z") || strings.EqualFold(s.rest, "UTC") || strings.EqualFold(s.rest, "GMT") {
		s.rest = ""
		return 0, true
	}
	sign := int64(1)
	if s.accept('-') {
		sign = -1
	} else if !s.accept('+') {
		return 0, false
	}
	micros = s.digits(1, 2, 18) * Hour
	for _, unit := range [...]int64{Minute, Second} {
		if s.rest != "" {
			s.accept(':')
			micros += s.digits(2, 2, 59) * unit
		}
	}
	return sign * micros, true
}
