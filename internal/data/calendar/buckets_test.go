package calendar

import (
	"math/rand/v2"
	"testing"
	"time"
)

// These zones change their clocks at night, at midnight, by half an hour, by a whole day, and never.
var testZones = []string{"America/New_York", "Europe/Berlin", "America/Havana", "America/Sao_Paulo",
	"Australia/Lord_Howe", "Pacific/Apia", "Asia/Kolkata", "-03:30", "UTC"}

func mustZone(t testing.TB, name string) Zone {
	t.Helper()
	zone, err := ParseZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func at(t testing.TB, text string) int64 {
	t.Helper()
	parsed, ok := ParseISO(text)
	if !ok {
		t.Fatalf("%q is no timestamp", text)
	}
	return parsed.In(Zone{})
}

func show(instant int64) string { return string(AppendTimestamp(nil, instant, Zone{})) }

// The model walks through a year in small steps and watches the wall clock. A bucket
// starts whenever that clock first gets to the next boundary.
func TestBucketsAgreeWithAWatchedClock(t *testing.T) {
	const step = 30 * Minute
	r := rand.New(rand.NewPCG(1, 1))
	lengths := []Span{{Micros: 90 * Minute}, {Micros: 2 * Hour}, {Days: 1}, {Days: 7}, {Months: 1}, {Months: 3}}
	for _, name := range testZones {
		zone := mustZone(t, name)
		for _, length := range lengths {
			origin := time.Date(2010, time.December, 1+r.IntN(28), 0, 30*r.IntN(7), 0, 0, time.UTC)
			buckets := Buckets{Length: length, Origin: origin.UnixMicro(), Zone: zone}
			boundary := func(n int64) int64 {
				return origin.AddDate(0, int(n*length.Months), int(n*length.Days)).UnixMicro() + n*length.Micros
			}
			from := origin.UnixMicro() - Day
			n, start := int64(-100), int64(0)
			for now := from; now < from+430*Day; now += step {
				for zone.Wall(now) >= boundary(n+1) {
					n, start = n+1, now
				}
				if start == from {
					continue // the model has not seen this bucket start
				}
				instant := now + r.Int64N(step)
				gotStart, gotEnd := buckets.Bounds(instant)
				if buckets.Index(instant) != n || gotStart != start || buckets.Floor(instant) != start || gotEnd <= instant {
					t.Fatalf("%+v: %s is in bucket %d from %s to %s, want %d from %s",
						buckets, show(instant), buckets.Index(instant), show(gotStart), show(gotEnd), n, show(start))
				}
			}
		}
	}
}

func TestShortBucketsKeepTheirLengthAndFollowTheClock(t *testing.T) {
	for _, name := range testZones {
		zone := mustZone(t, name)
		for _, length := range []int64{15 * Minute, 45 * Minute, Hour} {
			if name == "Australia/Lord_Howe" && length == Hour {
				continue // its clocks change by half of one
			}
			buckets := Windows(Span{Micros: length}, zone)
			first := buckets.Index(at(t, "2011-01-01"))
			for n := first; n < first+400*Day/length; n++ {
				start, end := buckets.Start(n), buckets.Start(n+1)
				aligned := zone.Wall(start)%length == 0 || Hour%length != 0
				if end-start != length || !aligned || buckets.Index(start) != n || buckets.Index(end-1) != n {
					t.Fatalf("%+v: bucket %d is from %s to %s", buckets, n, show(start), show(end))
				}
			}
		}
	}
}

func TestBucketBounds(t *testing.T) {
	for _, c := range []struct {
		length                      Span
		origin, zone, t, start, end string
	}{
		{Span{Months: 1}, "2024-01-31", "UTC", "2024-03-30", "2024-02-29", "2024-03-31"},
		{Span{Months: 12}, "1970-01-01", "UTC", "1969-12-31", "1969-01-01", "1970-01-01"},
		{Span{Micros: Hour}, "1970-01-01", "Australia/Lord_Howe", "2024-07-01 10:20+10:30", "2024-07-01 10:00+10:30", "2024-07-01 11:00+10:30"},
		{Span{Days: 1}, "1970-01-01", "America/New_York", "2024-11-03 12:00Z", "2024-11-03 04:00Z", "2024-11-04 05:00Z"},
		{Span{Days: 1}, "1970-01-01", "Europe/Berlin", "2040-12-31 12:00Z", "2040-12-30 23:00Z", "2040-12-31 23:00Z"},
	} {
		buckets := Buckets{Length: c.length, Origin: at(t, c.origin), Zone: mustZone(t, c.zone)}
		if start, end := buckets.Bounds(at(t, c.t)); start != at(t, c.start) || end != at(t, c.end) {
			t.Errorf("%+v: from %s to %s", c, show(start), show(end))
		}
	}
}

// The results are those of PostgreSQL 15.
func TestTruncate(t *testing.T) {
	for _, c := range [][4]string{
		{"hour", "America/New_York", "2024-11-03 05:30Z", "2024-11-03 05:00Z"},
		{"hour", "America/New_York", "2024-11-03 06:30Z", "2024-11-03 06:00Z"},
		{"day", "America/Sao_Paulo", "2017-10-15 12:00Z", "2017-10-15 03:00Z"},
		{"day", "America/Havana", "2024-11-03 12:00Z", "2024-11-03 05:00Z"},
		{"week", "UTC", "1970-01-01", "1969-12-29"},
		{"quarter", "Europe/Berlin", "2024-05-05", "2024-03-31 22:00Z"},
		{"decade", "UTC", "1969-05-05", "1960-01-01"},
		{"century", "UTC", "2000-05-05", "1901-01-01"},
		{"millennium", "UTC", "2024-05-05", "2001-01-01"},
	} {
		unit, _ := Unit(c[0])
		if got := Truncate(at(t, c[2]), unit, mustZone(t, c[1])); got != at(t, c[3]) {
			t.Errorf("%v: got %s", c, show(got))
		}
	}
}

func TestHotPathsAllocateNothing(t *testing.T) {
	buckets := Buckets{Length: Span{Months: 1}, Zone: mustZone(t, "Europe/Berlin")}
	packed, text := Span{1, 2, 3, 4}.Pack(), make([]byte, 0, 64)
	allocations := testing.AllocsPerRun(10, func() {
		parsed, _ := ParseISO("2024-03-31 02:30:00.25")
		start := buckets.Floor(UnpackSpan(packed).AddTo(parsed.In(buckets.Zone)))
		text = AppendTimestamp(text[:0], start, buckets.Zone)
	})
	if allocations != 0 || string(text) != "2024-05-01 00:00:00+02" {
		t.Errorf("%s took %v allocations", text, allocations)
	}
}
