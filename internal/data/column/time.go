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
	switch {
	case t == Time:
	case strings.EqualFold(text, "epoch"):
		return 0, nil
	case len(text) == len("20060102") && strings.Trim(text, "0123456789") == "":
		text = text[:4] + "-" + text[4:6] + "-" + text[6:]
	}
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
	s := timeScanner{}
	if local, ok = parseFullTimestamp(text); ok {
		s.rest = text[len(fullTimestamp):]
		local += s.fraction()
	} else {
		s.rest = text
		local = s.date()
		if len(s.rest) > 1 && isDigit(s.rest[1]) && (s.accept('T') || s.accept(' ') || s.accept('t')) {
			local += s.timeOfDay()
		}
	}
	if s.rest != "" {
		offset, zoned = s.offset()
	}
	return local, offset, zoned, !s.bad && s.rest == ""
}

const fullTimestamp = "2006-01-02 15:04:05"

// parseFullTimestamp is the short cut for a text that starts as nearly all do.
func parseFullTimestamp(text string) (micros int64, ok bool) {
	if len(text) < len(fullTimestamp) || text[4] != '-' || text[7] != '-' ||
		text[10] != ' ' && text[10] != 'T' || text[13] != ':' || text[16] != ':' {
		return 0, false
	}
	var greatest byte
	pair := func(at int) int64 {
		tens, ones := text[at]-'0', text[at+1]-'0'
		greatest = max(greatest, tens, ones)
		return 10*int64(tens) + int64(ones)
	}
	year, month, day, hour, minute, second := 100*pair(0)+pair(2), pair(5), pair(8), pair(11), pair(14), pair(17)
	micros, ok = midnight(year, month, day)
	return micros + hour*Hour + minute*Minute + second*Second, ok && greatest <= 9 && hour < 24 && minute < 60 && second < 60
}

// midnight returns the start of a day of the years from 0 on, and whether there is such a day.
func midnight(year, month, day int64) (micros int64, ok bool) {
	longest := 30 + (month+month>>3)&1
	if month == 2 {
		longest = 28 + BoolWord(year%4 == 0 && (year%100 != 0 || year%400 == 0))
	}
	// In years that start in March the leap day comes last. 400 more keep them above zero.
	const epochDay = 865565
	years, months := uint32(year+400-BoolWord(month < 3)), uint32(month+9)%12
	days := int64(365*years+years/4-years/100+years/400+(153*months+2)/5) + day - 1 - epochDay
	return days * Day, month >= 1 && month <= 12 && day >= 1 && day <= longest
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

func (s *timeScanner) date() int64 {
	year := s.digits(4, 4, 9999)
	s.expect('-')
	month := s.digits(1, 2, 12)
	s.expect('-')
	micros, ok := midnight(year, month, s.digits(1, 2, 31))
	s.bad = s.bad || !ok
	return micros
}

func (s *timeScanner) timeOfDay() int64 {
	micros := s.digits(1, 2, 24)*Hour + s.afterHours()
	s.bad = s.bad || micros > Day
	return micros
}

// afterHours reads :MM[:SS[.fraction]].
func (s *timeScanner) afterHours() int64 {
	s.expect(':')
	micros := s.digits(1, 2, 59) * Minute
	if !s.accept(':') {
		return micros
	}
	micros += s.digits(1, 2, 60) * Second
	return micros + s.fraction()
}

// fraction reads the part of a second, if any. Digits past the microsecond are dropped.
func (s *timeScanner) fraction() (micros int64) {
	if !s.accept('.') && !s.accept(',') {
		return 0
	}
	rest, n := s.rest, 0
	for ; n < len(rest) && isDigit(rest[n]); n++ {
		if n < 6 {
			micros += int64(rest[n]-'0') * int64(powersOfTen[5-n])
		}
	}
	s.rest = rest[n:]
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
