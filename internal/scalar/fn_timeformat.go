package scalar

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/sql"
)

// layout is a format of times, in PostgreSQL's letters (YYYY-MM-DD) or Java's (yyyy-MM-dd).
type (
	layout     []layoutItem
	javaLayout layout
)

// layoutItem is a literal text, a number or a name.
type layoutItem struct {
	text   string
	part   *timePart
	width  int // of a number; the most characters of a name, or 0
	padded bool
	recase func(string) string
}

// readTime collects what a text says about a time.
type readTime struct {
	year, month, day, dayOfYear, micros, offset int64
	hour, afternoon                             int64
}

type timePart struct {
	get   func(t timestamp) int64
	set   func(r *readTime, n int64) // nil if reading ignores it
	limit int64                      // of a number that is read
	names []string                   // by value
	scale int64                      // for a fraction of a second, the microseconds in its last digit
}

func fieldPart(name string, limit int64, set func(*readTime, int64)) *timePart {
	f, _ := parseField(name)
	return &timePart{get: func(t timestamp) int64 { return int64(f.ofTime(t)) }, set: set, limit: limit}
}

func (p timePart) adjusted(f func(int64) int64) *timePart {
	get := p.get
	p.get = func(t timestamp) int64 { return f(get(t)) }
	return &p
}

func (p timePart) spelled(names string) *timePart {
	p.names = strings.Split(names, ",")
	return &p
}

func fractionPart(scale int64) *timePart {
	return &timePart{
		get: func(t timestamp) int64 { return sinceMidnight(int64(t)) % column.Second / scale },
		set: func(r *readTime, n int64) { r.micros += n * scale }, limit: column.Second, scale: scale,
	}
}

var (
	yearPart      = fieldPart("year", 9999, func(r *readTime, n int64) { r.year = n })
	shortYearPart = fieldPart("year", 99,
		func(r *readTime, n int64) { r.year = 1970 + (n+30)%100 }).adjusted(func(n int64) int64 { return n % 100 })
	monthPart     = fieldPart("month", 12, func(r *readTime, n int64) { r.month = n })
	monthNamePart = monthPart.spelled(",January,February,March,April,May,June,July,August,September,October,November,December")
	dayPart       = fieldPart("day", 31, func(r *readTime, n int64) { r.day = n })
	yearDayPart   = fieldPart("doy", 366, func(r *readTime, n int64) { r.dayOfYear = n })
	dayNamePart   = fieldPart("dow", 6, nil).spelled("Sunday,Monday,Tuesday,Wednesday,Thursday,Friday,Saturday")
	hourPart      = fieldPart("hour", 23, func(r *readTime, n int64) { r.hour = n })
	hour12Part    = fieldPart("hour", 12,
		func(r *readTime, n int64) { r.hour = n % 12 }).adjusted(func(n int64) int64 { return (n+11)%12 + 1 })
	meridiemPart = fieldPart("hour", 1,
		func(r *readTime, n int64) { r.afternoon = n }).adjusted(func(n int64) int64 { return n / 12 }).spelled("AM,PM")
	minutePart = fieldPart("minute", 59, func(r *readTime, n int64) { r.micros += n * column.Minute })
	secondPart = fieldPart("second", 59, func(r *readTime, n int64) { r.micros += n * column.Second })
	offsetPart = &timePart{} // its item's text is how UTC is written
)

func digitsItem(part *timePart, width int) layoutItem {
	return layoutItem{part: part, width: width, padded: true}
}

