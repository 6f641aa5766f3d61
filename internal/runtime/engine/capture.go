package engine

import (
	"context"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
)

// Capture is a checkpoint that needs nothing more of the engine, so it can be finished beside later entries.
type Capture struct {
	state      *frozen
	deliveries []func(context.Context) error
}

// Capture does the part of Save for which the engine has to stand still.
func (e *Engine) Capture() *Capture {
	return &Capture{state: e.freeze(), deliveries: e.deliveries()}
}

// Finish waits until the observers have delivered their rows, and returns the whole state.
func (c *Capture) Finish(ctx context.Context) ([]byte, error) {
	for _, delivered := range c.deliveries {
		if err := delivered(ctx); err != nil {
			return nil, err
		}
	}
	var out column.Encoder
	err := c.state.Save(&out)
	return out.Bytes(), err
}

// SnapshotOf returns the @snapshot of a definition, without its State. Every is 0 if it has none.
func (e *Engine) SnapshotOf(d *catalog.Definition) Snapshot { return e.facts[d].snapshot }

// SnapshotPeriod returns how many times a definition with @snapshot has been due for one.
func (e *Engine) SnapshotPeriod(d *catalog.Definition) int64 {
	return e.inputRows(d) / e.SnapshotOf(d).Every
}

// SnapshotState returns the State with which a Snapshot starts the definition where it now stands.
func (e *Engine) SnapshotState(d *catalog.Definition) []byte { return e.saveSnapshot(d) }
