package input

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/internal/cells"
)

// parseNumber reads a number with the given decimal mark, or if that is 0 with the one that its shape implies.
func parseNumber(t column.Type, text string, decimal byte) (column.Value, error) {
	plain := text
	if !isPlainNumber(text, decimal) {
		var room [40]byte
		digits, mark, ok := ungroup(room[:0], text, decimal)
		commaInDoubt := ok && mark == eitherMark && strings.Contains(text, ",")
		switch {
		case commaInDoubt && t.IsInteger():
			digits, _, _ = ungroup(room[:0], text, '.')
			plain = string(digits)
		case commaInDoubt:
			return column.Value{}, fmt.Errorf("%q is %w: set the option decimal=comma or decimal=point", text, format.ErrAmbiguous)
		case ok:
			plain = string(digits)
		case decimal == ',' && strings.Contains(text, "."):
			return column.Value{}, fmt.Errorf("%.80q is not a number with a decimal comma", text)
		}
	}
	if whole, fraction, found := strings.Cut(plain, "."); found && t.IsInteger() && strings.Trim(fraction, "0") == "" {
		plain = whole // as programs write integer columns that have nulls
	}
	value, err := column.Parse(t, plain)
	if err != nil && plain != text {
		return column.Parse(t, text) // so that the error quotes what was written
	}
	return value, err
}

// isPlainNumber reports whether text has no groups, no decimal comma and no sign of accounts.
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
	whole, mark, fraction := text[:last], text[last], text[last+1:]
	if strings.IndexByte(whole, mark) >= 0 { // a mark that comes twice parts groups
		const bothMarks = '.' + ','
		return bothMarks - mark
	}
	if len(fraction) == 3 && allDigits(fraction) && len(whole) <= 3 && allDigits(whole) && whole[0] != '0' {
		return eitherMark
	}
	return mark
}

const groupMarks = ".,' ’\u00a0\u202f"

// ungroup rewrites a number like -1.234,5 or 1'234.5 as Go reads it, and returns
// the decimal mark that it used. Groups must have three digits.
func ungroup(dst []byte, text string, decimal byte) (plain []byte, mark byte, ok bool) {
	sign, text := cutSign(text)
	dst = append(dst, sign...)
	mark = cmp.Or(decimal, decimalMark(text))
	point := "."
	if mark == ',' {
		point = ","
	}
	whole, fraction, hasPoint := strings.Cut(text, point)
	digitsInGroup, grouped := 0, false
	for _, r := range whole {
		mayEndGroup := digitsInGroup == 3 || !grouped && digitsInGroup > 0 && digitsInGroup < 3
		switch {
		case r >= '0' && r <= '9':
			dst = append(dst, byte(r))
			digitsInGroup++
		case mayEndGroup && strings.ContainsRune(groupMarks, r) && whole[0] != '0':
			digitsInGroup = 0
			grouped = true
		default:
			return nil, 0, false
		}
	}
	if hasPoint {
		dst = append(append(dst, '.'), fraction...)
	}
	_, err := strconv.ParseFloat(string(dst), 64)
	return dst, mark, err == nil && (!grouped || digitsInGroup == 3)
}

// cutSign also knows the negative numbers of accounts: (5) and 5-.
func cutSign(text string) (sign, size string) {
	for _, minus := range [...]struct{ before, after string }{{"-", ""}, {"−", ""}, {"(", ")"}, {"", "-"}} {
		if size, ok := strings.CutPrefix(text, minus.before); ok && strings.HasSuffix(size, minus.after) {
			return "-", strings.TrimSuffix(size, minus.after)
		}
	}
	return "", strings.TrimPrefix(text, "+")
}

func allDigits(text string) bool {
	for i := range len(text) {
		if !cells.IsDigit(text[i]) {
			return false
		}
	}
	return text != ""
}
