package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/pattern"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// The limits of a pattern.
const (
	maxPatternStreams = 200  // each mention counts
	maxRowIndex       = 1000 // as in a[999]
)

// patternBinder is a pattern while it is bound.
type patternBinder struct {
	*queryBinder
	spec     pattern.Spec
	stages   []*sql.PatternStage // by element
	inputs   []rows              // by port
	computed [][]*scalar.Expr    // by port, the columns to add to its rows
}

// bindPattern binds a pattern or a sequence. Its rows have the values that the selection refers to.
func bindPattern(b *queryBinder, in *sql.PatternInput, q *sql.StreamQuery) (rows, error) {
	p := &patternBinder{queryBinder: b, spec: pattern.Spec{Sequence: in.Sequence, Within: -1}}
	if in.Within != nil {
		var err error
		p.spec.Within, err = notNegative(b.constants().duration)(in.Within, "within")
		if err != nil {
			return rows{}, err
		}
	}
	if err := p.addStages(in.Stages); err != nil {
		return rows{}, err
	}
	if !slices.ContainsFunc(p.spec.Elements, func(e pattern.Element) bool { return e.Min > 0 }) {
		return rows{}, sql.Errorf(in.Pos, sql.InvalidParameterValue, "this pattern matches without any row").
			WithHint("give one of its counts a minimum of 1")
	}
	for i := range p.spec.Elements {
		if err := p.addFilter(i); err != nil {
			return rows{}, err
		}
	}
	fields, err := p.addOutput(q)
	if err != nil {
		return rows{}, err
	}
	p.computeColumns()
	node := &plan.Node{Name: "pattern", Detail: p.describe(p.describeElement), Op: &p.spec, Copies: p.origins()}
	if in.Sequence {
		node.Name = "sequence"
	}
	node.Meaning = node.Name + " " + sql.Fold(p.describe(p.nameElement))
	p.noteBound(node, in)
	r := b.addNamed(node, fields, p.inputs...)
	r.windowed = windowed{}
	return r, nil
}

