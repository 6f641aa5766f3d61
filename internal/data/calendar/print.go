package calendar

import (
	"bytes"
	"cmp"
	"strconv"
	"time"
)

// AppendDate appends the date of t, as in 2024-03-31.
func AppendDate(dst []byte, t int64) []byte {
	year, month, day := time.UnixMicro(t).UTC().Date()
	if year >= 0 && year <= 9999 {
		dst = appendPair(dst, int64(year/100))
		dst = appendPair(dst, int64(year%100))
	} else {
		dst = strconv.AppendInt(dst, int64(year), 10)
	}
	dst = appendPair(append(dst, '-'), int64(month))
	return appendPair(append(dst, '-'), int64(day))
}

// AppendTimeOfDay appends a time as in 09:30:00.25. It may have more than 24 hours.
func AppendTimeOfDay(dst []byte, micros int64) []byte {
	if hours := micros / Hour; hours >= 0 && hours <= 99 {
		dst = appendPair(dst, hours)
	} else {
		dst = strconv.AppendInt(dst, hours, 10)
	}
	dst = appendPair(append(dst, ':'), micros/Minute%60)
	dst = appendPair(append(dst, ':'), micros/Second%60)
	fraction := micros - FloorTo(micros, Second)
	if fraction == 0 {
		return dst
	}
	dst = appendPair(append(dst, '.'), fraction/10000)
	dst = appendPair(dst, fraction/100%100)
	dst = appendPair(dst, fraction%100)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// AppendNanos adds the nanoseconds past a microsecond to the time of day that dst ends in.
func AppendNanos(dst []byte, micros, nanos int64) []byte {
	if nanos == 0 {
		return dst
	}
	const microDigits = 6
	if micros%Second == 0 {
		dst = append(dst, '.')
	}
	for len(dst)-bytes.LastIndexByte(dst, '.') <= microDigits {
		dst = append(dst, '0')
	}
	dst = appendPair(append(dst, '0'+byte(nanos/100)), nanos%100)
	return bytes.TrimRight(dst, "0")
}

// AppendWall appends a date, a separator and a time of day.
func AppendWall(dst []byte, wall int64, separator byte) []byte {
	dst = append(AppendDate(dst, wall), separator)
	return AppendTimeOfDay(dst, SinceMidnight(wall))
}

// AppendTimestamp appends an instant as PostgreSQL shows it in a zone: 2024-03-31 09:30:00+05:30.
func AppendTimestamp(dst []byte, instant int64, zone Zone) []byte {
	offset := zone.Offset(instant)
	return AppendOffset(AppendWall(dst, instant+offset, ' '), offset)
}

// AppendOffset appends an offset from UTC, as in +01 or -03:30.
func AppendOffset(dst []byte, offset int64) []byte {
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	dst = appendPair(append(dst, sign), offset/Hour)
	if offset%Hour != 0 {
		dst = appendPair(append(dst, ':'), offset/Minute%60)
	}
	if offset%Minute != 0 {
		dst = appendPair(append(dst, ':'), offset/Second%60)
	}
	return dst
}

func appendPair(dst []byte, n int64) []byte { return append(dst, '0'+byte(n)/10, '0'+byte(n)%10) }

// String returns what AppendText appends.
func (s Span) String() string { return string(s.AppendText(nil)) }

// AppendText appends the span as PostgreSQL prints it: 1 year -2 mons +3 days 04:05:06.
func (s Span) AppendText(dst []byte) []byte {
	start := len(dst)
	afterNegative := false
	beginPart := func(n int64) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if afterNegative && n > 0 {
			dst = append(dst, '+')
		}
		afterNegative = n < 0
	}
	unitNames := [...]string{" year", " mon", " day"}
	for i, n := range [...]int64{s.Months / 12, s.Months % 12, s.Days} {
		if n == 0 {
			continue
		}
		beginPart(n)
		dst = strconv.AppendInt(dst, n, 10)
		dst = append(dst, unitNames[i]...)
		if n != 1 {
			dst = append(dst, 's')
		}
	}
	if s.Micros == 0 && s.Nanos == 0 && len(dst) > start {
		return dst
	}
	beginPart(cmp.Or(s.Micros, s.Nanos))
	if s.Micros < 0 {
		dst = append(dst, '-')
		s = s.Neg()
	}
	return AppendNanos(AppendTimeOfDay(dst, s.Micros), s.Micros, s.Nanos)
}