// postgresItems lists the patterns, each before any that is its prefix.
var postgresItems = []struct {
	letters string
	layoutItem
}{
	{"YYYY", digitsItem(yearPart, 4)}, {"YY", digitsItem(shortYearPart, 2)}, {"IYYY", digitsItem(fieldPart("isoyear", 9999, nil), 4)},
	{"MONTH", layoutItem{part: monthNamePart, padded: true}},
	{"MON", layoutItem{part: monthNamePart, width: 3}}, {"MM", digitsItem(monthPart, 2)},
	{"DAY", layoutItem{part: dayNamePart, padded: true}}, {"DY", layoutItem{part: dayNamePart, width: 3}},
	{"DDD", digitsItem(yearDayPart, 3)}, {"DD", digitsItem(dayPart, 2)},
	{"D", digitsItem(fieldPart("dow", 7, nil).adjusted(func(n int64) int64 { return n + 1 }), 1)},
	{"ID", digitsItem(fieldPart("isodow", 7, nil), 1)}, {"IW", digitsItem(fieldPart("week", 53, nil), 2)},
	{"Q", digitsItem(fieldPart("quarter", 4, nil), 1)},
	{"WW", digitsItem(fieldPart("doy", 53, nil).adjusted(func(n int64) int64 { return (n + 6) / 7 }), 2)},
	{"HH24", digitsItem(hourPart, 2)}, {"HH12", digitsItem(hour12Part, 2)}, {"HH", digitsItem(hour12Part, 2)},
	{"MI", digitsItem(minutePart, 2)}, {"SS", digitsItem(secondPart, 2)},
	{"MS", digitsItem(fractionPart(1000), 3)}, {"FF3", digitsItem(fractionPart(1000), 3)},
	{"US", digitsItem(fractionPart(1), 6)}, {"FF6", digitsItem(fractionPart(1), 6)},
	{"AM", layoutItem{part: meridiemPart}}, {"PM", layoutItem{part: meridiemPart}},
	{"TZH:TZM", layoutItem{part: offsetPart, text: "+00:00"}}, {"TZH", layoutItem{part: offsetPart, text: "+00"}},
	{"TZ", layoutItem{part: offsetPart, text: "UTC"}}, {"OF", layoutItem{part: offsetPart, text: "+00"}},
}

func cutFolded(s, prefix string) (string, bool) {
	if len(s) < len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return s, false
	}
	return s[len(prefix):], true
}

// cutLiteral takes a quoted text, or else one character.
func cutLiteral(format, quote string) (layoutItem, string) {
	if rest, quoted := strings.CutPrefix(format, quote); quoted {
		text, rest, _ := strings.Cut(rest, quote)
		return layoutItem{text: text}, rest
	}
	size := runeOffset(format, 1)
	return layoutItem{text: format[:size]}, format[size:]
}

func parseLayout(format string) (l layout, _ error) {
	for format != "" {
		pattern, tight := cutFolded(format, "FM")
		item, rest := cutLiteral(format, `"`)
		for _, candidate := range postgresItems {
			if after, ok := cutFolded(pattern, candidate.letters); ok {
				item, rest = candidate.layoutItem, after
				item.padded = item.padded && !tight
				if written := pattern[:len(candidate.letters)]; written == candidate.letters {
					item.recase = strings.ToUpper
				} else if written == strings.ToLower(written) {
					item.recase = strings.ToLower
				}
				break
			}
		}
		l, format = append(l, item), rest
	}
	return l, nil
}

func parseJavaLayout(format string) (l javaLayout, _ error) {
	for format != "" {
		item, rest := cutLiteral(format, "'")
		if letter := format[0] | ' '; letter >= 'a' && letter <= 'z' {
			rest = strings.TrimLeft(format, format[:1])
			if item = javaItem(format[0], len(format)-len(rest)); item.part == nil {
				return nil, problem(sql.InvalidDatetimeFormat,
					"the letter %c has no meaning in a format like yyyy-MM-dd HH:mm:ss.SSS; put text in single quotes", format[0])
			}
		}
		l, format = append(l, item), rest
	}
	return l, nil
}

