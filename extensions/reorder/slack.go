package reorder

import (
	"fmt"
	"math"
	"time"

	"github.com/freshet-sql/freshet/extensions"
)

// lateRun is how many late rows in a row raise a warning.
const lateRun = 10

// slack is K-slack. Only a row with a new highest time releases others.
type slack struct {
	*settings
	stream extensions.Stream
	// beforeEmit, if set, fills in columns of a row as it leaves.
	beforeEmit func(extensions.Row)

	buffer  buffer
	k       int64
	alpha   float64 // scales the disorder to give k
	high    int64   // the highest time so far
	low     int64   // the lowest since high last rose
	sent    int64   // of the last row released
	started time.Time
	late    int64 // rows in a row
	warned  bool
}

func newSlack(set *settings, stream extensions.Stream) *slack {
	s := &slack{settings: set, stream: stream, alpha: 1, low: math.MaxInt64, sent: -1, started: stream.Now()}
	if set.fixed {
		s.k, s.high, s.sent = set.maxK, math.MinInt64, math.MinInt64
	}
	return s
}

func (s *slack) Process(row extensions.Row) {
	if t, ok := s.read(s.stream, row); ok && s.admit(row, t) {
		s.observe(t)
	}
}

// admit buffers a row, unless it is to be discarded as late.
func (s *slack) admit(row extensions.Row, t int64) bool {
	if s.discard && t < s.sent {
		s.rejectLate(row)
		return false
	}
	if s.timeout > 0 && s.buffer.len() == 0 {
		now := s.stream.Now()
		s.stream.Wake(now.Add(s.timeout - now.Sub(s.started)%s.timeout))
	}
	s.buffer.push(t, row)
	s.low, s.late = min(s.low, t), 0
	return true
}

func (s *slack) rejectLate(row extensions.Row) {
	s.stream.Reject(row, extensions.Late, "a row with a later time has been released")
	if s.late++; s.late >= lateRun && !s.warned {
		s.warned = true
		s.stream.Warn(fmt.Sprintf("%d rows in a row were late since the row with the time %s moved time on; "+
			"#reorder:guard before this step rejects a wild time", s.late, s.format(s.high)))
	}
}

func (t eventTime) format(at int64) string {
	if t.unit == time.Microsecond {
		return time.UnixMicro(at).UTC().Format("2006-01-02 15:04:05.999999")
	}
	return fmt.Sprint(at)
}

// observe learns from the time of a row that was buffered, and releases what that allows.
func (s *slack) observe(t int64) {
	if t <= s.high {
		return
	}
	if disorder := distance(t, s.low); disorder > s.k && !s.fixed {
		s.k = s.maxK
		if disorder < s.maxK {
			s.k = s.scale(disorder)
		}
	}
	s.high, s.low = t, math.MaxInt64
	if t >= math.MinInt64+s.k {
		s.release(t - s.k)
	}
}

// scale multiplies a span by alpha. One of whole milliseconds stays whole, so that
// a timestamp column gives the same rows as the same times in a long.
func (s *slack) scale(span int64) int64 {
	step := int64(time.Millisecond / s.unit)
	if span%step != 0 {
		step = 1
	}
	scaled := math.Floor(float64(span/step)*s.alpha + 0.5)
	if !(scaled < float64(math.MaxInt64/step)) {
		return math.MaxInt64
	}
	return int64(scaled) * step
}

func (s *slack) release(upTo int64) {
	for next, ok := s.buffer.pop(upTo); ok; next, ok = s.buffer.pop(upTo) {
		s.sent = next.time
		if s.beforeEmit != nil {
			s.beforeEmit(next.row)
		}
		s.stream.Emit(next.row)
	}
}

func (s *slack) Flush() {
	s.release(math.MaxInt64)
	s.low = math.MaxInt64
}

func (s *slack) Timer() { s.Flush() }

func (s *slack) Held(yield func(extensions.Row) bool) {
	for e := range s.buffer.all {
		if !yield(e.row) {
			return
		}
	}
}

func (s *slack) Slack() time.Duration {
	return time.Duration(min(s.k, int64(math.MaxInt64/s.unit))) * s.unit
}

func (s *slack) Save(w extensions.Writer) {
	for _, n := range []int64{s.k, s.high, s.low, s.sent, s.started.UnixMicro(), s.late} {
		w.Int(n)
	}
	w.Float(s.alpha)
	w.Bool(s.warned)
	w.Count(s.buffer.len())
	for _, e := range s.buffer.sorted() {
		w.Row(e.row)
	}
}

func (s *slack) Load(r extensions.Reader) {
	s.k, s.high, s.low, s.sent, s.started, s.late = r.Int(), r.Int(), r.Int(), r.Int(), time.UnixMicro(r.Int()), r.Int()
	s.alpha, s.warned = r.Float(), r.Bool()
	for range r.Count() {
		row := r.Row()
		s.buffer.push(s.stream.Int(row, s.column), row)
	}
}
