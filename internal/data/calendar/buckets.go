package calendar

// Buckets cuts time into numbered intervals that neither overlap nor leave a gap.
// Tumbling windows, the steps of hopping ones, aggregations and time_bucket all use it.
//
// Bucket n starts when the zone's clocks first reach Origin plus n times Length. So
// a day can have 23 or 25 hours, and a bucket that the clocks skip is empty. Buckets
// of up to an hour are the exception: an hour that the clocks repeat gets them twice,
// and the numbers run on.
type Buckets struct {
	Length Span  // above zero, and either months or days and time
	Origin int64 // the wall time at which bucket 0 starts
	Offset int64 // how much later each bucket starts than that; unlike Origin it cannot fall off the end of a month
	Zone   Zone
}

// Every returns buckets of a fixed length, counted from the epoch in UTC.
func Every(micros int64) Buckets { return Buckets{Length: Span{Micros: micros}} }

// Windows returns the buckets of windows that start every step in a zone. With a step
// of up to an hour they keep their length when the clocks change, even where the step
// does not divide an hour and they cannot stay aligned to those clocks.
func Windows(step Span, zone Zone) Buckets {
	if length := step.Length(); length > 0 && length < Hour && Hour%length != 0 {
		zone.rules = nil
	}
	return Buckets{Length: step, Zone: zone}
}

// Valid reports whether the length is one that buckets can have.
func (b Buckets) Valid() bool {
	mixed := b.Length.Months != 0 && (b.Length.Days != 0 || b.Length.Micros != 0)
	return b.Length.Length() > 0 && !mixed
}

// AlignedTo returns the same buckets, with bucket 0 starting at an instant.
func (b Buckets) AlignedTo(instant int64) Buckets {
	b.Origin = b.local(instant)
	return b
}

// Shifted returns the same buckets, each starting later by a span. If b has the starts
// of windows, then shifted by their size it has their ends.
func (b Buckets) Shifted(by Span) Buckets {
	b.Origin = by.AddTo(b.Origin)
	return b
}

// Index returns the number of the bucket that holds an instant.
func (b Buckets) Index(instant int64) int64 {
	local := b.local(instant)
	if b.Length.Months == 0 {
		return FloorDiv(local-b.Offset-b.Origin, b.Length.Length())
	}
	n := FloorDiv(MonthNumber(local-b.Offset)-MonthNumber(b.Origin), b.Length.Months)
	if b.localStart(n) > local { // it starts later in the same month
		n--
	}
	return n
}

// Start returns the instant at which bucket n starts, and the one before it ends.
func (b Buckets) Start(n int64) int64 { return b.firstInstant(b.localStart(n)) }

// Floor returns the start of the bucket that holds an instant.
func (b Buckets) Floor(instant int64) int64 {
	if b.Length.Months == 0 && b.Zone.rules == nil {
		origin := b.Origin + b.Offset - b.Zone.offset
		return origin + FloorTo(instant-origin, b.Length.Length())
	}
	return b.Start(b.Index(instant))
}

// Bounds returns the bucket [start, end) that holds an instant.
func (b Buckets) Bounds(instant int64) (start, end int64) {
	n := b.Index(instant)
	return b.Start(n), b.Start(n + 1)
}

func (b Buckets) localStart(n int64) int64 {
	if b.Length.Months == 0 {
		return b.Origin + n*b.Length.Length() + b.Offset
	}
	return AddMonths(b.Origin, n*b.Length.Months) + b.Offset
}

// offset is the zone's offset as these buckets see it. Short ones ignore each change
// of the clocks by whole buckets, which would move their numbers but not their bounds.
func (b Buckets) offset(instant int64) int64 {
	offset, length := b.Zone.Offset(instant), b.Length.Length()
	if length > Hour {
		return offset
	}
	return b.Zone.offset + (offset-b.Zone.offset)%length
}

// local is the time that buckets are cut from. It is the wall time, except that it
// never goes back: while the clocks repeat an hour, it stands still.
func (b Buckets) local(instant int64) int64 {
	if b.Zone.rules == nil {
		return instant + b.Zone.offset
	}
	before, now := b.offset(instant-Day), b.offset(instant)
	if now >= before {
		return instant + now
	}
	lastBeforeChange := b.Zone.lastChange(instant) - 1 + before
	return max(instant+now, lastBeforeChange)
}

// firstInstant returns the first instant whose local time is the given one or later.
func (b Buckets) firstInstant(local int64) int64 {
	if b.Zone.rules == nil {
		return local - b.Zone.offset
	}
	before, after := b.offset(local-Day), b.offset(local+Day)
	if before == after {
		return local - before
	}
	change := b.Zone.lastChange(local + Day)
	if local-before < change {
		return local - before
	}
	return max(local-after, change)
}

// Monday is the wall time at which a week before the epoch starts.
const Monday = -3 * Day

// Truncate returns the start of the unit, such as the hour, the week or the century, that
// an instant is in. It is PostgreSQL's date_trunc: less than a day is cut off at the
// instant's own offset, and a midnight is converted as any other wall time is.
func Truncate(instant int64, unit Span, zone Zone) int64 {
	const yearsInCentury = 100
	units := Buckets{Length: unit}
	switch {
	case unit.Months == 0:
		units.Origin = Monday // all units that are shorter than a week divide a day
	case unit.Months >= 12*yearsInCentury:
		units.Origin = FirstInstant // centuries start in the year 1
	}
	offset := zone.Offset(instant)
	start := units.Floor(instant + offset)
	if unit.Length() < Day {
		return start - offset
	}
	return zone.Instant(start)
}
