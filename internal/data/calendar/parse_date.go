package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// DateOrder says how to read 01/02/03.
type DateOrder uint8

// The orders of a date's parts.
const (
	UnknownOrder DateOrder = iota
	DayFirst
	MonthFirst
	YearFirst
)

// ErrDateOrder is the error for a date that is another day in another order.
var ErrDateOrder = errors.New("the order of day, month and year is not known")

// ErrAbbreviation is wrapped by the error for a time that ends in one that its zone does not have.
var ErrAbbreviation = errors.New("an abbreviation, which does not tell its zone")

var (
	errDateTime  = errors.New("write it as 2024-03-31 or 2024-03-31 09:30:00.250+01:00")
	errTimeOfDay = errors.New("write it as 09:30 or 09:30:00.250")
)

// ParseDateTime reads a date with an optional time and zone, as ISO 8601 has it or
// as people write it: "Mar 4, 2024 9:30 PM", 04.03.2024, 20240304T093000. The order
// counts only where neither a month's name nor a leading year of four digits shows it.
// An abbreviation of a zone has its common meaning.
func ParseDateTime(text string, order DateOrder) (DateTime, error) {
	return parseDateTime(text, order, func(abbreviation string, _ int64) (int64, bool) { return commonOffset(abbreviation) })
}

// ParseDateTimeIn is ParseDateTime for a text in which an abbreviation, such as EST, must be one of the given zone.
func ParseDateTimeIn(text string, order DateOrder, zone Zone) (DateTime, error) {
	return parseDateTime(text, order, zone.offsetCalled)
}

// abbreviationReader returns the offset that an abbreviation stands for after a wall time.
type abbreviationReader func(abbreviation string, wall int64) (int64, bool)

func parseDateTime(text string, order DateOrder, offsetCalled abbreviationReader) (DateTime, error) {
	if parsed, ok := ParseISO(text); ok {
		return parsed, nil
	}
	if strings.EqualFold(text, "epoch") {
		return DateTime{HasOffset: true}, nil
	}
	const longest = 80
	if len(text) > longest {
		return DateTime{}, errDateTime
	}
	date, clock := cutClock(text)
	parts, clock := dateParts(date, clock)
	if len(parts) != 3 {
		return DateTime{}, errDateTime
	}
	if order == UnknownOrder && strings.Count(date, ".") == 2 && len(parts[2]) == len("2006") {
		order = DayFirst // no country writes the month first with points
	}
	midnight, err := arrange([3]string(parts), order)
	if err != nil || clock == "" {
		return DateTime{Wall: midnight}, err
	}
	timeOfDay, written, ok := parseClock(clock)
	if !ok {
		return DateTime{}, errDateTime
	}
	parsed, ok := withZone(midnight+timeOfDay.Wall, written, offsetCalled)
	parsed.Nanos = timeOfDay.Nanos
	switch {
	case ok:
		return parsed, nil
	case isAbbreviation(written):
		return DateTime{}, fmt.Errorf("%s is %w", written, ErrAbbreviation)
	}
	return DateTime{}, errDateTime
}

// ParseTimeOfDay reads a time such as 09:30:00.25 or 9:30 PM, or takes it from an ISO
// timestamp. An offset is ignored.
func ParseTimeOfDay(text string) (DateTime, error) {
	if parsed, ok := ParseISO(text); ok {
		return DateTime{Wall: SinceMidnight(parsed.Wall), Nanos: parsed.Nanos}, nil
	}
	timeOfDay, zone, ok := parseClock(text)
	if _, isOffset := ParseOffset(zone); !ok || zone != "" && !isOffset {
		return DateTime{}, errTimeOfDay
	}
	return timeOfDay, nil
}

// parseClock reads a time of day, and returns the text after it, which may be its zone.
func parseClock(text string) (timeOfDay DateTime, zone string, ok bool) {
	s := scanner{rest: twentyFourHours(text)}
	timeOfDay.Wall = s.timeOfDay()
	timeOfDay.Nanos = s.nanos
	return timeOfDay, strings.TrimPrefix(s.rest, " "), !s.bad
}

// withZone joins a wall time and the zone that was written after it: none, an offset, a name,
// or an abbreviation. After an offset, a name or an abbreviation adds nothing.
func withZone(wall int64, written string, offsetCalled abbreviationReader) (DateTime, bool) {
	if written == "" {
		return DateTime{Wall: wall}, true
	}
	if name, inBrackets := strings.CutSuffix(written, "]"); inBrackets { // +01:00[Europe/Berlin]
		offset, name, _ := strings.Cut(name, "[")
		written = cmp.Or(offset, name)
	}
	if offset, abbreviation, _ := strings.Cut(written, " "); isAbbreviation(abbreviation) && strings.IndexAny(offset, "+-") == 0 {
		written = offset
	}
	if offset, ok := ParseOffset(written); ok {
		return DateTime{Wall: wall, Offset: offset, HasOffset: true}, true
	}
	if !strings.Contains(written, "/") {
		offset, ok := offsetCalled(written, wall)
		return DateTime{Wall: wall, Offset: offset, HasOffset: true}, ok
	}
	zone, err := ParseZone(written)
	return DateTime{Wall: wall, Offset: wall - zone.Instant(wall), HasOffset: true}, err == nil
}

