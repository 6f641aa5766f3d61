package scalar

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/freshet-sql/freshet/internal/column"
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
			fn1(magnitude[float32]).cheap(), fn1(math.Abs).cheap()).also("@"),
		def("sign(x)", "-1, 0 or 1.", "sign(-2.5)", "-1", fn1(sign).cheap()).also("signum"),
		def("ceil(x)", "The least whole number that is not below x.", "ceil(1.2)", "2", fn1(math.Ceil).cheap()).also("ceiling"),
		def("floor(x)", "The greatest whole number that is not above x.", "floor(-1.2)", "-2", fn1(math.Floor).cheap()),
		round.rewritten(1, 1, func(b *Binder, pos sql.Pos, args []*Expr) (*Expr, error) {
			if args[0].decimal {
				args = []*Expr{args[0], Constant(column.LongValue(0))}
			}
			return b.resolve(pos, round, args)
		}),
		operator("math:round", fn1(func(x float64) int64 { n, _ := saturate(math.Floor(x+0.5), column.Long); return n }).cheap(),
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

func scientificFunctions() []*function {
	logarithm := func(base, x float64) float64 { return math.Log(x) / math.Log(base) }
	return []*function{
		def("sqrt(x)", "The square root.", "sqrt(9)", "3", real1(math.Sqrt)).also("|/"),
		def("cbrt(x)", "The cube root.", "cbrt(27)", "3", real1(math.Cbrt)).also("||/"),
		def("pow(x, y)", "x to the power y; also x ^ y.", "pow(2, 10)", "1024", real2(math.Pow)).also("power", "^"),
		def("hypot(x, y)", "The length of the vector (x, y).", "hypot(3, 4)", "5", real2(math.Hypot)),
		def("exp(x)", "e to the power x.", "exp(0)", "1", real1(math.Exp)),
		def("exp2(x)", "2 to the power x.", "exp2(3)", "8", real1(math.Exp2)),
		def("expm1(x)", "exp(x) - 1, exact also near 0.", "expm1(1e-20)", "1e-20", real1(math.Expm1)),
		def("ln(x)", "The natural logarithm.", "ln(1)", "0", real1(math.Log)),
		def("log([base,] x)", "The logarithm, by default to base 10.", "log(2, 8)", "3", real1(log10), real2(logarithm)),
		def("math:log(x, base)", "The logarithm, with the arguments in Siddhi's order.",
			"math:log(8, 2)", "3", real2(func(x, base float64) float64 { return logarithm(base, x) })),
		def("log10(x)", "The logarithm to base 10.", "log10(1000)", "3", real1(log10)),
		def("log2(x)", "The logarithm to base 2.", "log2(8)", "3", real1(math.Log2)),
		def("log1p(x)", "ln(1 + x), exact also near 0.", "log1p(1e-20)", "1e-20", real1(math.Log1p)),
		def("getExponent(x)", "The power of 2 in x's binary form.",
			"getExponent(60.98)", "5", fn1(func(x float64) int32 { return int32(column.FloatWord(x)>>52&0x7ff) - 1023 })),
		def("gamma(x)", "The gamma function.", "gamma(5)", "24", real1(math.Gamma)),
		def("lgamma(x)", "The natural logarithm of the magnitude of gamma(x).", "lgamma(1)", "0", real1(logGamma)),
		def("beta_function(a, b)", "The beta function.", "round(beta_function(2, 2), 4)", "0.1667", real2(mathext.Beta)),
		def("factorial(n)", "1 × 2 × ... × n, as a double.",
			"factorial(5)", "120", try1(func(n int64) (float64, error) { return checked(math.Round(math.Gamma(float64(n) + 1))) })),
		def("binomial(n, k)", "In how many ways k of n things can be chosen, as a double.", "binomial(5, 2)", "10", try2(binomial)),
		def("erf(x)", "The error function.", "round(erf(1), 4)", "0.8427", real1(math.Erf)),
		def("erfc(x)", "1 - erf(x), exact also for large x.", "erfc(0)", "1", real1(math.Erfc)),
		def("erfinv(x)", "The inverse of erf.", "erfinv(0)", "0", real1(math.Erfinv)),
		def("sigmoid(x)", "1 / (1 + exp(-x)).", "sigmoid(0)", "0.5", real1(func(x float64) float64 { return 1 / (1 + math.Exp(-x)) })),
		def("logit(p)", "The inverse of sigmoid.", "logit(0.5)", "0", real1(func(p float64) float64 { return math.Log(p / (1 - p)) })),
	}
}

// log10 is exact for the powers of ten, which Go's is not.
func log10(x float64) float64 {
	result := math.Log10(x)
	if whole := math.Round(result); isFinite(whole) && math.Pow10(int(whole)) == x {
		return whole
	}
	return result
}

func logGamma(x float64) float64 {
	result, _ := math.Lgamma(x)
	return result
}

func binomial(n, k int64) (float64, error) {
	if k < 0 || k > n {
		return 0, nil
	}
	ways := 1.0
	for i := int64(0); i < min(k, n-k) && isFinite(ways); i++ {
		ways = math.Round(ways * float64(n-i) / float64(i+1))
	}
	return checked(ways)
}

const degree = math.Pi / 180

func trigonometricFunctions() []*function {
	// Fourteen decimals make sind(30) exactly 0.5.
	tidy := func(x float64) float64 { return toDigits(math.Round)(x, 14) }
	ofDegrees := func(f func(float64) float64) *overload {
		return real1(func(x float64) float64 { return tidy(f(math.Mod(x, 360) * degree)) })
	}
	inDegrees := func(f func(float64) float64) *overload {
		return real1(func(x float64) float64 { return toDigits(math.Round)(f(x)/degree, 13) })
	}
	return []*function{
		def("sin(x)", "The sine of radians.", "sin(0)", "0", real1(math.Sin)),
		def("cos(x)", "The cosine of radians.", "cos(0)", "1", real1(math.Cos)),
		def("tan(x)", "The tangent of radians.", "tan(0)", "0", real1(math.Tan)),
		def("cot(x)", "The cotangent of radians.", "round(cot(1), 4)", "0.6421", fn1(func(x float64) float64 { return 1 / math.Tan(x) })),
		def("asin(x)", "The inverse sine, in radians.", "asin(0)", "0", real1(math.Asin)),
		def("acos(x)", "The inverse cosine, in radians.", "acos(1)", "0", real1(math.Acos)),
		def("atan(x)", "The inverse tangent, in radians.", "atan(0)", "0", real1(math.Atan), real2(math.Atan2)),
		def("atan2(y, x)", "The angle of the vector (x, y), in radians.", "atan2(0, 1)", "0", real2(math.Atan2)),
		def("sinh(x)", "The hyperbolic sine.", "sinh(0)", "0", real1(math.Sinh)),
		def("cosh(x)", "The hyperbolic cosine.", "cosh(0)", "1", real1(math.Cosh)),
		def("tanh(x)", "The hyperbolic tangent.", "tanh(0)", "0", real1(math.Tanh)),
		def("asinh(x)", "The inverse hyperbolic sine.", "asinh(0)", "0", real1(math.Asinh)),
		def("acosh(x)", "The inverse hyperbolic cosine.", "acosh(1)", "0", real1(math.Acosh)),
		def("atanh(x)", "The inverse hyperbolic tangent.", "atanh(0)", "0", real1(math.Atanh)),
		def("sind(x)", "The sine of degrees.", "sind(30)", "0.5", ofDegrees(math.Sin)),
		def("cosd(x)", "The cosine of degrees.", "cosd(60)", "0.5", ofDegrees(math.Cos)),
		def("tand(x)", "The tangent of degrees.", "tand(45)", "1", ofDegrees(math.Tan)),
		def("asind(x)", "The inverse sine, in degrees.", "asind(0.5)", "30", inDegrees(math.Asin)),
		def("acosd(x)", "The inverse cosine, in degrees.", "acosd(0.5)", "60", inDegrees(math.Acos)),
		def("atand(x)", "The inverse tangent, in degrees.", "atand(1)", "45", inDegrees(math.Atan)),
		def("degrees(x)", "Radians as degrees.",
			"degrees(pi())", "180", real1(func(x float64) float64 { return x / degree })).also("toDegrees"),
		def("radians(x)", "Degrees as radians.",
			"radians(180) = pi()", "t", real1(func(x float64) float64 { return x * degree })).also("toRadians"),
	}
}

func bitAnd[T int32 | int64](a, b T) T { return a & b }
func bitOr[T int32 | int64](a, b T) T  { return a | b }
func bitXor[T int32 | int64](a, b T) T { return a ^ b }
func bitNot[T int32 | int64](a T) T    { return ^a }

func bitFunctions() []*function {
	return []*function{
		def("bit_and(a, b)", "The bits set in both; also a & b.",
			"bit_and(12, 10)", "8", fn2(bitAnd[int32]).cheap(), fn2(bitAnd[int64]).cheap()).also("&"),
		def("bit_or(a, b)", "The bits set in either; also a | b.",
			"bit_or(12, 10)", "14", fn2(bitOr[int32]).cheap(), fn2(bitOr[int64]).cheap()).also("|"),
		def("bit_xor(a, b)", "The bits set in exactly one; also a # b.",
			"bit_xor(12, 10)", "6", fn2(bitXor[int32]).cheap(), fn2(bitXor[int64]).cheap()).also("#"),
		def("bit_not(a)", "Every bit flipped; also ~a.", "bit_not(0)", "-1", fn1(bitNot[int32]).cheap(), fn1(bitNot[int64]).cheap()),
		def("shift_left(a, n)", "The bits moved up by n; also a << n.", "shift_left(1, 4)", "16",
			fn2(func(a int32, n int64) int32 { return a << (n & 31) }).cheap(),
			fn2(func(a, n int64) int64 { return a << (n & 63) }).cheap()).also("<<"),
		def("shift_right(a, n)", "The bits moved down by n, keeping the sign; also a >> n.", "shift_right(16, 2)", "4",
			fn2(func(a int32, n int64) int32 { return a >> (n & 31) }).cheap(),
			fn2(func(a, n int64) int64 { return a >> (n & 63) }).cheap()).also(">>"),
		def("bit_count(a)", "How many bits are set.", "bit_count(7)", "3",
			fn1(func(a int32) int32 { return int32(bits.OnesCount32(uint32(a))) }).cheap(),
			fn1(func(a int64) int32 { return int32(bits.OnesCount64(uint64(a))) }).cheap()),
		def("bit_test(a, n)", "Whether the bit of value 2^n is set.",
			"bit_test(5, 2)", "t", fn2(func(a, n int64) bool { return uint64(a)>>uint64(n)&1 != 0 }).cheap()),
		def("bit_field(a, low, width)", "The unsigned number in width bits, from the bit of value 2^low up.", "bit_field(180, 4, 4)", "11",
			fn3(func(a, low, width int64) int64 { return int64(uint64(a) >> uint64(low) & (1<<uint64(width) - 1)) }).cheap()),
	}
}
