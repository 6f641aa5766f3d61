package engine

import (
	"fmt"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/sql"
)

// Save writes all that the engine is: the clock, the seed and the last row id, and then for
// each definition its name, its text, the names of its queries and the state of its nodes.
func (e *Engine) Save(out *column.Encoder) {
	out.Word(e.Now())
	out.Word(int64(e.options.Seed))
	out.Int(e.graph.LastID())
	out.Count(len(e.catalog.Definitions()))
	for _, d := range e.catalog.Definitions() {
		out.Text(d.Name)
		out.Text(d.Text)
		names := d.QueryNames()
		out.Count(len(names))
		for _, name := range names {
			out.Text(name)
		}
		out.Section(func() { e.graph.Save(out, d.Nodes) })
	}
}

// Restore replaces all definitions and state by what Save wrote. Observers stay.
// After an error the engine must not be used.
func (e *Engine) Restore(in *column.Decoder) error {
	now := in.Word()
	e.options.Seed = uint64(in.Word())
	e.reset(now)
	e.graph.ResumeAfter(in.Int())
	for range in.Count() {
		name, text := in.Text(), in.Text()
		names := make([]string, in.Count())
		for i := range names {
			names[i] = in.Text()
		}
		state := in.Section()
		if in.Err() != nil {
			break
		}
		d, err := e.redefine(name, text, names)
		if err == nil {
			err = e.graph.Load(column.NewDecoder(state), d.Nodes)
		}
		if err != nil {
			return fmt.Errorf("restoring %s: %w", name, err)
		}
	}
	return in.Err()
}

func (e *Engine) redefine(name, text string, names []string) (*catalog.Definition, error) {
	if builtIn := e.catalog.Relation(name); text == "" && builtIn != nil {
		return builtIn.Definition, nil
	}
	statements, err := sql.Parse(&sql.Source{Text: text})
	if err != nil {
		return nil, err
	}
	if len(statements) != 1 {
		return nil, column.ErrDamaged
	}
	definitions, err := planner.Define(e.catalog, statements[0], names)
	if err != nil {
		return nil, err
	}
	if len(definitions) != 1 {
		return nil, column.ErrDamaged
	}
	return definitions[0], e.install(definitions)
}
