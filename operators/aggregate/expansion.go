package aggregate

// expansion is an exact number of any precision, as in Shewchuk's "Adaptive Precision Floating-Point
// Arithmetic": the sum of doubles that share no bit positions, smallest first and none of them zero.
type expansion []float64

// plus returns e+x in the memory of e.
func (e expansion) plus(x float64) expansion {
	kept := e[:0]
	for _, part := range e {
		var lost float64
		x, lost = twoSum(x, part)
		if lost != 0 {
			kept = append(kept, lost)
		}
	}
	if x != 0 {
		kept = append(kept, x)
	}
	return kept
}

// plusProduct returns e + other*k in the memory of e.
func (e expansion) plusProduct(other expansion, k float64) expansion {
	for _, part := range other {
		product, lost := twoProduct(part, k)
		if lost != 0 {
			e = e.plus(lost)
		}
		e = e.plus(product)
	}
	return e
}

// total adds up the parts, and reports whether two doubles hold all of them.
func (e expansion) total() (sum doubleDouble, exact bool) {
	exact = true
	for _, part := range e {
		var carry, lost float64
		sum.hi, carry = twoSum(sum.hi, part)
		sum.lo, lost = twoSum(sum.lo, carry)
		exact = exact && lost == 0
	}
	return normalized(sum.hi, sum.lo), exact
}

// nearest adds up the parts so that hi is the double nearest to their sum.
func (e expansion) nearest() doubleDouble {
	var sum doubleDouble
	for len(e) > 0 && sum.lo == 0 {
		sum = normalized(sum.hi, e[len(e)-1])
		e = e[:len(e)-1]
	}
	rest, _ := e.total()

	// If the sum so far lies halfway between two doubles, the rest decides which is nearer.
	neighbour := sum.hi + 2*sum.lo
	isHalfway := neighbour-sum.hi == 2*sum.lo
	if isHalfway && rest.hi != 0 && (rest.hi < 0) == (sum.lo < 0) {
		sum = doubleDouble{neighbour, -sum.lo}
	}
	sum.lo += rest.hi
	return sum
}
