package aggregate

import "math"

// sample is the sums of one slot that has rows. The statistics are its methods.
type sample struct {
	n   float64
	sum [termCount]doubleDouble
}

// statistic works a number out of a sample, if it is defined for that one.
type statistic func(*sample) (x float64, defined bool)

func (s *sample) mean(t term) doubleDouble { return s.sum[t].over(s.n) }

// noise is the share of a sum of products below which a difference is only rounding.
const noise = 0x1p-100

// centred returns the sum of the products of the distances of x and y from their means.
func (s *sample) centred(xy, x, y term) float64 {
	sum := s.sum[xy].minus(s.mean(x).times(s.sum[y])).hi
	if math.Abs(sum) <= noise*math.Abs(s.sum[xy].hi) {
		return 0
	}
	return sum
}

// aa, bb and ab are the centred sums of squares and of products.
func (s *sample) aa() float64 { return max(s.centred(termAA, termA, termA), 0) }
func (s *sample) bb() float64 { return max(s.centred(termBB, termB, termB), 0) }
func (s *sample) ab() float64 { return s.centred(termAB, termA, termB) }

func ratio(a, b float64) (float64, bool) { return a / b, b != 0 }

func root(x float64, defined bool) (float64, bool) { return math.Sqrt(x), defined }

func (s *sample) varPop() (float64, bool)     { return s.aa() / s.n, true }
func (s *sample) varSamp() (float64, bool)    { return ratio(s.aa(), s.n-1) }
func (s *sample) stddevPop() (float64, bool)  { return root(s.varPop()) }
func (s *sample) stddevSamp() (float64, bool) { return root(s.varSamp()) }
func (s *sample) covarPop() (float64, bool)   { return s.ab() / s.n, true }
func (s *sample) covarSamp() (float64, bool)  { return ratio(s.ab(), s.n-1) }
func (s *sample) slope() (float64, bool)      { return ratio(s.ab(), s.bb()) }

func (s *sample) weightedMean() (float64, bool) { return ratio(s.sum[termAB].hi, s.sum[termB].hi) }

func (s *sample) corr() (float64, bool) {
	r, defined := ratio(s.ab(), math.Sqrt(s.aa())*math.Sqrt(s.bb()))
	return max(-1, min(r, 1)), defined
}

func (s *sample) intercept() (float64, bool) {
	slope, defined := s.slope()
	return s.mean(termA).minus(s.mean(termB).scaled(slope)).hi, defined
}

func (s *sample) r2() (float64, bool) {
	if s.aa() == 0 {
		return 1, s.bb() != 0
	}
	r, defined := s.corr()
	return r * r, defined
}

// centredCubes returns the sum of (a-mean)³, which is Σa³ - mean(3Σa² - 2 mean Σa).
func (s *sample) centredCubes() float64 {
	mean := s.mean(termA)
	inner := s.sum[termAA].scaled(3).minus(mean.times(s.sum[termA]).scaled(2))
	return s.sum[termAAA].minus(mean.times(inner)).hi
}

// centredFourths returns the sum of (a-mean)⁴, which is Σa⁴ - mean(4Σa³ - mean(6Σa² - 3 mean Σa)).
func (s *sample) centredFourths() float64 {
	mean := s.mean(termA)
	inner := s.sum[termAA].scaled(6).minus(mean.times(s.sum[termA]).scaled(3))
	outer := s.sum[termAAA].scaled(4).minus(mean.times(inner))
	return s.sum[termAAAA].minus(mean.times(outer)).hi
}

func (s *sample) skew() (float64, bool) {
	n := s.n
	deviation, _ := s.stddevSamp()
	return n / ((n - 1) * (n - 2)) * s.centredCubes() / (deviation * deviation * deviation), n > 2 && deviation != 0
}

func (s *sample) kurtosis() (float64, bool) {
	n := s.n
	variance, _ := s.varSamp()
	excess := n*(n+1)/(n-1)*s.centredFourths()/(variance*variance) - 3*(n-1)*(n-1)
	return excess / ((n - 2) * (n - 3)), n > 3 && variance != 0
}
