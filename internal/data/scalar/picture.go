package scalar

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// picture is a format of numbers, such as FM9,990.00.
type picture struct {
	before, after   string // plain text around the number
	whole, fraction string // the places: 9 for a digit, 0 for one that is never left out, and signs between them
	point           bool
	shift           int  // V: so many digits of the fraction stand in the last places of whole
	tight           bool // FM: no padding
	signFirst       bool // the sign stands before the padding, and not next to the digits
	plus, minus     signMarks
	ordinal         string // th or TH
	roman           string // rn or RN, in place of all the rest
	scientific      bool   // EEEE
}

// signMarks is what stands around a number of one sign.
type signMarks struct{ before, after string }

var pictureParts = regexp.MustCompile(`^(?i:(FM)?)((?:"[^"]*"|[^09.DS"])*?)(SG|MI|PL|S)?` +
	`([09](?:[09,Gg]|[- /:][09])*)?([.DdV]?)([09]*)(th|TH)?(SG|S|MI|PR|EEEE|(?:sg|s|mi|pr|eeee)$)?((?:"[^"]*"|[^09"])*)$`)

func parsePicture(format string) (picture, error) {
	errUnreadable := problem(sql.InvalidParameterValue, "cannot read the number format %q; write one like FM9,990.00", format)
	parts := pictureParts.FindStringSubmatch(format)
	if parts == nil {
		return picture{}, errUnreadable
	}
	p := picture{
		tight: parts[1] != "", before: plainText(parts[2]), whole: strings.ReplaceAll(strings.ToUpper(parts[4]), "G", ","),
		point: parts[5] != "", fraction: parts[6], ordinal: parts[7], after: plainText(parts[9]),
		scientific: strings.EqualFold(parts[8], "EEEE"),
	}
	if letters := format[len(parts[1]):]; letters == "RN" || letters == "rn" {
		return picture{tight: p.tight, roman: letters}, nil
	}
	if p.whole+p.fraction == "" {
		return picture{}, errUnreadable
	}
	if parts[5] == "V" {
		p.whole += p.fraction
		p.shift = len(p.fraction)
		p.point = false
		p.fraction = ""
	}
	p.setSigns(parts[3], strings.ToUpper(parts[8]))
	return p, nil
}

// plainText takes the quotes off the text around a number. An L by itself is the sign of the currency.
func plainText(text string) string {
	if strings.TrimSpace(text) == "L" {
		return strings.Replace(text, "L", "$", 1)
	}
	return strings.ReplaceAll(text, `"`, "")
}

func (p *picture) setSigns(leading, trailing string) {
	p.plus, p.minus = signMarks{before: " "}, signMarks{before: "-"}
	p.signFirst = leading != "" && leading != "S"
	switch {
	case leading == "PL":
		p.plus, p.minus = signMarks{before: "+ "}, signMarks{before: " -"}
	case leading == "S", leading == "SG":
		p.plus = signMarks{before: "+"}
	case trailing == "S", trailing == "SG":
		p.plus, p.minus = signMarks{after: "+"}, signMarks{after: "-"}
	case trailing == "MI":
		p.plus, p.minus = signMarks{after: " "}, signMarks{after: "-"}
	case trailing == "PR":
		p.plus, p.minus = signMarks{" ", " "}, signMarks{"<", ">"}
	}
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

func (p picture) formatWhole(n int64) string {
	if p.roman != "" || p.scientific || p.shift > 0 {
		return p.formatReal(float64(n))
	}
	return p.format(strconv.FormatInt(n, 10))
}

func (p picture) formatReal(x float64) string {
	switch {
	case p.roman != "":
		return p.formatRoman(math.Round(x))
	case p.scientific:
		return p.before + fmt.Sprintf("% .*e", len(p.fraction), x) + p.after
	}
	return p.format(fixed(x*math.Pow10(p.shift), int64(len(p.fraction))))
}

func (p picture) formatRoman(x float64) string {
	const width = 15 // of MMMDCCCLXXXVIII
	if !(x >= 1 && x <= 3999) {
		return strings.Repeat("#", width)
	}
	n, text := int(x), ""
	values := [...]int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	for i, letters := range strings.Fields("M CM D CD C XC L XL X IX V IV I") {
		text += strings.Repeat(letters, n/values[i])
		n %= values[i]
	}
	if p.roman == "rn" {
		text = strings.ToLower(text)
	}
	if p.tight {
		return text
	}
	return fmt.Sprintf("%*s", width, text)
}

// format lays out a number that is given in decimal.
func (p picture) format(decimal string) string {
	decimal, negative := strings.CutPrefix(decimal, "-")
	digits, fraction, _ := strings.Cut(decimal, ".")
	fraction += strings.Repeat("0", len(p.fraction)-len(fraction))
	if kept := strings.LastIndexByte(p.fraction, '0') + 1; p.tight {
		fraction = fraction[:kept] + strings.TrimRight(fraction[kept:], "0")
	}
	if digits == "0" && fraction != "" {
		digits = ""
	}
	whole, fits := p.layWhole(digits)
	if !fits {
		fraction = strings.Repeat("#", len(p.fraction))
	}
	padding := strings.Repeat(" ", len(p.whole)-len(whole))
	if p.tight {
		padding = ""
	}
	if p.point {
		fraction = "." + fraction
	} else if fits && !negative {
		fraction = p.ordinalEnding(digits)
	}
	sign := p.plus
	if negative {
		sign = p.minus
	}
	number := padding + sign.before + whole + fraction + sign.after
	if p.signFirst {
		number = sign.before + padding + whole + fraction
	}
	if p.tight {
		number = strings.TrimSpace(number)
	}
	return p.before + number + p.after
}

func (p picture) ordinalEnding(digits string) string {
	if p.ordinal == "" {
		return ""
	}
	lastTwo, _ := strconv.Atoi(digits[max(len(digits)-2, 0):])
	ending := strings.TrimLeft(humanize.Ordinal(lastTwo), decimalDigits)
	if p.ordinal == "TH" {
		return strings.ToUpper(ending)
	}
	return ending
}

// layWhole puts digits in the places before the point, or # in all if they are too few.
func (p picture) layWhole(digits string) (text string, fits bool) {
	places, first := []byte(p.whole), len(p.whole)
	if len(digits) > strings.Count(p.whole, "9")+strings.Count(p.whole, "0") || strings.ContainsFunc(digits, unicode.IsLetter) {
		return strings.NewReplacer("9", "#", "0", "#").Replace(p.whole), false
	}
	zeros := strings.IndexByte(p.whole+"0", '0') // from here on, an empty place shows 0
	for i := len(places) - 1; i >= 0 && (digits != "" || i >= zeros); i-- {
		first = i
		switch {
		case places[i] != '9' && places[i] != '0':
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
