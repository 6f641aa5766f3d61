package scalar

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

func vectorFunctions() []*function {
	summary := func(least int, f func([]float64) float64) *overload {
		return try1(func(xs []float64) (float64, error) {
			if len(xs) < least {
				return 0, errNull
			}
			return f(xs), nil
		})
	}
	return []*function{
		def("array_sum(a)", "The sum of the numbers in an array.", "array_sum(array[1, 2, 3])", "6", summary(1, sum)),
		def("array_avg(a)", "Their mean.", "array_avg(array[1, 2, 3])", "2", summary(1, mean)),
		def("array_median(a)", "Their median.", "array_median(array[4, 1, 2, 9])", "3", summary(1, func(xs []float64) float64 {
			slices.SortFunc(xs, column.CompareFloats)
			return (xs[(len(xs)-1)/2] + xs[len(xs)/2]) / 2
		})),
		def("array_stddev(a)", "Their sample standard deviation.", "array_stddev(array[1, 2, 3])", "1",
			summary(2, func(xs []float64) float64 {
				return distance(xs, slices.Repeat([]float64{mean(xs)}, len(xs))) / math.Sqrt(float64(len(xs)-1))
			})),
		def("array_cumsum(a)", "Their running sums.", "array_cumsum(array[1, 2, 3])", "{1,3,6}", fn1(func(xs []float64) []float64 {
			for i := 1; i < len(xs); i++ {
				xs[i] += xs[i-1]
			}
			return xs
		})),
		def("array_diff(a)", "The differences between neighbours.", "array_diff(array[1, 4, 9])", "{3,5}",
			fn1(func(xs []float64) []float64 {
				for i := 1; i < len(xs); i++ {
					xs[i-1] = xs[i] - xs[i-1]
				}
				return xs[:max(len(xs)-1, 0)]
			})),
		def("vector_norm(a)", "The Euclidean length.", "vector_norm(array[3, 4])", "5", summary(0, norm2)),
		def("dot_product(a, b)", "The sum of the products of two arrays of one size.",
			"dot_product(array[1, 2], array[3, 4])", "11", ofPairs(dot)),
		def("euclidean_distance(a, b)", "The distance between two points.",
			"euclidean_distance(array[0, 0], array[3, 4])", "5", ofPairs(distance)),
		def("cosine_similarity(a, b)", "The cosine of the angle between two vectors.", "cosine_similarity(array[1, 0], array[0, 1])", "0",
			ofPairs(func(a, b []float64) float64 { return dot(a, b) / norm2(a) / norm2(b) })),
		def("polyval(coefficients, x)", "A polynomial at x, with the highest power's coefficient first, as for a calibration curve.",
			"polyval(array[2, 0, 1], 3)", "19", fn2(polynomial)),
		def("interpolate(x, xs, ys)", "The value at x of the line through points with ascending xs; level beyond its ends.",
			"interpolate(15, array[10, 20], array[1, 2])", "1.5", try3(interpolate)),
	}
}

func sum(xs []float64) (total float64) {
	for _, x := range xs {
		total += x
	}
	return total
}

func mean(xs []float64) float64  { return sum(xs) / float64(len(xs)) }
func norm2(xs []float64) float64 { return math.Sqrt(dot(xs, xs)) }

func dot(a, b []float64) (total float64) {
	for i, x := range a {
		total += x * b[i]
	}
	return total
}

func distance(a, b []float64) float64 {
	squares := 0.0
	for i, x := range a {
		squares += (x - b[i]) * (x - b[i])
	}
	return math.Sqrt(squares)
}

func polynomial(coefficients []float64, x float64) (value float64) {
	for _, c := range coefficients {
		value = value*x + c
	}
	return value
}

// vector is an array of numbers whose places matter, so that a null among them makes the result null.
type vector struct {
	cells    []float64
	complete bool
}

func vectorOf(array column.Value) vector {
	cells := codecOf[[]float64]().from(array)
	return vector{cells, len(cells) == int(sizeOf(array))}
}

func paired(a, b vector) error {
	switch {
	case !a.complete || !b.complete:
		return errNull
	case len(a.cells) != len(b.cells) || len(a.cells) == 0:
		return unfit(sql.InvalidParameterValue, "the arrays must have one size above 0, not %d and %d", len(a.cells), len(b.cells))
	}
	return nil
}

func ofPairs(f func(a, b []float64) float64) *overload {
	return try2(func(a, b vector) (float64, error) {
		if err := paired(a, b); err != nil {
			return 0, err
		}
		return f(a.cells, b.cells), nil
	})
}

func interpolate(x float64, xs, ys vector) (float64, error) {
	if err := paired(xs, ys); err != nil || math.IsNaN(x) {
		return x, err
	}
	i, _ := slices.BinarySearch(xs.cells, x)
	if i == 0 || i == len(xs.cells) {
		return ys.cells[max(i-1, 0)], nil
	}
	return lerp(ys.cells[i-1], ys.cells[i], (x-xs.cells[i-1])/(xs.cells[i]-xs.cells[i-1])), nil
}

func lerp(a, b, t float64) float64 { return a + (b-a)*t }
