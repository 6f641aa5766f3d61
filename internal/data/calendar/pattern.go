package calendar

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Pattern says how a time is written, and serves to print it and to read it. It is
// parsed from PostgreSQL's letters (YYYY-MM-DD) or from Java's (yyyy-MM-dd).
type Pattern []item

// item is one step of a Pattern: a literal text, a zone, or a field as a number or a name.
type item struct {
	field field
	text  string // a literal; for a zone, how UTC is written, which stands for that style

	digits  int        // the most that a number has; a year of fewer than four is cut to its last ones
	names   []string   // if the field is written as a name, those of its values
	padded  bool       // a number with zeros before it, or a name with spaces after it
	letters letterCase // of a name, or of the ending of an ordinal
	ordinal bool       // the number ends in st, nd, rd or th
}

// field is a part of a time.
type field uint8

const (
	literal field = iota
	zoneField
	era // 0 for AD, 1 for BC
	century
	year
	quarter
	month
	weekOfYear
	weekOfMonth
	dayOfYear
	dayOfMonth
	dayOfWeek // from 1, for Sunday
	isoYear
	isoWeek
	isoDayOfYear
	isoDayOfWeek // from 1, for Monday
	julianDay
	hourOfDay
	hourOfHalfDay // from 1 to 12
	halfOfDay     // 0 for AM, 1 for PM
	minute
	second
	secondOfDay
	fraction
	fieldCount
)

type letterCase uint8

const (
	capitalized letterCase = iota
	upperCase
	lowerCase
)

func caseOf(written string) letterCase {
	switch written {
	case strings.ToUpper(written):
		return upperCase
	case strings.ToLower(written):
		return lowerCase
	}
	return capitalized
}

func (c letterCase) apply(word string) string {
	switch c {
	case upperCase:
		return strings.ToUpper(word)
	case lowerCase:
		return strings.ToLower(word)
	}
	return word
}

// Lists of names start with the value 0.
var (
	monthNames      = strings.Split(",January,February,March,April,May,June,July,August,September,October,November,December", ",")
	shortMonthNames = strings.Split(",Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec", ",")
	romanMonthNames = strings.Split(",I,II,III,IV,V,VI,VII,VIII,IX,X,XI,XII", ",")
	dayNames        = strings.Split(",Sunday,Monday,Tuesday,Wednesday,Thursday,Friday,Saturday", ",")
	shortDayNames   = strings.Split(",Sun,Mon,Tue,Wed,Thu,Fri,Sat", ",")
)

func numberItem(f field, digits int) item { return item{field: f, digits: digits, padded: true} }

func nameItem(f field, names ...string) item { return item{field: f, names: names, padded: true} }

// postgresItems has the item of each of PostgreSQL's patterns, in upper case.
var postgresItems = map[string]item{
	"AD": nameItem(era, "AD", "BC"), "A.D.": nameItem(era, "A.D.", "B.C."),
	"BC": nameItem(era, "AD", "BC"), "B.C.": nameItem(era, "A.D.", "B.C."),
	"CC": numberItem(century, 2), "J": numberItem(julianDay, 7), "Q": numberItem(quarter, 1),

	"YYYY": numberItem(year, 4), "YYY": numberItem(year, 3), "YY": numberItem(year, 2), "Y": numberItem(year, 1),
	"MM": numberItem(month, 2), "RM": nameItem(month, romanMonthNames...),
	"MONTH": nameItem(month, monthNames...), "MON": nameItem(month, shortMonthNames...),
	"WW": numberItem(weekOfYear, 2), "W": numberItem(weekOfMonth, 1),
	"DDD": numberItem(dayOfYear, 3), "DD": numberItem(dayOfMonth, 2), "D": numberItem(dayOfWeek, 1),
	"DAY": nameItem(dayOfWeek, dayNames...), "DY": nameItem(dayOfWeek, shortDayNames...),

	"IYYY": numberItem(isoYear, 4), "IYY": numberItem(isoYear, 3), "IY": numberItem(isoYear, 2), "I": numberItem(isoYear, 1),
	"IW": numberItem(isoWeek, 2), "IDDD": numberItem(isoDayOfYear, 3), "ID": numberItem(isoDayOfWeek, 1),

	"HH24": numberItem(hourOfDay, 2), "HH12": numberItem(hourOfHalfDay, 2), "HH": numberItem(hourOfHalfDay, 2),
	"AM": nameItem(halfOfDay, "AM", "PM"), "A.M.": nameItem(halfOfDay, "A.M.", "P.M."),
	"PM": nameItem(halfOfDay, "AM", "PM"), "P.M.": nameItem(halfOfDay, "A.M.", "P.M."),
	"MI": numberItem(minute, 2), "SS": numberItem(second, 2),
	"SSSS": {field: secondOfDay, digits: 5}, "SSSSS": {field: secondOfDay, digits: 5},
	"MS": numberItem(fraction, 3), "US": numberItem(fraction, 6),
	"FF1": numberItem(fraction, 1), "FF2": numberItem(fraction, 2), "FF3": numberItem(fraction, 3),
	"FF4": numberItem(fraction, 4), "FF5": numberItem(fraction, 5), "FF6": numberItem(fraction, 6),

	"TZH:TZM": {field: zoneField, text: "+00:00"}, "TZH": {field: zoneField, text: "+00"},
	"OF": {field: zoneField, text: "+00"}, "TZ": {field: zoneField, text: "UTC"},
}

