package session

import (
	"errors"
	"iter"
	"sort"

	"github.com/freshet-sql/freshet/internal/data/chunks"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/sql"
)

// positionField is the last column of a subscription with after.
var positionField = column.Field{Name: "position", Type: column.Long}

// numberer adds the positions to rows.
type numberer struct {
	positions []int64
	numbered  column.Batch
}

// number returns a batch that lasts as long as rows, and until the next call.
func (n *numberer) number(first int64, rows *column.Batch) *column.Batch {
	n.positions = n.positions[:0]
	for row := range rows.Len() {
		n.positions = append(n.positions, first+int64(row))
	}
	n.numbered.View(rows, 0, rows.Len())
	n.numbered.Cols = append(n.numbered.Cols, column.Vector{Type: column.Long, Words: n.positions})
	return &n.numbered
}

// resumedFeed gives retained rows and then live ones. It begins to follow the stream before it looks
// at what is retained, so the two overlap and leave no gap. Every row up to position has been given.
type resumedFeed struct {
	session  *Session
	plan     subscriptionPlan
	at       sql.Pos
	position int64

	live         *liveFeed
	nextRetained func() (*column.Batch, error, bool)
	stopRetained func()
	numberer     numberer
	view         column.Batch
}

func (s *Session) followAfter(plan subscriptionPlan, at sql.Pos) (*resumedFeed, error) {
	after, isConstant := plan.after.AsConstant()
	if !isConstant || after.Null || after.Word < 0 {
		return nil, sql.Errorf(at, sql.InvalidParameterValue, "after needs the position of a row, or 0 for the beginning")
	}
	f := &resumedFeed{session: s, plan: plan, at: at, position: after.Word}
	return f, f.open()
}

func (f *resumedFeed) open() (err error) {
	live, err := f.session.follow(f.plan)
	if err != nil {
		return err
	}
	missed, err := f.missedRows()
	if err != nil {
		live.close()
		return err
	}
	f.live = live
	f.nextRetained, f.stopRetained = iter.Pull2(missed.Scan(chunks.All(len(f.plan.stream.Schema))))
	return nil
}

// missedRows returns the retained rows after the position, which must be all that there have been.
func (f *resumedFeed) missedRows() (chunks.List, error) {
	name := f.plan.stream.Name
	view, err := f.session.host.View(name)
	if err != nil {
		return nil, err
	}
	retained, last := view.Rows[0], view.Carried[0]
	first := last - int64(retained.Len()) + 1
	switch {
	case view.Catalog.Relation(name) != f.plan.stream:
		return nil, errorf(sql.ObjectInUse, "stream %s was defined anew", name)
	case last == engine.Unnumbered:
		return nil, sql.Errorf(f.at, sql.FeatureNotSupported, "the rows of %s are spread over shards, so they have no positions", name)
	case f.position > last:
		return nil, sql.Errorf(f.at, sql.ObjectNotInPrerequisiteState, "stream %s has had only %d rows, so it has no row %d", name, last, f.position).
			WithHint("if it was defined anew, or the server has started without --data, begin again with after 0")
	case f.position+1 < first:
		return nil, sql.Errorf(f.at, sql.ObjectNotInPrerequisiteState,
			"stream %s no longer has row %d; its rows now start at %d", name, f.position+1, first).
			WithHint("after %d gives all that is left; @retain on its definition keeps more", first-1)
	}
	return retained.Last(int(last - f.position)), nil
}

func (f *resumedFeed) take() (*column.Batch, error) {
	rows, err, isRetained := f.nextRetained()
	if err != nil {
		return &column.Batch{}, err
	}
	if !isRetained {
		return f.takeLive()
	}
	f.live.signal() // there may be more, which nothing else would tell
	rows = f.numberer.number(f.position+1, rows)
	f.position += int64(rows.Len())
	return rows, nil
}

func (f *resumedFeed) takeLive() (*column.Batch, error) {
	rows, ended := f.live.take()
	if errors.Is(ended, ErrTooSlow) { // the stream may retain what the backlog could not hold
		f.close()
		if err := f.open(); err != nil {
			return rows, err
		}
		f.live.signal()
		return rows, nil
	}
	if rows.Len() == 0 {
		return rows, ended
	}
	positions := rows.Cols[len(rows.Cols)-1].Words
	given := sort.Search(len(positions), func(row int) bool { return positions[row] > f.position })
	f.position = max(f.position, positions[len(positions)-1])
	return f.view.View(rows, given, rows.Len()), ended
}

func (f *resumedFeed) changed() <-chan struct{} { return f.live.changed() }

func (f *resumedFeed) close() {
	f.stopRetained()
	f.live.close()
}
