package host

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"sync"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/sql"
)

// maxPooledRecord keeps the buffer of one huge entry from being held for small ones.
const maxPooledRecord = 64 << 20

var errOvertaken = sql.Errorf(sql.Pos{}, sql.ConnectionFailure,
	"the engine fell behind its log, so the statement may or may not have taken effect")

// journal joins a host to its log. A record is the writer's id, a ticket and an entry.
// The first two lead the one goroutine that applies records back to whoever waits.
type journal struct {
	Durability
	host    *Host
	writer  int64
	buffers sync.Pool
	stop    context.CancelFunc
	ready   chan struct{} // closed once the log has been replayed
	ended   chan struct{} // closed once Follow has returned
	busy    sync.WaitGroup
	fresh   engine.Origin // of an engine before its first entry
	checkpointer

	mu      sync.Mutex
	waiting map[int64]*submission // by ticket
	tickets int64
	refusal error // of all further entries

	// These are under the host's lock.
	applied uint64
	unsaved int64 // rows and other entries since the last checkpoint began
}

type submission struct {
	entry  engine.Entry
	record column.Encoder
	result engine.Result
	err    error
	done   chan struct{}
}

// Recover brings a new host to the state that a log holds, and has it write to that log from then
// on. It comes before the host is shared. The seed and the start time are those of the log, if it
// has any. If ctx ends first it gives up.
func (h *Host) Recover(ctx context.Context, durability Durability) error {
	fresh, _ := h.engine.Origin()
	following, stop := context.WithCancel(context.Background())
	j := &journal{
		Durability: durability, host: h, writer: rand.Int64(), stop: stop, fresh: fresh,
		ready: make(chan struct{}), ended: make(chan struct{}), waiting: map[int64]*submission{},
		checkpointer: newCheckpointer(),
	}
	j.buffers.New = func() any { return &submission{done: make(chan struct{}, 1)} }
	h.journal, h.replaying = j, true
	go j.follow(following)
	giveUp := context.AfterFunc(ctx, stop)
	err := j.begin()
	if giveUp(); err != nil {
		stop()
		<-j.ended
		h.Close()
		return cmp.Or(context.Cause(ctx), err)
	}
	j.startCheckpoints()
	return nil
}

// Load returns a host without a log or timers, with the state that load gives to a replica.
func Load(load func(Replica) error) (*Host, error) {
	h := New(engine.Options{ManualClock: true})
	h.replaying = true
	fresh, _ := h.engine.Origin()
	return h, load(&journal{host: h, writer: rand.Int64(), fresh: fresh})
}

// begin waits for the replay, and gives a log that has no origin that of this host.
func (j *journal) begin() error {
	select {
	case <-j.ready:
	case <-j.ended:
		return j.host.Err()
	}
	if hasOrigin, _ := j.origin(); !hasOrigin {
		if _, err := j.submit(engine.Entry{Origin: &j.fresh}); err != nil {
			return err
		}
	}
	if _, manual := j.origin(); manual != j.fresh.ManualClock {
		kinds := map[bool]string{false: "real", true: "manual"}
		return sql.Errorf(sql.Pos{}, sql.ObjectNotInPrerequisiteState, "the stored state was made with the %s clock", kinds[manual]).
			WithHint("start with --clock %s", kinds[manual])
	}
	return nil
}

func (j *journal) origin() (has, manualClock bool) {
	j.host.mu.Lock()
	defer j.host.mu.Unlock()
	origin, has := j.host.engine.Origin()
	return has, origin.ManualClock
}

func (j *journal) follow(ctx context.Context) {
	defer close(j.ended)
	err := cmp.Or[error](j.Log.Follow(ctx, j), ErrClosed)
	j.mu.Lock()
	j.refusal = err
	j.mu.Unlock()
	j.abandon(err)
}

// abandon answers all who wait for records that will not be applied here.
func (j *journal) abandon(err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, s := range j.waiting {
		s.entry, s.result, s.err = engine.Entry{}, engine.Result{}, err
		close(s.done)
	}
	clear(j.waiting)
}

// IsDurable reports whether the host has a log.
func (h *Host) IsDurable() bool { return h.journal != nil }

// Ended is closed when the host no longer follows its log. Without one it is nil.
func (h *Host) Ended() <-chan struct{} {
	if h.journal == nil {
		return nil
	}
	return h.journal.ended
}