func isAbbreviation(text string) bool {
	return len(text) >= 3 && len(text) <= 5 && strings.TrimFunc(text, unicode.IsUpper) == ""
}

// cutClock splits text before its time of day.
func cutClock(text string) (date, clock string) {
	if len(text) >= len("20060102T150405") && strings.IndexByte("T _-", text[8]) >= 0 && allDigits(text[:8]) && allDigits(text[9:15]) {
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

// dateParts splits a date into day, month and year, in the order written, and returns
// the clock without a year that stood after it.
func dateParts(date, clock string) ([]string, string) {
	parts := strings.FieldsFunc(date, func(r rune) bool { return strings.ContainsRune("/-., ", r) })
	if len(parts) > 0 && nameIndex(dayNames, parts[0]) > 0 {
		parts = parts[1:]
	}
	if space := strings.LastIndexByte(clock, ' '); len(parts) == 2 && space > 0 { // Mon Mar 4 09:30:00 2024
		return append(parts, clock[space+1:]), clock[:space]
	}
	if len(parts) == 1 && len(parts[0]) == len("20060102") {
		return []string{parts[0][:4], parts[0][4:6], parts[0][6:]}, clock
	}
	return parts, clock
}

// arrange returns the midnight of the one day that three parts can mean.
func arrange(parts [3]string, order DateOrder) (int64, error) {
	switch {
	case len(parts[0]) == len("2006") && allDigits(parts[0]):
		order = YearFirst
	case nameIndex(monthNames, parts[0]) > 0:
		order = MonthFirst
	case nameIndex(monthNames, parts[1]) > 0 && order != YearFirst:
		order = DayFirst
	}
	var found bool
	var midnight int64
	for _, reading := range [...]struct {
		order            DateOrder
		year, month, day string
	}{
		{DayFirst, parts[2], parts[1], parts[0]},
		{MonthFirst, parts[2], parts[0], parts[1]},
		{YearFirst, parts[0], parts[1], parts[2]},
	} {
		if order != UnknownOrder && order != reading.order {
			continue
		}
		day, ok := midnightOfParts(reading.year, reading.month, reading.day)
		if !ok {
			continue
		}
		if found && day != midnight {
			return 0, ErrDateOrder
		}
		found = true
		midnight = day
	}
	if !found {
		return 0, errDateTime
	}
	return midnight, nil
}

func midnightOfParts(yearText, monthText, dayText string) (int64, bool) {
	year := number(yearText, len("2006"))
	switch {
	case year < 0 || len(yearText)%2 != 0:
		return 0, false
	case len(yearText) == len("06"):
		year = fullYear(year)
	}
	month := int64(nameIndex(monthNames, monthText))
	if month == 0 {
		month = number(monthText, 2)
	}
	for _, ending := range [...]string{"st", "nd", "rd", "th"} {
		dayText = strings.TrimSuffix(dayText, ending)
	}
	return Midnight(year, month, number(dayText, 2))
}

// fullYear completes a year of two digits by the rule of POSIX.
func fullYear(year int64) int64 {
	if year < 69 {
		return 2000 + year
	}
	return 1900 + year
}

// number returns the value of a text of at most so many digits, or -1.
func number(text string, most int) int64 {
	s := scanner{rest: text}
	n := s.digits(1, most, 9999)
	if !s.done() {
		return -1
	}
	return n
}

func allDigits(text string) bool { return text != "" && strings.Trim(text, decimalDigits) == "" }

const decimalDigits = "0123456789"

// nameIndex returns the place of the name that word abbreviates, or 0.
func nameIndex(names []string, word string) int {
	for i, name := range names {
		if len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			return i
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
	if strings.Contains(clock[at:], "/") && isLetter(clock[at+2]) { // America/Lima
		return clock
	}
	hours, rest, _ := strings.Cut(strings.TrimSpace(clock[:at]), ":")
	hour, err := strconv.Atoi(hours)
	if err != nil || hour < 1 || hour > 12 {
		return clock
	}
	hour %= 12
	if strings.EqualFold(clock[at:at+1], "p") {
		hour += 12
	}
	return strconv.Itoa(hour) + ":" + rest + clock[at+2:]
}
