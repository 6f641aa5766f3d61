package column

// Times lie in the years 1 to 9999, which is what can be written and read back.
const (
	FirstInstant = -62135596800 * Second
	LastInstant  = 253402300800*Second - 1
)

// Millis rounds microseconds down to milliseconds, also before the epoch.
func Millis(micros int64) int64 { return FloorTo(micros, Millisecond) / Millisecond }
