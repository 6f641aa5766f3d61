package scalar

import (
	"math"
)

const degree = math.Pi / 180

func trigonometricFunctions() []*function {
	// Fourteen decimals make sind(30) exactly 0.5.
	tidy := func(x float64) float64 { return toDigits(math.Round)(x, 14) }
	ofDegrees := func(f func(float64) float64) *overload {
		return real1(func(x float64) float64 { return tidy(f(math.Mod(x, 360) * degree)) })
	}
	toDegrees := func(radians float64) float64 { return toDigits(math.Round)(radians/degree, 13) }
	inDegrees := func(f func(float64) float64) *overload {
		return real1(func(x float64) float64 { return toDegrees(f(x)) })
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
		def("atan2d(y, x)", "The angle of the vector (x, y), in degrees.", "atan2d(1, 1)", "45",
			real2(func(y, x float64) float64 { return toDegrees(math.Atan2(y, x)) })),
		def("degrees(x)", "Radians as degrees.",
			"degrees(pi())", "180", real1(func(x float64) float64 { return x / degree })).also("toDegrees"),
		def("radians(x)", "Degrees as radians.",
			"radians(180) = pi()", "t", real1(func(x float64) float64 { return x * degree })).also("toRadians"),
	}
}
