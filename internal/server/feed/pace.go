package feed

import (
	"context"
	"math"
	"time"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
)

// pace ties the time of a replay to the wall clock.
type pace struct {
	speed  float64
	began  time.Time
	origin int64 // the time of the replay then
}

func (p *pace) now() int64 {
	elapsed := float64(time.Since(p.began).Microseconds()) * p.speed
	return p.origin + int64(min(elapsed, float64(calendar.LastInstant)))
}

// paceStep is how long a paced replay sleeps before it moves the clock again.
const paceStep = 10 * time.Millisecond

// awaitNext waits until the next row of a paced replay is due, moving the clock
// meanwhile so that timers fire on time. It returns the latest time that is due.
func (p *pump) awaitNext(ctx context.Context) (int64, error) {
	if !p.replay || p.pace.speed == 0 {
		return math.MaxInt64, nil
	}
	next := int64(math.MaxInt64)
	for _, in := range p.active {
		next = min(next, in.times[in.at])
	}
	if next == noTime || next > calendar.LastInstant {
		return next, nil
	}
	if p.pace.began.IsZero() {
		p.pace.began = time.Now()
		p.pace.origin = next
	}
	for {
		now := p.pace.now()
		if now >= next {
			return now, nil
		}
		if err := p.endBatch(); err != nil {
			return 0, err
		}
		if err := p.submit(engine.Entry{Clock: now}); err != nil {
			return 0, err
		}
		untilNext := float64(next-now) * float64(time.Microsecond) / p.pace.speed
		select {
		case <-ctx.Done():
			return 0, ctx.Err()
		case <-time.After(time.Duration(min(untilNext, float64(paceStep)))):
		}
	}
}
