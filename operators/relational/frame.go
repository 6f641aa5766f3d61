package relational

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/sql"
)

// Frame is the rows of its partition that a row's call sees.
type Frame struct {
	Unit       sql.FrameUnit
	Start, End FrameBound
	Exclude    sql.Exclusion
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
	held     framed // the rows in set
	known    bool   // the last value is that of these rows
	memory   *account
	setBytes int
}

// framed is the rows of a frame: those before what it excludes, the current row if only
// that is left of its group, and those after. Without an exclusion all are in the first.
type framed [3]struct{ from, to int }

func (f *framed) size() (rows int) {
	for _, piece := range f {
		rows += piece.to - piece.from
	}
	return rows
}

// row returns the n-th of the rows, from 0.
func (f *framed) row(n int) int {
	i := 0
	for ; n >= f[i].to-f[i].from; i++ {
		n -= f[i].to - f[i].from
	}
	return f[i].from + n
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
		if err := s.openSet(x, rows.Len()); err != nil {
			return nil, err
		}
	}
	if err := s.start.readOffset(x); err != nil {
		return nil, err
	}
	return s, s.end.readOffset(x)
}

func (s *frameState) openSet(x *Exec, rows int) error {
	const metaBytes = 32
	removal := aggregate.OldestFirst
	if s.call.Frame.Exclude != sql.ExcludeNothing {
		if err := s.memory.add(x, metaBytes*rows); err != nil {
			return err
		}
		removal = aggregate.AnyOrder
		s.args.Meta = make([]column.Meta, rows)
		for row := range s.args.Meta {
			s.args.Meta[row].ID = int64(row)
		}
	} else if s.start.Kind == sql.UnboundedPreceding {
		removal = aggregate.Never
	}
	s.set = aggregate.NewSet([]*aggregate.Call{s.call.Aggregate}, removal, x.Env)
	return nil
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
	case offset.Type == column.Interval && calendar.UnpackSpan(offset.Text).Length() < 0, offset.Type.IsNumber() && !(offset.Float() >= 0):
		return sql.Errorf(sql.Pos{}, sql.InvalidFrameOffset, "frame offset must not be negative")
	}
	e.offset = int(min(offset.Word, math.MaxInt32))
	if e.Kind == sql.Preceding {
		e.offset = -e.offset
	}
	return nil
}

func (s *frameState) begin(p *partition) {
	s.start.at = p.from
	s.end.at = p.from
	s.held = framed{}
	s.known = false
	if s.set != nil {
		s.set.Reset(0)
	}
}

// frame returns the rows that a row in a group of peers sees.
func (s *frameState) frame(p *partition, group, row int) framed {
	from := s.start.place(p, s.call.Frame.Unit, group, row)
	to := max(from, s.end.place(p, s.call.Frame.Unit, group, row))
	within := func(at int) int { return min(max(at, from), to) }
	before, after := within(p.peers[group]), within(p.peers[group+1])
	switch s.call.Frame.Exclude {
	case sql.ExcludeCurrentRow:
		return framed{0: {from, within(row)}, 2: {within(row + 1), to}}
	case sql.ExcludeGroup:
		return framed{0: {from, before}, 2: {after, to}}
	case sql.ExcludeTies:
		return framed{{from, before}, {within(row), within(row + 1)}, {after, to}}
	}
	return framed{{from, to}}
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

func (s *frameState) appendAggregate(x *Exec, rows framed, out *column.Vector) error {
	if s.known && rows == s.held {
		out.Append(out.Value(out.Len() - 1))
		return nil
	}
	if err := s.slide(x, &rows); err != nil {
		return err
	}
	results := [1]column.Vector{*out}
	s.set.Result(0, results[:])
	*out = results[0]
	s.known = true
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

// slide removes before it adds, since a row can pass from one piece to another.
func (s *frameState) slide(x *Exec, rows *framed) error {
	for i, piece := range rows {
		for row := s.held[i].from; row < min(piece.from, s.held[i].to); row++ {
			s.set.RemoveRow(0, &s.args, row)
		}
	}
	for i, piece := range rows {
		for row := max(s.held[i].to, piece.from); row < piece.to; row++ {
			s.set.AddRow(0, &s.args, row)
			if err := x.step(1); err != nil {
				return err
			}
		}
	}
	s.held = *rows
	return nil
}
