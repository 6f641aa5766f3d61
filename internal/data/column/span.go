package column

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Span is the value of an Interval. Months and days stay apart from the rest,
// since their length depends on where they are added.
type Span struct{ Months, Days, Micros int64 }

// Pack returns the text that holds the span in a vector.
func (s Span) Pack() string { return string(s.AppendPacked(make([]byte, 0, 32))) }

// AppendPacked appends what Pack returns.
func (s Span) AppendPacked(dst []byte) []byte {
	e := Encoder{buf: dst}
	e.Int(s.Months)
	e.Int(s.Days)
	e.Int(s.Micros)
	return e.buf
}

// UnpackSpan is the reverse of Pack.
func UnpackSpan(text string) Span {
	d := cellReader(text)
	return Span{Months: d.Int(), Days: d.Int(), Micros: d.Int()}
}

// Length returns the span in microseconds, with months of 30 days.
func (s Span) Length() int64 { return (30*s.Months+s.Days)*Day + s.Micros }

func (s Span) appendText(dst []byte) []byte {
	start, afterNegative := len(dst), false
	begin := func(n int64) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if afterNegative && n > 0 {
			dst = append(dst, '+')
		}
		afterNegative = n < 0
	}
	for i, n := range [...]int64{s.Months / 12, s.Months % 12, s.Days} {
		if n == 0 {
			continue
		}
		begin(n)
		dst = append(strconv.AppendInt(dst, n, 10), [...]string{" year", " mon", " day"}[i]...)
		if n != 1 {
			dst = append(dst, 's')
		}
	}
	if s.Micros != 0 || len(dst) == start {
		if begin(s.Micros); s.Micros < 0 {
			dst = append(dst, '-')
		}
		dst = appendTimeOfDay(dst, max(s.Micros, -s.Micros))
	}
	return dst
}

var errSpan = errors.New("write it as 5 minutes, 1 day 02:30:00 or PT5M")

// ParseSpan reads an interval such as "1 hour 30 min", "2 days 03:00:00" or "P1DT2H".
func ParseSpan(text string) (Span, error) {
	rest, ago := strings.CutSuffix(strings.TrimPrefix(strings.ToLower(text), "@"), " ago")
	rest, inISODate := strings.CutPrefix(strings.TrimSpace(rest), "p")
	if rest == "" {
		return Span{}, errSpan
	}
	var span Span
	for ; rest != ""; rest = strings.TrimLeft(rest, " ,") {
		if inISODate && rest[0] == 't' {
			rest, inISODate = rest[1:], false
		}
		var number, name string
		number, rest = cutAny(rest, "+-.0123456789")
		amount, err := strconv.ParseFloat(number, 64)
		if err != nil {
			return Span{}, errSpan
		}
		unit := Span{Micros: Hour}
		var known bool
		if strings.HasPrefix(rest, ":") {
			s := timeScanner{rest: rest}
			span.Micros += int64(math.Copysign(float64(s.afterHours()), amount))
			rest, known = s.rest, !s.bad
		} else {
			name, rest = cutAny(strings.TrimLeft(rest, " "), "abcdefghijklmnopqrstuvwxyz")
			if inISODate && len(name) == 2 && name[1] == 't' {
				name, rest = name[:1], "t"+rest
			}
			if inISODate && name == "m" {
				name = "month"
			}
			unit, known = SpanUnit(name)
		}
		if !known {
			return Span{}, errSpan
		}
		if math.Abs(amount*float64(unit.Length()))+math.Abs(float64(span.Length())) >= math.MaxInt64 {
			return Span{}, strconv.ErrRange
		}
		span = span.Add(unit.Times(amount))
	}
	if ago {
		span = span.Times(-1)
	}
	return span, nil
}

func cutAny(text, chars string) (head, rest string) {
	rest = strings.TrimLeft(text, chars)
	return text[:len(text)-len(rest)], rest
}

// SpanUnit returns the span of a unit's lower-case name. No name means seconds.
func SpanUnit(name string) (Span, bool) {
	if len(name) > 2 {
		name = strings.TrimSuffix(name, "s")
	}
	switch name {
	case "us", "usec", "microsec", "microsecond":
		return Span{Micros: 1}, true
	case "ms", "msec", "millisec", "millisecond":
		return Span{Micros: Millisecond}, true
	case "", "s", "sec", "second":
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
	case "y", "yr", "year":
		return Span{Months: 12}, true
	}
	return Span{}, false
}

// Add returns the sum of two spans.
func (s Span) Add(other Span) Span {
	return Span{s.Months + other.Months, s.Days + other.Days, s.Micros + other.Micros}
}

// Times scales a span. Fractions of a month become days, and of a day microseconds.
func (s Span) Times(factor float64) Span {
	months, monthPart := math.Modf(float64(s.Months) * factor)
	days, dayPart := math.Modf(float64(s.Days)*factor + math.Round(30e6*monthPart)/1e6)
	return Span{int64(months), int64(days), int64(math.Round(float64(s.Micros)*factor + dayPart*float64(Day)))}
}
