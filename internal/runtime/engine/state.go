package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/dataflow"
	"github.com/freshet-sql/freshet/internal/runtime/format1"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/sql"
)

// stateVersion is the format of what Save writes, the state of every operator included.
const stateVersion = 2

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

// Save writes all that the engine is: the version, the clock and the seed, the positions,
// and each definition with the state of its nodes.
func (e *Engine) Save(out *column.Encoder) { e.freeze().Save(out) }

// frozen is a copy of an engine's state, which any goroutine can write while the engine runs on.
type frozen struct {
	head        column.Encoder // all before the definitions
	definitions []storedDefinition
}

// storedDefinition is a definition as a checkpoint has it.
type storedDefinition struct {
	name, text string
	queryNames []string
	facts      facts

	// Its state is in nodes when it comes from a running engine. When it has been read, the state
	// is in encoded, in the given format, and can be written again without being understood.
	nodes   dataflow.Saved
	format  int64
	encoded []byte
}

// freeze is the part of Save for which the engine has to stand still.
func (e *Engine) freeze() *frozen {
	f := &frozen{}
	out := &f.head
	out.Int(stateVersion)
	out.Word(e.Now())
	out.Word(int64(e.options.Seed))
	out.Bool(e.options.ManualClock)
	out.Bool(e.hasOrigin)
	out.Int(e.entries)
	out.Int(e.graph.LastID())
	e.savePositions(out)
	for _, d := range e.catalog.Definitions() {
		f.definitions = append(f.definitions, storedDefinition{
			name: d.Name, text: d.Text, queryNames: d.QueryNames(), facts: e.facts[d],
			nodes: e.graph.Save(d.Nodes), format: stateVersion,
		})
	}
	return f
}

// Save writes the state.
func (f *frozen) Save(out *column.Encoder) {
	size := 0
	for _, d := range f.definitions {
		size += d.nodes.Bytes() + len(d.encoded)
	}
	out.Grow(size)
	out.Append(f.head.Bytes())
	out.Section(func() {
		for _, d := range f.definitions {
			d.save(out)
		}
	})
}

func (d storedDefinition) save(out *column.Encoder) {
	out.Text(d.name)
	out.Text(d.text)
	out.Count(len(d.queryNames))
	for _, name := range d.queryNames {
		out.Text(name)
	}
	d.facts.save(out)
	out.Int(d.format)
	out.Section(func() {
		if d.encoded != nil {
			out.Append(d.encoded)
		} else {
			d.nodes.Encode(out)
		}
	})
}

// readDefinition reads a definition of a checkpoint in some format. rest is what follows all the definitions.
func readDefinition(in, rest *column.Decoder, format int64) storedDefinition {
	d := storedDefinition{name: in.Text(), text: in.Text(), queryNames: make([]string, in.Count())}
	for i := range d.queryNames {
		d.queryNames[i] = in.Text()
	}
	d.facts = loadFacts(in)
	if format == 1 {
		d.format, d.encoded = 1, format1.Join(in.Section(), rest)
		return d
	}
	d.format, d.encoded = in.Int(), in.Section()
	return d
}

// loadState gives the nodes of a definition, which have just been installed, their state in some format.
func (e *Engine) loadState(nodes []*operators.Node, format int64, encoded []byte) error {
	if format == 1 {
		return format1.Load(e.graph, nodes, encoded)
	}
	in := column.NewDecoder(encoded)
	saved := dataflow.DecodeSaved(in)
	if in.Err() != nil || in.More() {
		return column.ErrDamaged
	}
	return e.graph.Load(nodes, saved)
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
	format := in.Int()
	if err := checkStateVersion(format); err != nil {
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
		stored := readDefinition(definitions, in, format)
		if err := cmp.Or(definitions.Err(), in.Err()); err != nil {
			return err
		}
		if err := e.restoreDefinition(stored); err != nil {
			return fmt.Errorf("restoring %s: %w", stored.name, err)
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

func checkStateVersion(found int64) error {
	if found == 1 {
		return nil
	}
	return checkVersion("state", found, stateVersion)
}

func (e *Engine) restoreDefinition(stored storedDefinition) error {
	d, err := e.redefine(stored.name, stored.text, stored.queryNames)
	if err != nil {
		return err
	}
	e.facts[d] = stored.facts
	return e.loadState(d.Nodes, stored.format, stored.encoded)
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
