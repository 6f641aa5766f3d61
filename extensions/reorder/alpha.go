package reorder

import (
	"math"
	"sort"
	"strconv"
	"time"

	"github.com/freshet-sql/freshet/extensions"
)

// The limits of akslack's batch.size, and the least history that it keeps.
const (
	minBatch   = 15
	maxBatch   = 10_000_000
	minHistory = 100_000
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
		if set.batch = call.Int(2, "batch.size"); set.batch < minBatch || set.batch > maxBatch {
			call.Fail(2, "the batch size must be at least 15 and at most 10000000")
		}
	}
	set.readLimits(call, 3, n)
	set.discard = n > 5 && call.Bool(5, "discard")
	if n == 7 {
		call.Fail(6, "error and confidence must be given together")
	}
	if n == 8 {
		set.error, set.confidence = fraction(call, 6, "error"), fraction(call, 7, "confidence")
	}
	const long, double = extensions.Long, extensions.Double
	for number, t := range []extensions.Type{call.Type(0), double, long, long, long, extensions.Bool, double, double} {
		if column, wanted := call.Offer("beta"+strconv.Itoa(number), t); wanted {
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

// alphaSlack is K-slack with a controller that sets alpha after each batch of rows. It aims
// for the share of rows in time, theta, at which a sum of the values has the wanted accuracy.
type alphaSlack struct {
	*slack
	set *alphaSettings

	history history
	count   int64 // rows buffered in this batch
	// The number, mean and sum of squared deviations of this batch's values.
	values, mean, squares float64

	window           int64 // how far back coverage is measured
	theta            float64
	lastAlpha, lastE float64
}

func (a *alphaSlack) Process(row extensions.Row) {
	t, ok := a.read(a.stream, row)
	if !ok {
		return
	}
	a.history.add(t, max(minHistory, 10*int(a.set.batch)))
	if !a.stream.IsNull(row, a.set.value) {
		x := a.stream.Float(row, a.set.value)
		delta := x - a.mean
		a.values++
		a.mean += delta / a.values
		a.squares += delta * (x - a.mean)
	}
	if !a.admit(row, t) {
		return
	}
	if a.count++; a.count > a.set.batch {
		a.adapt(t)
	}
	a.observe(t)
}

func (a *alphaSlack) adapt(t int64) {
	a.theta = a.neededCoverage()
	coverage := 1.0
	if a.window != 0 {
		coverage = a.history.coverage(t - a.window)
	}
	e := a.theta - coverage
	a.alpha = math.Abs(a.lastAlpha + 0.5*e + 0.8*(e-a.lastE))
	a.lastAlpha, a.lastE = a.alpha, e
	a.window = min(a.scale(a.k), a.k)
	a.count, a.values, a.mean, a.squares = 0, 0, 0, 0
}

func (a *alphaSlack) neededCoverage() float64 {
	z := math.Sqrt2 * math.Erfinv(a.set.confidence)
	variance, m2 := a.squares/a.values, a.mean*a.mean
	u, e := z*z*(m2+variance*variance)/(a.values*m2), a.set.error
	theta := min(smallerRoot(1+u, 2*e-2-u, (1-e)*(1-e)), smallerRoot(1+u, -(2*e+2+u), (1+e)*(1+e)))
	if math.IsInf(theta, 0) {
		return 0
	}
	return theta
}

// smallerRoot solves a x² + b x + c = 0 for a above zero. With no real root it gives infinity.
func smallerRoot(a, b, c float64) float64 {
	if root := (-b - math.Sqrt(b*b-4*a*c)) / (2 * a); !math.IsNaN(root) {
		return root
	}
	return math.Inf(1)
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

func (a *alphaSlack) numbers() []*float64 {
	return []*float64{&a.values, &a.mean, &a.squares, &a.theta, &a.lastAlpha, &a.lastE}
}

func (a *alphaSlack) Save(w extensions.Writer) {
	a.slack.Save(w)
	for _, f := range a.numbers() {
		w.Float(*f)
	}
	w.Int(a.count)
	w.Int(a.window)
	w.Int(a.history.older)
	w.Count(len(a.history.kept))
	last := int64(0)
	for _, h := range a.history.kept {
		w.Int(h.time - last)
		last = h.time
	}
}

func (a *alphaSlack) Load(r extensions.Reader) {
	a.slack.Load(r)
	for _, f := range a.numbers() {
		*f = r.Float()
	}
	a.count, a.window, a.history.older = r.Int(), r.Int(), r.Int()
	t := int64(0)
	for range r.Count() {
		t += r.Int()
		a.history.add(t, math.MaxInt)
	}
}

// history is the newest times in order of arrival, and a count of the older ones.
type history struct {
	kept  []arrival
	older int64
}

type arrival struct {
	time    int64
	highest int64 // no kept time up to here is above it
}

func (h *history) add(t int64, limit int) {
	highest := t
	if n := len(h.kept); n > 0 {
		highest = max(t, h.kept[n-1].highest)
	}
	if h.kept = append(h.kept, arrival{t, highest}); len(h.kept) > limit {
		h.kept, h.older = h.kept[1:], h.older+1
	}
}

// coverage returns the share of the rows up to a time that came before any row had reached it.
func (h *history) coverage(horizon int64) float64 {
	first := sort.Search(len(h.kept), func(i int) bool { return h.kept[i].highest >= horizon })
	covered, total, reached := h.older+int64(first), h.older+int64(first), false
	for _, a := range h.kept[first:] {
		if reached = reached || a.time >= horizon; !reached {
			covered++
		}
		if a.time <= horizon {
			total++
		}
	}
	if total == 0 {
		return 1
	}
	return float64(covered) / float64(total)
}
