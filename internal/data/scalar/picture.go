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
	before, whole, fraction, after string
	point, tight                   bool
	plus, minus                    [2]string // what stands before and after a number of that sign
}

var pictureParts = regexp.MustCompile(`^(?i:(FM)?)([^09.DS]*?)(S?)([09][09,G]*)?([.D]?)([09]*)(S|MI|PR)?([^09]*)$`)

func parsePicture(format string) (picture, error) {
	parts := pictureParts.FindStringSubmatch(format)
	if parts == nil || parts[4]+parts[6] == "" || strings.Contains(parts[8], "EEEE") {
		return picture{}, problem(sql.InvalidParameterValue, "cannot read the number format %q; write one like FM9,990.00", format)
	}
	p := picture{
		tight: parts[1] != "", before: parts[2], whole: strings.ReplaceAll(parts[4], "G", ","),
		point: parts[5] != "", fraction: parts[6], after: parts[8], plus: [2]string{" "}, minus: [2]string{"-"},
	}
	switch trailing := parts[7]; {
	case parts[3] != "":
		p.plus = [2]string{"+"}
	case trailing == "S":
		p.plus, p.minus = [2]string{1: "+"}, [2]string{1: "-"}
	case trailing == "MI":
		p.plus, p.minus = [2]string{1: " "}, [2]string{1: "-"}
	case trailing == "PR":
		p.plus, p.minus = [2]string{" ", " "}, [2]string{"<", ">"}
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
	number := strings.Repeat(" ", len(p.whole)-len(whole)) + sign[0] + whole + fraction + sign[1]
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
	zeros := strings.IndexByte(p.whole+"0", '0')
	for i := len(places) - 1; i >= 0 && (digits != "" || i >= zeros); i-- {
		if first = i; places[i] != ',' {
			padded := "0" + digits
			places[i], digits = padded[len(digits)], digits[:max(len(digits)-1, 0)]
		}
	}
	return string(places[first:]), true
}
