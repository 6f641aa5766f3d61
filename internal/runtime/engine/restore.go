package engine

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/dataflow"
	"github.com/freshet-sql/freshet/internal/runtime/format1"
	"github.com/freshet-sql/freshet/internal/runtime/versions"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/sql"
)

// Restore replaces all definitions and state by what Save wrote. The observers of the streams
// that are still there stay. After an error the engine must be restored again before it is used.
func (e *Engine) Restore(in *column.Decoder) error {
	format := versions.Format(in.Int())
	if err := versions.State.Check(format); err != nil {
		return err
	}
	shown := e.shown()
	e.restoreHead(in)
	definitions := column.NewDecoder(in.Section())
	for definitions.More() {
		stored := e.readDefinition(definitions, in, format)
		if err := cmp.Or(definitions.Err(), in.Err()); err != nil {
			return err
		}
		if err := e.restoreOrSetAside(stored); err != nil {
			return err
		}
	}
	if err := in.Err(); err != nil {
		return err
	}
	e.rewatch()
	e.reportSkipped(shown)
	return nil
}

// restoreHead reads all that comes before the definitions, and leaves the engine without any.
func (e *Engine) restoreHead(in *column.Decoder) {
	now := in.Word()
	e.options.Seed = uint64(in.Word())
	e.options.ManualClock = in.Bool()
	e.hasOrigin = in.Bool()
	e.entries = in.Int()
	e.restoredAt = e.entries
	e.reset(now)
	e.graph.ResumeAfter(in.Int())
	e.loadPositions(in)
}

func (e *Engine) restoreOrSetAside(stored storedDefinition) error {
	if stored.text == "" {
		return e.restoreBuiltIn(stored)
	}
	if broken := e.restoreDefinition(stored); broken != nil {
		return e.noteBroken(stored, broken)
	}
	return nil
}

func (e *Engine) restoreBuiltIn(stored storedDefinition) error {
	r := e.catalog.Relation(stored.name)
	if r == nil {
		return fmt.Errorf("restoring %s: %w", stored.name, column.ErrDamaged)
	}
	e.facts[r.Definition] = stored.facts
	if err := e.loadState(r.Definition.Nodes, stored.format, stored.encoded); err != nil {
		return fmt.Errorf("restoring %s: %w", stored.name, err)
	}
	return nil
}

// restoreDefinition makes a user's definition again, with its state, or else leaves no trace of it.
func (e *Engine) restoreDefinition(stored storedDefinition) *BrokenError {
	var d *catalog.Definition
	err := unpanicked(func() (err error) {
		d, err = e.redefine(stored)
		return err
	})
	if err != nil {
		return &BrokenError{Name: stored.name, Text: stored.text, Unplanned: true, Cause: err}
	}
	if stored.format == noState {
		return nil
	}
	e.facts[d] = stored.facts
	e.suspendAgain(d)
	if err := unpanicked(func() error { return e.loadState(d.Nodes, stored.format, stored.encoded) }); err != nil {
		e.withdraw([]*catalog.Definition{d})
		delete(e.facts, d)
		return &BrokenError{Name: stored.name, Text: stored.text, Cause: err}
	}
	return nil
}

// unpanicked turns a panic into an error, so that a bug in one definition locks no other away.
func unpanicked(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return work()
}

// redefine plans and installs a stored definition. One that has no state is also started, and is not returned.
func (e *Engine) redefine(stored storedDefinition) (*catalog.Definition, error) {
	statement, err := sql.ParseOne(stored.text, stored.level)
	if err != nil {
		return nil, err
	}
	if stored.format == noState {
		return nil, e.defineAsBorn(statement, stored)
	}
	definitions, err := planner.Redefine(e.rules(), e.catalog, statement, stored.queryNames, stored.lineage)
	if err != nil {
		return nil, err
	}
	if len(definitions) != 1 {
		return nil, errors.New("a stream that it writes to is missing, or it repeats another definition")
	}
	return definitions[0], e.install(definitions)
}

// defineAsBorn applies the entry that once made a definition, under that entry's number.
func (e *Engine) defineAsBorn(statement sql.Statement, stored storedDefinition) error {
	entries := e.entries
	defer func() {
		e.entries = entries
		e.redefined = entries
		e.notices = nil
	}()
	e.entries = stored.facts.born
	_, err := e.define(Entry{Statement: statement, Names: stored.queryNames, FromFile: stored.facts.fromFile, Snapshot: &stored.facts.snapshot})
	return err
}

// loadState gives the nodes of a definition, which have just been installed, their state in some format.
func (e *Engine) loadState(nodes []*operators.Node, format versions.Format, encoded []byte) error {
	if err := versions.State.Check(format); err != nil {
		return err
	}
	if format == versions.Format1 {
		return format1.Load(e.graph, nodes, encoded)
	}
	in := column.NewDecoder(encoded)
	saved := dataflow.DecodeSaved(in)
	if in.Err() != nil || in.More() {
		return column.ErrDamaged
	}
	return e.graph.Load(nodes, saved)
}
