package shard

import (
	"context"
	"errors"

	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
)

const filesCounter = "files"

// Exclusively calls run until no other process has done the same meanwhile. Once one
// has, the entries of the service fail, so run must be able to go on from any of them.
func (s *Set) Exclusively(ctx context.Context, run func(host.Service) error) error {
	for ctx.Err() == nil {
		x := &exclusive{Set: s}
		x.at, _ = s.Counter(filesCounter)
		err := run(x)
		if !x.overtaken {
			return err
		}
	}
	return context.Cause(ctx)
}

// exclusive is a Set whose entries each take the next turn of filesCounter.
type exclusive struct {
	*Set
	at        int64 // where the counter stands unless another process has moved it
	overtaken bool
}

func (x *exclusive) Submit(entry engine.Entry) (engine.Result, error) {
	entry.Turns = []engine.Turn{{Counter: filesCounter, From: x.at, To: x.at + 1}}
	result, err := x.Set.Submit(entry)
	if errors.Is(err, engine.ErrOutOfTurn) {
		x.overtaken = true
	}
	if !x.overtaken {
		x.at++
	}
	return result, err
}
