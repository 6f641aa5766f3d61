package scalar

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// picture is a format of numbers, such as FM9,990.00.
type picture struct {
	before, after   string // plain text around the number
	whole, fraction string // the places: 9 for a digit, 0 for one that is never left out
	point           bool
	tight           bool // FM: no padding
	plus, minus     signMarks
}

// signMarks is what stands around a number of one sign.
type signMarks struct{ before, after string }

var pictureParts = regexp.MustCompile(`^(?i:(FM)?)([^09.DS]*?)(S?)([09][09,G]*)?([.D]?)([09]*)(S|MI|PR)?([^09]*)$`)

func parsePicture(format string) (picture, error) {
	errUnreadable := problem(sql.InvalidParameterValue, "cannot read the number format %q; write one like FM9,990.00", format)
	parts := pictureParts.FindStringSubmatch(format)
	if parts == nil {
		return picture{}, errUnreadable
	}
	p := picture{
		tight: parts[1] != "", before: parts[2], whole: strings.ReplaceAll(parts[4], "G", ","),
		point: parts[5] != "", fraction: parts[6], after: parts[8], plus: signMarks{before: " "}, minus: signMarks{before: "-"},
	}
	if p.whole+p.fraction == "" || strings.Contains(p.after, "EEEE") {
		return picture{}, errUnreadable
	}
	switch leading, trailing := parts[3], parts[7]; {
	case leading != "":
		p.plus = signMarks{before: "+"}
	case trailing == "S":
		p.plus, p.minus = signMarks{after: "+"}, signMarks{after: "-"}
	case trailing == "MI":
		p.plus, p.minus = signMarks{after: " "}, signMarks{after: "-"}
	case trailing == "PR":
		p.plus, p.minus = signMarks{" ", " "}, signMarks{"<", ">"}
	}
	return p, nil
}

// numberIn reads a text's digits and sign, whatever else the picture says of it.
func numberIn(text string, _ picture) (float64, error) {
	digits := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !strings.ContainsRune(decimalDigits+".", r) }), "")
	if strings.ContainsAny(text, "-<") {
		digits = "-" + digits
	}
	value, err := parse(column.Double, digits)
	return value.Float(), err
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
	sign := p.plus
	if negative {
		sign = p.minus
	}
	number := strings.Repeat(" ", len(p.whole)-len(whole)) + sign.before + whole + fraction + sign.after
	if p.tight {
		number = strings.TrimSpace(number)
	}
	return p.before + number + p.after
}

// layWhole puts digits in the places before the point, or # in all if they are too few.
func (p picture) layWhole(digits string) (text string, fits bool) {
	places, first := []byte(p.whole), len(p.whole)
	if len(digits) > len(places)-strings.Count(p.whole, ",") || strings.ContainsFunc(digits, unicode.IsLetter) {
		return strings.NewReplacer("9", "#", "0", "#").Replace(p.whole), false
	}
	zeros := strings.IndexByte(p.whole+"0", '0') // from here on, an empty place shows 0
	for i := len(places) - 1; i >= 0 && (digits != "" || i >= zeros); i-- {
		first = i
		switch {
		case places[i] == ',':
		case digits == "":
			places[i] = '0'
		default:
			places[i] = digits[len(digits)-1]
			digits = digits[:len(digits)-1]
		}
	}
	return string(places[first:]), true
}

const decimalDigits = "0123456789"
