package shard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
)

const (
	// maxUnmergedBytes is how much may wait for the main engine before a shard's input is held up.
	maxUnmergedBytes = 16 << 20
	mergeBytes       = 1 << 19 // in one entry, but for a single large batch

	// exportPrefix starts the name of the stream into which a shard copies the rows that the main engine
	// needs. That stream is part of the shard's state, so every replica numbers those rows alike.
	exportPrefix = "freshet export of "
)

// outbox holds the rows of a shard until the main engine has them. Every replica keeps one, and any
// may send: the main engine has a counter for each exported stream, which stands at the ordinal of its last row.
type outbox struct {
	main    *host.Host
	index   int
	filled  chan struct{} // holds a token once the queue has grown
	sending chan struct{} // holds a token while rows are sent

	mu     sync.Mutex
	queue  []exported
	pushed int64 // how many have ever been queued
	bytes  int   // of the queue
}

// exported is a batch of an exported stream.
type exported struct {
	counter, stream string
	first           int64 // the ordinal of the first row
	rows            *column.Batch
	serial          int64 // its number among all that were queued
}

func (e exported) last() int64 { return e.first + int64(e.rows.Len()) - 1 }

func newOutbox(main *host.Host, index int) *outbox {
	return &outbox{main: main, index: index, filled: make(chan struct{}, 1), sending: make(chan struct{}, 1)}
}

func (o *outbox) watch(w engine.Watched) *engine.Observer {
	stream, exports := strings.CutPrefix(w.Relation.Name, exportPrefix)
	if !exports {
		return nil
	}
	counter := fmt.Sprint("merge ", o.index, " ", w.Born)
	merged, _ := o.main.Counter(counter) // which spares a replay the copying
	return &engine.Observer{
		Numbered: func(first int64, rows *column.Batch) {
			if first+int64(rows.Len())-1 > merged && rows.Len() > 0 {
				o.push(exported{counter: counter, stream: stream, first: first, rows: (&column.Batch{Cols: rows.Cols}).Clone()})
			}
		},
		Delivered: func(ctx context.Context, _ int64) error { return o.drain(ctx) },
	}
}

func (o *outbox) push(e exported) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.pushed++
	e.serial = o.pushed
	o.queue = append(o.queue, e)
	o.bytes += e.rows.Bytes()
	signal(o.filled)
}

func (o *outbox) rows() (n int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, e := range o.queue {
		n += int64(e.rows.Len())
	}
	return n
}

// trim lets go of the first batches, as far as the main engine has them. It returns the rest,
// and where their counters stand.
func (o *outbox) trim() (rest []exported, counters map[string]int64) {
	o.mu.Lock()
	rest = o.queue
	o.mu.Unlock()

	// The main engine is asked without the lock, which a shard's engine takes under its own.
	counters = map[string]int64{}
	for _, e := range rest {
		if _, known := counters[e.counter]; !known {
			counters[e.counter], _ = o.main.Counter(e.counter)
		}
	}
	var lastMerged int64
	for len(rest) > 0 && rest[0].last() <= counters[rest[0].counter] {
		lastMerged = rest[0].serial
		rest = rest[1:]
	}
	o.dropThrough(lastMerged)
	return rest, counters
}

func (o *outbox) dropThrough(serial int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queue) > 0 && o.queue[0].serial <= serial {
		o.bytes -= o.queue[0].rows.Bytes()
		o.queue = o.queue[1:]
	}
	if len(o.queue) == 0 {
		o.queue = nil
	}
}

func (o *outbox) makeRoom(ctx context.Context) error {
	o.mu.Lock()
	full := o.bytes >= maxUnmergedBytes
	o.mu.Unlock()
	if full {
		return o.drain(ctx)
	}
	return nil
}

// drain returns when the main engine has all rows that were queued before the call.
func (o *outbox) drain(ctx context.Context) error {
	o.mu.Lock()
	upTo := o.pushed
	o.mu.Unlock()
	select {
	case o.sending <- struct{}{}:
		defer func() { <-o.sending }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	var refused []engine.Turn
	for ctx.Err() == nil {
		rest, counters := o.trim()
		if len(rest) == 0 || rest[0].serial > upTo {
			return nil
		}
		entry := mergeEntry(rest, counters)
		if slices.Equal(entry.Turns, refused) {
			return fmt.Errorf("the main engine lacks rows of %s that the shard has sent and let go of", rest[0].stream)
		}
		_, err := o.main.Submit(entry)
		if errors.Is(err, engine.ErrOutOfTurn) {
			refused = entry.Turns
		} else if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// mergeEntry takes the first batches in their order, less the rows that the counters have passed.
func mergeEntry(queue []exported, counters map[string]int64) (entry engine.Entry) {
	var size int
	var previous string // the counter of the last part
	for _, e := range queue {
		if size >= mergeBytes {
			break
		}
		from := int(max(counters[e.counter]-e.first+1, 0))
		if from >= e.rows.Len() {
			continue
		}
		at := slices.IndexFunc(entry.Turns, func(t engine.Turn) bool { return t.Counter == e.counter })
		if at < 0 {
			at = len(entry.Turns)
			entry.Turns = append(entry.Turns, engine.Turn{Counter: e.counter, From: e.first + int64(from) - 1})
		}
		rows := new(column.Batch).View(e.rows, from, e.rows.Len())
		if e.counter == previous && fitsBatch(entry.Merged[len(entry.Merged)-1].Batch, rows) {
			entry.Merged[len(entry.Merged)-1].Batch.AppendAll(rows)
		} else {
			entry.Merged = append(entry.Merged, engine.Part{Target: e.stream, Batch: rows.Clone()})
		}
		entry.Turns[at].To = e.last()
		size += rows.Bytes()
		previous = e.counter
	}
	return entry
}

// fitsBatch is false where the stream was altered between two batches.
func fitsBatch(a, b *column.Batch) bool {
	return slices.EqualFunc(a.Cols, b.Cols, func(v, w column.Vector) bool { return v.Type == w.Type })
}
