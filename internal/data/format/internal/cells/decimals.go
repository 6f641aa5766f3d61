package cells

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
)

// readDecimals reads cells as doubles, which is fast, and scales those. A double tells apart all numbers
// of up to 15 digits, which are all that readDoubles takes. So a scaled number of that size that gives
// the double back is the one that was written. Any other has too many digits, and is left.
func (c *Column) readDecimals(v *column.Vector, from int, point byte) {
	const exactDigits = 15
	words, numbers := v.Words[from:], v.Floats()[from:]
	c.readDoubles(numbers, point)
	for _, row := range c.left {
		numbers[row] = 0 // so that it is not left twice
	}
	one := powersOfTen[v.Type.Scale()]
	limit := powersOfTen[min(v.Type.Precision(), exactDigits)]
	for row, f := range numbers {
		words[row] = int64(f*one + 0.5) // readDoubles takes no sign
		if scaled := float64(words[row]); scaled/one != f || scaled >= limit || scaled < 0 {
			c.Leave(row)
		}
	}
}

// QuickScaled reads a number without an exponent as a decimal that is held in a word, if it needs no rounding.
func QuickScaled(t column.Type, text []byte, point byte) (word int64, ok bool) {
	n, places, ok := quickDigits(text, point)
	missing := t.Scale() - places
	if !ok || missing < 0 || max(n, -n) >= decimal.Pow10(t.Precision()-missing) {
		return 0, false
	}
	return n * decimal.Pow10(missing), true
}
