package aggregate

import "math"

// doubleDouble is the number hi+lo, good to about 31 digits. A variance needs
// them, since it is a small difference of large sums.
//
// Products in this package are wrapped in float64(). That keeps the compiler from fusing
// them with an addition, which it does on some processors only and which changes results.
type doubleDouble struct{ hi, lo float64 }

// twoSum returns a+b and its rounding error.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	c := sum - a
	return sum, (a - (sum - c)) + (b - c)
}

// twoProduct returns a*b and its rounding error.
func twoProduct(a, b float64) (product, lost float64) {
	product = float64(a * b)
	return product, math.FMA(a, b, -product)
}

// normalized returns hi+lo with as much as possible of it in hi.
func normalized(hi, lo float64) doubleDouble {
	hi, lo = twoSum(hi, lo)
	return doubleDouble{hi, lo}
}

func (a doubleDouble) plus(b doubleDouble) doubleDouble {
	hi, lost := twoSum(a.hi, b.hi)
	return normalized(hi, lost+(a.lo+b.lo))
}

func (a doubleDouble) minus(b doubleDouble) doubleDouble { return a.plus(doubleDouble{-b.hi, -b.lo}) }

func (a doubleDouble) times(b doubleDouble) doubleDouble {
	hi, lost := twoProduct(a.hi, b.hi)
	return normalized(hi, lost+(float64(a.hi*b.lo)+float64(a.lo*b.hi)))
}

func (a doubleDouble) scaled(k float64) doubleDouble { return a.times(doubleDouble{hi: k}) }

func (a doubleDouble) over(k float64) doubleDouble {
	hi := a.hi / k
	return normalized(hi, (math.FMA(-hi, k, a.hi)+a.lo)/k)
}
