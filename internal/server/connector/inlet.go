package connector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
)

// excerptBytes is how much is shown of a text that may be long.
const excerptBytes = 1000

func excerpt[T string | []byte](text T) string {
	return strings.ToValidUTF8(string(text[:min(len(text), excerptBytes)]), "\uFFFD")
}

// Inlet is where a source puts its input. It serves one goroutine.
type Inlet struct {
	link
	decoder    *format.Decoder
	rows       *column.Batch
	unreadable []engine.Unreadable
	hasWarned  bool
}

// Message is a piece of input that holds whole rows.
type Message struct {
	Payload  []byte
	Place    string // where it came from, for an error
	Position string // after it; "" if the source keeps none
	// Done, if set, is called by Pump once the message's fate is known. It must not block.
	Done func(Receipt)
}

// Receipt says what became of a message.
type Receipt struct {
	Rows, Rejected int
	Cause          string // of the first reject
	Err            error  // if it was not committed
}

func (in *Inlet) run(ctx context.Context) {
	in.decoder = format.NewDecoder(in.Relation.Schema, in.mapping.options)
	ended := in.retry(ctx, func(ctx context.Context) error {
		in.rows, in.unreadable = column.NewBatch(in.Relation.Schema), nil
		return in.Source.Read(ctx, in)
	})
	if ended {
		in.set.update(func() { in.enter(Ended) })
	}
}

// Add decodes a message, whose rows wait for Commit. place is called only if it has faults.
func (in *Inlet) Add(payload []byte, place func() string) Receipt {
	block, err := in.decode(payload)
	if err != nil {
		in.reject(place(), err.Error(), excerpt(payload))
		return Receipt{Rejected: 1, Cause: in.Hide(err.Error())}
	}
	receipt := Receipt{Rows: block.Rows.Len(), Rejected: len(block.Rejects)}
	in.rows.AppendAll(block.Rows.Clone()) // its texts are the decoder's
	if receipt.Rejected > 0 {
		in.rejectAll(place(), block.Rejects)
		receipt.Cause = in.Hide(block.Rejects[0].Error())
	}
	return receipt
}

func (in *Inlet) decode(payload []byte) (*format.Block, error) {
	switch {
	case len(payload) == 0:
		return nil, errors.New("the message is empty")
	case len(payload) > MaxMessageBytes:
		return nil, fmt.Errorf("the message is over the limit of %d MiB", MaxMessageBytes>>20)
	}
	return in.decoder.Decode(payload)
}

// maxListedRejects bounds what one message, block of a file or overflow of a backlog adds to freshet.rejected.
const maxListedRejects = 10_000

func (in *Inlet) rejectAll(place string, rejects []format.Reject) {
	for i := range rejects[:min(len(rejects), maxListedRejects)] {
		in.reject(place, rejects[i].Error(), rejects[i].Text)
	}
	if more := len(rejects) - maxListedRejects; more > 0 {
		in.reject(place, fmt.Sprintf("%d more rows cannot be read", more), "")
	}
}

func (in *Inlet) reject(place, cause, text string) {
	detail := in.Hide(place + ": " + cause)
	in.unreadable = append(in.unreadable, engine.Unreadable{Stream: in.Relation.Name, Detail: detail, Text: text})
	if !in.hasWarned {
		in.hasWarned = true
		in.log.Warn("cannot read a row; this and further ones are in freshet.rejected", "error", detail)
	}
}

// Commit gives the engine what has been added, together with the position after it, if there is one.
// It waits while a sink that the rows may reach is too far behind, or a table is being filled.
func (in *Inlet) Commit(ctx context.Context, position string) error {
	defer in.rows.Reset()
	return in.commit(ctx, in.rows, position)
}

// CommitBlock is Add and Commit for rows that the source has decoded itself.
func (in *Inlet) CommitBlock(ctx context.Context, block *format.Block, place, position string) error {
	in.rejectAll(place, block.Rejects)
	return in.commit(ctx, &block.Rows, position)
}

func (in *Inlet) commit(ctx context.Context, rows *column.Batch, position string) error {
	unreadable := in.unreadable
	in.unreadable = nil
	var entry engine.Entry
	if rows.Len() > 0 || len(unreadable) > 0 {
		if err := in.awaitRoom(ctx); err != nil {
			return err
		}
		entry.Rows = &engine.Rows{Parts: []engine.Part{{Target: in.Relation.Name, Batch: rows}}, Lenient: true, Unreadable: unreadable}
	}
	if position != "" {
		entry.Position = in.position(position)
	}
	if _, err := in.set.host.Submit(entry); err != nil {
		return err
	}
	in.set.update(func() {
		in.status.Rows += int64(rows.Len())
		in.status.Rejected += int64(len(unreadable))
	})
	return nil
}

func (in *Inlet) awaitRoom(ctx context.Context) error {
	err := in.set.await(ctx, func() bool {
		held := in.set.holdsUp(in.Relation.Name) || in.Relation.IsStream() && slices.ContainsFunc(in.set.inlets, (*Inlet).isFillingTable)
		if held {
			in.enter(Held)
		} else if in.status.State == Held {
			in.enter(Connected)
		}
		return !held
	})
	return errors.Join(err, context.Cause(ctx))
}

func (in *Inlet) isFillingTable() bool {
	finite, ok := in.Source.(Finite)
	return ok && finite.Ends() && !in.Relation.IsStream() && in.cancel != nil && in.status.State != Ended
}

// Pump commits the messages of a channel until ctx ends. Those that are ready share an entry.
func (in *Inlet) Pump(ctx context.Context, messages <-chan Message) error {
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case first := <-messages:
			if err := in.pumpReady(ctx, first, messages); err != nil {
				return err
			}
		}
	}
}

func (in *Inlet) pumpReady(ctx context.Context, next Message, messages <-chan Message) error {
	var taken []Message
	var receipts []Receipt
	for size, more := 0, true; more; {
		taken, receipts = append(taken, next), append(receipts, in.Add(next.Payload, func() string { return next.Place }))
		if size += len(next.Payload); size >= batchBytes || len(taken) >= batchRows {
			break
		}
		select {
		case next = <-messages:
		default:
			more = false
		}
	}
	err := in.Commit(ctx, taken[len(taken)-1].Position)
	for i, m := range taken {
		if receipts[i].Err = err; m.Done != nil {
			m.Done(receipts[i])
		}
	}
	return err
}
