package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/probe"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/operators/window"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// joinSide is one side of a Siddhi join while it is bound.
type joinSide struct {
	name   string // "left" or "right"
	in     *sql.StreamInput
	rows   rows // without a node if none arrive
	probes bool

	relation *catalog.Relation // that holds its rows; nil for a stream
	computed []*scalar.Expr    // as in plan.Lookup
	span     []*scalar.Expr

	step   *sql.Step // its own window, if it has one
	window *window.Definition
}

func (s *joinSide) holds() bool { return s.step != nil || s.relation != nil }

// bindSiddhiJoin binds a join of windows and tables. The caller applies where and the selection.
func bindSiddhiJoin(b *queryBinder, join *sql.JoinInput, q *sql.StreamQuery) (rows, error) {
	sides := [2]*joinSide{{name: "left", in: join.Left}, {name: "right", in: join.Right}}
	for _, s := range sides {
		relation, err := b.relation(s.in.Stream)
		if err != nil {
			return rows{}, err
		}
		if !relation.IsStream() {
			s.relation = relation
		}
	}
	if err := chooseProbers(b, join, sides); err != nil {
		return rows{}, err
	}
	for _, s := range sides {
		if err := bindProbeSide(b, s); err != nil {
			return rows{}, err
		}
	}
	if err := spanInto(b, sides, join.Range); err != nil {
		return rows{}, err
	}
	if err := computeHeldKeys(b, sides, join.On); err != nil {
		return rows{}, err
	}
	return addSiddhiJoin(b, sides, join.Kind, join.On, q)
}

// chooseProbers decides whose rows meet the other side. In a query that runs once, a
// named window stands still like a table, and of two such the left is read row by row.
func chooseProbers(b *queryBinder, join *sql.JoinInput, sides [2]*joinSide) error {
	for i, s := range sides {
		moves := s.relation == nil || s.relation.Kind == catalog.Window && !b.plan.Once
		s.probes = moves && !sides[1-i].in.Unidirectional
	}
	// A row of a named window that is joined with itself is in the window when it probes, so it meets itself once.
	isSelfJoin := sides[0].relation != nil && sides[0].relation == sides[1].relation
	if isSelfJoin && sides[0].probes && join.Level() >= sql.Level2 {
		sides[1].probes = false
	}
	switch {
	case sides[0].probes || sides[1].probes:
	case b.plan.Once:
		sides[0].probes = true
	default:
		return sql.Errorf(join.Pos, sql.WrongObjectType, "neither side of this join has rows that set it off").
			WithHint("one side must be a stream or a named window, and the other must not be unidirectional")
	}
	return nil
}

func bindProbeSide(b *queryBinder, s *joinSide) (err error) {
	if s.relation != nil {
		return bindSharedSide(b, s)
	}
	steps := s.in.Steps
	if i := slices.IndexFunc(steps, isWindow); i >= 0 {
		if i < len(steps)-1 {
			return sql.Errorf(steps[i+1].Pos, sql.SyntaxError, "in a join, the window comes last").
				WithHint("move this before the window, or into \"on\"")
		}
		s.step = &steps[i]
		steps = steps[:i]
	}
	s.rows, err = readInput(b, s.in, s.name)
	if err != nil {
		return err
	}
	s.rows, err = bindSteps(b, s.rows, steps)
	if err != nil || s.step == nil {
		return err
	}
	s.window = new(window.Definition)
	s.rows, *s.window, err = prunedWindow(b, s.rows, *s.step)
	return err
}

// bindSharedSide binds a table or named window, whose rows the join does not hold itself.
func bindSharedSide(b *queryBinder, s *joinSide) (err error) {
	relation := s.relation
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
		s.rows, err = bindInput(b, s.in, s.name)
		return err
	}
	s.rows = rows{fields: b.hideUnseen(relation, s.in.Alias)}
	b.entry.Inputs = append(b.entry.Inputs, relation.Name)
	return nil
}

