package format

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
)

func (s *spelling) temporal(t column.Type, text string) (column.Value, error) {
	if t == column.Time {
		return column.Parse(t, text)
	}
	isCompactDate := t == column.Date && len(text) == len("20060102") && allDigits(text)
	if isCount(text) && !isCompactDate {
		return s.counted(t, text)
	}
	parsed, err := calendar.ParseDateTime(text, s.dates)
	switch {
	case errors.Is(err, calendar.ErrDateOrder):
		return column.Value{}, fmt.Errorf("%q is %w: set the option dates=dmy, dates=mdy or dates=ymd", text, ErrAmbiguous)
	case err != nil:
		return column.Value{}, column.ParseError(t, text, err)
	case t == column.Date:
		return column.Value{Type: t, Word: calendar.FloorTo(parsed.Wall, calendar.Day)}, nil
	}
	return column.TimestampValue(parsed.In(s.zone)), nil
}

func isCount(text string) bool {
	whole, fraction, hasPoint := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	return allDigits(whole) && (!hasPoint || allDigits(fraction))
}

// counted reads a time that is written as a number.
func (s *spelling) counted(t column.Type, text string) (column.Value, error) {
	micros := epochMicros(text, cmp.Or(s.epoch, time.Millisecond))
	switch whole, _, hasPoint := strings.Cut(text, "."); {
	case s.epoch == 0 && len(whole) == len("45000") && (hasPoint || t == column.Date):
		return column.Value{}, fmt.Errorf("%.80q is %w: set the option epoch=excel for a spreadsheet's days, or epoch=ms",
			text, ErrAmbiguous)
	case s.epoch == spreadsheetDay && micros <= calendar.LastInstant:
		const origin = -25569 * calendar.Day
		if micros = calendar.FloorTo(origin+micros+calendar.Millisecond/2, calendar.Millisecond); t != column.Date {
			micros = s.zone.Instant(micros)
		}
	}
	if micros < calendar.FirstInstant || micros > calendar.LastInstant {
		return column.Value{}, fmt.Errorf("%.80q is %w for type %s; state its unit with the option epoch=s, ms, us or ns",
			text, column.ErrRange, t)
	}
	if t == column.Date {
		micros = calendar.FloorTo(micros, calendar.Day)
	}
	return column.Value{Type: t, Word: micros}, nil
}

// epochMicros reads a count of units, with or without a fraction, exactly. One
// too large comes back past calendar.LastInstant.
func epochMicros(text string, unit time.Duration) (micros int64) {
	size, negative := strings.CutPrefix(text, "-")
	whole, fraction, _ := strings.Cut(size, ".")
	n, err := strconv.ParseInt(whole, 10, 64)
	scale := unit.Microseconds()
	switch {
	case err != nil || scale > 0 && n > calendar.LastInstant/scale:
		return calendar.LastInstant + 1
	case scale == 0:
		micros = n / 1000
	default:
		micros = n * scale
	}
	for i := 0; i < len(fraction) && scale > 1; i++ {
		scale /= 10
		micros += int64(fraction[i]-'0') * scale
	}
	if negative {
		micros = -micros
	}
	return micros
}
