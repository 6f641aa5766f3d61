package planner

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/sql"
)

// input plans a stream or named window with all its steps.
func (b *builder) input(in *sql.StreamInput) (rows, error) {
	r, err := b.read(in)
	if err != nil {
		return rows{}, err
	}
	return b.steps(r, in.Steps)
}

// read plans the node through which an input's rows enter the query. Where two inputs are
// the same stream, the one that was read first gets each row first.
func (b *builder) read(in *sql.StreamInput) (rows, error) {
	relation, err := b.relation(in.Stream)
	if err != nil {
		return rows{}, err
	}
	if b.once == nil && !relation.IsStream() && relation.Kind != catalog.Window {
		return rows{}, sql.Errorf(in.Stream.Name.Pos, sql.WrongObjectType,
			"%s %q is not a stream, so it cannot feed a query", relation.Kind, relation.Name).
			WithHint("join a stream with it, or read it once by leaving out \"insert into\"")
	}
	if b.query != nil && !slices.Contains(b.query.entry.Inputs, relation.Name) {
		b.query.entry.Inputs = append(b.query.entry.Inputs, relation.Name)
	}
	var r rows
	if b.partition != nil {
		r = b.add(readNode(relation), b.partition.entrance(b, relation))
	} else {
		r = b.take(readNode(relation), relation)
	}
	r.stream, r.fields = relation.Name, fieldsAs(relation, in.Alias)
	if relation.Kind == catalog.Window && b.once == nil {
		r.windowed = windowed{expires: true, batched: relation.Batches, reorders: relation.Reorders, strays: relation.Strays}
	}
	if r.batched && b.query.syntax != nil {
		b.warnOfPartialBatch(b.query.syntax)
	}
	return r, nil
}

func readNode(relation *catalog.Relation) *operators.Node {
	return &operators.Node{Name: "read", Detail: relation.Name, Schema: relation.Schema, Spec: row.Pass{}}
}

// take adds a node that gets the rows of a relation from outside the definition.
func (b *builder) take(node *operators.Node, relation *catalog.Relation) rows {
	b.def.Inputs = append(b.def.Inputs, catalog.Input{Relation: relation, Node: node})
	if b.once != nil {
		return b.add(node)
	}
	return b.add(node, rowsOf(relation))
}

func rowsOf(relation *catalog.Relation) rows {
	return rows{node: relation.Node, stream: relation.Name, fields: fieldsAs(relation, sql.Name{})}
}

// fieldsAs returns the columns of a relation under an alias, or without one under its own name.
func fieldsAs(relation *catalog.Relation, alias sql.Name) []field {
	qualifier := alias.Text
	if qualifier == "" {
		qualifier = relation.Name
	}
	fields := fieldsOf(relation.Schema, qualifier)
	for i := range fields {
		fields[i].origin = relation
		if bare, inner := strings.CutPrefix(qualifier, "#"); inner {
			fields[i].qualifiers = []string{bare} // the # of #Inner.x is no part of the qualifier
		}
	}
	if relation.Kind == catalog.Aggregation {
		fields[len(fields)-1].hidden = true // the unit, which a streaming query chooses with per
	}
	return fields
}

// steps applies filters, stream functions and a window from left to right.
func (b *builder) steps(r rows, steps []sql.Step) (rows, error) {
	for _, step := range steps {
		var err error
		switch step.Kind {
		case sql.FilterStep:
			r, err = b.filter(r, step.Filter)
		case sql.FunctionStep:
			r, err = b.streamFunction(r, step)
		case sql.WindowStep:
			r, err = b.window(r, step)
		}
		if err != nil {
			return rows{}, err
		}
	}
	return r, nil
}
