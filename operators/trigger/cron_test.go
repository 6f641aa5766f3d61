package trigger

import (
	"strings"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/sql"
)

func TestCronReadsQuartz(t *testing.T) {
	wednesday := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
	for text, want := range map[string]string{
		"*/5 * * * * ?":        "2020-01-01 00:00:05",
		"0/15 * * * * ? *":     "2020-01-01 00:00:15",
		"0 15 10 ? * mon-fri":  "2020-01-01 10:15:00",
		"0 0 12 ? * 1":         "2020-01-05 12:00:00",
		"0 0 12 ? * 2,6-7":     "2020-01-03 12:00:00",
		"0 0 12 ? * 1/2":       "2020-01-02 12:00:00",
		"0 0 12 ? * L":         "2020-01-04 12:00:00",
		"0 0 12 ? * 6L":        "2020-01-31 12:00:00",
		"0 0 12 ? * 6#3":       "2020-01-17 12:00:00",
		"0 0 12 L FEB ?":       "2020-02-29 12:00:00",
		"0 0 12 4W * ?":        "2020-01-03 12:00:00",
		"0 0 12 * * ? 2035":    "2035-01-01 12:00:00",
		"0 0 12 * * ? 2210":    "2210-01-01 12:00:00",
		"0 0 12 * * ? 2230":    "never",
		"0 0 12 * * ? 2002":    "never",
		"0 0 12 30 2 ?":        "never",
		"* * * * *":            "error",
		"0 0 12 ? * 0":         "error",
		"61 * * * * ?":         "error",
		"*/0 * * * * ?":        "error",
		"@every 1s * * * *":    "error",
		"TZ=UTC * * * * * ?":   "error",
		"0 0 12 * * ? tuesday": "error",
	} {
		got := "error"
		if checked, err := ParseCron(&sql.Literal{Text: text}); err == nil {
			schedule, _ := checked.Schedule()
			got = "never"
			if schedule(wednesday) != Never {
				got = time.UnixMicro(schedule(wednesday)).UTC().Format(time.DateTime)
			}
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestAStepGoesOnToTheEndOfItsField(t *testing.T) {
	for text, want := range map[string]string{
		"0 30/30 * * * ?":       "2020-01-01 00:30, 2020-01-01 01:30, 2020-01-01 02:30",
		"0 0 5-6/3,20/4 * * ?":  "2020-01-01 05:00, 2020-01-01 20:00, 2020-01-02 05:00",
		"0 0 0 ? * 5/1":         "2020-01-02 00:00, 2020-01-03 00:00, 2020-01-04 00:00, 2020-01-09 00:00",
		"0 0 0 ? * MON/2":       "2020-01-03 00:00, 2020-01-06 00:00, 2020-01-08 00:00",
		"0 0 0 1/15 * ?":        "2020-01-16 00:00, 2020-01-31 00:00, 2020-02-01 00:00",
		"0 0 0 1 */12 ? 2020/2": "2022-01-01 00:00, 2024-01-01 00:00, 2026-01-01 00:00",
		"0 0 0 1 NOV/3 ? */4":   "2022-11-01 00:00, 2026-11-01 00:00",
	} {
		checked, err := ParseCron(&sql.Literal{Text: text})
		if err != nil {
			t.Fatal(err)
		}
		schedule, err := checked.Schedule()
		if err != nil {
			t.Fatal(err)
		}
		now := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
		for next := range strings.SplitSeq(want, ", ") {
			now = schedule(now)
			if got := time.UnixMicro(now).UTC().Format("2006-01-02 15:04"); got != next {
				t.Errorf("%s: got %s, want %s", text, got, next)
			}
		}
	}
}
