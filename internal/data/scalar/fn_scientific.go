package scalar

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

func scientificFunctions() []*function {
	logarithm := func(base, x float64) float64 { return math.Log(x) / math.Log(base) }
	return []*function{
		def("sqrt(x)", "The square root.", "sqrt(9)", "3", real1(math.Sqrt)),
		def("cbrt(x)", "The cube root.", "cbrt(27)", "3", real1(math.Cbrt)),
		def("pow(x, y)", "x to the power y; also x ^ y.", "pow(2, 10)", "1024", real2(math.Pow)).also("power", "^"),
		def("signed_power(x, y)", "The magnitude of x to the power y, with the sign of x.", "signed_power(-4, 0.5)", "-2",
			real2(func(x, y float64) float64 { return math.Copysign(math.Pow(math.Abs(x), y), x) })).since(sql.Level2),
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
