package let

import (
	"regexp/syntax"
	"slices"
	"strconv"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
)

// maxTransitions bounds the cache of a matcher, which is emptied when it is full.
const maxTransitions = 1 << 14

// Match returns whether the labels of the window's rows so far end in a match of a regular expression.
func (p *Plan) Match(g *Grouping, label *scalar.Expr, pattern string) (*scalar.Expr, error) {
	if _, err := compilePattern(pattern); err != nil {
		return nil, err
	}
	return p.addFollower(g, matchOp{pattern}, column.Bool, "match_pattern", label, strconv.Quote(pattern)), nil
}

func compilePattern(pattern string) (*syntax.Prog, error) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	return syntax.Compile(parsed.Simplify())
}

type matchOp struct{ pattern string }

func (op matchOp) start(o *operator, n *node) (step, error) {
	program, err := compilePattern(op.pattern)
	if err != nil {
		return nil, err
	}
	return o.follow(n, &matcher{cells: newCells(column.String), program: program, known: map[transition]outcome{}}), nil
}

// matcher runs the automaton of a pattern one label at a time, so it keeps no labels.
// A state is the last label followed by the instructions that it has led to, or empty at the start.
type matcher struct {
	cells
	program *syntax.Prog
	known   map[transition]outcome
}

type transition struct {
	state string
	label rune
}

type outcome struct {
	state   string
	matches bool
}

func (m *matcher) next(window int32, labels column.Value) column.Value {
	if labels.Null {
		return column.BoolValue(false)
	}
	now := outcome{state: m.get(window).Text}
	for _, label := range labels.Text {
		move := transition{now.state, label}
		var cached bool
		if now, cached = m.known[move]; !cached {
			if len(m.known) == maxTransitions {
				clear(m.known)
			}
			now = m.work(move)
			m.known[move] = now
		}
	}
	m.put(window, column.StringValue(now.state))
	return column.BoolValue(now.matches)
}

func (m *matcher) work(move transition) outcome {
	previous, threads := rune(-1), []uint32{uint32(m.program.Start)}
	if move.state != "" {
		d := column.NewDecoder([]byte(move.state))
		for previous = rune(d.Int()); d.More() && d.Err() == nil; {
			threads = append(threads, uint32(d.Int()))
		}
	}
	var moved []uint32
	for _, inst := range m.closure(threads, syntax.EmptyOpContext(previous, move.label)) {
		if inst.Op != syntax.InstMatch && inst.MatchRune(move.label) {
			moved = append(moved, inst.Out)
		}
	}
	slices.Sort(moved)
	var e column.Encoder
	e.Int(int64(move.label))
	for _, pc := range slices.Compact(slices.Clone(moved)) {
		e.Int(int64(pc))
	}
	atEnd := m.closure(moved, syntax.EmptyOpContext(move.label, -1))
	return outcome{string(e.Bytes()), slices.ContainsFunc(atEnd, func(inst *syntax.Inst) bool { return inst.Op == syntax.InstMatch })}
}

// closure returns the instructions that take a label or match, as reached without one. It uses threads up.
func (m *matcher) closure(threads []uint32, context syntax.EmptyOp) (reached []*syntax.Inst) {
	seen := make([]bool, len(m.program.Inst))
	for len(threads) > 0 {
		pc := threads[len(threads)-1]
		if threads = threads[:len(threads)-1]; int(pc) >= len(seen) || seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &m.program.Inst[pc]; inst.Op {
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			threads = append(threads, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			threads = append(threads, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				threads = append(threads, inst.Out)
			}
		default:
			reached = append(reached, inst)
		}
	}
	return reached
}
