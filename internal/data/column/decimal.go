package column

import (
	"strconv"

	"github.com/freshet-sql/freshet/internal/data/decimal"
)

// DecimalOf returns the type of numbers with so many digits, of which scale lie after the point. The
// scale is at most the precision, which is from 1 to decimal.MaxDigits. Up to decimal.WordDigits
// a value is a word with its unscaled number, and beyond that a packed text.
func DecimalOf(precision, scale int) Type {
	holder := Long
	if precision > decimal.WordDigits {
		holder = String
	}
	return holder | decimalKind | Type(scale)<<scaleShift | Type(precision)<<precisionShift
}

// IsDecimal reports whether t is a decimal of any precision and scale.
func (t Type) IsDecimal() bool { return t&(kindMask|arrayFlag) == decimalKind }

// Precision returns how many digits a decimal has.
func (t Type) Precision() int { return int(t >> precisionShift) }

// Scale returns how many of a decimal's digits lie after the point. It is 0 for other types.
func (t Type) Scale() int { return int(uint8(t >> scaleShift)) }

// Decimal returns a decimal or a whole number.
func (v Value) Decimal() decimal.Number {
	if v.Type.InTexts() {
		return decimal.Unpack(v.Text, v.Type.Scale())
	}
	return decimal.New(v.Word, v.Type.Scale())
}

// Decimal rounds n to the scale of a decimal type, and reports whether the type then holds it.
func (a *Arena) Decimal(t Type, n decimal.Number) (Value, bool) {
	n, fits := n.Fit(t.Precision(), t.Scale())
	switch {
	case !fits:
		return NullOf(t), false
	case t.InTexts():
		words := n.Words()
		return Value{Type: t, Text: a.WideDecimal(int64(words[1]), words[0])}, true
	}
	return Value{Type: t, Word: n.Word()}, true
}

// WideDecimal returns the text of a decimal whose unscaled number has these two words.
func (a *Arena) WideDecimal(high int64, low uint64) string {
	room := a.Room(decimal.PackedBytes)[:decimal.PackedBytes]
	decimal.Pack128(room, high, low)
	a.Use(len(room))
	return Borrow(room)
}

// DecimalValue is Arena.Decimal for a single value.
func DecimalValue(t Type, n decimal.Number) (Value, bool) {
	var exact Arena
	if t.InTexts() {
		exact.chunk = make([]byte, 0, decimal.PackedBytes)
	}
	return exact.Decimal(t, n)
}

// ExactDecimal reads a number as the narrowest decimal that keeps it as it is written, if there is one.
func ExactDecimal(text string) (Value, bool) {
	n, ok := decimal.ParseExact(text)
	if !ok {
		return Value{}, false
	}
	return DecimalValue(DecimalOf(n.Precision(), n.Scale()), n)
}

func parseDecimal(t Type, text string) (Value, error) {
	n, err := decimal.Parse(text, t.Scale())
	if err != nil {
		return Value{}, err
	}
	v, fits := DecimalValue(t, n)
	if !fits {
		return v, strconv.ErrRange
	}
	return v, nil
}

// AppendScaled appends the text of a decimal that is held in a word.
func AppendScaled(dst []byte, unscaled int64, scale int) []byte {
	if scale == 0 {
		return AppendInt(dst, unscaled)
	}
	if unscaled < 0 {
		dst = append(dst, '-')
		unscaled = -unscaled
	}
	one := decimal.Pow10(scale)
	dst = AppendInt(dst, unscaled/one)
	point := len(dst)
	dst = AppendInt(dst, one+unscaled%one) // the one keeps the zeros after the point, whose place it has
	dst[point] = '.'
	return dst
}
