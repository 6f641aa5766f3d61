package operators

import "github.com/freshet-sql/freshet/internal/data/column"

// MaxDuration keeps a time plus or minus a duration within 64 bits. It is a thousand years.
const MaxDuration = 1000 * 366 * column.Day

// NextTick returns the first time after now that is whole periods from origin.
func NextTick(origin, period, now int64) int64 {
	return origin + column.FloorTo(now-origin, period) + period
}
