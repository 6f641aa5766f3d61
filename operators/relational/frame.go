package relational

import (
	"math"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/sql"
)

// Frame is the rows of its partition that a row's call sees.
type Frame struct {
	Unit       sql.FrameUnit
	Start, End FrameBound
}

// FrameBound is one end of a Frame.
type FrameBound struct {
	Kind   sql.BoundKind
	Offset *Expr // reads no column of the rows
	// For a range with an offset, Key is the column of the values that order the rows
	// and Limit that of the value, of the same type, at which each row's frame ends.
	Key, Limit int
}

// frameState follows the frames of one call. Both of their ends only move forward.
type frameState struct {
	call       *WindowCall
	args       column.Batch
	start, end frameEnd

	set      *aggregate.Set
	from, to int  // the rows in set
	known    bool // the last value is that of these rows
	memory   *account
	setBytes int
}

type frameEnd struct {
	FrameBound
	past   int // 1 for the end of a frame, which is just past its last row
	offset int // in rows or groups, negative for preceding
	at     int // where the search of a range has got to
}

func newFrameState(x *Exec, call *WindowCall, rows *column.Batch, memory *account) (*frameState, error) {
	s := &frameState{call: call, memory: memory, start: frameEnd{FrameBound: call.Frame.Start},
		end: frameEnd{FrameBound: call.Frame.End, past: 1}}
	pick(&s.args, rows, call.Args)
	if call.Function == Aggregate {
		removal := aggregate.OldestFirst
		if s.start.Kind == sql.UnboundedPreceding {
			removal = aggregate.Never
		}
		s.set = aggregate.NewSet([]*aggregate.Call{call.Aggregate}, removal, x.Env)
	}
	if err := s.start.readOffset(x); err != nil {
		return nil, err
	}
	return s, s.end.readOffset(x)
}

func (e *frameEnd) readOffset(x *Exec) error {
	if e.Offset == nil {
		return nil
	}
	offset, err := e.Offset.value(x)
	switch {
	case err != nil:
		return err
	case offset.Null:
		return sql.Errorf(sql.Pos{}, sql.NullValueNotAllowed, "frame offset must not be null")
	case offset.Type == column.Interval && column.UnpackSpan(offset.Text).Length() < 0, offset.Type.IsNumber() && !(offset.Float() >= 0):
		return sql.Errorf(sql.Pos{}, sql.InvalidFrameOffset, "frame offset must not be negative")
	}
	if e.offset = int(min(offset.Word, math.MaxInt32)); e.Kind == sql.Preceding {
		e.offset = -e.offset
	}
	return nil
}

func (s *frameState) begin(p *partition) {
	s.start.at, s.end.at, s.from, s.to, s.known = p.from, p.from, p.from, p.from, false
	if s.set != nil {
		s.set.Reset(0)
	}
}

// frame returns the rows [from, to) for a row in a group of peers.
func (s *frameState) frame(p *partition, group, row int) (from, to int) {
	from = s.start.place(p, s.call.Frame.Unit, group, row)
	return from, max(from, s.end.place(p, s.call.Frame.Unit, group, row))
}

func (e *frameEnd) place(p *partition, unit sql.FrameUnit, group, row int) int {
	switch {
	case e.Kind == sql.UnboundedPreceding:
		return p.from
	case e.Kind == sql.UnboundedFollowing:
		return p.to
	case unit == sql.RowsFrame:
		return min(max(row+e.offset+e.past, p.from), p.to)
	case unit == sql.GroupsFrame || e.Kind == sql.CurrentRow:
		return p.peers[min(max(group+e.offset+e.past, 0), len(p.peers)-1)]
	}
	limit := p.Cols[e.Limit].Value(row)
	for e.at < p.to && p.order[0].Compare(p.Cols[e.Key].Value(e.at), limit) < e.past {
		e.at++
	}
	return e.at
}

func (s *frameState) appendAggregate(x *Exec, from, to int, out *column.Vector) error {
	if s.known && from == s.from && to == s.to {
		out.Append(out.Value(out.Len() - 1))
		return nil
	}
	if err := s.slide(x, from, to); err != nil {
		return err
	}
	results := [1]column.Vector{*out}
	s.set.Result(0, results[:])
	*out, s.known = results[0], true
	if failures := s.set.Failures(); len(failures) > 0 {
		return failures[0].Err
	}
	if !s.call.Aggregate.KeepsRows() && !out.Type.InTexts() {
		return nil
	}
	grown := s.set.Bytes() - s.setBytes
	s.setBytes += grown
	if err := s.memory.add(x, grown+len(out.Value(out.Len()-1).Text)); err != nil {
		return err
	}
	return x.Interrupted() // such a result can take as long as its frame is
}

func (s *frameState) slide(x *Exec, from, to int) error {
	for ; s.from < min(from, s.to); s.from++ {
		s.set.RemoveRow(0, &s.args, s.from)
	}
	s.from = from
	for s.to = max(s.to, from); s.to < to; s.to++ {
		s.set.AddRow(0, &s.args, s.to)
		if err := x.step(1); err != nil {
			return err
		}
	}
	return nil
}
