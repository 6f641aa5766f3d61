package shard

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/sql"
)

// wish is a definition that a shard should have.
type wish struct {
	kind  catalog.Kind
	name  string
	text  func() string
	names []string
}

type identity struct {
	kind catalog.Kind
	name string
}

// nextChange returns a statement that brings a shard's catalog nearer to what the main one calls for, or none.
// A name is never dropped and defined in one step, so names are enough to compare them by.
func nextChange(has, main *catalog.Catalog) (entry engine.Entry, err error) {
	wishes, wanted, present := wishesOf(main), map[identity]bool{}, map[identity]bool{}
	for _, w := range wishes {
		wanted[identity{w.kind, w.name}] = true
	}
	for _, d := range slices.Backward(has.Definitions()) {
		if present[identity{d.Kind, d.Name}] = true; d.Text != "" && !wanted[identity{d.Kind, d.Name}] {
			entry.Statement, err = parse(fmt.Sprintf("drop %s %s cascade", d.Kind, sql.Backquote(d.Name)))
			return entry, err
		}
	}
	if i := slices.IndexFunc(wishes, func(w wish) bool { return !present[identity{w.kind, w.name}] }); i >= 0 {
		entry.Names = wishes[i].names
		entry.Statement, err = parse(wishes[i].text())
	}
	return entry, err
}

func parse(text string) (sql.Statement, error) {
	statements, err := sql.Parse(&sql.Source{Text: text})
	if err != nil {
		return nil, err
	}
	return statements[0], nil
}

// wishesOf lists what a shard runs, each after what it uses.
func wishesOf(main *catalog.Catalog) []wish {
	merged := map[*catalog.Relation]bool{}
	for _, d := range main.Definitions() {
		for _, in := range d.Inputs {
			merged[in.Relation] = merged[in.Relation] || !d.Placement.Local
		}
	}
	wishes := exportOf(main.Relation(catalog.Rejected))
	for _, d := range main.Definitions() {
		own := wish{d.Kind, d.Name, func() string { return d.Text }, d.QueryNames()}
		switch {
		case d.Kind == catalog.Function:
			wishes = append(wishes, own)
		case d.Kind == catalog.Stream && d.Relations[0].Shard != nil:
			wishes = append(wishes, own)
			for _, r := range d.Relations { // the second is its fault stream
				if r.Shard == nil || merged[r] || r.Annotations.Find("sink") != nil {
					wishes = append(wishes, exportOf(r)...)
				}
			}
		case d.Placement.Local:
			for _, target := range d.Targets {
				if target.Definition != d && target.Definition.Relations[0].Shard == nil {
					wishes = append(append(wishes, bareStream(target.Name, target.Schema)), exportOf(target)...)
				}
			}
			wishes = append(wishes, own)
		}
	}
	return wishes
}

// bareStream is a stream that only passes rows on.
func bareStream(name string, schema column.Schema) wish {
	return wish{kind: catalog.Stream, name: name,
		text: func() string { return "@retain(rows = 0) " + planner.ImpliedStream(name, schema).Text }}
}

func exportOf(r *catalog.Relation) []wish {
	name := exportPrefix + r.Name
	text := func() string { return "from " + sql.Backquote(r.Name) + " insert into " + sql.Backquote(name) }
	return []wish{bareStream(name, r.Schema), {catalog.StreamQuery, name, text, []string{name}}}
}