// computeHeldKeys gives a window a column for each expression that it is searched by,
// as in on lower(a.sym) == b.sym, so that it can be indexed.
func computeHeldKeys(b *queryBinder, sides [2]*joinSide, on sql.Expr) error {
	for i, s := range sides {
		if s.step == nil || !sides[1-i].probes {
			continue
		}
		lookup, err := lookupFrom(b, 1-i, sides, on)
		if err != nil {
			return err
		}
		for _, c := range lookup.Comparisons() {
			_, bare := c.Indexed.AsColumn()
			known := slices.ContainsFunc(s.computed, func(e *scalar.Expr) bool { return scalar.Equal(e, c.Indexed) })
			if c.Op == sql.Eq && !bare && !known {
				s.computed = append(s.computed, c.Indexed)
			}
		}
		s.rows, _ = b.compute(s.rows, s.computed...)
		*s.window, err = windowOver(b, s.rows, *s.step)
		if err != nil {
			return err
		}
	}
	return nil
}

// lookupFrom binds what a row of one side asks of those of the other, over its columns and then theirs.
func lookupFrom(b *queryBinder, prober int, sides [2]*joinSide, on sql.Expr) (plan.Lookup, error) {
	own, other := sides[prober], sides[1-prober]
	lookup := newLookup(own.rows.schema(), other.rows.schema(), other.relation)
	lookup.Computed = other.computed
	if other.span != nil {
		lookup.Span = other.span
		lookup.Method = "by bucket"
	}
	if own.probes && other.holds() {
		lookup.Label = other.describe()
	}
	err := require(&lookup, b.binder(rows{fields: slices.Concat(own.rows.fields, other.rows.fields)}), on)
	if err != nil || other.relation == nil {
		return lookup, err
	}
	unnamed := make([]field, len(own.rows.fields))
	for _, step := range other.in.Steps {
		err := require(&lookup, b.binder(rows{fields: slices.Concat(unnamed, other.rows.fields)}), step.Filter)
		if err != nil {
			return lookup, err
		}
	}
	return lookup, nil
}

func addSiddhiJoin(b *queryBinder, sides [2]*joinSide, kind sql.JoinKind, on sql.Expr, q *sql.StreamQuery) (rows, error) {
	var spec probe.Join
	var inputs []rows
	node := &plan.Node{Name: "join", Meaning: "join", Retracts: true}
	for i, s := range sides {
		lookup, err := lookupFrom(b, i, sides, on)
		if err != nil {
			return rows{}, err
		}
		node.Lookups = append(node.Lookups, lookup)
		isOuter := kind == sql.FullJoin || kind == [2]sql.JoinKind{sql.LeftJoin, sql.RightJoin}[i]
		spec.Sides[i] = probe.Side{Window: s.window, Probes: probingKinds(b, s, q), Outer: isOuter}
		if s.relation != nil {
			spec.Sides[i].Holder = s.relation.Node
			node.Reads = append(node.Reads, s.relation)
		}
		if s.window != nil && s.window.Unbounded != "" {
			node.Unbounded = s.window.Unbounded
		}
		if s.rows.node != nil {
			spec.Ports = append(spec.Ports, i)
			inputs = append(inputs, s.rows)
		}
	}
	if node.Lookups[0].Label == "" && node.Lookups[1].Label == "" {
		b.warn(q.Input.Position(), "this join finds no pairs, since a side without a window holds no rows").
			WithHint("add one, as in #window.length(1), or use an asof join")
	}
	if on != nil {
		node.Detail = "on " + sql.Format(on)
	}
	fields := slices.Concat(sides[0].rows.onSide("left"), sides[1].rows.onSide("right"))
	shown := sideFields(sides, rows{fields: fields})
	spec.ShowsSides = q.Position().Level() >= sql.Level2 && mentionsAny(q, shown)
	if spec.ShowsSides {
		fields = append(fields, shown...)
	}
	node.Op = spec
	r := b.addNamed(node, fields, inputs...)
	r.windowed = windowed{expires: true, reorders: true, strays: r.strays}
	return r, nil
}

func (s *joinSide) describe() string {
	if s.step != nil {
		return s.in.Stream.String() + "#window." + describeWindow(*s.step)
	}
	return s.in.Stream.String()
}

// probingKinds returns the kinds of a side's rows that can affect the query's output.
func probingKinds(b *queryBinder, s *joinSide, q *sql.StreamQuery) row.Kinds {
	if !s.probes {
		return 0
	}
	kinds := wantedKinds(q)
	if aggregatesRows(b, q) {
		kinds |= row.CurrentRows | row.Resets
		if s.holds() {
			kinds |= row.ExpiredRows
		}
	}
	return kinds
}