func javaItem(letter byte, count int) layoutItem {
	shortName := 3 * int(column.BoolWord(count <= 3))
	switch {
	case letter == 'y' && count == 2:
		return digitsItem(shortYearPart, 2)
	case letter == 'y':
		return digitsItem(yearPart, 4)
	case letter == 'M' && count >= 3:
		return layoutItem{part: monthNamePart, width: shortName}
	case letter == 'E':
		return layoutItem{part: dayNamePart, width: shortName}
	case letter == 'a':
		return layoutItem{part: meridiemPart}
	case letter == 'S' && count <= 6:
		return digitsItem(fractionPart(int64(math.Pow10(6-count))), count)
	case letter == 'D':
		return layoutItem{part: yearDayPart, width: 3, padded: count > 1}
	case letter == 'X', letter == 'Z', letter == 'z':
		return layoutItem{part: offsetPart, text: map[byte]string{'X': "Z", 'Z': "+0000", 'z': "UTC"}[letter]}
	}
	part := map[byte]*timePart{'M': monthPart, 'd': dayPart, 'H': hourPart, 'h': hour12Part, 'm': minutePart, 's': secondPart}[letter]
	return layoutItem{part: part, width: 2, padded: count > 1}
}

func (item layoutItem) name(value int64) string {
	name := item.part.names[value]
	if item.width > 0 {
		return name[:min(item.width, len(name))]
	}
	return name
}

func (l layout) format(t timestamp) (string, error) {
	const longestName = len("September")
	text := make([]byte, 0, 64)
	for _, item := range l {
		switch {
		case item.part == nil || item.part == offsetPart:
			text = append(text, item.text...)
		case item.part.names != nil:
			name := item.name(item.part.get(t))
			if item.recase != nil {
				name = item.recase(name)
			}
			if text = append(text, name...); item.padded {
				text = append(text, strings.Repeat(" ", longestName-len(name))...)
			}
		default:
			start := len(text)
			text = strconv.AppendInt(text, item.part.get(t), 10)
			for item.padded && len(text)-start < item.width {
				text = slices.Insert(text, start, '0')
			}
		}
	}
	return withinLimit(string(text))
}

func (l layout) parse(text string) (timestamp, error) {
	r, rest := readTime{year: 1970, month: 1, day: 1}, text
	for _, item := range l {
		if rest = strings.TrimLeft(rest, " "); rest == "" && text != "" {
			break
		}
		var ok bool
		if rest, ok = item.read(&r, rest); !ok {
			return 0, unfit(sql.InvalidDatetimeFormat, "%.80q does not fit the format at %.20q", text, rest)
		}
	}
	midnight, err := timestampOfParts(nil, []column.Value{{Word: r.year}, {Word: r.month}, {Word: r.day}})
	if err != nil {
		return 0, err
	}
	return inRange(midnight.Word + max(r.dayOfYear-1, 0)*column.Day + (r.hour+12*r.afternoon)*column.Hour + r.micros - r.offset)
}

func (item layoutItem) read(r *readTime, text string) (rest string, ok bool) {
	var value int64
	switch part := item.part; {
	case part == nil:
		// Any sign stands for any other, and may be missing.
		if rest, ok = strings.CutPrefix(text, item.text); !ok && item.text != " " && strings.IndexFunc(text, unicode.IsPunct) == 0 {
			rest = text[runeOffset(text, 1):]
		}
		return rest, true
	case part == offsetPart:
		rest = strings.TrimLeft(text, "+-:0123456789ZUTCGM")
		_, r.offset, _, ok = column.ParseTimestamp("2000-01-01 00:00" + text[:len(text)-len(rest)])
		return rest, ok
	case part.names != nil:
		for ; value < int64(len(part.names)); value++ {
			if rest, ok = cutFolded(text, item.name(value)); ok && rest != text {
				break
			}
		}
	default:
		digits := min(len(text)-len(strings.TrimLeft(text, "0123456789")), item.width)
		value, _ = strconv.ParseInt(text[:digits], 10, 64)
		if rest, ok = text[digits:], digits > 0 && value <= part.limit; part.scale != 0 {
			value *= int64(math.Pow10(item.width - digits))
		}
	}
	if !ok {
		return text, false
	}
	if item.part.set != nil {
		item.part.set(r, value)
	}
	return rest, true
}