// Err returns why a host with a log takes no more entries, or nil if it does.
func (h *Host) Err() error {
	if h.journal == nil {
		return nil
	}
	h.journal.mu.Lock()
	defer h.journal.mu.Unlock()
	return h.journal.refusal
}

func (j *journal) submit(entry engine.Entry) (engine.Result, error) {
	// Even under the manual clock an entry says when it was, for whoever reads the log from there on.
	if entry.Clock = max(entry.Clock, j.host.clock.Load()); !j.fresh.ManualClock {
		entry.Clock = max(entry.Clock, j.host.wallClock())
	}
	s := j.buffers.Get().(*submission)
	s.entry = entry
	ticket, err := j.enlist(s)
	if err != nil {
		return engine.Result{}, err
	}
	defer j.busy.Done()
	s.record.Reset()
	s.record.Grow(entry.Rows.LikelySize())
	s.record.Word(j.writer)
	s.record.Word(ticket)
	if err = entry.Encode(&s.record); err == nil {
		err = j.append(entry, s.record.Bytes())
	}
	if err != nil && j.claim(ticket) != nil {
		return engine.Result{}, err
	}
	_, applied := <-s.done
	result, outcome := s.result, s.err
	if applied && err == nil && cap(s.record.Bytes()) <= maxPooledRecord {
		s.entry, s.result = engine.Entry{}, engine.Result{}
		j.buffers.Put(s)
	}
	return result, outcome
}

func (j *journal) enlist(s *submission) (ticket int64, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.refusal != nil {
		return 0, j.refusal
	}
	j.busy.Add(1)
	j.tickets++
	j.waiting[j.tickets] = s
	return j.tickets, nil
}

// claim takes a submission off the list. Whoever gets it answers it.
func (j *journal) claim(ticket int64) *submission {
	j.mu.Lock()
	defer j.mu.Unlock()
	s := j.waiting[ticket]
	delete(j.waiting, ticket)
	return s
}

// DecodeRecord returns the entry in a record of a log.
func DecodeRecord(record []byte) (engine.Entry, error) {
	in := column.NewDecoder(record)
	in.Word()
	in.Word()
	return engine.DecodeEntry(in)
}

// Apply implements Replica. The entries of this host need no decoding.
func (j *journal) Apply(index uint64, record []byte) error {
	if in := column.NewDecoder(record); in.Word() == j.writer {
		if s := j.claim(in.Word()); s != nil {
			s.result, s.err = j.apply(index, s.entry)
			s.done <- struct{}{}
			return nil
		}
	}
	entry, err := DecodeRecord(record)
	if err == nil {
		_, _ = j.apply(index, entry) // if it fails, it also failed for whoever submitted it
	}
	return err
}

func (j *journal) apply(index uint64, entry engine.Entry) (engine.Result, error) {
	h := j.host
	h.mu.Lock()
	defer h.mu.Unlock()
	j.applied = index
	if j.unsaved += max(entry.Rows.Count(), 1); j.CheckpointRows > 0 && j.unsaved >= j.CheckpointRows {
		j.requestCheckpoint()
	}
	return h.apply(entry)
}

// Restore implements Replica.
func (j *journal) Restore(index uint64, state []byte) error {
	j.abandon(errOvertaken)
	if len(state) == 0 {
		var empty column.Encoder
		engine.New(engine.Options{ManualClock: j.fresh.ManualClock, Start: j.fresh.Start, Seed: j.fresh.Seed}).Save(&empty)
		state = empty.Bytes()
	}
	h := j.host
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.engine.Restore(column.NewDecoder(state)); err != nil {
		return err
	}
	j.applied, j.unsaved = index, 0
	j.saved.Store(index)
	j.size.Store(int64(len(state)))
	h.publish()
	return nil
}

// CaughtUp implements Replica.
func (j *journal) CaughtUp() {
	h := j.host
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.replaying {
		h.replaying = false
		h.publish()
		close(j.ready)
	}
}

func (j *journal) close() {
	j.mu.Lock()
	open := j.refusal == nil
	j.refusal = cmp.Or[error](j.refusal, ErrClosed)
	j.mu.Unlock()
	j.stopCheckpoints()
	if open {
		j.busy.Wait()
		ctx, cancel := context.WithTimeoutCause(context.Background(), lastDelivery, errors.New("a sink has not delivered its rows"))
		defer cancel()
		j.checkpointIfLeading(ctx)
	}
	j.stop()
	<-j.ended
}
