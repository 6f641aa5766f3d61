package aggregate

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// These zones change their clocks at midnight, by half an hour, and by a whole day.
func TestEveryInstantIsInsideItsLocalWindow(t *testing.T) {
	for _, name := range []string{"Europe/Berlin", "America/Havana",
		"America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia", "Asia/Kolkata"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range []int64{15 * column.Minute, 2 * column.Hour, column.Day} {
			clock, from := NewLocalClock(zone, step), time.Date(2011, time.January, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
			for at := from; at < from+400*column.Day; at += 30 * column.Minute {
				local := column.FloorTo(clock.Local(at), step)
				start, end := clock.Instant(local), clock.Instant(local+step)
				sameDay := time.UnixMicro(start).In(zone).Day() == time.UnixMicro(at).In(zone).Day()
				repeated := clock.Local(at) != at+offsetAt(zone, at)
				if at < start || at >= end || step == column.Day && !sameDay && !repeated {
					t.Fatalf("%s, step %d: %v is in the window from %v to %v",
						name, step, time.UnixMicro(at), time.UnixMicro(start), time.UnixMicro(end))
				}
			}
		}
	}
}
