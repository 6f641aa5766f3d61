package reorder

import (
	"fmt"
	"math"
	"time"
	"unsafe"

	"github.com/freshet-sql/freshet/extensions"
)

// lateRun is how many late rows in a row raise a warning.
const lateRun = 10

// slack is K-slack. Only a row with a new highest time releases others, so after it no buffered
// row is K or more behind high.
type slack struct {
	*settings
	stream extensions.Stream
	// beforeEmit, if set, fills in columns of a row as it leaves.
	beforeEmit func(extensions.Row)

	buffer  buffer
	k       int64
	learns  bool      // k rises to the largest disorder
	high    int64     // the highest time so far
	low     int64     // the lowest since high last rose
	sent    int64     // of the last row released
	started time.Time // from which the timeout ticks
	late    int64     // rows in a row
	warned  bool
}

func newSlack(set *settings, stream extensions.Stream) *slack {
	s := &slack{settings: set, stream: stream, learns: !set.fixed, low: math.MaxInt64, sent: -1, started: stream.Now()}
	if set.fixed {
		s.k = set.maxK
		s.high = math.MinInt64
		s.sent = math.MinInt64
	}
	return s
}

func (s *slack) Process(row extensions.Row) {
	if s.stream.IsNull(row, s.column) {
		rejectWithoutTime(s.stream, row)
		return
	}
	s.take(row, s.stream.Int(row, s.column))
}

func (s *slack) take(row extensions.Row, t int64) {
	s.low = min(s.low, t) // A row that is discarded shows the disorder too.
	if s.discard && t < s.sent {
		s.rejectLate(row)
		return
	}
	s.late = 0
	if s.timeout > 0 && s.buffer.len() == 0 {
		s.wakeAtNextTick()
	}
	s.buffer.push(t, row)
	if t > s.high {
		s.advance(t)
	}
}

func (s *slack) wakeAtNextTick() {
	now := s.stream.Now()
	sinceTick := now.Sub(s.started) % s.timeout
	s.stream.Wake(now.Add(s.timeout - sinceTick))
}

func (s *slack) rejectLate(row extensions.Row) {
	s.stream.Reject(row, extensions.Late, "a row with a later time has been released")
	s.late++
	if s.late >= lateRun && !s.warned {
		s.warned = true
		s.stream.Warn(fmt.Sprintf("%d rows in a row were late since the row with the time %s moved time on; "+
			"#reorder:guard before this step rejects a wild time", s.late, s.format(s.high)))
	}
}

// advance takes a new highest time, and releases what that allows.
func (s *slack) advance(t int64) {
	if s.learns {
		disorder := distance(t, s.low)
		s.k = max(s.k, min(disorder, s.maxK))
	}
	s.high = t
	s.low = math.MaxInt64
	if t >= math.MinInt64+s.k {
		s.release(t - s.k)
	}
}

func (s *slack) release(upTo int64) {
	for {
		next, found := s.buffer.pop(upTo)
		if !found {
			return
		}
		s.sent = next.time
		if s.beforeEmit != nil {
			s.beforeEmit(next.row)
		}
		s.stream.Emit(next.row)
	}
}

// Flush releases all rows, which then no longer count towards the disorder. A discarded one still does.
func (s *slack) Flush() {
	lowWasDiscarded := s.discard && s.low < s.sent
	if !lowWasDiscarded {
		s.low = math.MaxInt64
	}
	s.release(math.MaxInt64)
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

func (s *slack) Bytes() int { return int(unsafe.Sizeof(*s)) + s.buffer.bytes() }

// format2 begins the stored state. That of format 1 began with K, which is never negative.
const format2 = -2

func (s *slack) Save(w extensions.Writer) {
	for _, n := range []int64{format2, s.k, s.high, s.low, s.sent, s.started.UnixMicro(), s.late} {
		w.Int(n)
	}
	w.Bool(s.warned)
	w.Count(s.buffer.len())
	for _, e := range s.buffer.sorted() {
		w.Row(e.row)
	}
}

func (s *slack) Load(r extensions.Reader) { s.load(r) }

func (s *slack) load(r extensions.Reader) (isFormat1 bool) {
	s.k = r.Int()
	isFormat1 = s.k != format2
	if !isFormat1 {
		s.k = r.Int()
	}
	s.high = r.Int()
	s.low = r.Int()
	s.sent = r.Int()
	s.started = time.UnixMicro(r.Int())
	s.late = r.Int()
	if isFormat1 {
		r.Float() // a factor for K
	}
	s.warned = r.Bool()
	for range r.Count() {
		row := r.Row()
		s.buffer.push(s.stream.Int(row, s.column), row)
	}
	return isFormat1
}
