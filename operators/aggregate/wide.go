package aggregate

import (
	"math"
)

// wide is the number hi+lo, good to about 31 digits. A variance needs them, since
// it is a small difference of large sums.
type wide struct{ hi, lo float64 }

func normal(hi, lo float64) wide {
	hi, lo = twoSum(hi, lo)
	return wide{hi, lo}
}

func (a wide) plus(b wide) wide {
	hi, lost := twoSum(a.hi, b.hi)
	return normal(hi, lost+(a.lo+b.lo))
}

func (a wide) minus(b wide) wide { return a.plus(wide{-b.hi, -b.lo}) }

// The conversions keep the compiler from fusing operations on some processors only.
func (a wide) times(b wide) wide {
	hi := float64(a.hi * b.hi)
	return normal(hi, math.FMA(a.hi, b.hi, -hi)+(float64(a.hi*b.lo)+float64(a.lo*b.hi)))
}

func (a wide) scaled(k float64) wide { return a.times(wide{hi: k}) }

func (a wide) over(k float64) wide {
	hi := a.hi / k
	return normal(hi, (math.FMA(-hi, k, a.hi)+a.lo)/k)
}
