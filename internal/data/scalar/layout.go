package scalar

import (
	"math"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// layout is a format of times, in PostgreSQL's letters (YYYY-MM-DD) or Java's (yyyy-MM-dd).
type (
	layout     []layoutItem
	javaLayout layout
)

// layoutItem is a literal text, a number or a name.
type layoutItem struct {
	text    string
	part    *timePart
	width   int // of a number; the most characters of a name, or 0
	padded  bool
	recase  func(string) string
	ordinal func(string) string // if a number ends in st, nd, rd or th, the letter case of that
}

// readTime collects what a text says about a time.
type readTime struct {
	year, month, day, dayOfYear, micros, offset int64
	hour, afternoon                             int64
}

type timePart struct {
	field  field
	adjust func(float64) int64        // from the field to the number that is written
	set    func(r *readTime, n int64) // nil if reading ignores it
	limit  int64                      // of a number that is read
	names  []string                   // by value
	scale  int64                      // for a fraction of a second, the microseconds in its last digit
}

func fieldPart(name string, limit int64, set func(*readTime, int64)) *timePart {
	f, _ := parseField(name)
	return &timePart{field: f, adjust: func(x float64) int64 { return int64(x) }, set: set, limit: limit}
}

func (p timePart) adjusted(f func(int64) int64) *timePart {
	p.adjust = func(x float64) int64 { return f(int64(x)) }
	return &p
}

func (p timePart) spelled(names string) *timePart {
	p.names = strings.Split(names, ",")
	return &p
}

func fractionPart(digits int) *timePart {
	scale := int64(math.Pow10(6 - digits))
	part := fieldPart("microsecond", calendar.Second, func(r *readTime, n int64) { r.micros += n * scale })
	part.scale = scale
	return part.adjusted(func(n int64) int64 { return n % calendar.Second / scale })
}

func lastDigits(modulus int64) func(int64) int64 { return func(n int64) int64 { return n % modulus } }

func weekOfDays(days int64) int64 { return (days + 6) / 7 }

var (
	yearPart      = fieldPart("year", 9999, func(r *readTime, n int64) { r.year = n })
	shortYearPart = fieldPart("year", 99, func(r *readTime, n int64) { r.year = 1970 + (n+30)%100 }).adjusted(lastDigits(100))
	monthPart     = fieldPart("month", 12, func(r *readTime, n int64) { r.month = n })
	monthNamePart = monthPart.spelled(",January,February,March,April,May,June,July,August,September,October,November,December")
	dayPart       = fieldPart("day", 31, func(r *readTime, n int64) { r.day = n })
	yearDayPart   = fieldPart("doy", 366, func(r *readTime, n int64) { r.dayOfYear = n })
	dayNamePart   = fieldPart("dow", 6, nil).spelled("Sunday,Monday,Tuesday,Wednesday,Thursday,Friday,Saturday")
	hourPart      = fieldPart("hour", 23, func(r *readTime, n int64) { r.hour = n })
	hour12Part    = fieldPart("hour", 12, func(r *readTime, n int64) { r.hour = n % 12 }).
			adjusted(func(n int64) int64 { return (n+11)%12 + 1 })
	meridiemPart = fieldPart("hour", 1, func(r *readTime, n int64) { r.afternoon = n }).
			adjusted(func(n int64) int64 { return max(n, -n) / 12 % 2 }).spelled("AM,PM")
	minutePart    = fieldPart("minute", 59, func(r *readTime, n int64) { r.micros += n * calendar.Minute })
	secondPart    = fieldPart("second", 59, func(r *readTime, n int64) { r.micros += n * calendar.Second })
	daySecondPart = fieldPart("epoch", 86_399, func(r *readTime, n int64) { r.micros += n * calendar.Second }).
			adjusted(func(n int64) int64 { return n - calendar.FloorTo(n, 86_400) })
	offsetPart = &timePart{} // its item's text is how UTC is written
)

func digitsItem(part *timePart, width int) layoutItem {
	return layoutItem{part: part, width: width, padded: true}
}

func fractionItem(digits int) layoutItem { return digitsItem(fractionPart(digits), digits) }

// postgresItems lists the patterns, each before any that is its prefix.
var postgresItems = []struct {
	letters string
	layoutItem
}{
	{"YYYY", digitsItem(yearPart, 4)}, {"YYY", digitsItem(fieldPart("year", 999, nil).adjusted(lastDigits(1000)), 3)},
	{"YY", digitsItem(shortYearPart, 2)}, {"Y", digitsItem(fieldPart("year", 9, nil).adjusted(lastDigits(10)), 1)},
	{"IYYY", digitsItem(fieldPart("isoyear", 9999, nil), 4)}, {"CC", digitsItem(fieldPart("century", 99, nil), 2)},
	{"J", digitsItem(fieldPart("julian", 9_999_999, nil), 7)},
	{"MONTH", layoutItem{part: monthNamePart, padded: true}},
	{"MON", layoutItem{part: monthNamePart, width: 3}}, {"MM", digitsItem(monthPart, 2)},
	{"DAY", layoutItem{part: dayNamePart, padded: true}}, {"DY", layoutItem{part: dayNamePart, width: 3}},
	{"DDD", digitsItem(yearDayPart, 3)}, {"DD", digitsItem(dayPart, 2)},
	{"D", digitsItem(fieldPart("dow", 7, nil).adjusted(func(n int64) int64 { return n + 1 }), 1)},
	{"ID", digitsItem(fieldPart("isodow", 7, nil), 1)}, {"IW", digitsItem(fieldPart("week", 53, nil), 2)},
	{"Q", digitsItem(fieldPart("quarter", 4, nil), 1)},
	{"WW", digitsItem(fieldPart("doy", 53, nil).adjusted(weekOfDays), 2)}, {"W", digitsItem(fieldPart("day", 5, nil).adjusted(weekOfDays), 1)},
	{"HH24", digitsItem(hourPart, 2)}, {"HH12", digitsItem(hour12Part, 2)}, {"HH", digitsItem(hour12Part, 2)},
	{"MI", digitsItem(minutePart, 2)}, {"SSSSS", layoutItem{part: daySecondPart, width: 5}},
	{"SSSS", layoutItem{part: daySecondPart, width: 5}}, {"SS", digitsItem(secondPart, 2)},
	{"MS", fractionItem(3)}, {"US", fractionItem(6)}, {"FF1", fractionItem(1)}, {"FF2", fractionItem(2)},
	{"FF3", fractionItem(3)}, {"FF4", fractionItem(4)}, {"FF5", fractionItem(5)}, {"FF6", fractionItem(6)},
	{"A.M.", layoutItem{part: meridiemPart.spelled("A.M.,P.M.")}}, {"P.M.", layoutItem{part: meridiemPart.spelled("A.M.,P.M.")}},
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
		item, rest, found := cutPattern(format)
		if !found {
			item, rest = cutLiteral(format, `"`)
		}
		l, format = append(l, item), rest
	}
	return l, nil
}