func (p *patternBinder) addStages(nodes []sql.PatternNode) (err error) {
	for _, node := range nodes {
		switch n := node.(type) {
		case *sql.PatternStage:
			err = p.addStage(false, n)
		case *sql.PatternLogical:
			err = p.addStage(n.Op == sql.Or, n.Left, n.Right)
		case *sql.PatternEvery:
			err = p.addEvery(n)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *patternBinder) addEvery(every *sql.PatternEvery) error {
	first := len(p.spec.Stages)
	if p.spec.Sequence && first > 0 {
		return sql.Errorf(every.Pos, sql.SyntaxError, "in a sequence, only the first stage can have every")
	}
	if err := p.addStages(every.Stages); err != nil {
		return err
	}
	if last := &p.spec.Stages[len(p.spec.Stages)-1]; !slices.Contains(last.Restarts, first) {
		last.Restarts = append(last.Restarts, first)
	}
	return nil
}

func (p *patternBinder) addStage(either bool, sides ...*sql.PatternStage) error {
	stage := pattern.Stage{Either: either}
	for _, side := range sides {
		e, err := p.element(side)
		if err != nil {
			return err
		}
		stage.Elements = append(stage.Elements, len(p.stages))
		p.stages = append(p.stages, side)
		p.spec.Elements = append(p.spec.Elements, e)
	}
	p.spec.Stages = append(p.spec.Stages, stage)
	return nil
}

func (p *patternBinder) element(s *sql.PatternStage) (e pattern.Element, err error) {
	alias := s.Input.Alias
	if len(p.stages) == maxPatternStreams {
		return e, sql.Errorf(s.Pos, sql.ProgramLimitExceeded, "a pattern can have at most %d stages", maxPatternStreams)
	}
	if isTaken(alias, p.stages) {
		err = sql.Require(alias.Pos, sql.Level2, "a name for two stages of a pattern")
		if err != nil {
			return e, err
		}
		p.warn(alias.Pos, "the pattern has two stages called %q, and the name means the first", alias.Text)
	}
	e = pattern.Element{Alias: alias.Text, Stage: len(p.spec.Stages), Min: 1, Max: 1, Absent: s.Absent, For: -1}
	if count := s.Count; count != nil {
		e.Min = min(count.Min, pattern.MaxCount-1)
		e.Max = min(count.Max, pattern.MaxCount)
		if count.Max == sql.Unbounded {
			e.Max = pattern.MaxCount
		}
	}
	if s.For != nil {
		e.For, err = p.constants().interval(s.For, "for", column.Timestamp)
		if err != nil {
			return e, err
		}
	}
	e.Port, err = p.portOf(s.Input)
	return e, err
}

// portOf reads a stream, once for all stages that name it.
func (p *patternBinder) portOf(in *sql.StreamInput) (int, error) {
	relation, err := p.relation(in.Stream)
	if err != nil {
		return 0, err
	}
	if port := slices.IndexFunc(p.inputs, func(r rows) bool { return r.stream == relation.Name }); port >= 0 {
		return port, nil
	}
	r, err := readInput(p.queryBinder, &sql.StreamInput{Pos: in.Pos, Stream: in.Stream}, "")
	p.inputs = append(p.inputs, r)
	p.computed = append(p.computed, nil)
	p.spec.Ports = append(p.spec.Ports, pattern.Port{Stream: relation.Name})
	return len(p.inputs) - 1, err
}

// columnFor returns the column that an expression over a port's rows will be.
func (p *patternBinder) columnFor(port int, e *scalar.Expr) int {
	if i, bare := e.AsColumn(); bare {
		return i
	}
	i := slices.IndexFunc(p.computed[port], func(other *scalar.Expr) bool { return scalar.Equal(e, other) })
	if i < 0 {
		i = len(p.computed[port])
		p.computed[port] = append(p.computed[port], e)
	}
	return len(p.inputs[port].fields) + i
}

// held returns the ref for the operator, given one whose Column is one of its port's rows.
func (p *patternBinder) held(ref pattern.Ref) pattern.Ref {
	if ref.Column < 0 {
		return ref
	}
	held := &p.spec.Ports[p.spec.Elements[ref.Element].Port].Held
	if !slices.Contains(*held, ref.Column) {
		*held = append(*held, ref.Column)
	}
	ref.Column = slices.Index(*held, ref.Column)
	return ref
}

// computeColumns adds to each input what the filters compare, which moves the refs of a Rest up.
func (p *patternBinder) computeColumns() {
	for i := range p.spec.Elements {
		if e := &p.spec.Elements[i]; e.Rest != nil {
			own, added := len(p.inputs[e.Port].fields), len(p.computed[e.Port])
			e.Rest = e.Rest.Remap(func(col int) int { return col + added*int(column.BoolWord(col >= own)) })
		}
	}
	for port, computed := range p.computed {
		p.holdOperands(port)
		p.inputs[port], _ = p.compute(p.inputs[port], computed...)
		p.spec.Ports[port].Schema = p.inputs[port].schema()
	}
}

// holdOperands has attempts also keep the columns that their computed values come from, so that an altered
// condition can be computed for them. The first release's state has no place for those.
func (p *patternBinder) holdOperands(port int) {
	if p.def.Level() < sql.Level2 {
		return
	}
	held := &p.spec.Ports[port].Held
	for i, e := range p.computed[port] {
		if !slices.Contains(*held, len(p.inputs[port].fields)+i) {
			continue
		}
		for _, col := range e.Columns() {
			if !slices.Contains(*held, col) {
				*held = append(*held, col)
			}
		}
	}
}

// origins finds the columns of a match that are copies from a named stage with exactly one row in every match.
func (p *patternBinder) origins() []plan.Origin {
	origins := make([]plan.Origin, len(p.spec.Output))
	for i, ref := range p.spec.Output {
		written, element := p.stages[ref.Element], p.spec.Elements[ref.Element]
		isAlone := len(p.spec.Stages[element.Stage].Elements) == 1
		origins[i] = plan.Computed
		if isAlone && written.Count == nil && written.Input.Alias.Text != "" && ref.Column >= 0 && ref.Index == 0 {
			origins[i] = plan.Origin{Port: element.Port, Column: p.spec.Ports[element.Port].Held[ref.Column]}
		}
	}
	return origins
}

// describe spells the stages, with each element as the given function has it.
func (p *patternBinder) describe(element func(int) string) string {
	var stages []string
	for _, stage := range p.spec.Stages {
		var sides []string
		for _, i := range stage.Elements {
			sides = append(sides, element(i))
		}
		joiner := " and "
		if stage.Either {
			joiner = " or "
		}
		stages = append(stages, strings.Join(sides, joiner))
	}
	if p.spec.Sequence {
		return strings.Join(stages, ", ")
	}
	return strings.Join(stages, " -> ")
}

func (p *patternBinder) nameElement(i int) string {
	in := p.stages[i].Input
	text := in.Stream.String()
	if in.Alias.Text != "" {
		text = in.Alias.Text + "=" + text
	}
	if p.spec.Elements[i].Absent {
		text = "not " + text
	}
	return text
}

func (p *patternBinder) describeElement(i int) string {
	e, text := p.spec.Elements[i], p.nameElement(i)
	if len(e.Keys) > 0 {
		text += fmt.Sprintf(" (indexed by %s)", strings.Join(p.spec.Ports[e.Port].Schema.Pick(comparedColumns(e.Keys)).Names(), ", "))
	}
	return text
}

func comparedColumns(list []pattern.Comparison) []int {
	columns := make([]int, len(list))
	for i, c := range list {
		columns[i] = c.Column
	}
	return columns
}

// noteBound marks a pattern whose attempts can pile up, and warns of one that can wait for ever.
func (p *patternBinder) noteBound(node *plan.Node, in *sql.PatternInput) {
	if in.Sequence || in.Within != nil {
		return
	}
	repeats, waits := false, false
	for i, stage := range p.spec.Stages {
		open := slices.ContainsFunc(stage.Elements, func(e int) bool { return p.spec.Elements[e].For < 0 })
		if open && repeats {
			node.Unbounded = "its pattern has no within, so attempts that never complete pile up"
			return
		}
		repeats = repeats || len(stage.Restarts) > 0
		waits = waits || open && i > 0
	}
	if waits {
		p.warn(in.Pos, "this pattern has no within, so it matches rows however far apart they are").
			WithHint("end it with, say, within 10 min")
	}
}
