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
	m := &matcher{program: program, known: map[transition]outcome{}}
	scope := o.keepCells(n, &m.cells, column.String)
	scope.Derived(m)
	return follow(n, m), nil
}

// matcher runs the automaton of a pattern one label at a time, so it keeps no labels. The state of a
// window is its last label followed by the instructions that this has led to, packed as a text.
type matcher struct {
	cells
	program *syntax.Prog
	known   map[transition]outcome // a cache
}

type transition struct {
	from  string // empty at the start
	label rune
}

type outcome struct {
	to      string
	matches bool
}

// Bytes estimates the memory of the cache.
func (m *matcher) Bytes() int {
	const perTransition = 96
	return perTransition * len(m.known)
}

func (m *matcher) next(window int32, labels column.Value) column.Value {
	if labels.Null {
		return column.BoolValue(false)
	}
	latest := outcome{to: m.get(window).Text}
	for _, label := range labels.Text {
		latest = m.take(transition{from: latest.to, label: label})
	}
	m.put(window, column.StringValue(latest.to))
	return column.BoolValue(latest.matches)
}

// take is simulate with a cache.
func (m *matcher) take(move transition) outcome {
	result, cached := m.known[move]
	if cached {
		return result
	}
	if len(m.known) == maxTransitions {
		clear(m.known)
	}
	result = m.simulate(move)
	m.known[move] = result
	return result
}

// simulate moves every thread of the automaton over one label. A match may begin at any label, so a new thread joins them.
func (m *matcher) simulate(move transition) outcome {
	previous, threads := unpackThreads(move.from)
	threads = append(threads, uint32(m.program.Start))
	var moved []uint32
	for _, inst := range m.closure(threads, syntax.EmptyOpContext(previous, move.label)) {
		if inst.Op != syntax.InstMatch && inst.MatchRune(move.label) {
			moved = append(moved, inst.Out)
		}
	}
	slices.Sort(moved)
	moved = slices.Compact(moved)
	to := packThreads(move.label, moved)
	atEnd := m.closure(moved, syntax.EmptyOpContext(move.label, noLabel))
	isMatch := func(inst *syntax.Inst) bool { return inst.Op == syntax.InstMatch }
	return outcome{to: to, matches: slices.ContainsFunc(atEnd, isMatch)}
}

// noLabel stands before the first label and after the last.
const noLabel rune = -1

func packThreads(label rune, threads []uint32) string {
	var out column.Encoder
	out.Int(int64(label))
	for _, pc := range threads {
		out.Int(int64(pc))
	}
	return string(out.Bytes())
}

func unpackThreads(packed string) (label rune, threads []uint32) {
	if packed == "" {
		return noLabel, nil
	}
	in := column.NewDecoder([]byte(packed))
	label = rune(in.Int())
	for in.More() && in.Err() == nil {
		threads = append(threads, uint32(in.Int()))
	}
	return label, threads
}

// closure returns the instructions that take a label or match, as reached without one. It uses threads up.
func (m *matcher) closure(threads []uint32, context syntax.EmptyOp) (reached []*syntax.Inst) {
	seen := make([]bool, len(m.program.Inst))
	for len(threads) > 0 {
		pc := threads[len(threads)-1]
		threads = threads[:len(threads)-1]
		if int(pc) >= len(seen) || seen[pc] {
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
