package operators

import "github.com/freshet-sql/freshet/internal/data/calendar"

// MaxDuration keeps a time plus or minus a duration within 64 bits. It is a thousand years.
const MaxDuration = 1000 * 366 * calendar.Day

// NextTick returns the first time after now that is whole periods from origin.
func NextTick(origin, period, now int64) int64 {
	return calendar.Every(period).AlignedTo(origin).Floor(now) + period
}
