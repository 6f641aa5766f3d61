package scalar

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/sql"
)

func formatFunctions() []*function {
	return []*function{
		def("to_char(x, format)", "A time or a number as text, in PostgreSQL's patterns.",
			"to_char(timestamp '2024-02-29 15:04', 'Dy DD Mon YYYY HH12:MI AM')", "Thu 29 Feb 2024 03:04 PM",
			try2(func(t timestamp, l layout) (string, error) { return l.format(t) }),
			try2(func(t timeOfDay, l layout) (string, error) { return l.format(timestamp(t)) }),
			fn2(func(n int64, p picture) string { return p.format(strconv.FormatInt(n, 10)) }),
			fn2(func(x float64, p picture) string { return p.format(fixed(x, int64(len(p.fraction)))) })),
		def("to_timestamp(seconds | text, format)", "The timestamp of epoch seconds, or of a text in the patterns of to_char.",
			"to_timestamp('04/03/2024 09:30', 'DD/MM/YYYY HH24:MI')", "2024-03-04 09:30:00+00",
			try1(func(seconds float64) (timestamp, error) { return instant(seconds, column.Second) }),
			try2(func(text string, l layout) (timestamp, error) { return l.parse(text) })),
		def("to_date(text, format)", "The date of a text in the patterns of to_char.", "to_date('20240229', 'YYYYMMDD')", "2024-02-29",
			try2(func(text string, l layout) (date, error) {
				t, err := l.parse(text)
				return date(dayNumber(t) * column.Day), err
			})),
		def("format_time(t, format [, zone])", "A timestamp as text, in Java's patterns and a zone's local time.",
			"format_time('2024-02-29 09:30', 'dd.MM.yyyy HH:mm', 'Europe/Berlin')", "29.02.2024 10:30",
			try3(formatIn)).defaults(column.StringValue("UTC")),
		def("parse_time(text, format [, zone])",
			"The timestamp of a text in Java's patterns. Without an offset it is local time in the zone.",
			"parse_time('29.02.2024 10:30', 'dd.MM.yyyy HH:mm', 'Europe/Berlin')", "2024-02-29 09:30:00+00",
			try3(parseIn)).defaults(column.StringValue("UTC")),
		def("to_number(text, format)", "The number in a text, whatever signs group its digits.",
			"to_number('$1,234.50-', 'L9,999.99S')", "-1234.5", try2(func(text string, _ picture) (float64, error) {
				digits := strings.Map(func(r rune) rune { return map[bool]rune{true: r, false: -1}[r == '.' || r >= '0' && r <= '9'] }, text)
				if strings.ContainsAny(text, "-<") {
					digits = "-" + digits
				}
				value, err := parse(column.Double, digits)
				return value.Float(), err
			})),
		def("to_fixed(x, digits)", "A number as text with so many decimals.", "to_fixed(2.5, 2)", "2.50", fn2(fixed)),
		def("format(template, a, ...)",
			"The template with each %s replaced by an argument; %I quotes it as a name, %L as a literal, and %2$s picks one.",
			"format('%s has %L', 'x', 'y')", "x has 'y'",
			builder(of(column.String, anyType), fillTemplate).repeated().with(seesNulls)),
		def("quote_literal(s)", "s as a string of SQL.", "quote_literal('it''s')", "'it''s'", fn1(quoteLiteral)),
		def("quote_ident(s)", "s as a name of SQL, in quotes if it needs them.", "quote_ident('Two words')", `"Two words"`, fn1(quoteName)),
		def("str:fillTemplate(template, a, ...)", "The template with {{1}}, {{2}} and so on replaced by the arguments.",
			"str:fillTemplate('{{1}} at {{2}}', 'A', 5)", "A at 5",
			builder(of(column.String, anyType), fillNumbered).repeated()),
	}
}

func hasOffset(item layoutItem) bool { return item.part == offsetPart }

func formatIn(t timestamp, l javaLayout, zone *time.Location) (string, error) {
	if t.wall(zone) != t && slices.ContainsFunc(l, hasOffset) {
		l = slices.Clone(l)
		for i, item := range l {
			if hasOffset(item) {
				l[i].text = t.utc().In(zone).Format(map[string]string{"Z": "Z07:00", "+0000": "-0700", "UTC": "MST"}[item.text])
			}
		}
	}
	return layout(l).format(t.wall(zone))
}

func parseIn(text string, l javaLayout, zone *time.Location) (timestamp, error) {
	t, err := layout(l).parse(text)
	if slices.ContainsFunc(l, hasOffset) {
		return t, err
	}
	return t.fromWall(zone), err
}

func fixed(x float64, digits int64) string {
	const mostDecimals = 324
	digits = min(digits, mostDecimals)
	return strconv.FormatFloat(toDigits(roundDecimal)(x, digits), 'f', int(max(digits, 0)), 64)
}

// picture is a format of numbers, such as FM9,990.00.
type picture struct {
	before, whole, fraction, after string
	point, tight, signed           bool
}

var pictureParts = regexp.MustCompile(`^(FM)?([^09.DS]*?)(S?)([09][09,G]*)?([.D]?)([09]*)([^09]*)$`)

