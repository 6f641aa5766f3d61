package shard

import (
	"context"
	"errors"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/sql"
)

// A step is an entry of the main engine that the shards have to follow: by matching its catalog, and
// by applying the entry in the step's note, if there is one. No step is taken before all shards have
// followed the last, so the main engine's state always holds all that a shard has left to do.
//
// In the main engine the lane counts steps. In a shard it has the last whole step in
// its high bits, and in the low ones the entries so far of the next.
const (
	stepLane = "step"
	stepBits = 20
)

// step submits an entry to the main engine, and returns when every shard has followed it and applied action.
func (s *Set) step(ctx context.Context, entry engine.Entry, action *engine.Entry) (engine.Result, error) {
	var note column.Encoder
	if action != nil {
		if err := action.Encode(&note); err != nil {
			return engine.Result{}, err
		}
	}
	s.stepping.Lock()
	defer s.stepping.Unlock()
	for own := slices.Clip(entry.Turns); ; {
		at, err := s.settle(ctx)
		if err != nil {
			return engine.Result{}, err
		}
		entry.Turns = append(own, engine.Turn{Lane: stepLane, From: at, To: at + 1, Note: string(note.Bytes())})
		result, err := s.Host.Submit(entry)
		if errors.Is(err, engine.ErrOutOfTurn) && own == nil {
			continue
		}
		if err != nil {
			return result, err
		}
		if _, err := s.settle(ctx); err != nil {
			return result, sql.Errorf(sql.Pos{}, sql.ConnectionFailure,
				"the statement is stored, and takes effect on every shard when it can: %v", err)
		}
		return result, nil
	}
}

// settle has all shards follow the latest step, and returns its number.
func (s *Set) settle(ctx context.Context) (step int64, err error) {
	c := s.Catalog()
	if step, _ = s.Lane(stepLane); step > s.done.Load() {
		if _, err = s.askAll(ctx, request{op: settleOp, number: step}); err != nil {
			return 0, err
		}
		s.done.Store(step)
	}
	s.settled.Store(c)
	return step, nil
}

// settle brings the shard up to the main engine of this process, and at least to a step.
func (r *replica) settle(ctx context.Context, least int64) error {
	main := r.set.Host
	for ctx.Err() == nil {
		at, _ := r.Lane(stepLane)
		step, note := main.Lane(stepLane)
		c := main.Catalog()
		if again, _ := main.Lane(stepLane); again != step {
			continue
		}
		var err error
		switch done := at >> stepBits; {
		case done >= max(step, least):
			return nil
		case step < least:
			err = main.Sync(ctx)
		default:
			err = r.follow(ctx, at, step, note, c)
		}
		if err != nil && !errors.Is(err, engine.ErrOutOfTurn) {
			return err
		}
	}
	return context.Cause(ctx)
}

// follow submits the next entry that a step needs.
func (r *replica) follow(ctx context.Context, at, step int64, note string, wanted *catalog.Catalog) error {
	entry, err := nextChange(r.Catalog(), wanted)
	to := at + 1
	if err == nil && entry.Statement == nil {
		to = step << stepBits
		entry, err = r.actionOf(ctx, note)
	}
	if err != nil {
		return err
	}
	entry.Turns = []engine.Turn{{Lane: stepLane, From: at, To: to}}
	_, err = r.Submit(entry)
	if now, _ := r.Lane(stepLane); err == nil || now == at || errors.Is(err, engine.ErrOutOfTurn) || isPassing(err) {
		return err
	}
	// The shard has refused what the main engine took. It passes over the step, which would otherwise hold up all later ones.
	r.warn(err)
	pass := engine.Turn{Lane: stepLane, From: to, To: step << stepBits}
	_, _ = r.Submit(engine.Entry{Turns: []engine.Turn{pass}}) // if not, the next attempt does
	return err
}

// actionOf returns the shard's part of the entry in a note. It moves the clock to that of the main engine.
func (r *replica) actionOf(ctx context.Context, note string) (action engine.Entry, err error) {
	if note != "" {
		action, err = engine.DecodeEntry(column.NewDecoder([]byte(note)))
	}
	if flush, ok := action.Statement.(*sql.Flush); ok && flush.Stream.Name.Text != "" &&
		r.Catalog().Relation(catalog.NameOf(flush.Stream)) == nil {
		action.Statement = nil
	}
	if err == nil && action.Rows != nil {
		part := action.Rows.Parts[0]
		if target := r.Catalog().Relation(part.Target); isSharded(target, part.Batch) {
			action.Rows.Parts[0].Batch = split(part.Batch, target.Shard.Key, r.set.config.Shards)[r.index]
		}
		err = r.outbox.makeRoom(ctx)
	}
	action.Clock = r.set.Now()
	return action, err
}
