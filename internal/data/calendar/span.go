package calendar

import (
	"encoding/binary"
	"math"
)

// Span is the value of an interval. Months and days stay apart from the rest,
// since their length depends on where they are added.
type Span struct{ Months, Days, Micros int64 }

// Length returns the span in microseconds, with months of 30 days.
func (s Span) Length() int64 { return (30*s.Months+s.Days)*Day + s.Micros }

// Add returns the sum of two spans.
func (s Span) Add(other Span) Span {
	return Span{s.Months + other.Months, s.Days + other.Days, s.Micros + other.Micros}
}

// Times scales a span. Fractions of a month become days, and of a day microseconds.
func (s Span) Times(factor float64) Span {
	months, monthPart := math.Modf(float64(s.Months) * factor)
	days, dayPart := math.Modf(float64(s.Days)*factor + math.Round(30e6*monthPart)/1e6)
	micros := math.Round(float64(s.Micros)*factor + dayPart*float64(Day))
	return Span{int64(months), int64(days), int64(micros)}
}

// AddTo returns a wall time moved by the span, the months first.
func (s Span) AddTo(wall int64) int64 {
	if s.Months != 0 {
		wall = AddMonths(wall, s.Months)
	}
	return wall + s.Days*Day + s.Micros
}

// Pack returns the text that holds the span in a column: its three numbers as varints.
func (s Span) Pack() string { return string(s.AppendPacked(make([]byte, 0, 32))) }

// AppendPacked appends what Pack returns.
func (s Span) AppendPacked(dst []byte) []byte {
	dst = binary.AppendVarint(dst, s.Months)
	dst = binary.AppendVarint(dst, s.Days)
	return binary.AppendVarint(dst, s.Micros)
}

// UnpackSpan is the reverse of Pack. What is missing from the text is zero.
func UnpackSpan(text string) Span {
	var parts [3]int64
	rest := []byte(text)
	for i := range parts {
		n, size := binary.Varint(rest)
		if size <= 0 {
			break
		}
		parts[i] = n
		rest = rest[size:]
	}
	return Span{Months: parts[0], Days: parts[1], Micros: parts[2]}
}
