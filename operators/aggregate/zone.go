package aggregate

import (
	"math"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// LocalClock converts between instants and the local time that windows are aligned
// to, both in microseconds. Its local time never goes back: while a wall clock repeats
// an hour, it stands still. The zero LocalClock is UTC.
type LocalClock struct {
	zone *time.Location // nil if the offset never changes

	offset   int64
	from, to int64 // the instants between which offset holds
	floor    int64 // the latest local time before from
}

// NewLocalClock returns the clock for windows that start every step. Those of up to an
// hour keep their length when the clocks change, so that each hour of the night has its own.
func NewLocalClock(zone *time.Location, step int64) LocalClock {
	switch {
	case zone == nil:
		return LocalClock{}
	case step <= column.Hour:
		return LocalClock{offset: offsetAt(zone, time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC).UnixMicro())}
	}
	return LocalClock{zone: zone}
}

func offsetAt(zone *time.Location, instant int64) int64 {
	_, seconds := time.UnixMicro(instant).In(zone).Zone()
	return int64(seconds) * column.Second
}

// Local returns the local time at an instant.
func (c *LocalClock) Local(instant int64) int64 {
	if c.zone == nil {
		return instant + c.offset
	}
	if instant < c.from || instant >= c.to {
		c.seek(instant)
	}
	return max(instant+c.offset, c.floor)
}

func (c *LocalClock) seek(instant int64) {
	from, to := time.UnixMicro(instant).In(c.zone).ZoneBounds()
	c.offset, c.from, c.to, c.floor = offsetAt(c.zone, instant), math.MinInt64, math.MaxInt64, math.MinInt64
	if !from.IsZero() {
		c.from = from.UnixMicro()
		c.floor = c.from - 1 + offsetAt(c.zone, c.from-1)
	}
	if !to.IsZero() {
		c.to = to.UnixMicro()
	}
}

// Instant returns the first instant whose local time is the given one or later.
func (c *LocalClock) Instant(local int64) int64 {
	if c.zone == nil {
		return local - c.offset
	}
	c.seek(local - column.Day)
	for local-c.offset >= c.to {
		c.seek(c.to)
	}
	return max(local-c.offset, c.from)
}
