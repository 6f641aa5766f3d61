package bind

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// bindInput binds a stream or named window with all its steps. side says which of a join's it is, if any.
func bindInput(b *queryBinder, in *sql.StreamInput, side string) (rows, error) {
	r, err := readInput(b, in, side)
	if err != nil {
		return rows{}, err
	}
	return bindSteps(b, r, in.Steps)
}

// readInput binds the node through which an input's rows enter the query. Where two inputs are
// the same stream, the one that was read first gets each row first.
func readInput(b *queryBinder, in *sql.StreamInput, side string) (rows, error) {
	relation, err := b.relation(in.Stream)
	if err != nil {
		return rows{}, err
	}
	if relation.Kind == catalog.View {
		return rows{}, sql.Errorf(in.Stream.Name.Pos, sql.WrongObjectType, "view %q can be read only by SQL", relation.Name).
			WithHint("a streaming query can join a materialized view")
	}
	if !b.plan.Once && !relation.IsStream() && relation.Kind != catalog.Window {
		return rows{}, sql.Errorf(in.Stream.Name.Pos, sql.WrongObjectType,
			"%s %q is not a stream, so it cannot feed a query", relation.Kind, relation.Name).
			WithHint("join a stream with it, or read it once by leaving out \"insert into\"")
	}
	if !slices.Contains(b.entry.Inputs, relation.Name) {
		b.entry.Inputs = append(b.entry.Inputs, relation.Name)
	}
	node := &plan.Node{Name: "read", Detail: relation.Name, Side: side, Schema: relation.Schema, Op: row.Pass{}}
	var r rows
	if b.partition != nil {
		r = b.add(node, b.partition.entrance(b, relation))
	} else {
		node.Source = relation
		r = b.add(node)
	}
	r.stream = relation.Name
	r.fields = b.hideUnseen(relation, in.Alias)
	r = b.dropUnseen(r, relation)
	if relation.Kind == catalog.Window && !b.plan.Once {
		r.windowed = windowed{expires: true, batched: relation.Batches, reorders: relation.Reorders, strays: relation.Strays}
		node.Retracts = true
	}
	if r.batched && b.syntax != nil {
		warnOfPartialBatch(b, b.syntax)
	}
	return r, nil
}

// rowsOf returns the columns of a relation, without a node.
func rowsOf(relation *catalog.Relation) rows {
	return rows{stream: relation.Name, fields: fieldsAs(relation, sql.Name{})}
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
			fields[i].Qualifiers = []string{bare} // the # of #Inner.x is no part of the qualifier
		}
	}
	if relation.Kind == catalog.Aggregation {
		fields[len(fields)-1].Hidden = true // the unit, which a streaming query chooses with per
	}
	return fields
}

// bindSteps applies filters, stream functions and a window from left to right.
func bindSteps(b *queryBinder, r rows, steps []sql.Step) (rows, error) {
	for _, step := range steps {
		var err error
		switch step.Kind {
		case sql.FilterStep:
			r, err = b.filter(r, step.Filter)
		case sql.FunctionStep:
			r, err = bindStreamFunction(b, r, step)
		case sql.WindowStep:
			r, err = bindWindow(b, r, step)
		}
		if err != nil {
			return rows{}, err
		}
	}
	return r, nil
}
