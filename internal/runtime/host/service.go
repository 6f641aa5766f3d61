package host

import (
	"context"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/alter"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/versions"
	"github.com/freshet-sql/freshet/sql"
)

// Service is what sessions and connectors need of an engine. A Host is one, and documents
// the methods. So is a set of hosts among which the rows are sharded.
type Service interface {
	Catalog() *catalog.Catalog
	Submit(engine.Entry) (engine.Result, error)
	NeedsSync() bool
	Sync(context.Context) error
	View(names ...string) (*engine.View, error)
	Lookup(view *catalog.Relation, key []column.Value) (*engine.View, error)
	Observe(stream string, observer engine.Observer) (stop func(), err error)
	Once(ctx context.Context, query *sql.StreamQuery, params []column.Value, maxBytes int) (engine.Result, error)
	Operators() []engine.OperatorStatus
	Inputs(stream string) []engine.InputStatus
	Position(owner, name string) string
	Compare(wanted *catalog.Catalog) (*engine.Comparison, error)
	ExplainAlter(sql.Statement) ([]*alter.Plan, error)
	Format() versions.Format
	IsDurable() bool
	Busy() (age time.Duration, query string)
	Checkpoint(context.Context) error
	StopClock()
	SnapshotFiles() SnapshotFiles
}

// SharedLog is a Log to which other processes do append.
type SharedLog interface {
	Log
	// AppendLeading is Append for a record that must not count once another process leads.
	AppendLeading(record []byte) error
	// Sync returns when the replica has applied every record that was durable before the call.
	Sync(context.Context) error
}

// NeedsSync reports whether Sync does anything.
func (h *Host) NeedsSync() bool { return h.sharesLog() }

// Sync waits until the host has applied what other processes have had acknowledged.
// After an error it still works, but what it shows may be out of date.
func (h *Host) Sync(ctx context.Context) error {
	if !h.sharesLog() {
		return nil
	}
	return h.journal.shared.Sync(ctx)
}

// Leads reports whether this host is the one that moves the clock and stores checkpoints.
func (h *Host) Leads() bool { return h.journal == nil || h.journal.Log.Leads() }

// Now returns the clock of the engine after its last entry.
func (h *Host) Now() int64 { return h.clock.Load() }
