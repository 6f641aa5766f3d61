package planner

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/probe"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/operators/window"
	"github.com/freshet-sql/freshet/sql"
)

// joinSide is one side of a Siddhi join while it is planned.
type joinSide struct {
	in     *sql.StreamInput
	rows   rows // without a node if none arrive
	held   held
	probes bool

	step   *sql.Step // its own window, if it has one
	window *window.Definition
}

func (s *joinSide) holds() bool { return s.step != nil || s.held.relation != nil }

// siddhiJoin plans a join of windows and tables. The caller applies where and the selection.
func (b *builder) siddhiJoin(join *sql.JoinInput, q *sql.StreamQuery) (rows, error) {
	sides := [2]*joinSide{{in: join.Left}, {in: join.Right}}
	for _, s := range sides {
		relation, err := b.relation(s.in.Stream)
		if err != nil {
			return rows{}, err
		}
		if !relation.IsStream() {
			s.held = heldIn(relation)
		}
	}
	if err := b.chooseProbers(join, sides); err != nil {
		return rows{}, err
	}
	for _, s := range sides {
		if err := b.planSide(s); err != nil {
			return rows{}, err
		}
	}
	if err := b.spanInto(sides, join.Range); err != nil {
		return rows{}, err
	}
	if err := b.computeHeldKeys(sides, join.On); err != nil {
		return rows{}, err
	}
	return b.joinSides(sides, join.Kind, join.On, q)
}

// chooseProbers decides whose rows meet the other side. In a query that runs once, a
// named window stands still like a table, and of two such the left is read row by row.
func (b *builder) chooseProbers(join *sql.JoinInput, sides [2]*joinSide) error {
	for i, s := range sides {
		moves := s.held.relation == nil || s.held.relation.Kind == catalog.Window && b.once == nil
		s.probes = moves && !sides[1-i].in.Unidirectional
	}
	switch {
	case sides[0].probes || sides[1].probes:
	case b.once != nil:
		sides[0].probes = true
	default:
		return sql.Errorf(join.Pos, sql.WrongObjectType, "neither side of this join has rows that set it off").
			WithHint("one side must be a stream or a named window, and the other must not be unidirectional")
	}
	return nil
}

func (b *builder) planSide(s *joinSide) (err error) {
	if s.held.relation != nil {
		return b.planSharedSide(s)
	}
	steps := s.in.Steps
	if i := slices.IndexFunc(steps, isWindow); i >= 0 {
		if i < len(steps)-1 {
			return sql.Errorf(steps[i+1].Pos, sql.SyntaxError, "in a join, the window comes last").
				WithHint("move this before the window, or into \"on\"")
		}
		s.step, steps = &steps[i], steps[:i]
	}
	if s.rows, err = b.read(s.in); err != nil {
		return err
	}
	if s.rows, err = b.steps(s.rows, steps); err != nil || s.step == nil {
		return err
	}
	s.window = new(window.Definition)
	s.rows, *s.window, err = b.prunedWindow(s.rows, *s.step)
	return err
}

// planSharedSide plans a table or named window, whose rows the join does not hold itself.
func (b *builder) planSharedSide(s *joinSide) (err error) {
	relation := s.held.relation
	if !holdsRows(relation) && relation.Kind != catalog.Aggregation {
		return sql.Errorf(s.in.Pos, sql.WrongObjectType, "rows cannot be looked up in %s %q", relation.Kind, relation.Name).
			WithHint("read it with SQL's select")
	}
	for _, step := range s.in.Steps {
		if step.Kind != sql.FilterStep {
			return sql.Errorf(step.Pos, sql.WrongObjectType, "%s %q takes a filter here, but no window or function",
				relation.Kind, relation.Name)
		}
	}
	if s.probes {
		s.rows, err = b.input(s.in)
		return err
	}
	s.rows = rows{fields: fieldsAs(relation, s.in.Alias)}
	b.query.entry.Inputs = append(b.query.entry.Inputs, relation.Name)
	return nil
}

