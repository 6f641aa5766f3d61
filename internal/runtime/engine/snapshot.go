package engine

import (
	"errors"
	"regexp"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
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

type snapshotted struct {
	definition *catalog.Definition
	Snapshot
	period int64 // its input rows divided by Every, at the last look
}

// follow lists the queries with @snapshot, if the definitions have changed.
func (s *snapshots) follow(e *Engine) {
	if s.files == nil || s.catalog == e.catalog {
		return
	}
	known := map[*catalog.Definition]*snapshotted{}
	for _, q := range s.queries {
		known[q.definition] = q
	}
	s.catalog, s.queries = e.catalog, nil
	for _, d := range e.catalog.Definitions() {
		if q, snapshot := known[d], e.facts[d].snapshot; q != nil {
			s.queries = append(s.queries, q)
		} else if snapshot.Every > 0 {
			s.queries = append(s.queries, &snapshotted{d, snapshot, e.inputRows(d) / snapshot.Every})
		}
	}
}

// writeSnapshots follows an entry. A snapshot that cannot be written fails no row, but is a warning.
func (h *Host) writeSnapshots() (warnings []*sql.Error) {
	for _, q := range h.snapshots.queries {
		before, name := q.period, q.definition.Name
		if q.period = h.engine.inputRows(q.definition) / q.Every; q.period == before || h.replaying {
			continue
		}
		if err := h.snapshots.files.Write(q.Dir, name, h.engine.saveSnapshot(q.definition)); err != nil {
			warning := sql.Errorf(sql.Pos{}, sql.Warning, "no snapshot of %s was written: %v", name, err)
			h.engine.log(Message{Query: name, Text: warning.Message, Warning: true})
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// inputRows counts the rows that have reached the nodes of a definition from outside it.
func (e *Engine) inputRows(d *catalog.Definition) (rows int64) {
	for i, in := range d.Inputs {
		if !slices.ContainsFunc(d.Inputs[:i], func(earlier catalog.Input) bool { return earlier.Node == in.Node }) {
			rows += e.graph.Counters(in.Node).In
		}
	}
	return rows
}

var snapshotAnnotation = regexp.MustCompile(`@ snapshot \( .*? \) `)

// signature is equal for two definitions if the state of one fits the other.
func signature(d *catalog.Definition) string {
	text := snapshotAnnotation.ReplaceAllString(sql.Canonical(d.Statement), "")
	for _, in := range d.Inputs {
		text += " " + sql.Fold(in.Relation.Schema.String())
	}
	return text
}

func (e *Engine) saveSnapshot(d *catalog.Definition) []byte {
	var out column.Encoder
	out.Int(stateVersion)
	out.Text(signature(d))
	out.Int(e.graph.LastID())
	e.graph.Save(&out, d.Nodes)
	return out.Bytes()
}

// loadSnapshot gives state to a definition that has just been installed.
func (e *Engine) loadSnapshot(d *catalog.Definition, s *Snapshot) error {
	if err := e.loadNodes(column.NewDecoder([]byte(s.State)), signature(d), d.Nodes); err != nil {
		return sql.Errorf(d.Statement.Position(), sql.ObjectNotInPrerequisiteState,
			"cannot restore the snapshot of %s in %s: %v", d.Name, s.Dir, err).
			WithHint("to start without state, remove %[1]s.snapshot and %[1]s.old there", d.Name)
	}
	return nil
}

func (e *Engine) loadNodes(in *column.Decoder, wanted string, nodes []*operators.Node) error {
	if err := checkVersion("state", in.Int(), stateVersion); err != nil {
		return err
	}
	if in.Text() != wanted {
		return errors.New("it was written by another query, or over other columns")
	}
	lastID := in.Int()
	if err := e.graph.Load(in, nodes); err != nil {
		return err
	}
	e.graph.ResumeAfter(max(lastID, e.graph.LastID())) // new rows come after those that it holds
	return nil
}
