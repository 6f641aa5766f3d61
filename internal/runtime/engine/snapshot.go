package engine

import (
	"errors"
	"regexp"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/versions"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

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
	out.Int(int64(versions.State.Latest()))
	out.Text(signature(d))
	out.Int(e.graph.LastID())
	e.graph.Save(d.Nodes).Encode(&out)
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
	format := versions.Format(in.Int())
	if err := versions.State.Check(format); err != nil {
		return err
	}
	if in.Text() != wanted {
		return errors.New("it was written by another query, or over other columns")
	}
	lastID := in.Int()
	if err := e.loadState(nodes, format, in.Rest()); err != nil {
		return err
	}
	e.graph.ResumeAfter(max(lastID, e.graph.LastID())) // new rows come after those that it holds
	return nil
}
