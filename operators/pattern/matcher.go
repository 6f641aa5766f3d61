package pattern

import (
	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators"
)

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

func (s *Spec) newMatcher(ctx operators.Context) (operators.Operator, error) {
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
	in.rows = b
	in.held.Pick(b, m.Ports[port].Held)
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
			dst.AppendWord(calendar.Millis(store.Stamp(handle)))
		}
	}
}

func (m *matcher) storeOf(ref Ref) *column.Store { return m.inputs[m.Elements[ref.Element].Port].store }
