package sqlplan

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/sql"
)

// commonTable is a query named by with. With one reader it becomes a part of that
// reader's plan. With more it is computed once and kept.
type commonTable struct {
	columnsOf
	name  string
	query query // has no node while the start of a recursive query is bound
	uses  int
}

func (s *scope) commonTable(name sql.RelationName) *commonTable {
	for ; s != nil; s = s.outer {
		if found := s.common[sql.Fold(name.String())]; found != nil {
			return found
		}
	}
	return nil
}

func (t *commonTable) define(q query) {
	t.query, t.columnsOf = q, columnsOf{setOf(idsOf(q.outputs)...), q.node.reach().outer}
}

// with returns the scope that has some common tables.
func (p *planner) with(definitions []sql.CommonTable, recursive bool, outer *scope) (*scope, error) {
	if len(definitions) == 0 {
		return outer, nil
	}
	names := &scope{outer: outer, common: map[string]*commonTable{}}
	for _, definition := range definitions {
		t, key := &commonTable{name: definition.Name.Text}, sql.Fold(definition.Name.Text)
		if names.common[key] != nil {
			return nil, sql.Errorf(definition.Name.Pos, sql.DuplicateAlias, "with query name %q specified more than once", t.name)
		}
		if recursive {
			names.common[key] = t
		}
		q, err := p.commonQuery(t, definition, recursive, names)
		if err != nil {
			return nil, err
		}
		if q.outputs, err = renamed(q.outputs, definition.Name, definition.Columns); err != nil {
			return nil, err
		}
		t.define(q)
		names.common[key] = t
	}
	return names, nil
}

func (p *planner) commonQuery(t *commonTable, definition sql.CommonTable, recursive bool, names *scope) (query, error) {
	s := definition.Query
	union, ok := s.Body.(*sql.SetOperation)
	if !recursive || !ok || union.Op != sql.Union || s.OrderBy != nil || s.Limit != nil || s.Offset != nil {
		return p.query(s, names)
	}
	names, err := p.with(s.With, s.Recursive, names)
	if err != nil {
		return query{}, err
	}
	start, err := p.body(union.Left, names)
	if err != nil {
		return query{}, err
	}
	outputs, err := renamed(start.outputs, definition.Name, definition.Columns)
	if err != nil {
		return query{}, err
	}
	outputs = p.newOutputs(p.schemaOf(outputs))
	working := &workingTable{columnsOf: columnsOf{idsOf(outputs), ids{p.newColumn("round", column.Long)}}, name: t.name}
	last := &commonTable{name: t.name}
	last.define(query{working, outputs})
	step, err := p.body(union.Right, &scope{outer: names, common: map[string]*commonTable{sql.Fold(t.name): last}})
	switch {
	case err != nil:
		return query{}, err
	case last.uses == 0:
		return p.combine(union, start, step)
	}
	return p.recursion(union, start, step, working)
}

func (p *planner) recursion(union *sql.SetOperation, start, step query, working *workingTable) (query, error) {
	if err := checkWidths(union, start, step); err != nil {
		return query{}, err
	}
	schema, b := p.schemaOf(start.outputs), p.newClause("", nil).binder
	for i, o := range step.outputs {
		both, err := b.Unify(p.read(start.outputs[i].id), p.convertible(o, union.Right.Position()))
		if err != nil {
			return query{}, err
		}
		if both[0].Type != schema[i].Type {
			return query{}, sql.Errorf(union.Left.Position(), sql.DatatypeMismatch,
				"recursive query %q column %d has type %s in its start but type %s overall",
				working.name, i+1, schema[i].Type, both[0].Type).WithHint("cast the column of the start to %s", both[0].Type)
		}
	}
	step, err := p.assigned(step, schema, union.Right.Position())
	if err != nil {
		return query{}, err
	}
	outputs := p.newOutputs(schema)
	outer := start.node.reach().outer.plus(step.node.reach().outer).minus(working.outer)
	return query{&recursion{columnsOf{idsOf(outputs), outer}, start, step, working, !union.All}, outputs}, nil
}

// readCommon gives each reader columns of its own.
func (p *planner) readCommon(t *commonTable, pos sql.Pos) (query, error) {
	if t.query.node == nil {
		return query{}, sql.Errorf(pos, sql.InvalidRecursion,
			"recursive query %q must have the form: start union [all] recursive part", t.name)
	}
	t.uses++
	outputs := mapped(t.query.outputs, func(o output) output { return output{name: o.name, id: p.columnLike(p.read(o.id), o.name)} })
	return query{into(t, outputs, mapped(idsOf(t.query.outputs), p.read)), outputs}, nil
}

func (t *commonTable) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	if t.uses == 1 {
		return b.build(t.query.node, need, conditions)
	}
	if b.shared[t] == nil {
		in := b.exactly(t.query.node, t.made)
		b.shared[t] = in.then(label("with " + t.name))
		b.shared[t].op = &relational.Shared{Input: in.op, Dependencies: b.dependencies(in)}
	}
	return b.filter(b.shared[t], need, conditions)
}

// workingTable is a recursive query as its recursive part sees it. Its one outer column is the round.
type workingTable struct {
	columnsOf
	name string
	op   relational.WorkingTable
}

func (n *workingTable) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	return b.filter(&stream{op: &n.op, layout: n.made, outer: n.outer, rows: 1, label: label("last round of " + n.name)}, need, conditions)
}

type recursion struct {
	columnsOf
	start, step query
	working     *workingTable
	distinct    bool
}

func (n *recursion) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	start, step := b.exactly(n.start.node, idsOf(n.start.outputs)), b.exactly(n.step.node, idsOf(n.step.outputs))
	n.working.op.Round = b.cell(n.working.outer[0])
	op := &relational.Recursive{Start: start.op, Step: step.op, Working: &n.working.op}
	if n.distinct {
		op.Keys = column.Sequence(len(n.made))
	}
	return b.filter(&stream{
		op: op, layout: n.made, outer: n.outer, rows: start.rows + step.rows,
		label: label("recursive " + n.working.name), inputs: []*stream{start, step},
	}, need, conditions)
}
