package scalar

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/freshet-sql/freshet/internal/data/column"
)

func normalPDF(z float64) float64 { return math.Exp(-z*z/2) / (math.Sqrt2 * math.SqrtPi) }
func normalCDF(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

// given computes f only where its parameters are valid, and is NaN elsewhere.
func given(valid bool, f func() float64) float64 {
	if !valid {
		return math.NaN()
	}
	return f()
}

// mostCount bounds counts and shapes, beyond which the series behind a distribution converge badly.
const mostCount = 1e9

func isShape(x float64) bool       { return x > 0 && x <= mostCount }
func isProbability(p float64) bool { return p >= 0 && p <= 1 }

func gammaCDF(x, shape, scale float64) float64 {
	return given(isShape(shape) && scale > 0 && !math.IsNaN(x/scale), func() float64 {
		if x/scale > 10*mostCount {
			return 1
		}
		return mathext.GammaIncReg(shape, max(x/scale, 0))
	})
}

func betaCDF(x, a, b float64) float64 {
	return given(isShape(a) && isShape(b) && !math.IsNaN(x), func() float64 { return mathext.RegIncBeta(a, b, min(max(x, 0), 1)) })
}

func studentCDF(t, freedom float64) float64 {
	tail := betaCDF(freedom/(freedom+t*t), freedom/2, 0.5) / 2
	if t > 0 {
		return 1 - tail
	}
	return tail
}

func studentQuantile(p, freedom float64) float64 {
	return given(isProbability(p) && isShape(freedom/2), func() float64 {
		x := mathext.InvRegIncBeta(freedom/2, 0.5, 2*min(p, 1-p))
		return math.Copysign(math.Sqrt(freedom*(1-x)/x), p-0.5)
	})
}

func normal(f func(x, mean, stddev float64) float64) *overload {
	return real3(func(x, mean, stddev float64) float64 {
		return given(stddev > 0, func() float64 { return f(x, mean, stddev) })
	})
}

func statisticsFunctions() []*function {
	standard := []column.Value{column.DoubleValue(0), column.DoubleValue(1)}
	return []*function{
		def("normal_pdf(x [, mean, stddev])", "The density of a normal distribution, by default the standard one.",
			"round(normal_pdf(0), 4)", "0.3989",
			normal(func(x, mean, stddev float64) float64 { return normalPDF((x-mean)/stddev) / stddev })).also("norm_pdf").defaults(standard...),
		def("normal_cdf(x [, mean, stddev])", "The probability that a normal variable is at most x.", "round(normal_cdf(1.96), 4)", "0.975",
			normal(func(x, mean, stddev float64) float64 { return normalCDF((x - mean) / stddev) })).also("norm_cdf").defaults(standard...),
		def("normal_inv(p [, mean, stddev])", "The inverse of normal_cdf.", "round(normal_inv(0.975), 4)", "1.96",
			normal(func(p, mean, stddev float64) float64 {
				return given(isProbability(p), func() float64 { return mean + stddev*mathext.NormalQuantile(p) })
			})).also("norm_inv").defaults(standard...),
		def("lognormal_cdf(x, mu, sigma)", "The probability that a log-normal variable is at most x.", "lognormal_cdf(1, 0, 1)", "0.5",
			normal(func(x, mu, sigma float64) float64 { return normalCDF((math.Log(max(x, 0)) - mu) / sigma) })),
		def("t_cdf(t, freedom)", "The distribution function of Student's t.", "round(t_cdf(2.228, 10), 3)", "0.975", real2(studentCDF)),
		def("t_inv(p, freedom)", "The inverse of t_cdf.", "round(t_inv(0.975, 10), 3)", "2.228", real2(studentQuantile)),
		def("chi2_cdf(x, freedom)", "The distribution function of chi-squared.",
			"round(chi2_cdf(3.841, 1), 3)", "0.95", real2(func(x, freedom float64) float64 { return gammaCDF(x, freedom/2, 2) })),
		def("f_cdf(x, freedom1, freedom2)", "The distribution function of Fisher's F.", "round(f_cdf(3.326, 5, 10), 3)", "0.95",
			real3(func(x, a, b float64) float64 { return betaCDF(1-b/(a*max(x, 0)+b), a/2, b/2) })),
		def("gamma_cdf(x, shape, scale)", "The gamma distribution function.", "round(gamma_cdf(2, 1, 2), 4)", "0.6321", real3(gammaCDF)),
		def("beta_cdf(x, a, b)", "The beta distribution function.", "round(beta_cdf(0.5, 2, 3), 4)", "0.6875", real3(betaCDF)),
		def("exponential_cdf(x, rate)", "The exponential distribution function.",
			"round(exponential_cdf(1, 1), 4)", "0.6321", real2(func(x, rate float64) float64 { return weibullCDF(x, 1, 1/rate) })),
		def("weibull_cdf(x, shape, scale)", "The Weibull distribution function, as for the share of parts that fail by age x.",
			"round(weibull_cdf(1, 2, 2), 4)", "0.2212", real3(weibullCDF)),
		def("poisson_pmf(k, mean)", "The probability of exactly k events.", "round(poisson_pmf(2, 3), 4)", "0.224",
			real2(func(k, mean float64) float64 {
				return given(mean > 0, func() float64 { return ofCount(k, math.Exp(k*math.Log(mean)-mean-logGamma(k+1))) })
			})),
		def("poisson_cdf(k, mean)", "The probability of at most k events.", "round(poisson_cdf(2, 3), 4)", "0.4232",
			real2(func(k, mean float64) float64 {
				return given(mean > 0, func() float64 { return ofCount(math.Floor(k), 1-gammaCDF(mean, math.Floor(k)+1, 1)) })
			})),
		def("binomial_pmf(k, n, p)", "The probability of exactly k successes in n trials.", "round(binomial_pmf(1, 4, 0.5), 4)", "0.25",
			real3(func(k, n, p float64) float64 { return ofCount(k, binomialCDF(k, n, p)-binomialCDF(k-1, n, p)) })),
		def("binomial_cdf(k, n, p)", "The probability of at most k successes in n trials.",
			"round(binomial_cdf(1, 4, 0.5), 4)", "0.3125", real3(binomialCDF)),
	}
}

// ofCount is p if k is a possible count, and otherwise 0.
func ofCount(k, p float64) float64 {
	if k < 0 || k > math.Floor(k) {
		return 0
	}
	return p
}

func weibullCDF(x, shape, scale float64) float64 {
	return given(shape > 0 && scale > 0, func() float64 { return -math.Expm1(-math.Pow(max(x, 0)/scale, shape)) })
}

func binomialCDF(k, n, p float64) float64 {
	return given(isProbability(p) && n >= 0, func() float64 {
		k = math.Floor(k)
		if k >= n {
			return 1
		}
		return ofCount(k, betaCDF(1-p, n-k, k+1))
	})
}
