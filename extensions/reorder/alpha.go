package reorder

import (
	"math"
	"strconv"
	"time"
	"unsafe"

	"github.com/freshet-sql/freshet/extensions"
)

// The limits of akslack's batch.size.
const (
	minBatch = 15
	maxBatch = 10_000_000
)

// alphaSettings are the arguments of akslack.
type alphaSettings struct {
	settings
	value             extensions.Column
	batch             int64
	error, confidence float64
	betas             []beta // those that the query names
}

// beta is one of the columns beta0 to beta7.
type beta struct {
	number int
	column extensions.Column
}

func planAlphaKSlack(call extensions.Call) func(extensions.Stream) extensions.Processor {
	set := &alphaSettings{settings: settings{eventTime: eventTimeOf(call)}, batch: 10_000, error: 0.03, confidence: 0.95}
	set.value = call.Column(1, extensions.Double)
	n := call.Len()
	if n > 2 {
		set.batch = call.Int(2, "batch.size")
		if set.batch < minBatch || set.batch > maxBatch {
			call.Fail(2, "the batch size must be at least 15 and at most 10000000")
		}
	}
	set.readLimits(call, 3, n)
	set.discard = n > 5 && call.Bool(5, "discard")
	if n == 7 {
		call.Fail(6, "error and confidence must be given together")
	}
	if n == 8 {
		set.error = fraction(call, 6, "error")
		set.confidence = fraction(call, 7, "confidence")
	}
	const long, double = extensions.Long, extensions.Double
	for number, t := range []extensions.Type{call.Type(0), double, long, long, long, extensions.Bool, double, double} {
		column, wanted := call.Offer("beta"+strconv.Itoa(number), t)
		if wanted {
			set.betas = append(set.betas, beta{number, column})
		}
	}
	return func(s extensions.Stream) extensions.Processor {
		a := &alphaSlack{slack: newSlack(&set.settings, s), set: set}
		if len(set.betas) > 0 {
			a.beforeEmit = a.fillBetas
		}
		return a
	}
}

func fraction(call extensions.Call, arg int, name string) float64 {
	f := call.Float(arg, name)
	if !(f >= 0 && f < 1) {
		call.Fail(arg, name+" must be at least 0 and below 1")
	}
	return f
}

// alphaSlack is K-slack that waits only for as many rows as a sum of the values needs.
//
// It measures the lateness of every row, which is how far it is behind the highest time before it.
// A row is in time if that is at most K. After each batch it works out theta, the share of rows that
// must be in time, and sets K to the lateness that this share of the recent rows did not exceed.
// Until the first batch ends it is plain K-slack.
type alphaSlack struct {
	*slack
	set *alphaSettings

	count  int64   // rows in this batch
	values moments // of this batch
	theta  float64
	recent latenesses
}

func (a *alphaSlack) Process(row extensions.Row) {
	if a.stream.IsNull(row, a.column) {
		rejectWithoutTime(a.stream, row)
		return
	}
	t := a.stream.Int(row, a.column)
	if t < a.high {
		a.recent.add(distance(a.high, t))
	}
	if !a.stream.IsNull(row, a.set.value) {
		a.values.add(a.stream.Float(row, a.set.value))
	}
	a.count++
	if a.count >= a.set.batch {
		a.endBatch()
	}
	a.take(row, t)
}

func (a *alphaSlack) endBatch() {
	a.theta = neededShare(a.values, a.set.error, a.set.confidence)
	a.recent.endBatch(a.set.batch)
	a.k = min(a.recent.quantile(a.theta, a.set.batch), a.maxK)
	a.learns = false
	a.count = 0
	a.values = moments{}
}

// moments has the number, the mean and the sum of squared deviations of some values.
type moments struct{ count, mean, squares float64 }

func (m *moments) add(x float64) {
	delta := x - m.mean
	m.count++
	m.mean += delta / m.count
	m.squares += delta * (x - m.mean)
}

// neededShare returns the share of some values that gives their sum within a relative error, with a confidence.
//
// If each value is in time with the chance theta, the sum lacks a share of 1-theta on average, with
// a variance of theta (1-theta) (mean² + variance) / (count mean²). The loss plus z standard
// deviations must not exceed the error. Squared, that is a quadratic, and theta is its larger root.
func neededShare(values moments, relativeError, confidence float64) float64 {
	z := math.Sqrt2 * math.Erfinv(confidence)
	meanSquared, variance := values.mean*values.mean, values.squares/values.count
	u := z * z * (meanSquared + variance) / (values.count * meanSquared)
	least := 1 - relativeError
	theta := (2*least + u + math.Sqrt(u*u+4*u*least*relativeError)) / (2 * (1 + u))
	if !(theta < 1) { // as when there are no values, or they sum to zero
		return 1
	}
	return theta
}

func (a *alphaSlack) fillBetas(row extensions.Row) {
	set, s := a.set, a.stream
	maxK, discard := set.maxK, int64(0)
	if maxK != math.MaxInt64 {
		maxK /= int64(time.Millisecond / set.unit)
	}
	if set.discard {
		discard = 1
	}
	ints := [...]int64{0: a.sent, 2: set.batch, 3: set.timeout.Milliseconds(), 4: maxK, 5: discard}
	floats := [...]float64{1: a.theta, 6: set.error, 7: set.confidence}
	for _, b := range set.betas {
		if b.number == 1 || b.number >= len(ints) {
			s.SetFloat(row, b.column, floats[b.number])
		} else {
			s.SetInt(row, b.column, ints[b.number])
		}
	}
}

func (a *alphaSlack) Bytes() int { return int(unsafe.Sizeof(*a)) + a.slack.Bytes() + a.recent.bytes() }

func (a *alphaSlack) Save(w extensions.Writer) {
	a.slack.Save(w)
	w.Bool(a.learns)
	w.Int(a.count)
	for _, f := range []float64{a.values.count, a.values.mean, a.values.squares, a.theta} {
		w.Float(f)
	}
	a.recent.save(w)
}

func (a *alphaSlack) Load(r extensions.Reader) {
	isFormat1 := a.load(r)
	if isFormat1 {
		skipFormat1Controller(r)
		return
	}
	a.learns = r.Bool()
	a.count = r.Int()
	a.values = moments{count: r.Float(), mean: r.Float(), squares: r.Float()}
	a.theta = r.Float()
	a.recent.load(r)
}

// skipFormat1Controller reads past the state of a controller that scaled K by a factor. None of it
// says how late rows were, so the step keeps its rows and K, and begins its first batch again.
func skipFormat1Controller(r extensions.Reader) {
	const floats, ints = 6, 3
	for range floats {
		r.Float()
	}
	for range ints {
		r.Int()
	}
	for range r.Count() {
		r.Int()
	}
}
