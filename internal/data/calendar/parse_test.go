package calendar

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

func TestDatesAgreeWithTheTimePackage(t *testing.T) {
	layouts := map[string]DateOrder{
		time.RFC3339Nano:                               UnknownOrder,
		"2006-1-2 15:4:5.000000000 -0700":              UnknownOrder,
		"20060102T150405.000000Z0700":                  UnknownOrder,
		"Monday, Jan 2, 2006 3:04:05.999999 PM -07:00": UnknownOrder,
		"Mon Jan _2 15:04:05.000000 -0700 2006":        UnknownOrder,
		"02/Jan/2006:15:04:05.000000 -0700":            UnknownOrder,
		"2.1.2006 15:04:05,000000-07:00":               UnknownOrder,
		"02/01/2006 15:04:05.999999-07:00":             DayFirst,
		"1-2-2006 15:04:05.999999-07:00":               MonthFirst,
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		zone := time.FixedZone("", 900*(r.IntN(97)-48))
		want := time.Date(1+r.IntN(9998), 1, 2+r.IntN(365), 0, 0, r.IntN(86400), 1000*r.IntN(1e6), zone)
		for layout, order := range layouts {
			if got, err := ParseDateTime(want.Format(layout), order); err != nil || got.In(Zone{}) != want.UnixMicro() {
				t.Fatalf("%s is read as %s, %v", want.Format(layout), show(got.In(Zone{})), err)
			}
		}
		if got := show(want.UnixMicro()); got != want.UTC().Format("2006-01-02 15:04:05.999999-07") {
			t.Fatalf("%s is printed as %s", want, got)
		}
		day := fmt.Sprintf("%04d-%02d-%02d", r.IntN(10000), r.IntN(14), 27+r.IntN(6))
		_, err := time.Parse(time.DateOnly, day)
		if _, ok := ParseISO(day + " 00:00:00"); ok != (err == nil) {
			t.Fatalf("%s is read: %v", day, ok)
		}
	}
}

func TestADateNeedsItsOrderOnlyIfThatMatters(t *testing.T) {
	for text, want := range map[string]string{"13/04/2024": "2024-04-13", "04/13/2024": "2024-04-13", "5/5/2024": "2024-05-05",
		"4-Mar-69": "1969-03-04", "March 1st, 68": "2068-03-01", "03/04/2024": "", "13/04/24": ""} {
		got, err := ParseDateTime(text, UnknownOrder)
		if want == "" && !errors.Is(err, ErrDateOrder) || want != "" && got.Wall != at(t, want) {
			t.Errorf("%s is read as %s, %v", text, show(got.Wall), err)
		}
	}
}

func TestATimeMayEndInItsZone(t *testing.T) {
	home := mustZone(t, "America/New_York")
	for text, want := range map[string]string{
		"2024-03-25 09:30:00 Asia/Tokyo": "2024-03-25 00:30", "2024-03-25 12:30 America/Lima": "2024-03-25 17:30",
		"3/25/2024 12:30 AM America/Lima": "2024-03-25 05:30", "2024-03-25T09:30+01:00[Europe/Berlin]": "2024-03-25 08:30",
		"2024-11-03 01:30 EDT": "2024-11-03 05:30", "2024-11-03 01:30 EST": "2024-11-03 06:30", "2024-07-01 09:00 EST": "2024-07-01 14:00",
		"Mon Mar 25 09:30:00 EDT 2024": "2024-03-25 13:30", "2024-03-25 09:30:00 +0100 CET": "2024-03-25 08:30",
		"2024-03-25 09:30 CET": "", "2024-03-25 09:30 Mars/Olympus": "", "2024-03-25 09:30 +01 x": "",
	} {
		got, err := ParseDateTimeIn(text, UnknownOrder, home)
		if (err != nil) != (want == "") || err == nil && got.In(home) != at(t, want) {
			t.Errorf("%s is read as %s, %v", text, show(got.In(home)), err)
		}
	}
}

// The results are those of PostgreSQL 15, for the texts that it takes.
var spanTexts = map[string]string{
	"1 hour 30 min": "01:30:00", "90": "00:01:30", "1.5 months": "1 mon 15 days", "@ 2 days 03:00 ago": "-2 days -03:00:00",
	"P1Y2M3DT4H5M6.5S": "1 year 2 mons 3 days 04:05:06.5", "-1 day +1:00:00.25": "-1 days +01:00:00.25",
	"10:30": "10:30:00", "10:30.5": "00:10:30.5", "-0:30": "-00:30:00", "100:00:01": "100:00:01",
	"1 decade 2 centuries": "210 years", "1e3 millis": "00:00:01", "5µs": "00:00:00.000005", "0": "00:00:00",
}

func TestParseSpan(t *testing.T) {
	for text, want := range spanTexts {
		if got, err := ParseSpan(text); err != nil || got.String() != want {
			t.Errorf("%q is read as %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "soon", "5 parsecs", "1:60", "1 sec; 2 sec", "1e300 years", "P"} {
		if got, err := ParseSpan(text); err == nil {
			t.Errorf("%q is read as %s", text, got)
		}
	}
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]int64{"1 hour 30 min": 90 * Minute, "250": 250 * Millisecond, "-1.5s": -1500 * Millisecond,
		"10us": 10, "1 year": 365 * Day, "12 months": 360 * Day, "PT1M": Minute} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("%q is read as %d, %v", text, got, err)
		}
	}
}

// Whatever is read must print as text that reads the same.
func FuzzParseSpan(f *testing.F) {
	for text := range spanTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		span, err := ParseSpan(text)
		if err != nil {
			return
		}
		if again, err := ParseSpan(span.String()); again != span || UnpackSpan(span.Pack()) != span {
			t.Errorf("%q is %s, and then %s, %v", text, span, again, err)
		}
	})
}

func FuzzParseDateTime(f *testing.F) {
	for _, text := range []string{"2024-03-31T09:30:00.25+01:00", "Mar 4, 2024 9:30 PM", "04.03.2024", "20240304T093000Z",
		"Mon Mar 4 09:30:00 2024", "04/Mar/2024:09:30:00 -0700", "1/2/03", "12:00 am", "epoch"} {
		f.Add(text, uint8(UnknownOrder))
	}
	f.Fuzz(func(t *testing.T, text string, order uint8) {
		if clock, err := ParseTimeOfDay(text); err == nil && (clock.Wall < 0 || clock.Wall > Day) {
			t.Errorf("%q is the time of day %v", text, clock)
		}
		parsed, err := ParseDateTime(text, DateOrder(order%4))
		instant := parsed.In(Zone{})
		if err != nil || instant < FirstInstant || instant > LastInstant {
			return
		}
		if at(t, show(instant)) != instant {
			t.Errorf("%q is printed as %s, which is another time", text, show(instant))
		}
	})
}
