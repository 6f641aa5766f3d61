package scalar

import (
	"math/bits"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
)

// wordLoop returns the tight loop for a sum, a difference or a product of words, or nil.
// The type of such a result has all the digits that it can need, so none of them fails.
func (c exactCallee) wordLoop() loop {
	switch {
	case c.x.InTexts() || c.y.InTexts() || !c.isSum() && c.name != "*":
		return nil
	case !c.result.InTexts():
		op := map[string]operation{"+": addition, "-": subtraction, "*": multiplication}[c.name]
		return binaryLoop(words, words, op.wholeLoop)
	case c.name == "*":
		return wideProductLoop()
	}
	xFactor, yFactor := decimal.Pow10(c.result.Scale()-c.x.Scale()), decimal.Pow10(c.result.Scale()-c.y.Scale())
	if c.name == "-" {
		yFactor = -yFactor
	}
	return wideSumLoop(xFactor, yFactor)
}

func wideProductLoop() loop {
	var arena column.Arena
	return binaryLoop(words, texts, func(out []string, x, y []int64) bool {
		for i := range out {
			out[i] = arena.WideDecimal(decimal.Multiply128(x[i], y[i]))
		}
		return true
	})
}

func wideSumLoop(xFactor, yFactor int64) loop {
	var arena column.Arena
	return binaryLoop(words, texts, func(out []string, x, y []int64) bool {
		for i := range out {
			xHigh, xLow := decimal.Multiply128(x[i], xFactor)
			yHigh, yLow := decimal.Multiply128(y[i], yFactor)
			low, carry := bits.Add64(xLow, yLow, 0)
			out[i] = arena.WideDecimal(xHigh+yHigh+int64(carry), low)
		}
		return true
	})
}

// rescalingLoop returns the loop of a cast from words to a decimal that holds them all, or nil for any other cast.
func rescalingLoop(from, to column.Type) loop {
	added := to.Scale() - from.Scale()
	if !isExact(from) || from.InTexts() || added < 0 || added > decimal.WordDigits || wholeDigits(to) < wholeDigits(from) {
		return nil
	}
	factor := decimal.Pow10(added)
	if !to.InTexts() {
		return scalingLoop(factor)
	}
	var arena column.Arena
	return func(out *column.Vector, args []*column.Vector) bool {
		for i, word := range args[0].Words {
			out.Texts[i] = arena.WideDecimal(decimal.Multiply128(word, factor))
		}
		return true
	}
}

func scalingLoop(factor int64) loop {
	return func(out *column.Vector, args []*column.Vector) bool {
		for i, word := range args[0].Words {
			out.Words[i] = word * factor
		}
		return true
	}
}

// decimalToDoubleLoop converts words that are exact as doubles, as their power of ten is, so that each is rounded once.
func decimalToDoubleLoop(scale int) loop {
	one := float64(decimal.Pow10(scale))
	return func(out *column.Vector, args []*column.Vector) bool {
		result := out.Floats()
		for i, word := range args[0].Words {
			result[i] = float64(word) / one
		}
		return fit(args[0].Words, 53)
	}
}
