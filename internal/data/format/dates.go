package format

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/freshet-sql/freshet/internal/data/column"
)

var errNoDate = errors.New("not a date")

func (s *spelling) temporal(t column.Type, text string) (column.Value, error) {
	if t == column.Time {
		return column.Parse(t, twentyFourHours(text))
	}
	local, offset, zoned, ok := column.ParseTimestamp(text)
	if !ok {
		if isCount(text) && (t != column.Date || len(text) != len("20060102") || !allDigits(text)) {
			return s.counted(t, text)
		}
		iso, err := readDate(text, s.dates)
		if errors.Is(err, ErrAmbiguous) {
			return column.Value{}, err
		}
		if local, offset, zoned, ok = column.ParseTimestamp(iso); !ok {
			return column.Parse(t, text) // for its error
		}
	}
	switch {
	case t == column.Date:
		return column.Value{Type: t, Word: column.FloorTo(local, column.Day)}, nil
	case zoned:
		return column.TimestampValue(local - offset), nil
	}
	return column.TimestampValue(s.fromLocal(local)), nil
}

// fromLocal returns the instant at which the clocks of the stated zone show a time.
func (s *spelling) fromLocal(local int64) int64 {
	if s.zone == nil {
		return local
	}
	t := time.UnixMicro(local).UTC()
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), s.zone).UnixMicro()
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
	case s.epoch == spreadsheetDay && micros <= column.LastInstant:
		const origin = -25569 * column.Day
		if micros = column.FloorTo(origin+micros+column.Millisecond/2, column.Millisecond); t != column.Date {
			micros = s.fromLocal(micros)
		}
	}
	if micros < column.FirstInstant || micros > column.LastInstant {
		return column.Value{}, fmt.Errorf("%.80q is %w for type %s; state its unit with the option epoch=s, ms, us or ns",
			text, column.ErrRange, t)
	}
	if t == column.Date {
		micros = column.FloorTo(micros, column.Day)
	}
	return column.Value{Type: t, Word: micros}, nil
}

// epochMicros reads a count of units, with or without a fraction, exactly. One
// too large comes back past column.LastInstant.
func epochMicros(text string, unit time.Duration) (micros int64) {
	size, negative := strings.CutPrefix(text, "-")
	whole, fraction, _ := strings.Cut(size, ".")
	n, err := strconv.ParseInt(whole, 10, 64)
	scale := unit.Microseconds()
	switch {
	case err != nil || scale > 0 && n > column.LastInstant/scale:
		return column.LastInstant + 1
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

// readDate rewrites a date and time like "Mar 4, 2024 9:30 PM" or 04.03.2024 in
// the ISO form.
func readDate(text string, order DateOrder) (iso string, err error) {
	const longest = 80
	if len(text) > longest {
		return "", errNoDate
	}
	date, clock := cutClock(text)
	parts := strings.FieldsFunc(date, func(r rune) bool { return strings.ContainsRune("/-., ", r) })
	if len(parts) > 0 && nameIndex(weekdays, parts[0]) > 0 {
		parts = parts[1:]
	}
	if at := strings.LastIndexByte(clock, ' '); len(parts) == 2 && at > 0 { // Mon Mar 4 09:30:00 2024
		parts, clock = append(parts, clock[at+1:]), clock[:at]
	}
	if len(parts) == 1 && len(parts[0]) == len("20060102") {
		parts = []string{parts[0][:4], parts[0][4:6], parts[0][6:]}
	}
	if len(parts) != 3 {
		return "", errNoDate
	}
	if order == UnknownOrder && strings.Count(date, ".") == 2 && len(parts[2]) == 4 {
		order = DayFirst // no country writes the month first with points
	}
	if iso, err = arrange(parts, order); errors.Is(err, ErrAmbiguous) {
		return "", fmt.Errorf("%q is %w: set the option dates=dmy, dates=mdy or dates=ymd", text, err)
	}
	if err == nil && clock != "" {
		iso += " " + twentyFourHours(clock)
	}
	return iso, err
}

// cutClock splits text before its time of day.
func cutClock(text string) (date, clock string) {
	if len(text) >= len("20060102T150405") && text[8] == 'T' && allDigits(text[9:15]) {
		return text[:8], text[9:11] + ":" + text[11:13] + ":" + text[13:]
	}
	colon := strings.IndexByte(text, ':')
	if colon < 0 {
		return text, ""
	}
	date = strings.TrimRightFunc(text[:colon], unicode.IsDigit)
	if colon-len(date) == len("2006") { // 04/Mar/2024:09:30:00
		return text[:colon], text[colon+1:]
	}
	return strings.TrimSuffix(strings.TrimSuffix(date, "T"), " at "), text[len(date):]
}

// arrange returns the three parts of a date as year-month-day.
func arrange(parts []string, order DateOrder) (string, error) {
	switch {
	case len(parts[0]) == 4 && allDigits(parts[0]):
		order = YearFirst
	case nameIndex(months, parts[0]) > 0:
		order = MonthFirst
	case nameIndex(months, parts[1]) > 0 && order != YearFirst:
		order = DayFirst
	}
	readings := [...]string{
		DayFirst:   isoDate(parts[2], parts[1], parts[0]),
		MonthFirst: isoDate(parts[2], parts[0], parts[1]),
		YearFirst:  isoDate(parts[0], parts[1], parts[2]),
	}
	iso := readings[order]
	if order == UnknownOrder {
		for _, reading := range readings {
			if reading != "" && iso != "" && reading != iso {
				return "", ErrAmbiguous
			} else if reading != "" {
				iso = reading
			}
		}
	}
	if iso == "" {
		return "", errNoDate
	}
	return iso, nil
}

// isoDate returns "" if there is no such day.
func isoDate(year, month, day string) string {
	if n := nameIndex(months, month); n > 0 {
		month = strconv.Itoa(n)
	}
	for _, ending := range [...]string{"st", "nd", "rd", "th"} {
		day = strings.TrimSuffix(day, ending)
	}
	switch { // the rule of POSIX
	case len(year) == 2 && year < "69":
		year = "20" + year
	case len(year) == 2:
		year = "19" + year
	}
	iso := year + "-" + month + "-" + day
	if _, _, _, ok := column.ParseTimestamp(iso); !ok || !allDigits(day) {
		return ""
	}
	return iso
}

var (
	months   = strings.Fields("january february march april may june july august september october november december")
	weekdays = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
)

// nameIndex returns the place, from 1, of the name that word abbreviates, or 0.
func nameIndex(names []string, word string) int {
	for i, name := range names {
		if len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			return i + 1
		}
	}
	return 0
}

// twentyFourHours rewrites 9:30 PM as 21:30, and leaves other text alone.
func twentyFourHours(clock string) string {
	at := strings.IndexAny(clock, "AaPp")
	if at < 0 || !strings.EqualFold(clock[at+1:min(at+2, len(clock))], "m") {
		return clock
	}
	hours, rest, _ := strings.Cut(strings.TrimSpace(clock[:at]), ":")
	hour, err := strconv.Atoi(hours)
	if err != nil || hour < 1 || hour > 12 {
		return clock
	}
	if hour %= 12; clock[at]|0x20 == 'p' {
		hour += 12
	}
	return strconv.Itoa(hour) + ":" + rest + clock[at+2:]
}
