package host

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/versions"
	"github.com/freshet-sql/freshet/sql"
)

// SnapshotFiles keeps the state of queries that have @snapshot.
type SnapshotFiles interface {
	// Read returns the latest state, or none. skipped says why a later one was passed over.
	Read(dir, name string) (state []byte, skipped, err error)
	Write(dir, name string, state []byte) error
}

// KeepSnapshots has a new host act on @snapshot, which it otherwise ignores.
func (h *Host) KeepSnapshots(files SnapshotFiles) { h.snapshots.files = files }

// SnapshotFiles returns what KeepSnapshots was given, or nil.
func (h *Host) SnapshotFiles() SnapshotFiles { return h.snapshots.files }

// snapshots is the part of a host that writes the snapshots that fall due.
type snapshots struct {
	files   SnapshotFiles
	catalog *catalog.Catalog // for which queries was made
	queries []*snapshotted
}

// snapshotted is a query with @snapshot.
type snapshotted struct {
	definition *catalog.Definition
	dir        string
	period     int64 // its SnapshotPeriod after the last entry
}

// follow lists the queries with @snapshot, if the definitions have changed.
func (s *snapshots) follow(e *engine.Engine) {
	if s.files == nil || s.catalog == e.Catalog() {
		return
	}
	known := map[*catalog.Definition]*snapshotted{}
	for _, q := range s.queries {
		known[q.definition] = q
	}
	unseen, isAll := e.Catalog().AddedSince(s.catalog)
	s.catalog = e.Catalog()
	if !isAll {
		unseen = s.catalog.Definitions()
		s.queries = nil
	}
	for _, d := range unseen {
		if q := known[d]; q != nil {
			s.queries = append(s.queries, q)
		} else if snapshot := e.SnapshotOf(d); snapshot.Every > 0 {
			s.queries = append(s.queries, &snapshotted{definition: d, dir: snapshot.Dir, period: e.SnapshotPeriod(d)})
		}
	}
}

// writeSnapshots follows an entry. A snapshot that cannot be written fails no row, but is a warning.
func (h *Host) writeSnapshots() (warnings []*sql.Error) {
	for _, q := range h.snapshots.queries {
		before := q.period
		q.period = h.engine.SnapshotPeriod(q.definition)
		// The nodes of a cluster share the files, so none is written that an older one could not read.
		if q.period == before || h.engine.IsSuspended(q.definition) || h.replaying || h.Format() < versions.Snapshot.Latest() {
			continue
		}
		name := q.definition.Name
		if err := h.snapshots.files.Write(q.dir, name, h.engine.SnapshotState(q.definition)); err != nil {
			warning := sql.Errorf(sql.Pos{}, sql.Warning, "no snapshot of %s was written: %v", name, err)
			h.log(engine.Message{Query: name, Text: warning.Message, Warning: true})
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