func parsePicture(format string) (picture, error) {
	parts := pictureParts.FindStringSubmatch(format)
	if parts == nil || parts[4]+parts[6] == "" {
		return picture{}, problem(sql.InvalidParameterValue, "cannot read the number format %q; write one like FM9,990.00", format)
	}
	return picture{
		tight: parts[1] != "", before: parts[2], signed: parts[3] != "", whole: strings.ReplaceAll(parts[4], "G", ","),
		point: parts[5] != "", fraction: parts[6], after: parts[7],
	}, nil
}

// format lays out a number that is given in decimal.
func (p picture) format(decimal string) string {
	decimal, negative := strings.CutPrefix(decimal, "-")
	digits, fraction, _ := strings.Cut(decimal, ".")
	fraction += strings.Repeat("0", len(p.fraction)-len(fraction))
	if digits == "0" && p.fraction != "" {
		digits = ""
	}
	whole, fits := p.layWhole(digits)
	if !fits {
		fraction = strings.Repeat("#", len(fraction))
	}
	if kept := strings.LastIndexByte(p.fraction, '0') + 1; p.tight {
		fraction = fraction[:kept] + strings.TrimRight(fraction[kept:], "0")
	}
	if p.point {
		fraction = "." + fraction
	}
	sign := " "
	if negative {
		sign = "-"
	} else if p.signed {
		sign = "+"
	}
	number := strings.Repeat(" ", len(p.whole)-len(whole)) + sign + whole + fraction
	if p.tight {
		number = strings.TrimLeft(number, " ")
	}
	return p.before + number + p.after
}

// layWhole puts digits in the places before the point, or # in all if they are too few.
func (p picture) layWhole(digits string) (text string, fits bool) {
	places, first := []byte(p.whole), len(p.whole)
	if len(digits) > len(places)-strings.Count(p.whole, ",") || strings.ContainsFunc(digits, unicode.IsLetter) {
		return strings.NewReplacer("9", "#", "0", "#").Replace(p.whole), false
	}
	zeros := strings.IndexByte(p.whole+"0", '0')
	for i := len(places) - 1; i >= 0 && (digits != "" || i >= zeros); i-- {
		if first = i; places[i] != ',' {
			padded := "0" + digits
			places[i], digits = padded[len(digits)], digits[:max(len(digits)-1, 0)]
		}
	}
	return string(places[first:]), true
}

func quoteLiteral(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// reservedNames are the words that cannot stand as a name without quotes.
var reservedNames = strings.Fields(`all and any array as asc between both case cast check column constraint create cross default desc
	distinct do else end except false fetch for from full group having ilike in inner intersect into is join lateral leading left like limit
	natural not null offset on only or order outer primary references returning right select some table then to trailing true union unique
	user using when where window with`)

func quoteName(s string) string {
	if plainName.MatchString(s) && !slices.Contains(reservedNames, s) {
		return s
	}
	return sql.QuoteName(s)
}

var placeholder = regexp.MustCompile(`^(?:(\d{1,6})\$)?(-?)(\d{0,6})([sIL%])`)

func fillTemplate(dst []byte, args []column.Value) ([]byte, error) {
	if args[0].Null {
		return nil, errNull
	}
	for rest, next := args[0].Text, 1; len(dst) <= maxValueBytes; {
		plain, after, found := strings.Cut(rest, "%")
		if dst = append(dst, plain...); !found {
			break
		}
		parts := placeholder.FindStringSubmatch(after)
		if parts == nil {
			return nil, problem(sql.InvalidParameterValue, "format knows %%s, %%I, %%L and %%%%, but not %%%.1s", after)
		}
		if rest = after[len(parts[0]):]; parts[4] == "%" {
			dst = append(dst, '%')
			continue
		}
		if parts[1] != "" {
			next, _ = strconv.Atoi(parts[1])
		}
		if next < 1 || next >= len(args) {
			return nil, problem(sql.InvalidParameterValue, "too few arguments for format")
		}
		width, _ := strconv.Atoi(parts[2] + parts[3])
		dst, next = fmt.Appendf(dst, "%*s", width, spellArgument(args[next], parts[4])), next+1
	}
	return dst, nil
}

func spellArgument(v column.Value, verb string) string {
	switch {
	case v.Null && verb == "s":
		return ""
	case v.Null, verb == "s":
		return v.String()
	case verb == "I":
		return quoteName(v.String())
	}
	return quoteLiteral(v.String())
}

func fillNumbered(dst []byte, args []column.Value) ([]byte, error) {
	for rest := args[0].Text; rest != "" && len(dst) <= maxValueBytes; {
		plain, after, opened := strings.Cut(rest, "{{")
		digits, _, closed := strings.Cut(after[:min(len(after), len("999999}}"))], "}}")
		dst, rest = append(dst, plain...), after
		if n, _ := strconv.Atoi(digits); closed && n >= 1 && n < len(args) {
			dst, rest = appendAsText(dst, args[n], Streaming), after[len(digits)+len("}}"):]
		} else if opened {
			dst = append(dst, "{{"...)
		}
	}
	return dst, nil
}
