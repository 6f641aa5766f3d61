package calendar

import (
	"math/rand/v2"
	"testing"
)

func mustJava(t testing.TB, text string) Pattern {
	t.Helper()
	p, err := JavaPattern(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPatternsReadWhatTheyPrint(t *testing.T) {
	patterns := []Pattern{
		PostgresPattern(`YYYY-MM-DD"T"HH24:MI:SS.USTZH:TZM`), PostgresPattern("IYYY IW ID SSSS US TZ"),
		PostgresPattern("IYYY-IDDD HH12:MI:SS.FF6 p.m. TZ"), PostgresPattern("J HH24MISSUS TZ"),
		PostgresPattern("Day, FMDDth RM YYYY AD HH24:MI:SS.US TZ"), PostgresPattern("YYYY DDD HH24 MI SS US AM TZ"),
		mustJava(t, "yyyyMMddHHmmssSSSSSSSSSX"), mustJava(t, "EEE, d MMMM yyyy h:m:s.SSSSSS a z"),
	}
	r := rand.New(rand.NewPCG(2, 2))
	for range 3000 {
		zone := mustZone(t, testZones[r.IntN(len(testZones))])
		instant := at(t, "1990-01-01") + r.Int64N(50*365*Day)
		for _, p := range patterns {
			text := p.Format(instant, zone)
			if got, err := p.ParseWhole(text, zone); err != nil || got.In(zone) != instant {
				t.Fatalf("%s in %s is printed as %q, and read as %s, %v", show(instant), zone, text, show(got.In(zone)), err)
			}
		}
	}
}

func TestJavaPatternsInAZone(t *testing.T) {
	berlin := mustZone(t, "Europe/Berlin")
	for _, c := range []struct{ pattern, text, lenient, whole string }{
		{"yyyy-MM-dd HH:mm a", "2024-01-05 15:00 PM", "2024-01-05 14:00", "2024-01-05 14:00"},
		{"yyyy-MM-dd HH:mm X", "2024-01-05 10:00", "2024-01-05 09:00", "2024-01-05 09:00"},
		{"yyyy-MM-dd HH:mm z", "2024-01-05 10:00 Asia/Tokyo", "2024-01-05 01:00", "2024-01-05 01:00"},
		{"yyyy-MM-dd HH:mm z", "2024-01-05 10:00 GMT-02:00", "2024-01-05 12:00", "2024-01-05 12:00"},
		{"yyyy-MM-dd HH:mm z", "2024-01-05 10:00 EST", "", ""},
		{"yyyyMMddHHmmss", "20240105100000123", "2024-01-05 09:00", ""},
		{"yyyyMMddHHmmss", "2024010510000", "2024-01-05 09:00", ""},
		{"yyyyMMddHHmmss", "20240105", "2024-01-04 23:00", ""},
		{"yyyyMMdd", "20230229", "", ""},
	} {
		for _, whole := range []bool{false, true} {
			want := map[bool]string{false: c.lenient, true: c.whole}[whole]
			got, err := mustJava(t, c.pattern).parse(c.text, berlin, whole)
			if (err != nil) != (want == "") || err == nil && got.In(berlin) != at(t, want) {
				t.Errorf("%+v, whole %v: got %s, %v", c, whole, show(got.In(berlin)), err)
			}
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("yyyy-MM-dd'T'HH:mm:ss.SSSX", "2024-03-04T09:30:00.250+01:00", int64(0))
	f.Add("FMDay, DDth Mon IYYY-IW HH12 A.M. TZ", "Monday, 04th Mar 2024-10 09 P.M. CET", -Day)
	f.Fuzz(func(t *testing.T, pattern, text string, instant int64) {
		java, _ := JavaPattern(pattern)
		for _, p := range []Pattern{java, PostgresPattern(pattern)} {
			p.Format(instant%LastInstant, Zone{})
			_, _ = p.FormatSpan(Span{instant % 1e6, instant % 1e7, instant / 2, 0}) // it may refuse, but not panic
			whole, err := p.ParseWhole(text, Zone{})
			if err != nil {
				continue
			}
			if lenient, err := p.Parse(text, Zone{}); lenient != whole {
				t.Errorf("%q by %q is %v as a whole, but else %v, %v", text, pattern, whole, lenient, err)
			}
		}
	})
}