// cutPattern takes one of postgresItems, with any FM before it and TH after it.
func cutPattern(format string) (item layoutItem, rest string, found bool) {
	format, tight := cutFolded(format, "FM")
	for _, candidate := range postgresItems {
		if rest, found = cutFolded(format, candidate.letters); !found {
			continue
		}
		item = candidate.layoutItem
		item.padded, item.recase = item.padded && !tight, caseOf(format[:len(candidate.letters)])
		if after, ok := cutFolded(rest, "TH"); ok && item.part.names == nil && caseOf(rest[:2]) != nil {
			item.ordinal, rest = caseOf(rest[:2]), after
		}
		break
	}
	return item, rest, found
}

// caseOf returns the function that gives a text the letter case of another, or nil if that is mixed.
func caseOf(written string) func(string) string {
	switch written {
	case strings.ToUpper(written):
		return strings.ToUpper
	case strings.ToLower(written):
		return strings.ToLower
	}
	return nil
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
		return fractionItem(count)
	case letter == 'D':
		return layoutItem{part: yearDayPart, width: 3, padded: count > 1}
	case letter == 'X', letter == 'Z', letter == 'z':
		return layoutItem{part: offsetPart, text: map[byte]string{'X': "Z", 'Z': "+0000", 'z': "UTC"}[letter]}
	}
	part := map[byte]*timePart{'M': monthPart, 'd': dayPart, 'H': hourPart, 'h': hour12Part, 'm': minutePart, 's': secondPart}[letter]
	return layoutItem{part: part, width: 2, padded: count > 1}
}
