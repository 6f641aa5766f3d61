package sqlplan

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// commonTable is a query named by with.
type commonTable struct {
	name    string
	rows    *relation.Shared // nil while the start of a recursive query is bound
	outputs []output
	isRead  bool
}

func (s *namespace) commonTable(name sql.RelationName) *commonTable {
	for level := s; level != nil; level = level.outer {
		if found := level.common[sql.Fold(name.String())]; found != nil {
			return found
		}
	}
	return nil
}

// share lets several nodes read some columns of n.
func (p *planner) share(name string, n relation.Node, columns relation.Columns) *relation.Shared {
	p.shared++
	return relation.New(&relation.Shared{Name: name, Number: p.shared, Input: n, IDs: columns})
}

func (p *planner) defineCommon(t *commonTable, q query) {
	t.rows = p.share(t.name, q.node, relation.SetOf(idsOf(q.outputs)...))
	t.outputs = q.outputs
}

// readCommon gives each reader columns of its own.
func (p *planner) readCommon(t *commonTable, pos sql.Pos) (query, error) {
	if t.rows == nil {
		return query{}, sql.Errorf(pos, sql.InvalidRecursion,
			"recursive query %q must have the form: start union [all] recursive part", t.name)
	}
	t.isRead = true
	outputs := p.outputsLike(t.outputs)
	return query{into(t.rows, outputs, lists.Map(idsOf(t.outputs), p.read)), outputs}, nil
}

// with returns the level that has some common tables.
func (p *planner) with(definitions []sql.CommonTable, recursive bool, outer *namespace) (*namespace, error) {
	if len(definitions) == 0 {
		return outer, nil
	}
	names := &namespace{outer: outer, common: map[string]*commonTable{}}
	for _, definition := range definitions {
		t := &commonTable{name: definition.Name.Text}
		key := sql.Fold(t.name)
		if names.common[key] != nil {
			return nil, sql.Errorf(definition.Name.Pos, sql.DuplicateAlias, "with query name %q specified more than once", t.name)
		}
		if recursive {
			names.common[key] = t // so that reading it in the wrong place is refused
		}
		q, err := p.commonQuery(definition, recursive, names)
		if err != nil {
			return nil, err
		}
		q.outputs, err = renamed(q.outputs, definition.Name, definition.Columns)
		if err != nil {
			return nil, err
		}
		p.defineCommon(t, q)
		names.common[key] = t
	}
	return names, nil
}

func (p *planner) commonQuery(definition sql.CommonTable, recursive bool, names *namespace) (query, error) {
	s := definition.Query
	union, isSetOperation := s.Body.(*sql.SetOperation)
	mayRecur := recursive && isSetOperation && union.Op == sql.Union && s.OrderBy == nil && s.Limit == nil && s.Offset == nil
	if !mayRecur {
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

	// Within the recursive part, the name stands for the rows of the last round.
	name := definition.Name.Text
	outputs = p.outputsLike(outputs)
	last := relation.New(&relation.LastRound{Name: name, IDs: idsOf(outputs), Round: p.newColumn("round", column.Long)})
	self := &commonTable{name: name}
	p.defineCommon(self, query{last, outputs})
	step, err := p.body(union.Right, &namespace{outer: names, common: map[string]*commonTable{sql.Fold(name): self}})
	switch {
	case err != nil:
		return query{}, err
	case !self.isRead:
		return p.combine(union, start, step)
	}
	return p.recursion(union, start, step, last)
}

// recursion converts the recursive part to the types of the start.
func (p *planner) recursion(union *sql.SetOperation, start, step query, last *relation.LastRound) (query, error) {
	if err := checkWidths(union, start, step); err != nil {
		return query{}, err
	}
	schema := p.schemaOf(start.outputs)
	for i, o := range step.outputs {
		both, err := p.typeRules().Unify(p.read(start.outputs[i].id), p.convertible(o, union.Right.Position()))
		if err != nil {
			return query{}, err
		}
		if both[0].Type != schema[i].Type {
			return query{}, sql.Errorf(union.Left.Position(), sql.DatatypeMismatch,
				"recursive query %q column %d has type %s in its start but type %s overall",
				last.Name, i+1, schema[i].Type, both[0].Type).WithHint("cast the column of the start to %s", both[0].Type)
		}
	}
	step, err := p.assigned(step, schema, union.Right.Position())
	if err != nil {
		return query{}, err
	}
	outputs := p.outputsLike(start.outputs)
	n := &relation.Recursive{
		Name: last.Name, IDs: idsOf(outputs), Start: start.unnamed(), Step: step.unnamed(), Round: last.Round, Distinct: !union.All,
	}
	return query{relation.New(n), outputs}, nil
}
