package calendar

import "testing"

// The model notes when the clocks last showed each wall time. One that they
// never showed keeps the offset of the wall time before it.
func TestWallTimesConvertAsInPostgreSQL(t *testing.T) {
	const step = 30 * Minute
	from, to := at(t, "2011-01-01"), at(t, "2012-02-01")
	for _, name := range testZones {
		zone := mustZone(t, name)
		lastShown, timesShown := map[int64]int64{}, map[int64]int{}
		for instant := from - Day; instant < to+Day; instant += step {
			lastShown[zone.Wall(instant)] = instant
			timesShown[zone.Wall(instant)]++
		}
		var want int64
		for wall := from; wall < to; wall += step {
			want += step
			if instant, shown := lastShown[wall]; shown {
				want = instant
			}
			if got, repeated := zone.Resolve(wall); got != want || repeated != (timesShown[wall] == 2) {
				t.Fatalf("%s in %s is %s, want %s", AppendWall(nil, wall, ' '), name, show(got), show(want))
			}
		}
	}
}

func TestParseZone(t *testing.T) {
	for text, want := range map[string]string{
		"America/New_York": "2024-07-01 08:00:00-04", "america/new_york": "2024-07-01 08:00:00-04",
		"utc": "2024-07-01 12:00:00+00", "Z": "2024-07-01 12:00:00+00", "cet": "2024-07-01 14:00:00+02",
		"+05:30": "2024-07-01 17:30:00+05:30", "-0:00:30": "2024-07-01 11:59:30-00:00:30",
	} {
		zone := mustZone(t, text)
		if got := string(AppendTimestamp(nil, at(t, "2024-07-01 12:00"), zone)); got != want {
			t.Errorf("noon in %s is %s", text, got)
		}
		if mustZone(t, zone.String()) != zone {
			t.Errorf("%s does not equal the zone of its own name", text)
		}
	}
	for _, text := range []string{"", "Local", "./Local", "Mars/Olympus", "+19", "2", "../etc/passwd"} {
		if zone, err := ParseZone(text); err == nil {
			t.Errorf("%q is read as %s", text, zone)
		}
	}
}
