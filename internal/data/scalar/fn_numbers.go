package scalar

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// checked reports a result that is not finite although all inputs were.
func checked(result float64, inputs ...float64) (float64, error) {
	if isFinite(result) || slices.ContainsFunc(inputs, func(x float64) bool { return !isFinite(x) }) {
		return result, nil
	}
	return result, errDomain
}

func real1(f func(float64) float64) *overload {
	return try1(func(x float64) (float64, error) { return checked(f(x), x) })
}

func real2(f func(x, y float64) float64) *overload {
	return try2(func(x, y float64) (float64, error) { return checked(f(x, y), x, y) })
}

func real3(f func(x, y, z float64) float64) *overload {
	return try3(func(x, y, z float64) (float64, error) { return checked(f(x, y, z), x, y, z) })
}

func always(value column.Value) rewrite {
	return func(_ *Binder, pos sql.Pos, _ []*Expr) (*Expr, error) { return constantAt(pos, value), nil }
}

func numberFunctions() []*function {
	round := def("round(x [, digits])",
		"x to the nearest whole number, or to so many decimals. Ties go away from zero; in SQL, round of a double alone takes the even one.",
		"round(2.675, 2)", "2.68",
		fn1(math.Round).cheap().only(Streaming), fn1(math.RoundToEven).cheap().only(SQL), fn2(toDigits(roundDecimal)).cheap())
	return []*function{
		def("abs(x)", "The magnitude, in the type of x.", "abs(-7)", "7",
			fn1(magnitude[int32]).cheap().only(Streaming), fn1(magnitude[int64]).cheap().only(Streaming),
			try1(exactMagnitude[int32]).only(SQL), try1(exactMagnitude[int64]).only(SQL),
			fn1(magnitude[float32]).cheap(), fn1(math.Abs).cheap()),
		def("sign(x)", "-1, 0 or 1.", "sign(-2.5)", "-1", fn1(sign).cheap()).also("signum"),
		def("ceil(x)", "The least whole number that is not below x.", "ceil(1.2)", "2", fn1(math.Ceil).cheap()).also("ceiling"),
		def("floor(x)", "The greatest whole number that is not above x.", "floor(-1.2)", "-2", fn1(math.Floor).cheap()),
		round.rewritten(1, 1, func(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
			if args[0].isDecimal() {
				args = []*Expr{args[0], Constant(column.LongValue(0))}
			}
			return b.resolve(pos, round, args)
		}),
		operator("math:round", fn1(roundAsJava).cheap(),
			fn2(toDigits(roundDecimal))),
		def("round_even(x)", "x to the nearest whole number, with ties to the even one.",
			"round_even(2.5)", "2", fn1(math.RoundToEven).cheap()),
		def("round_to(x, step)", "The multiple of step nearest to x, such as a price on its tick.",
			"round_to(101.37, 0.05)", "101.35", real2(roundToStep)),
		def("trunc(x [, digits])", "x without its fraction, or cut after so many decimals.", "trunc(-1.78, 1)", "-1.7",
			fn1(math.Trunc).cheap(), fn2(toDigits(truncDecimal)).cheap()).also("truncate"),
		def("frac(x)", "The fraction of x, with its sign.",
			"frac(-1.25)", "-0.25", fn1(func(x float64) float64 { return x - math.Trunc(x) }).cheap()),
		def("mod(a, b)", "The remainder of a / b, with the sign of a.", "mod(-7, 3)", "-1", arithmetic(remainder)...),
		def("floor_mod(a, b)", "The remainder of a / b, with the sign of b.", "floor_mod(-7, 3)", "2", try2(floorMod)),
		def("div(a, b)", "a / b without its fraction.", "div(9, 4)", "2",
			wholeArithmetic[int64](division, SQL), try2(func(a, b float64) (float64, error) {
				if b == 0 {
					return 0, errDivision
				}
				return math.Trunc(a / b), nil
			})),
		def("safe_divide(a, b)", "a / b as a double, or null if b is 0.", "safe_divide(1, 0)", "NULL",
			try2(func(a, b float64) (float64, error) {
				if b == 0 {
					return 0, errNull
				}
				return a / b, nil
			})),
		def("gcd(a, b)", "The greatest common divisor.", "gcd(12, 18)", "6", try2(gcd)),
		def("lcm(a, b)", "The least common multiple.", "lcm(4, 6)", "12", try2(lcm)),
		def("copy_sign(x, s)", "The magnitude of x with the sign of s.", "copy_sign(3, -1)", "-3", fn2(math.Copysign).cheap()),
		def("lerp(a, b, t)", "The point at the fraction t of the way from a to b.", "lerp(10, 20, 0.25)", "12.5",
			real3(lerp)),
		def("is_close(a, b [, tolerance])", "Whether a and b differ by at most the tolerance (1e-9), absolute or relative.",
			"is_close(0.1 + 0.2, 0.3)", "t",
			fn3(func(a, b, tolerance float64) bool {
				return a == b || isFinite(a-b) && math.Abs(a-b) <= tolerance*max(1, math.Abs(a), math.Abs(b))
			})).defaults(column.DoubleValue(1e-9)),
		def("width_bucket(x, low, high, count)", "Which of count equal buckets holds x: 0 before low, count + 1 from high on.",
			"width_bucket(5.35, 0, 10, 5)", "3", try4(widthBucket)),
		def("pi()", "π.", "round(pi(), 5)", "3.14159").rewritten(0, 0, always(column.DoubleValue(math.Pi))),
		def("e()", "The base of the natural logarithm.", "round(e(), 5)", "2.71828").rewritten(0, 0, always(column.DoubleValue(math.E))),
	}
}

