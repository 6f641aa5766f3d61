package scalar

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

func (item layoutItem) name(value int64) string {
	name := item.part.names[value]
	if item.width > 0 {
		return name[:min(item.width, len(name))]
	}
	return name
}

func (l layout) format(t timestamp) (string, error) {
	return l.fill(func(f field) (float64, error) { return f.ofTime(t), nil })
}

func (l layout) formatSpan(s calendar.Span) (string, error) {
	return l.fill(func(f field) (float64, error) { return f.ofSpan(s) })
}

func (l layout) fill(value func(field) (float64, error)) (string, error) {
	text := make([]byte, 0, 64)
	for _, item := range l {
		if item.part == nil || item.part == offsetPart {
			text = append(text, item.text...)
			continue
		}
		x, err := value(item.part.field)
		switch {
		case err != nil:
			return "", err
		case item.part.names != nil:
			text = item.appendName(text, item.part.adjust(x))
		default:
			text = item.appendNumber(text, item.part.adjust(x))
		}
	}
	return withinLimit(string(text))
}

func (item layoutItem) appendName(text []byte, value int64) []byte {
	const longestName = len("September")
	name := item.name(magnitude(value)) // the months of an interval can be negative
	if item.recase != nil {
		name = item.recase(name)
	}
	if text = append(text, name...); item.padded {
		text = append(text, strings.Repeat(" ", longestName-len(name))...)
	}
	return text
}

func (item layoutItem) appendNumber(text []byte, n int64) []byte {
	if n < 0 {
		text, n = append(text, '-'), -n
	}
	start := len(text)
	text = strconv.AppendInt(text, n, 10)
	for item.padded && len(text)-start < item.width {
		text = slices.Insert(text, start, '0')
	}
	if item.ordinal != nil {
		text = append(text, item.ordinal(strings.TrimLeft(humanize.Ordinal(int(n)), decimalDigits))...)
	}
	return text
}

const decimalDigits = "0123456789"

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
	return inRange(midnight.Word + max(r.dayOfYear-1, 0)*calendar.Day + (r.hour+12*r.afternoon)*calendar.Hour + r.micros - r.offset)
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
		r.offset, ok = calendar.ParseOffset(text[:len(text)-len(rest)])
		return rest, ok || rest == text
	case part.names != nil:
		for ; value < int64(len(part.names)); value++ {
			if rest, ok = cutFolded(text, item.name(value)); ok && rest != text {
				break
			}
		}
	default:
		digits := min(len(text)-len(strings.TrimLeft(text, decimalDigits)), item.width)
		value, _ = strconv.ParseInt(text[:digits], 10, 64)
		if rest, ok = text[digits:], digits > 0 && value <= part.limit; part.scale != 0 {
			value *= int64(math.Pow10(item.width - digits))
		}
		if item.ordinal != nil {
			rest = rest[runeOffset(rest, 2):]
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
