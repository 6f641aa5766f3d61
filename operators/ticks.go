package operators

import "github.com/freshet-sql/freshet/internal/column"

// MaxDuration is the longest span or period of a window, an output rate or a trigger.
const MaxDuration = 365_000 * column.Day

// NextTick returns the first time after now that is whole periods from origin.
func NextTick(origin, period, now int64) int64 {
	return origin + column.FloorTo(now-origin, period) + period
}
