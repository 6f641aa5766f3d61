package dataflow

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// split sends rows along several edges so that batching does not show.
type split struct {
	edges    []edge
	rowByRow bool    // nothing less will do
	meets    []*hold // where its branches come together, by rank
	view     column.Batch
	marked   column.Batch
}

func (g *Graph) splitAt(v *vertex) *split {
	if v.split == nil {
		v.split = g.newSplit(v.readers)
	}
	return v.split
}

// newSplit follows the edges. A vertex is in the lane of its inputs if they are all in
// one. Otherwise it is a meet, and starts a lane of its own.
func (g *Graph) newSplit(edges []edge) *split {
	const meeting = -1
	lanes := map[*vertex]int{}
	enter := func(v *vertex, lane int) {
		if known, ok := lanes[v]; ok && known != lane {
			lane = meeting
		}
		lanes[v] = lane
	}
	for lane, e := range edges {
		enter(e.to, lane)
	}
	s, region := &split{edges: edges}, reach(edges)
	for _, v := range region {
		if lanes[v] == meeting {
			lanes[v] = len(edges) + len(s.meets)
			s.meets = append(s.meets, newHold(v))
		}
		for _, reader := range v.readers {
			enter(reader.to, lanes[v])
		}
	}
	s.rowByRow = lanesShareState(region, lanes) || s.splitsAgainBeforeMeeting(g, region)
	return s
}

func lanesShareState(region []*vertex, lanes map[*vertex]int) bool {
	type use struct {
		lane           int
		written, apart bool
	}
	uses := map[*vertex]*use{}
	for _, v := range region {
		for _, a := range v.accesses() {
			if uses[a.state] == nil {
				uses[a.state] = &use{lane: lanes[v]}
			}
			u := uses[a.state]
			u.written, u.apart = u.written || a.writes, u.apart || u.lane != lanes[v]
			if u.written && u.apart {
				return true
			}
		}
	}
	return false
}

// splitsAgainBeforeMeeting reports whether rows can pass a second split that orders them
// before they come to a meet. A row has only one cause, so the first order would be lost.
func (s *split) splitsAgainBeforeMeeting(g *Graph, region []*vertex) bool {
	leads := map[*vertex]bool{} // to a meet, or is one
	for _, meet := range s.meets {
		leads[meet.vertex] = true
	}
	for _, v := range slices.Backward(region) {
		if !slices.ContainsFunc(v.readers, func(e edge) bool { return leads[e.to] }) {
			continue
		}
		leads[v] = true
		if len(v.readers) > 1 && len(g.splitAt(v).meets) > 0 {
			return true
		}
	}
	return false
}

// send hands the same rows to every edge.
func (s *split) send(b *column.Batch) {
	switch {
	case s.rowByRow:
		for from, to := 0, 0; from < len(b.Meta); from = to {
			to = b.StepEnd(from)
			s.sendWhole(s.view.View(b, from, to))
		}
	case len(s.meets) == 0:
		s.sendWhole(b)
	default:
		// Causes must fit in 32 bits, however many readers there are.
		for from, to := 0, 0; from < len(b.Meta); from = to {
			to = b.StepEnd(min(from+column.BatchRows, len(b.Meta)) - 1)
			s.sendMarked(s.view.View(b, from, to))
		}
	}
}

func (s *split) sendWhole(b *column.Batch) {
	for _, e := range s.edges {
		e.deliver(b)
	}
}

func (s *split) sendMarked(b *column.Batch) {
	s.marked.Cols, s.marked.Meta = b.Cols, append(s.marked.Meta[:0], b.Meta...)
	metas, lanes := s.marked.Meta, int32(len(s.edges))
	cause, step := -lanes-1, uint32(0)
	for row := range metas {
		meta := &metas[row]
		if meta.Step == 0 || meta.Step != step {
			cause += lanes
		}
		meta.Cause, step = cause, meta.Step
	}
	s.open()
	for _, e := range s.edges {
		for row := range metas {
			metas[row].Cause++
		}
		e.deliver(&s.marked)
	}
	s.merge()
}

// open has rows wait at the meets.
func (s *split) open() {
	for _, meet := range s.meets {
		meet.vertex.hold = meet
	}
}

// merge lets the waiting rows go on, in the order of their causes.
func (s *split) merge() {
	for _, meet := range s.meets {
		meet.vertex.hold = nil
		meet.release()
	}
}
