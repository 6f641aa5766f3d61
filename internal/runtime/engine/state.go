package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/dataflow"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/sql"
)

// stateVersion is the format of what Save writes, the state of every operator included.
const stateVersion = 1

// facts are what the engine knows of a definition beside its text and its nodes.
type facts struct {
	born     int64 // the entry that made it
	fromFile bool
	snapshot Snapshot // without State
}

// introduce notes new definitions, which have been installed.
func (e *Engine) introduce(definitions []*catalog.Definition, entry Entry) {
	for _, d := range definitions {
		known := facts{born: e.entries, fromFile: entry.FromFile}
		if s := entry.Snapshot; s != nil && d.Statement == entry.Statement {
			known.snapshot = Snapshot{Dir: s.Dir, Every: s.Every}
		}
		e.facts[d] = known
	}
	e.watch(definitions)
}

type positionKey struct{ owner, name string }

func (e *Engine) setPosition(p Position) {
	key := positionKey{sql.Fold(p.Owner), p.Name}
	if p.Value == "" {
		delete(e.positions, key)
	} else if p.Owner == "" || e.catalog.Relation(p.Owner) != nil {
		e.positions[key] = p.Value
	}
	for _, o := range e.observers[key.owner] {
		if o.Positioned != nil {
			o.Positioned(p)
		}
	}
}

func (e *Engine) forgetPositions(r *catalog.Relation) {
	owner := sql.Fold(r.Name)
	maps.DeleteFunc(e.positions, func(key positionKey, _ string) bool { return key.owner == owner })
}

// Save writes all that the engine is: the version, the clock and the seed, the positions, each
// definition with the state of its nodes, and last the rows that streams retain.
func (e *Engine) Save(out *column.Encoder) { e.freeze(out).Save(out) }

// freeze is the part of Save for which the engine has to stand still.
func (e *Engine) freeze(out *column.Encoder) (frozen dataflow.Frozen) {
	out.Int(stateVersion)
	out.Word(e.Now())
	out.Word(int64(e.options.Seed))
	out.Bool(e.options.ManualClock)
	out.Bool(e.hasOrigin)
	out.Int(e.entries)
	out.Int(e.graph.LastID())
	e.savePositions(out)
	out.Section(func() {
		for _, d := range e.catalog.Definitions() {
			out.Text(d.Name)
			out.Text(d.Text)
			names := d.QueryNames()
			out.Count(len(names))
			for _, name := range names {
				out.Text(name)
			}
			e.facts[d].save(out)
			out.Section(func() { frozen = append(frozen, e.graph.Freeze(out, d.Nodes)...) })
		}
	})
	return frozen
}

func (f facts) save(out *column.Encoder) {
	out.Int(f.born)
	out.Bool(f.fromFile)
	out.Text(f.snapshot.Dir)
	out.Int(f.snapshot.Every)
}

func loadFacts(in *column.Decoder) facts {
	return facts{born: in.Int(), fromFile: in.Bool(), snapshot: Snapshot{Dir: in.Text(), Every: in.Int()}}
}

func (e *Engine) savePositions(out *column.Encoder) {
	out.Count(len(e.positions))
	for _, key := range slices.SortedFunc(maps.Keys(e.positions), func(a, b positionKey) int {
		return cmp.Or(cmp.Compare(a.owner, b.owner), cmp.Compare(a.name, b.name))
	}) {
		out.Text(key.owner)
		out.Text(key.name)
		out.Text(e.positions[key])
	}
}

// Restore replaces all definitions and state by what Save wrote. The observers of the streams
// that are still there stay. After an error the engine must be restored again before it is used.
func (e *Engine) Restore(in *column.Decoder) error {
	if err := checkVersion("state", in.Int(), stateVersion); err != nil {
		return err
	}
	now, shown := in.Word(), e.shown()
	e.options.Seed, e.options.ManualClock, e.hasOrigin, e.entries = uint64(in.Word()), in.Bool(), in.Bool(), in.Int()
	e.reset(now)
	e.graph.ResumeAfter(in.Int())
	for range in.Count() {
		key := positionKey{in.Text(), in.Text()}
		e.positions[key] = in.Text()
	}
	for definitions := column.NewDecoder(in.Section()); definitions.More(); {
		if err := e.restoreDefinition(definitions, in); err != nil {
			return err
		}
	}
	if in.Err() == nil {
		e.rewatch()
		e.reportSkipped(shown)
	}
	return in.Err()
}

func checkVersion(what string, found, known int64) error {
	if found != known {
		return fmt.Errorf("the %s has format %d, and this version of Freshet reads only format %d", what, found, known)
	}
	return nil
}

func (e *Engine) restoreDefinition(in, frozen *column.Decoder) error {
	name, text := in.Text(), in.Text()
	names := make([]string, in.Count())
	for i := range names {
		names[i] = in.Text()
	}
	known, state := loadFacts(in), in.Section()
	if in.Err() != nil {
		return in.Err()
	}
	d, err := e.redefine(name, text, names)
	if err == nil {
		e.facts[d] = known
		err = e.graph.Thaw(column.NewDecoder(state), frozen, d.Nodes)
	}
	if err != nil {
		return fmt.Errorf("restoring %s: %w", name, err)
	}
	return nil
}

func (e *Engine) redefine(name, text string, names []string) (*catalog.Definition, error) {
	if builtIn := e.catalog.Relation(name); text == "" && builtIn != nil {
		return builtIn.Definition, nil
	}
	statement, err := parseStored(text)
	if err != nil {
		return nil, err
	}
	definitions, err := planner.Define(e.catalog, statement, names)
	if err != nil {
		return nil, err
	}
	if len(definitions) != 1 {
		return nil, column.ErrDamaged
	}
	return definitions[0], e.install(definitions)
}