// computeHeldKeys gives a window a column for each expression that it is searched by,
// as in on lower(a.sym) == b.sym, so that it can be indexed.
func (b *builder) computeHeldKeys(sides [2]*joinSide, on sql.Expr) error {
	for i, s := range sides {
		if s.step == nil || !sides[1-i].probes {
			continue
		}
		m, err := b.matchFrom(1-i, sides, on)
		if err != nil {
			return err
		}
		for _, c := range m.keyed(len(sides[1-i].rows.fields)) {
			if _, known := s.held.columnOf(c.stored); !known && c.op == sql.Eq {
				s.held.computed = append(s.held.computed, c.stored)
			}
		}
		s.rows, _ = b.compute(s.rows, s.held.computed...)
		if *s.window, err = b.windowOver(s.rows, *s.step); err != nil {
			return err
		}
	}
	return nil
}

// matchFrom binds what a row of one side asks of those of the other, over its columns and then theirs.
func (b *builder) matchFrom(prober int, sides [2]*joinSide, on sql.Expr) (m match, err error) {
	own, other := sides[prober], sides[1-prober]
	if err := m.require(b.binder(rows{fields: slices.Concat(own.rows.fields, other.rows.fields)}), on); err != nil ||
		other.held.relation == nil {
		return m, err
	}
	unnamed := make([]field, len(own.rows.fields))
	for _, step := range other.in.Steps {
		if err := m.require(b.binder(rows{fields: slices.Concat(unnamed, other.rows.fields)}), step.Filter); err != nil {
			return m, err
		}
	}
	return m, nil
}

func (b *builder) joinSides(sides [2]*joinSide, kind sql.JoinKind, on sql.Expr, q *sql.StreamQuery) (rows, error) {
	var spec probe.Join
	var inputs []rows
	var details []string
	node := &operators.Node{Name: "join"}
	for i, s := range sides {
		other := sides[1-i]
		m, err := b.matchFrom(i, sides, on)
		if err != nil {
			return rows{}, err
		}
		other.held.schema = other.rows.schema()
		lookup, how := m.lookup(s.rows.schema(), other.held)
		spec.Sides[i] = probe.Side{Window: s.window, Lookup: lookup, Probes: b.probingKinds(s, q),
			Outer: kind == sql.FullJoin || kind == [2]sql.JoinKind{sql.LeftJoin, sql.RightJoin}[i]}
		if s.probes && other.holds() {
			details = append(details, other.describe()+" "+how)
		}
		if s.held.relation != nil {
			spec.Sides[i].Holder, node.Reads = s.held.relation.Node, append(node.Reads, s.held.relation.Node)
		}
		if s.window != nil && s.window.Unbounded != "" {
			node.Unbounded = s.window.Unbounded
		}
		if s.rows.node != nil {
			spec.Ports, inputs = append(spec.Ports, i), append(inputs, s.rows)
		}
	}
	if len(details) == 0 {
		b.warn(q.Input.Position(), "this join finds no pairs, since a side without a window holds no rows").
			WithHint("add one, as in #window.length(1), or use an asof join")
	}
	if on != nil {
		details = append(details, "on "+sql.Format(on))
	}
	node.Detail, node.Spec = strings.Join(details, ", "), spec
	r := b.addNamed(node, slices.Concat(sides[0].rows.fields, sides[1].rows.fields), inputs...)
	r.expires, r.batched, r.reorders = true, false, true
	return r, nil
}

func (s *joinSide) describe() string {
	if s.step != nil {
		return s.in.Stream.String() + "#window." + describeWindow(*s.step)
	}
	return s.in.Stream.String()
}

// probingKinds returns the kinds of a side's rows that can affect the query's output.
func (b *builder) probingKinds(s *joinSide, q *sql.StreamQuery) row.Kinds {
	if !s.probes {
		return 0
	}
	kinds := wantedKinds(q)
	if b.aggregatesRows(q) {
		kinds |= row.CurrentRows | row.Resets
		if s.holds() {
			kinds |= row.ExpiredRows
		}
	}
	return kinds
}
