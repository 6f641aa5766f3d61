package format

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
)

// spelling reads single values as people and their programs write them.
type spelling struct {
	exact   bool
	decimal byte // 0 while unknown
	dates   calendar.DateOrder
	zone    calendar.Zone
	epoch   time.Duration // 0 unless stated
}

func newSpelling(o *Options) spelling {
	return spelling{exact: o.Exact, decimal: o.Decimal, dates: o.Dates, zone: o.Zone, epoch: o.EpochUnit}
}

var errNotUTF8 = errors.New("the text is not UTF-8; name the file's encoding, as in the option encoding=latin1")

// parse reads one value. The result may share memory with text.
func (s *spelling) parse(t column.Type, text string) (column.Value, error) {
	if s.exact {
		return column.Parse(t, text)
	}
	if !utf8.ValidString(text) {
		return column.Value{}, errNotUTF8
	}
	if t == column.String {
		return column.StringValue(text), nil
	}
	switch text = strings.TrimSpace(text); {
	case meansNull(text), !t.IsFloating() && strings.EqualFold(text, "NaN"):
		return column.NullOf(t), nil
	case t.IsNumber():
		return s.number(t, text)
	case t.IsTemporal():
		return s.temporal(t, text)
	}
	return column.Parse(t, text)
}

func meansNull(text string) bool {
	switch text {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaT", "NULL", "null", "Null", "None", `\N`:
		return true
	}
	return false
}

func (s *spelling) number(t column.Type, text string) (column.Value, error) {
	var room [40]byte
	plain := text
	if !isPlainNumber(text, s.decimal) {
		digits, mark, ok := ungroup(room[:0], text, s.decimal)
		switch {
		case ok && mark == eitherMark && t.IsInteger() && strings.Contains(text, ","):
			digits, _, _ = ungroup(room[:0], text, '.')
			plain = string(digits)
		case ok && mark == eitherMark && strings.Contains(text, ","):
			return column.Value{}, fmt.Errorf("%q is %w: set the option decimal=comma or decimal=point", text, ErrAmbiguous)
		case ok:
			plain = string(digits)
		case s.decimal == ',' && strings.Contains(text, "."):
			return column.Value{}, fmt.Errorf("%.80q is not a number with a decimal comma", text)
		}
	}
	if whole, fraction, found := strings.Cut(plain, "."); found && t.IsInteger() && strings.Trim(fraction, "0") == "" {
		plain = whole // as programs write integer columns that have nulls
	}
	v, err := column.Parse(t, plain)
	if err != nil && plain != text {
		return column.Parse(t, text)
	}
	return v, err
}

func isPlainNumber(text string, decimal byte) bool {
	for i := range len(text) {
		if c := text[i]; c < '-' || c >= utf8.RuneSelf || c == '.' && decimal == ',' {
			return false
		}
	}
	return !strings.HasSuffix(text, "-")
}

// eitherMark is the decimal mark of 1,234 and 1.234.
const eitherMark = '?'

// decimalMark returns the mark that the shape of a number without a sign implies, or 0 if it has none.
func decimalMark(text string) byte {
	last := strings.LastIndexAny(text, ".,")
	if last < 0 {
		return 0
	}
	mark, whole := text[last], text[:last]
	switch {
	case strings.IndexByte(whole, mark) >= 0:
		return '.' + ',' - mark
	case len(text)-last == 4 && allDigits(text[last+1:]) && len(whole) <= 3 && allDigits(whole) && whole[0] != '0':
		return eitherMark
	}
	return mark
}

// ungroup rewrites a number like -1.234,5 or 1'234.5 as Go reads it, and returns
// the decimal mark that it used. Groups must have three digits.
func ungroup(dst []byte, text string, decimal byte) (plain []byte, mark byte, ok bool) {
	sign, text := cutSign(text)
	dst, mark = append(dst, sign...), cmp.Or(decimal, decimalMark(text))
	point := cmp.Or(mark, '.')
	if mark == eitherMark {
		point = '.'
	}
	whole, fraction, hasPoint := strings.Cut(text, string(rune(point)))
	run, grouped := 0, false
	for _, r := range whole {
		switch {
		case r >= '0' && r <= '9':
			dst, run = append(dst, byte(r)), run+1
		case strings.ContainsRune(".,' ’\u00a0\u202f", r) && (run == 3 || !grouped && run > 0 && run < 3) && whole[0] != '0':
			run, grouped = 0, true
		default:
			return nil, 0, false
		}
	}
	if hasPoint {
		dst = append(append(dst, '.'), fraction...)
	}
	_, err := strconv.ParseFloat(string(dst), 64)
	return dst, mark, err == nil && (!grouped || run == 3)
}

// cutSign also knows the negative numbers of accounts: (5) and 5-.
func cutSign(text string) (sign, size string) {
	for _, minus := range [...][2]string{{"-", ""}, {"−", ""}, {"(", ")"}, {"", "-"}} {
		if size, ok := strings.CutPrefix(text, minus[0]); ok && strings.HasSuffix(size, minus[1]) {
			return "-", strings.TrimSuffix(size, minus[1])
		}
	}
	return "", strings.TrimPrefix(text, "+")
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func allDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}

// evidence collects what the first values of a file show of its conventions.
type evidence struct{ point, comma, dayFirst, monthFirst bool }

func (e *evidence) add(t column.Type, text string) {
	switch text = strings.TrimSpace(text); {
	case t.IsNumber():
		if _, mark, ok := ungroup(nil, text, 0); ok {
			e.point, e.comma = e.point || mark == '.', e.comma || mark == ','
		}
	case t == column.Timestamp || t == column.Date:
		_, asDay := calendar.ParseDateTime(text, calendar.DayFirst)
		_, asMonth := calendar.ParseDateTime(text, calendar.MonthFirst)
		e.dayFirst = e.dayFirst || asDay == nil && asMonth != nil
		e.monthFirst = e.monthFirst || asMonth == nil && asDay != nil
	}
}

// settle adopts each convention that no option states and all the evidence agrees on.
func (s *spelling) settle(e evidence) {
	switch {
	case s.decimal != 0:
	case e.comma && !e.point:
		s.decimal = ','
	case e.point && !e.comma:
		s.decimal = '.'
	}
	switch {
	case s.dates != calendar.UnknownOrder:
	case e.dayFirst && !e.monthFirst:
		s.dates = calendar.DayFirst
	case e.monthFirst && !e.dayFirst:
		s.dates = calendar.MonthFirst
	}
}

func (s *spelling) point() byte { return cmp.Or(s.decimal, '.') }

// parseBytes is parse with a short cut for plain numbers. The result shares no memory with text.
func (s *spelling) parseBytes(t column.Type, text []byte, arena *column.Arena) (column.Value, error) {
	switch t {
	case column.Int, column.Long:
		if n, ok := quickInteger(text); ok && (t == column.Long || n == int64(int32(n))) {
			return column.Value{Type: t, Word: n}, nil
		}
	case column.Double:
		if f, ok := quickDecimal(text, s.point()); ok {
			return column.DoubleValue(f), nil
		}
	}
	value, err := s.parse(t, column.Borrow(text))
	value.Text = arena.Clone(value.Text)
	return value, err
}
