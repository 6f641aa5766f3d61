// Package reorder puts rows back into event-time order.
//
// A row waits until the newest time seen is K past its own. Rows with equal times leave
// in order of arrival. bounded has a fixed K, kslack takes the largest disorder that it has
// seen, and akslack waits only as long as a stated accuracy needs. guard keeps one wild time
// from making all later rows late.
//
// The package uses only the public interface for extensions.
package reorder

import (
	"fmt"
	"math"
	"time"

	"github.com/freshet-sql/freshet/extensions"
)

// Extensions returns the stream functions of this package.
func Extensions() []extensions.Extension {
	return []extensions.Extension{{
		Name: "reorder:bounded", Signature: "reorder:bounded(ts, k [, timeout])", MinArgs: 2, MaxArgs: 3, Plan: planBounded,
		Help: "Orders rows that are at most k late, and rejects later ones.", Example: "from Trades#reorder:bounded(ts, 200 ms)",
	}, {
		Name: "reorder:kslack", Signature: "reorder:kslack(ts [, timeout [, max.k]] [, discard])", MinArgs: 1, MaxArgs: 4, Plan: planKSlack,
		Help: "Orders rows, waiting as long as the largest disorder so far.", Example: "from Trades#reorder:kslack(ts, 1 sec, 5 sec)",
	}, {
		Name: "reorder:akslack", MinArgs: 2, MaxArgs: 8, Plan: planAlphaKSlack,
		Signature: "reorder:akslack(ts, field [, batch.size [, timeout [, max.k [, discard [, error, confidence]]]]])",
		Help:      "Orders rows, waiting only as long as the accuracy of field's aggregates needs.",
		Example:   "from Trades#reorder:akslack(ts, price)",
	}, {
		Name: "reorder:guard", Signature: "reorder:guard(ts, jump [, rows])", MinArgs: 2, MaxArgs: 3, Plan: planGuard,
		Help: "Rejects a row whose time jumps ahead, unless the next rows confirm it.", Example: "from Trades#reorder:guard(ts, 1 hour)",
	}}
}

// eventTime is the column that rows are ordered by. Times and K count its units.
type eventTime struct {
	column extensions.Column
	unit   time.Duration
}

func eventTimeOf(call extensions.Call) (t eventTime) {
	t.column, t.unit = call.EventTime(0)
	return t
}

func (t eventTime) format(at int64) string {
	const layout = "2006-01-02 15:04:05.999999999"
	switch t.unit {
	case time.Microsecond:
		return time.UnixMicro(at).UTC().Format(layout)
	case time.Nanosecond:
		return time.Unix(0, at).UTC().Format(layout)
	}
	return fmt.Sprint(at)
}

func rejectWithoutTime(s extensions.Stream, row extensions.Row) {
	s.Reject(row, extensions.NullTime, "it has no time to be ordered by")
}

// span reads a duration that is not negative, in units of the time.
func (t eventTime) span(call extensions.Call, arg int, name string) int64 {
	d := call.Duration(arg, name)
	if d < 0 {
		call.Fail(arg, name+" cannot be negative")
	}
	return int64(d / t.unit)
}

// distance returns a - b for a >= b, or the largest number if that is too large.
func distance(a, b int64) int64 { return int64(min(uint64(a)-uint64(b), math.MaxInt64)) }

// settings are the arguments that the three kinds of K-slack share.
type settings struct {
	eventTime
	timeout time.Duration // not positive if there is none
	maxK    int64
	fixed   bool // K is always maxK
	discard bool
}

func planBounded(call extensions.Call) func(extensions.Stream) extensions.Processor {
	set := &settings{eventTime: eventTimeOf(call), fixed: true, discard: true}
	set.maxK = set.span(call, 1, "k")
	if call.Len() > 2 {
		set.timeout = call.Duration(2, "timeout")
	}
	return func(s extensions.Stream) extensions.Processor { return newSlack(set, s) }
}

func planKSlack(call extensions.Call) func(extensions.Stream) extensions.Processor {
	set, n := &settings{eventTime: eventTimeOf(call)}, call.Len()
	if n == 4 || n > 1 && call.Type(n-1) == extensions.Bool {
		n--
		set.discard = call.Bool(n, "discard")
	}
	set.readLimits(call, 1, n)
	return func(s extensions.Stream) extensions.Processor { return newSlack(set, s) }
}

// readLimits reads timeout and max.k, if they are among the arguments [first, end). -1 is none.
func (set *settings) readLimits(call extensions.Call, first, end int) {
	set.timeout = -time.Millisecond
	set.maxK = math.MaxInt64
	if first < end {
		set.timeout = call.Duration(first, "timeout")
	}
	if first+1 < end {
		if d := call.Duration(first+1, "max.k"); d != -time.Millisecond && d != math.MaxInt64 {
			set.maxK = set.span(call, first+1, "max.k")
		}
	}
}