// roundAsJava takes ties upwards.
func roundAsJava(x float64) int64 {
	n, _ := saturate(math.Floor(x+0.5), column.Long)
	return n
}

func magnitude[T int32 | int64 | float32](x T) T { return max(x, -x) }

func exactMagnitude[T int32 | int64](x T) (T, error) {
	if x >= 0 {
		return x, nil
	}
	return negateExactly(x)
}

func sign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return math.Abs(x)
	}
	return math.Copysign(1, x)
}

// nudge moves x a few units of its last place away from zero, so that 2.675 × 100
// counts as the 267.5 that its writer meant.
func nudge(x float64) float64 {
	if math.Abs(x) > 1e14 {
		return x
	}
	return x * (1 + 0x1p-51)
}

func roundDecimal(x float64) float64 { return math.Round(nudge(x)) }
func truncDecimal(x float64) float64 { return math.Trunc(nudge(x)) }

// toDigits makes a way to round to whole numbers into one that rounds to so many decimals.
func toDigits(whole func(float64) float64) func(x float64, digits int64) float64 {
	return func(x float64, digits int64) float64 {
		const widest = 308
		digits = min(max(digits, -widest), widest)
		scale := math.Pow10(int(magnitude(digits)))
		if digits < 0 {
			return whole(x/scale)*scale + 0
		}
		if math.Abs(x*scale) >= 1<<52 {
			return x
		}
		return whole(x*scale)/scale + 0 // the sum makes -0 a plain 0
	}
}

func roundToStep(x, step float64) float64 {
	if perUnit := 1 / step; perUnit == math.Round(perUnit) {
		return roundDecimal(x*perUnit) / perUnit // the double nearest to the decimal
	}
	return roundDecimal(x/step) * step
}

func floorMod(a, b int64) (int64, error) {
	if b == 0 {
		return 0, errDivision
	}
	if rest := a % b; rest != 0 && rest < 0 != (b < 0) {
		return rest + b, nil
	}
	return a % b, nil
}

func gcd(a, b int64) (int64, error) {
	for b != 0 {
		a, b = b, a%b
	}
	return exactMagnitude(a)
}

func lcm(a, b int64) (int64, error) {
	divisor, err := gcd(a, b)
	if divisor == 0 {
		return 0, err
	}
	product, exact := multiplication.whole(a/divisor, b)
	if !exact {
		return 0, errRange(column.Long)
	}
	return exactMagnitude(product)
}

func widthBucket(x, low, high float64, count int64) (int32, error) {
	if count < 1 || count >= math.MaxInt32 || low == high || !isFinite(high-low) || math.IsNaN(x) {
		return 0, unfit(sql.InvalidParameterValue, "width_bucket needs a positive count and two different finite bounds")
	}
	bucket := math.Floor((x-low)*float64(count)/(high-low)) + 1
	return int32(min(max(bucket, 0), float64(count+1))), nil
}
