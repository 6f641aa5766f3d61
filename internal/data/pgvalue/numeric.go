package pgvalue

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
)

// A binary numeric is the count of its digits in base 10,000, the first one's power, a sign, a scale and the digits.
const (
	numericHeader = 8
	numericBase   = 10000
	groupDigits   = 4 // the decimal digits in one of those
)

// The values of a numeric's sign.
const (
	numericPositive      = 0
	numericNegative      = 0x4000
	numericNaN           = 0xC000
	numericInfinity      = 0xD000
	numericMinusInfinity = 0xF000
)

// AnyDecimal is the type of a parameter that a client declares as a numeric. Each of its values has a type of its own.
var AnyDecimal = column.DecimalOf(decimal.MaxDigits, 0)

func appendNumeric(dst []byte, v column.Value) []byte {
	var room [decimal.MaxDigits + 3]byte
	text, negative := bytes.CutPrefix(v.AppendText(room[:0]), []byte("-"))
	whole, fraction, _ := bytes.Cut(text, []byte("."))

	// With zeros at both ends, the point lies between two groups.
	padded := make([]byte, 0, len(room)+2*groupDigits)
	padded = append(padded, "000"[:-len(whole)&(groupDigits-1)]...)
	padded = append(padded, whole...)
	power := len(padded)/groupDigits - 1
	padded = append(padded, fraction...)
	padded = append(padded, "000"[:-len(fraction)&(groupDigits-1)]...)
	zeros := []byte("0000")
	for bytes.HasSuffix(padded, zeros) {
		padded = padded[:len(padded)-groupDigits]
	}
	for ; bytes.HasPrefix(padded, zeros); power-- {
		padded = padded[groupDigits:]
	}
	if len(padded) == 0 {
		power = 0
	}

	for _, field := range [...]int{len(padded) / groupDigits, power, numericNegative * int(column.BoolWord(negative)), len(fraction)} {
		dst = order.AppendUint16(dst, uint16(field))
	}
	for ; len(padded) > 0; padded = padded[groupDigits:] {
		group, _ := strconv.Atoi(string(padded[:groupDigits]))
		dst = order.AppendUint16(dst, uint16(group))
	}
	return dst
}

// numericText spells a binary numeric, and reports whether it is one.
func numericText(data []byte) (string, bool) {
	if len(data) < numericHeader || len(data) != numericHeader+2*int(order.Uint16(data)) {
		return "", false
	}
	var text []byte
	switch order.Uint16(data[4:]) {
	case numericPositive:
	case numericNegative:
		text = append(text, '-')
	case numericNaN:
		return "NaN", true
	case numericInfinity:
		return "Infinity", true
	case numericMinusInfinity:
		return "-Infinity", true
	default:
		return "", false
	}
	text = append(text, '0')
	exponent := groupDigits * (int(int16At(data[2:])) + 1)
	for groups := data[numericHeader:]; len(groups) > 0; groups = groups[2:] {
		group := int(order.Uint16(groups))
		if group >= numericBase {
			return "", false
		}
		text = append(text, strconv.Itoa(numericBase + group)[1:]...) // with its leading zeros
		exponent -= groupDigits
	}
	// The last group may have fewer or more zeros than the scale asks for.
	scale := min(int(order.Uint16(data[6:])), decimal.MaxDigits)
	for ; -exponent > scale && bytes.HasSuffix(text[1:], []byte("0")) && len(text) > len("-0"); exponent++ {
		text = text[:len(text)-1]
	}
	if missing := scale + exponent; missing > 0 && missing <= 2*decimal.MaxDigits {
		text = append(text, strings.Repeat("0", missing)...)
		exponent -= missing
	}
	return string(text) + "e" + strconv.Itoa(exponent), true
}

func (d *Decoder) numeric(data []byte) (column.Value, error) {
	text, ok := numericText(data)
	switch {
	case !ok:
		return d.malformed()
	case d.typ.Elem() == column.Long:
		return parseWhole(text)
	}
	return d.parse(d.typ.Elem(), text)
}

// parse reads the text of a value or an element. A numeric parameter that no decimal holds, such as NaN, is a double.
func (d *Decoder) parse(t column.Type, text string) (column.Value, error) {
	if !d.keepsDigits {
		return parseText(t, text)
	}
	if exact, ok := column.ExactDecimal(strings.TrimSpace(text)); ok {
		return exact, nil
	}
	return parseText(column.Double, text)
}
