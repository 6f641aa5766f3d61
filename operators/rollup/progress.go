package rollup

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/calendar"
)

// progress is the event time that retention counts back from.
//
// Purging cannot be undone, so it does not follow a jump at once. A jump is a time that is
// ahead of the clock, and further ahead of newest than the shortest retention.
type progress struct {
	newest int64 `state:"newest"` // math.MinInt64 until a time is known
	jumps  int64 `state:"jumps"`  // how many rows in a row have been jumps

	longestStep int64 `state:"-"` // the shortest retention, or 0 if all is kept for ever
}

// confirmingJumps is how many jumps in a row show that time has moved on, as in #reorder:guard.
const confirmingJumps = 3

func newProgress(levels []Level) progress {
	p := progress{newest: math.MinInt64}
	for _, level := range levels {
		if level.Keep > 0 && (p.longestStep == 0 || level.Keep < p.longestStep) {
			p.longestStep = level.Keep
		}
	}
	return p
}

func (p *progress) isKnown() bool { return p.newest != math.MinInt64 }

// note takes the time of a row that arrives now.
func (p *progress) note(t, now int64) {
	if t <= now || t-p.longestStep <= p.newest {
		p.jumps = 0
		p.newest = max(p.newest, t)
		return
	}
	p.jumps++
	if p.jumps < confirmingJumps {
		return
	}
	// A simulation has a time of its own. Any other stream cannot be ahead of the clock, however many rows say so.
	if isSimulation := !p.isKnown() || p.newest > now+calendar.Day; isSimulation {
		p.newest = t
		p.jumps = 0
	} else {
		p.newest = max(p.newest, now)
	}
}
