package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/pattern"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// filterScope binds the filter of an element over its row's columns and then the refs that it meets.
type filterScope struct {
	*scalar.Binder
	own  int // columns of the row
	refs []pattern.Ref
}

func (p *patternBinder) scopeOf(element int) *filterScope {
	own := rows{fields: p.fieldsOfElement(element)}
	s := &filterScope{Binder: p.binder(own), own: len(own.fields)}
	others := s.Intercept
	s.Intercept = func(e sql.Expr) (*scalar.Expr, error) {
		if test, ok := e.(*sql.IsNull); ok && test.Not {
			return s.Bind(negated(test))
		}
		ref, err := p.refOf(e, element)
		switch {
		case err != nil:
			return nil, err
		case ref == nil:
			return others(e)
		case !slices.Contains(s.refs, *ref):
			s.refs = append(s.refs, *ref)
		}
		return scalar.Column(s.own+slices.Index(s.refs, *ref), ref.Type), nil
	}
	return s
}

// addFilter sorts the parts of an element's filter by how cheaply each can be tested.
func (p *patternBinder) addFilter(element int) error {
	var parts []sql.Expr
	for _, step := range p.stages[element].Input.Steps {
		if step.Kind != sql.FilterStep {
			return sql.Errorf(step.Pos, sql.SyntaxError, "a stage of a pattern takes only filters").
				WithHint("apply this step in a query of its own, and match on that query's stream")
		}
		parts = append(parts, sql.Conjuncts(step.Filter)...)
	}
	e, rest := &p.spec.Elements[element], p.scopeOf(element)
	for _, part := range parts {
		scope := p.scopeOf(element)
		bound, err := scope.Condition(part)
		switch {
		case err != nil:
		case len(scope.refs) == 0:
			e.Own, err = conjoin(scope.Binder, e.Own, bound)
		case !p.addComparison(element, part):
			bound, err = rest.Condition(part)
			if err == nil {
				e.Rest, err = conjoin(rest.Binder, e.Rest, bound)
			}
		}
		if err != nil {
			return err
		}
	}
	for _, ref := range rest.refs {
		e.RestRefs = append(e.RestRefs, p.held(ref))
	}
	return nil
}

var outcomesOf = map[sql.Operator]pattern.Outcomes{
	sql.Eq: pattern.Equal, sql.Ne: pattern.Less | pattern.Greater | pattern.Unordered,
	sql.Lt: pattern.Less, sql.Le: pattern.Less | pattern.Equal, sql.Gt: pattern.Greater, sql.Ge: pattern.Greater | pattern.Equal,
}

// addComparison takes a part of a filter that compares arithmetic on the row with
// arithmetic on one earlier row. Both are then computed once, as their rows arrive.
func (p *patternBinder) addComparison(element int, part sql.Expr) bool {
	test, ok := part.(*sql.Binary)
	if !ok || outcomesOf[test.Op] == 0 || !isArithmetic(test.Left) || !isArithmetic(test.Right) {
		return false
	}
	scope, accept := p.scopeOf(element), outcomesOf[test.Op]
	sides := bindComparable(scope.Binder, test.Left, test.Right)
	if sides == nil {
		return false
	}
	isOwn := func(col int) bool { return col < scope.own }
	isRef := func(col int) bool { return col >= scope.own }
	if slices.ContainsFunc(sides[0].Columns(), isRef) {
		sides[0], sides[1] = sides[1], sides[0]
		accept = accept.Mirrored()
	}
	with := scope.refs[0]
	otherRow := func(r pattern.Ref) bool {
		return r.Element != with.Element || r.Index != with.Index || r.FromLast != with.FromLast
	}
	if slices.ContainsFunc(scope.refs, otherRow) ||
		slices.ContainsFunc(sides[0].Columns(), isRef) ||
		slices.ContainsFunc(sides[1].Columns(), isOwn) || len(sides[1].Columns()) == 0 {
		return false
	}
	e, earlier := &p.spec.Elements[element], p.spec.Elements[with.Element]
	with.Type = sides[1].Type
	with.Column = p.columnFor(earlier.Port, sides[1].Remap(func(col int) int { return scope.refs[col-scope.own].Column }))
	comparison := pattern.Comparison{Column: p.columnFor(e.Port, sides[0]), Accept: accept, With: p.held(with)}
	settled := earlier.Stage < e.Stage && (earlier.Min == earlier.Max || !with.FromLast && with.Index < earlier.Min)
	if accept == pattern.Equal && settled && !p.spec.Sequence && !with.Type.IsFloating() && len(e.Keys) < pattern.MaxKeys {
		e.Keys = append(e.Keys, comparison)
	} else {
		e.Compared = append(e.Compared, comparison)
	}
	return true
}

// isArithmetic reports whether an expression cannot fail, and is null if any of its columns is.
func isArithmetic(e sql.Expr) bool {
	switch e := e.(type) {
	case *sql.Column, *sql.Literal:
		return true
	case *sql.Unary:
		return e.Op == sql.Sub && isArithmetic(e.X)
	case *sql.Binary:
		return slices.Contains([]sql.Operator{sql.Add, sql.Sub, sql.Mul, sql.Div, sql.Mod}, e.Op) &&
			isArithmetic(e.Left) && isArithmetic(e.Right)
	}
	return false
}

// bindComparable binds the two sides of a comparison as one type.
// It returns nil unless they can be compared as plain words or strings.
func bindComparable(binder *scalar.Binder, left, right sql.Expr) []*scalar.Expr {
	sides, err := binder.BindAll(left, right)
	if err != nil {
		return nil
	}
	sides, err = binder.Unify(sides...)
	if err != nil || !plan.ComparesPlainly(sides[0].Type) {
		return nil
	}
	return sides
}
