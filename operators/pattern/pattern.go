// Package pattern matches Siddhi's patterns and sequences.
//
// An attempt is a partial match that waits at a stage. A row is offered to the stages from
// last to first, and in a stage to the attempts in the order they got there. An attempt is a
// fixed number of cells, which hold only the rows that the query refers to. Where a stage's
// filter has an equality with an earlier row, the attempts wait in a list for each value, so a
// row costs the same however many others wait. The commonest kind of sequence needs no attempts
// at all, and is matched a stage at a time over whole batches.
//
// This package is part of the engine. Programs use the root package, freshet.
package pattern

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/scalar"
	"github.com/freshet-sql/freshet/operators"
)

// Spec describes a pattern or a sequence. Its rows have a column for each of Output.
type Spec struct {
	Sequence bool
	Ports    []Port
	Stages   []Stage
	Elements []Element
	Within   int64 // in microseconds; negative if there is no limit
	Output   []Ref
}

// Port is an input stream.
type Port struct {
	Stream string
	Schema column.Schema
	Held   []int // the columns that an attempt keeps of a row
}

// Stage is one element, or two that are joined by and or or.
type Stage struct {
	Elements []int
	Either   bool
	// Restarts has the first stage of each every that ends with this stage.
	Restarts []int
}

// Element is a stream with its filter.
type Element struct {
	Stage, Port int
	Min, Max    int // rows; both are 1 without a count
	Absent      bool
	For         int64 // how long it must be absent; negative if until the other element has its row

	// The filter is all of these together.
	Own      *scalar.Expr // over the row alone; may be nil
	Keys     []Comparison // equalities with rows that cannot change while the attempt waits
	Compared []Comparison
	Rest     *scalar.Expr // over the row's columns and then RestRefs; may be nil
	RestRefs []Ref
}

// Comparison compares a column of the offered row with a value of the same type in the attempt.
type Comparison struct {
	Column int
	Accept Outcomes
	With   Ref
}

// Outcomes is a set of results of a comparison.
type Outcomes uint8

// The results. A null or a NaN is Unordered.
const (
	Less Outcomes = 1 << iota
	Equal
	Greater
	Unordered
)

// Mirrored returns the outcomes with the two sides exchanged.
func (o Outcomes) Mirrored() Outcomes {
	if oneOf := o & (Less | Greater); oneOf == Less || oneOf == Greater {
		return o ^ (Less | Greater)
	}
	return o
}

// Ref is a value in an attempt. It is null while the attempt lacks the row.
type Ref struct {
	Element  int
	Index    int // among the element's rows
	FromLast bool
	Column   int // a place in Port.Held, or one of the two below
	Type     column.Type
}

// The values that a row has beside its columns.
const (
	StampColumn  = -1 // in milliseconds
	AbsentColumn = -2 // whether the attempt lacks the row; never null
)

// New returns the operator.
func (s *Spec) New(ctx operators.Context) (operators.Operator, error) {
	if s.isRun() {
		return s.newRun(ctx)
	}
	m := &matcher{Spec: s, ctx: ctx, matches: make([][]int32, len(s.Output)), out: s.newOutput()}
	for _, p := range s.Ports {
		m.inputs = append(m.inputs, input{store: column.NewStore(p.Schema.Pick(p.Held))})
	}
	m.elements = make([]element, len(s.Elements))
	for i := range s.Elements {
		if err := m.elements[i].init(s, ctx, i); err != nil {
			return nil, err
		}
	}
	m.layOut()
	for i, stage := range s.Stages {
		for _, first := range stage.Restarts {
			if first == 0 {
				m.leading = max(m.leading, int32(i+1))
			}
		}
	}
	return m, nil
}

// refs lists every value that is read of an attempt.
func (s *Spec) refs() []Ref {
	refs := slices.Clone(s.Output)
	for _, e := range s.Elements {
		for _, c := range slices.Concat(e.Keys, e.Compared) {
			refs = append(refs, c.With)
		}
		refs = append(refs, e.RestRefs...)
	}
	return refs
}

