package scalar

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

func formatFunctions() []*function {
	return []*function{
		def("to_char(x, format)", "A time, an interval or a number as text, in PostgreSQL's patterns.",
			"to_char(timestamp '2024-02-29 15:04', 'Dy DD Mon YYYY HH12:MI AM')", "Thu 29 Feb 2024 03:04 PM",
			try2(func(t timestamp, l layout) (string, error) { return l.format(t) }),
			try2(func(t timeOfDay, l layout) (string, error) { return l.format(timestamp(t)) }),
			try2(func(s calendar.Span, l layout) (string, error) { return l.formatSpan(s) }),
			fn2(func(n int64, p picture) string { return p.formatWhole(n) }),
			fn2(func(x float64, p picture) string { return p.formatReal(x) })),
		def("to_timestamp(seconds | text, format)", "The timestamp of epoch seconds, or of a text in the patterns of to_char.",
			"to_timestamp('04/03/2024 09:30', 'DD/MM/YYYY HH24:MI')", "2024-03-04 09:30:00+00",
			try1(func(seconds float64) (timestamp, error) { return instant(seconds, calendar.Second) }),
			try2(func(text string, l layout) (timestamp, error) { return l.parse(text) })),
		def("to_date(text, format)", "The date of a text in the patterns of to_char.", "to_date('20240229', 'YYYYMMDD')", "2024-02-29",
			try2(func(text string, l layout) (date, error) {
				t, err := l.parse(text)
				return date(dayNumber(t) * calendar.Day), err
			})),
		def("format_time(t, format [, zone])", "A timestamp as text, in Java's patterns and a zone's local time.",
			"format_time('2024-02-29 09:30', 'dd.MM.yyyy HH:mm', 'Europe/Berlin')", "29.02.2024 10:30",
			try3(formatIn)).defaults(column.StringValue("UTC")),
		def("parse_time(text, format [, zone])",
			"The timestamp of a text in Java's patterns. Without an offset it is local time in the zone.",
			"parse_time('29.02.2024 10:30', 'dd.MM.yyyy HH:mm', 'Europe/Berlin')", "2024-02-29 09:30:00+00",
			try3(parseIn)).defaults(column.StringValue("UTC")),
		def("to_number(text, format)", "The number in a text, whatever signs group its digits.",
			"to_number('$1,234.50-', 'L9,999.99S')", "-1234.5", try2(numberIn)),
		def("to_fixed(x, digits)", "A number as text with so many decimals.", "to_fixed(2.5, 2)", "2.50", fn2(fixed)),
		def("format(template, a, ...)",
			"The template with each %s replaced by an argument; %I quotes it as a name, %L as a literal, and %2$s picks one.",
			"format('%s has %L', 'x', 'y')", "x has 'y'",
			builder(of(column.String, anyType), fillTemplate).repeated().with(seesNulls)),
		def("quote_literal(s)", "s as a string of SQL.", "quote_literal('it''s')", "'it''s'",
			builder(of(anyType), appendQuoted)),
		def("quote_nullable(x)", "Like quote_literal, but the word NULL for null.", "quote_nullable(5)", "'5'",
			builder(of(anyType), appendQuoted).with(seesNulls)),
		def("quote_ident(s)", "s as a name of SQL, in quotes if it needs them.", "quote_ident('Two words')", `"Two words"`, fn1(quoteName)),
		def("str:fillTemplate(template, a, ...)", "The template with {{1}}, {{2}} and so on replaced by the arguments.",
			"str:fillTemplate('{{1}} at {{2}}', 'A', 5)", "A at 5",
			builder(of(column.String, anyType), fillNumbered).repeated()),
	}
}

func fixed(x float64, digits int64) string {
	const mostDecimals = 324
	digits = min(digits, mostDecimals)
	return strconv.FormatFloat(toDigits(roundDecimal)(x, digits), 'f', int(max(digits, 0)), 64)
}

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

func appendQuoted(dst []byte, args []column.Value) ([]byte, error) {
	return append(dst, spellArgument(args[0], "L")...), nil
}

var placeholder = regexp.MustCompile(`^(?:(\d{1,6})\$)?(-?)(\d{0,6})([sIL%])`)

func fillTemplate(dst []byte, args []column.Value) ([]byte, error) {
	if args[0].Null {
		return nil, errNull
	}
	rest := args[0].Text
	next := 1 // the argument of a placeholder that names none
	for len(dst) <= maxValueBytes {
		plain, after, found := strings.Cut(rest, "%")
		dst = append(dst, plain...)
		if !found {
			break
		}
		parts := placeholder.FindStringSubmatch(after)
		if parts == nil {
			return nil, problem(sql.InvalidParameterValue, "format knows %%s, %%I, %%L and %%%%, but not %%%.1s", after)
		}
		position, signedWidth, verb := parts[1], parts[2]+parts[3], parts[4]
		rest = after[len(parts[0]):]
		if verb == "%" {
			dst = append(dst, '%')
			continue
		}
		if position != "" {
			next, _ = strconv.Atoi(position)
		}
		if next < 1 || next >= len(args) {
			return nil, problem(sql.InvalidParameterValue, "too few arguments for format")
		}
		width, _ := strconv.Atoi(signedWidth)
		dst = fmt.Appendf(dst, "%*s", width, spellArgument(args[next], verb))
		next++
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
	return sql.QuoteText(v.String())
}

func fillNumbered(dst []byte, args []column.Value) ([]byte, error) {
	for rest := args[0].Text; rest != "" && len(dst) <= maxValueBytes; {
		plain, after, opened := strings.Cut(rest, "{{")
		digits, _, closed := strings.Cut(after[:min(len(after), len("999999}}"))], "}}")
		dst = append(dst, plain...)
		rest = after
		if n, _ := strconv.Atoi(digits); closed && n >= 1 && n < len(args) {
			dst = appendAsText(dst, args[n], Streaming)
			rest = after[len(digits)+len("}}"):]
		} else if opened {
			dst = append(dst, "{{"...)
		}
	}
	return dst, nil
}
