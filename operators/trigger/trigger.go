// Package trigger has the streams that the clock feeds, and their schedules.
//
// This package is part of the engine. Programs use the root package, freshet.
package trigger

import (
	"fmt"

	"math"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// Schedule returns its first time that is later than a given one, or Never.
type Schedule func(after int64) int64

// Never is the next time of a schedule that has run out.
const Never int64 = math.MaxInt64

// Schema is that of every trigger: the clock, in milliseconds since the epoch.
func Schema() column.Schema { return column.Schema{{Name: "triggered_time", Type: column.Long}} }

// Definition says when a trigger fires. With neither field, it does once, when it is defined.
type Definition struct {
	Every int64 // microseconds, counted from the definition
	Cron  Cron
}

// New returns the operator, which has no input.
func (d Definition) New(ctx operators.Context) (operators.Operator, error) {
	t := &trigger{Definition: d, ctx: ctx, out: column.NewBatch(Schema())}
	state.DeclareValue(ctx.State().Single(), "defined at", &t.defined)
	ctx.State().Single().Means(fmt.Sprint(d.Every, d.Cron))
	if d.Cron == "" {
		return t, nil
	}
	var err error
	t.schedule, err = d.Cron.Schedule()
	return t, err
}

type trigger struct {
	Definition
	ctx      operators.Context
	schedule Schedule // of Cron, or nil
	defined  int64    // the clock when it was defined
	out      *column.Batch
}

func (t *trigger) Push(int, *column.Batch) {}

func (t *trigger) Start(part int32) {
	t.defined = t.ctx.Now()
	if t.Every == 0 && t.schedule == nil {
		t.ctx.Wake(part, t.defined)
	}
	t.wakeForNext(part)
}

func (t *trigger) Timer(part int32) {
	t.wakeForNext(part)
	t.out.Reset()
	t.out.Cols[0].AppendWord(calendar.Millis(t.ctx.Now()))
	t.out.Meta = append(t.out.Meta, t.ctx.Origin(part))
	t.ctx.Emit(t.out)
}

func (t *trigger) wakeForNext(part int32) {
	next := Never
	if t.Every > 0 {
		next = operators.NextTick(t.defined, t.Every, t.ctx.Now())
	} else if t.schedule != nil {
		next = t.schedule(t.ctx.Now())
	}
	if next != Never {
		t.ctx.Wake(part, next)
	}
}