func (s *Spec) newOutput() *column.Batch {
	out := &column.Batch{}
	for _, ref := range s.Output {
		out.Cols = append(out.Cols, column.Vector{Type: ref.Type})
	}
	return out
}

// input is a port's rows: those that attempts hold, and those being offered.
type input struct {
	store *column.Store
	users []int32 // by handle, how many cells hold it
	rows  *column.Batch
	held  column.Batch // the Held columns of rows
}

// matcher is the operator.
type matcher struct {
	*Spec
	ctx      operators.Context
	inputs   []input
	elements []element
	leading  int32 // how many stages are under an every that begins the pattern
	attempts

	// The row that is being offered, or the timer.
	cause  column.Meta
	port   int
	row    int
	handle int32 // once an attempt has taken the row
	serial uint64

	offers  []offer
	claims  []offer // of a sequence: who waited where before the row
	next    []int
	matches [][]int32 // by output column, the handle of each match's row
	out     *column.Batch
}

func (m *matcher) Start(part int32) {
	m.cause = m.ctx.Origin(part)
	m.begin(part)
}

func (m *matcher) Push(port int, b *column.Batch) {
	m.prepare(port, b)
	for row := range b.Meta {
		m.offer(port, row)
	}
	m.send()
}

func (m *matcher) PushInterleaved(ports []*column.Batch, order []uint8) {
	for port, b := range ports {
		m.prepare(port, b)
	}
	m.next = m.next[:0]
	clear(column.Extend(&m.next, len(ports)))
	for _, port := range order {
		m.offer(int(port), m.next[port])
		m.next[port]++
	}
	m.send()
}

func (m *matcher) prepare(port int, b *column.Batch) {
	in := &m.inputs[port]
	in.rows, in.held.Meta, in.held.Cols = b, b.Meta, in.held.Cols[:0]
	for _, col := range m.Ports[port].Held {
		in.held.Cols = append(in.held.Cols, b.Cols[col])
	}
	for i := range m.elements {
		if e := &m.elements[i]; e.Port == port && e.own != nil && len(b.Meta) > 0 {
			e.fits = e.own.Test(b)
		}
	}
}

func (m *matcher) offer(port, row int) {
	m.cause = m.inputs[port].rows.Meta[row]
	if m.cause.Kind != column.Current {
		return
	}
	m.port, m.row, m.handle = port, row, column.NoRow
	m.expire(m.cause.Part, m.cause.Stamp)
	if m.Sequence {
		m.offerToSequence()
	} else {
		m.offerToPattern()
	}
	if len(m.out.Meta) >= column.BatchRows {
		m.send()
	}
}

// match adds an attempt's values to the output.
func (m *matcher) match(a int32) {
	for i, ref := range m.Output {
		m.matches[i] = append(m.matches[i], m.handleOf(a, ref))
	}
	meta := m.cause
	meta.Stamp, meta.Step = m.ctx.Now(), 0
	m.out.Meta = append(m.out.Meta, meta)
}

// send hands the matches on. Only then can the places of released rows be reused.
func (m *matcher) send() {
	for i, ref := range m.Output {
		gather(&m.out.Cols[i], m.storeOf(ref), ref, m.matches[i])
		m.matches[i] = m.matches[i][:0]
	}
	m.ctx.Emit(m.out)
	m.out.Reset()
	for i := range m.inputs {
		m.inputs[i].store.Recycle()
	}
}

// gather appends a ref's value in each of some rows.
func gather(dst *column.Vector, store *column.Store, ref Ref, handles []int32) {
	if ref.Column >= 0 {
		store.GatherColumn(dst, ref.Column, handles)
		return
	}
	for _, handle := range handles {
		switch {
		case ref.Column == AbsentColumn:
			dst.AppendWord(column.BoolWord(handle == column.NoRow))
		case handle == column.NoRow:
			dst.AppendNull()
		default:
			dst.AppendWord(millis(store.Stamp(handle)))
		}
	}
}

func millis(stamp int64) int64 { return column.FloorTo(stamp, column.Millisecond) / column.Millisecond }

func (m *matcher) storeOf(ref Ref) *column.Store { return m.inputs[m.Elements[ref.Element].Port].store }
