package calendar

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Hours is the periods of each day in which a market is open, in order. They all lie within
// 24 hours of the first opening, which is when a trading day begins, and may pass midnight.
type Hours []Period

// Period is the wall times from Open up to Close, counted from the midnight before a trading day.
type Period struct{ Open, Close int64 }

// ParseHours reads a text like "09:30-11:30,13:00-15:00".
func ParseHours(text string) (Hours, error) {
	var hours Hours
	var last int64 // the time before, which no later one may precede
	for item := range strings.SplitSeq(text, ",") {
		opening, closing, found := strings.Cut(item, "-")
		opensAt, badOpening := parseTimeOfDay(opening)
		closesAt, badClosing := parseTimeOfDay(closing)
		if !found || badOpening != nil || badClosing != nil {
			return nil, fmt.Errorf("%q is not a period like 09:30-16:00", strings.TrimSpace(item))
		}
		period := Period{Open: last + SinceMidnight(opensAt-last)}
		period.Close = period.Open + SinceMidnight(closesAt-period.Open-1) + 1
		last = period.Close
		hours = append(hours, period)
	}
	if last-hours[0].Open > Day {
		return nil, errors.New("the periods overlap, or are not in order")
	}
	return hours, nil
}

func parseTimeOfDay(text string) (int64, error) {
	text = strings.TrimSpace(text)
	if text == "24:00" {
		return Day, nil
	}
	layout := "15:04"
	if strings.Count(text, ":") > 1 {
		layout = time.TimeOnly
	}
	parsed, err := time.Parse(layout, text)
	return SinceMidnight(parsed.UnixMicro()), err
}

// Cuts numbers instants that never go back, such as the starts of windows. Buckets are such.
type Cuts interface {
	// Index returns the number of the last cut that is not after an instant.
	Index(instant int64) int64
	// Start returns the instant of cut n.
	Start(n int64) int64
}

// TradingWindows are the Cuts of windows that start every Step from each opening, until the close.
// Cut n is Shift after the start of window n, or at the close if that is sooner.
type TradingWindows struct {
	Hours       Hours
	Zone        Zone
	Step, Shift int64
}

// days are the trading days.
func (w TradingWindows) days() Buckets {
	return Buckets{Length: Span{Days: 1}, Origin: w.Hours[0].Open, Zone: w.Zone}
}

func (w TradingWindows) windowsIn(p Period) int64 { return (p.Close - p.Open + w.Step - 1) / w.Step }

// PerDay returns how many windows a trading day has. Those of day d are numbered from d times that.
func (w TradingWindows) PerDay() (windows int64) {
	for _, p := range w.Hours {
		windows += w.windowsIn(p)
	}
	return windows
}

// locate returns the trading day of an instant, and its wall time as a Period counts it.
func (w TradingWindows) locate(instant int64) (day, wall int64) {
	days := w.days()
	day = days.Index(instant)
	return day, days.local(instant) - day*Day
}

// IsOpen reports whether an instant is within the hours.
func (w TradingWindows) IsOpen(instant int64) bool {
	_, wall := w.locate(instant)
	return slices.ContainsFunc(w.Hours, func(p Period) bool { return p.Open <= wall && wall < p.Close })
}

// Index implements Cuts.
func (w TradingWindows) Index(instant int64) int64 {
	day, wall := w.locate(instant)
	cuts := day * w.PerDay() // that are not after the instant
	for _, p := range w.Hours {
		if wall >= p.Close {
			cuts += w.windowsIn(p)
		} else if wall >= p.Open+w.Shift {
			cuts += (wall-p.Open-w.Shift)/w.Step + 1
		}
	}
	return cuts - 1
}

// Start implements Cuts.
func (w TradingWindows) Start(n int64) int64 {
	day := FloorDiv(n, w.PerDay())
	n -= day * w.PerDay()
	periods := w.Hours
	for n >= w.windowsIn(periods[0]) {
		n -= w.windowsIn(periods[0])
		periods = periods[1:]
	}
	wall := min(periods[0].Open+n*w.Step+w.Shift, periods[0].Close)
	return w.days().firstInstant(day*Day + wall)
}
