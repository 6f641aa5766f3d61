package pattern

import (
	"math/bits"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
)

// trailRow is a row of a partition's trail, as it is stored.
type trailRow struct {
	handle        int32 `state:"row"`
	distance      int   `state:"distance"`       // from the newest row
	startsAttempt bool  `state:"starts attempt"` // an attempt has the rows from this one to the newest
}

func (c *consecutive) declare() {
	byPartition, port := c.ctx.State().ByPartition(), c.Ports[0]
	c.store = state.NewRows(byPartition, port.RowsID(), port.Schema.Pick(port.Held).Pick(c.stored))
	state.DeclareCollection(byPartition, "last rows", items[trailRow]{c.appendTrail, c.addToTrail},
		state.RefersTo("row", c.store.Scope()))
	byPartition.Means("consecutive")
	byPartition.AfterLoad(func() {
		for part := range c.ctx.Partitions() {
			c.Start(part)
		}
	})
	byPartition.Derived(state.SizedBy(func() int { return column.SliceBytes(c.trails) + column.SliceBytes(c.passed) }))
}

// waiting returns a bit for each stage that the newest row of a partition has passed, short
// of a match, and the rows of those attempts, newest first.
func (c *consecutive) waiting(part int32) (stages uint32, rows []int32) {
	trail := c.trail(part)
	stages = c.passed[trail[0]+1] &^ (1 << c.depth)
	return stages, trail[:bits.Len32(stages)]
}

func (c *consecutive) appendTrail(dst []trailRow, part int32) []trailRow {
	stages, rows := c.waiting(part)
	for distance, handle := range rows {
		dst = append(dst, trailRow{handle: handle, distance: distance, startsAttempt: stages>>distance&1 == 1})
	}
	return dst
}

// addToTrail sets the bits of the newest row alone, since no others are read again.
func (c *consecutive) addToTrail(part int32, row trailRow) {
	if row.distance >= c.depth { // The sequence has become shorter.
		c.store.Release(row.handle)
		return
	}
	c.Start(part)
	trail := c.trail(part)
	trail[row.distance] = row.handle
	column.At(&c.passed, row.handle+1)
	if row.startsAttempt {
		c.passed[trail[0]+1] |= 1 << row.distance
	}
}

// Forget empties the trail of a partition.
func (c *consecutive) Forget(part int32) {
	trail := c.trail(part)
	c.release(trail)
	for i := range trail {
		trail[i] = column.NoRow
	}
	c.store.Recycle()
}

// Report counts attempts and the rows in them, as the matcher does.
func (c *consecutive) Report() operators.Status {
	status := operators.Status{WaitingFor: c.Ports[0].Stream}
	for part := range c.ctx.Partitions() {
		stages, rows := c.waiting(part)
		if len(rows) == 0 {
			continue
		}
		if since := c.store.Stamp(rows[len(rows)-1]); status.Waiting == 0 || since < status.WaitingSince {
			status.WaitingSince = since
		}
		status.Rows += len(rows)
		status.Waiting += bits.OnesCount32(stages)
	}
	return status
}