// PostgresPattern parses a pattern of to_char. What is no pattern in it is literal text.
func PostgresPattern(text string) Pattern {
	var p Pattern
	text, _ = cutFolded(text, "FX")
	for text != "" {
		next, rest, found := cutPostgresItem(text)
		if !found {
			next, rest = cutLiteral(text, `"`)
		}
		p = append(p, next)
		text = rest
	}
	// In PostgreSQL, AM or PM makes any hour one of twelve.
	for i := range p {
		if p[i].field == hourOfDay && p.has(halfOfDay) {
			p[i].text = twelveHourClock
		}
	}
	return p
}

// twelveHourClock is the text of an hourOfDay that is read as an hourOfHalfDay if it can be.
const twelveHourClock = "12"

func (p Pattern) has(f field) bool {
	for _, it := range p {
		if it.field == f {
			return true
		}
	}
	return false
}

// cutPostgresItem takes the longest of postgresItems, with any FM or TM before it and TH after it.
func cutPostgresItem(text string) (it item, rest string, found bool) {
	text, unpadded := cutFolded(text, "FM")
	text, translated := cutFolded(text, "TM") // into English, which only drops the padding
	for size := min(len("TZH:TZM"), len(text)); size > 0; size-- {
		it, found = postgresItems[strings.ToUpper(text[:size])]
		if !found {
			continue
		}
		it.padded = it.padded && !unpadded && (!translated || it.names == nil)
		it.letters = caseOf(text[:size])
		rest = text[size:]
		if after, ok := cutFolded(rest, "TH"); ok && it.names == nil && caseOf(rest[:2]) != capitalized {
			it.ordinal = true
			it.letters = caseOf(rest[:2])
			rest = after
		}
		return it, rest, true
	}
	return item{}, "", false
}

// JavaPattern parses a pattern of Java's SimpleDateFormat, in which each letter has a meaning.
func JavaPattern(text string) (Pattern, error) {
	var p Pattern
	for text != "" {
		next, rest := cutLiteral(text, "'")
		if isLetter(text[0]) {
			rest = strings.TrimLeft(text, text[:1])
			next = javaItem(text[0], len(text)-len(rest))
			if next.field == literal {
				return nil, fmt.Errorf("the letter %c has no meaning in a format like yyyy-MM-dd HH:mm:ss.SSS; put text in single quotes", text[0])
			}
		}
		p = append(p, next)
		text = rest
	}
	return p, nil
}

var (
	javaPairs = map[byte]field{'M': month, 'd': dayOfMonth, 'H': hourOfDay, 'h': hourOfHalfDay, 'm': minute, 's': second}
	javaZones = map[byte]string{'X': "Z", 'Z': "+0000", 'z': "UTC"}
)

// javaItem returns the item of a run of one letter, or a literal if there is none.
func javaItem(letter byte, count int) item {
	switch {
	case letter == 'y' && count == 2:
		return numberItem(year, 2)
	case letter == 'y':
		return numberItem(year, 4)
	case letter == 'M' && count > 3:
		return item{field: month, names: monthNames}
	case letter == 'M' && count == 3:
		return item{field: month, names: shortMonthNames}
	case letter == 'E' && count > 3:
		return item{field: dayOfWeek, names: dayNames}
	case letter == 'E':
		return item{field: dayOfWeek, names: shortDayNames}
	case letter == 'a':
		return nameItem(halfOfDay, "AM", "PM")
	case letter == 'S' && count <= 9:
		return numberItem(fraction, count)
	case letter == 'D':
		return item{field: dayOfYear, digits: 3, padded: count > 1}
	case javaZones[letter] != "":
		return item{field: zoneField, text: javaZones[letter]}
	}
	return item{field: javaPairs[letter], digits: 2, padded: count > 1}
}

// cutLiteral takes a quoted text, or else one character.
func cutLiteral(text, quote string) (item, string) {
	if rest, quoted := strings.CutPrefix(text, quote); quoted {
		inner, rest, _ := strings.Cut(rest, quote)
		return item{text: inner}, rest
	}
	_, size := utf8.DecodeRuneInString(text)
	return item{text: text[:size]}, text[size:]
}

func cutFolded(text, prefix string) (string, bool) {
	if len(text) < len(prefix) || !strings.EqualFold(text[:len(prefix)], prefix) {
		return text, false
	}
	return text[len(prefix):], true
}

func isLetter(c byte) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' }

var powersOfTen = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// julianEpoch is the Julian day of 1970-01-01.
const julianEpoch = 2_440_588
