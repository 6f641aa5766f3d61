package feed

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
)

// batchRows is the size of a logical batch, unless the clock follows the input.
const batchRows = 4096

// pump makes entries of some inputs, merged on their times. After fill, each active input
// has rows at hand, so the next row of the merge is known.
type pump struct {
	*Feed
	active  []*input
	replay  bool
	inBatch int // the rows of the open logical batch
	pace    pace

	entry  engine.Rows
	heads  [][]int64 // by active input, the times of its rows not yet merged
	order  []uint8
	stamps []int64
}

func (f *Feed) pump(ctx context.Context, inputs ...*input) error {
	if len(inputs) == 0 {
		return nil
	}
	p := &pump{Feed: f, active: inputs, replay: inputs[0].Replay != "", pace: pace{speed: f.config.Speed}}
	for _, in := range inputs {
		in.fed = true
	}
	for {
		if err := p.fill(ctx); err != nil {
			return err
		}
		if len(p.active) == 0 {
			return p.endBatch()
		}
		due, err := p.awaitNext(ctx)
		if err != nil {
			return err
		}
		if err := p.feedRows(due); err != nil {
			return err
		}
	}
}

// fill gives each input rows, or takes it off the list if it has ended.
func (p *pump) fill(ctx context.Context) error {
	for _, in := range p.active {
		for !in.hasRows() {
			if err := in.fill(ctx); err != nil {
				return err
			}
			if len(in.unreadable) == 0 {
				break
			}
			// Rejects go in an entry of their own, so that they do not pile up while no row comes.
			p.entry = engine.Rows{Parts: p.entry.Parts[:0], Continues: true}
			if err := p.send(); err != nil {
				return err
			}
		}
		if !in.hasRows() && in.fatal != nil {
			return in.fatal
		}
	}
	if err := p.reportEnded(); err != nil {
		return err
	}
	p.active = slices.DeleteFunc(p.active, func(in *input) bool { return !in.hasRows() })
	return ctx.Err()
}

// feedRows sends the next rows that are due, until an input runs out of them or a logical batch is full.
func (p *pump) feedRows(due int64) error {
	rows := p.choose(batchRows-p.inBatch, due)
	p.entry.Parts = p.entry.Parts[:0]
	for i, in := range p.active {
		taken := rows
		if p.entry.Order != nil {
			taken = in.end - in.at - len(p.heads[i])
		}
		p.entry.Parts = append(p.entry.Parts,
			engine.Part{Target: in.Relation.Name, Batch: in.view.View(&in.block.Rows, in.at, in.at+taken), Replaces: in.Replaces})
		p.entry.Parts[i].From = in.origins(taken)
		in.advance(taken)
	}
	p.inBatch = (p.inBatch + rows) % batchRows
	p.entry.Continues = p.replay || p.inBatch > 0 && !p.config.Live
	p.entry.Present = p.present()
	p.rows.Add(int64(rows))
	return p.send()
}

func (p *pump) send() error {
	p.entry.Lenient = true
	p.entry.Unreadable = p.entry.Unreadable[:0]
	for _, in := range p.active {
		p.entry.Unreadable = append(p.entry.Unreadable, in.unreadable...)
		in.unreadable = in.unreadable[:0]
	}
	return p.submit(engine.Entry{Rows: &p.entry})
}

func (p *pump) endBatch() error { return p.submit(engine.Entry{Rows: &engine.Rows{}}) }

// choose sets the entry's order and stamps, and returns the number of its rows.
func (p *pump) choose(most int, due int64) int {
	p.entry.Order = nil
	p.entry.Stamps = nil
	if in := p.active[0]; len(p.active) == 1 && !p.replay {
		return min(most, in.end-in.at)
	}
	p.heads = p.heads[:0]
	for _, in := range p.active {
		p.heads = append(p.heads, in.times[in.at:in.end])
	}
	p.order = slices.Grow(p.order[:0], most)[:most]
	p.stamps = slices.Grow(p.stamps[:0], most)[:most]
	var rows int
	if len(p.heads) == 2 && !p.replay {
		rows = mergeTwo(p.heads, p.order)
	} else {
		rows = merge(p.heads, p.order, p.stamps, due)
	}
	if len(p.active) > 1 {
		p.entry.Order = p.order[:rows]
	}
	if p.replay {
		p.entry.Stamps = p.stamps[:rows]
	}
	return rows
}

// merge takes the least first time of the lists, that of the earlier list among equal ones,
// until a list is empty, order is full or the time is past due. It returns how many it took.
func merge(heads [][]int64, order []uint8, stamps []int64, due int64) int {
	for row := range order {
		least := 0
		for i, times := range heads {
			if times[0] < heads[least][0] {
				least = i
			}
		}
		t := heads[least][0]
		if t > due {
			return row
		}
		if t > calendar.LastInstant {
			t = noTime
		}
		order[row] = uint8(least)
		stamps[row] = t
		heads[least] = heads[least][1:]
		if len(heads[least]) == 0 {
			return row + 1
		}
	}
	return len(order)
}

// mergeTwo is merge for the two sides of a join, without a branch on their times.
func mergeTwo(heads [][]int64, order []uint8) int {
	left, right := heads[0], heads[1]
	var l, r int
	for row := 0; row < len(order) && uint(l) < uint(len(left)) && uint(r) < uint(len(right)); row++ {
		side := int(column.BoolWord(right[r] < left[l]))
		order[row] = uint8(side)
		l += 1 - side
		r += side
	}
	heads[0], heads[1] = left[l:], right[r:]
	return l + r
}
