package cluster

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const patience = time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStream(t *testing.T) stream {
	s, err := server.NewServer(&server.Options{DontListen: true, JetStream: true, StoreDir: t.TempDir(), NoSigs: true,
		NoLog: true})
	must(t, err)
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	s.ReadyForConnections(patience)
	conn, err := nats.Connect("", nats.InProcessServer(s), nats.Timeout(patience))
	must(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	must(t, err)
	log := stream{js, "log", "test"}
	_, err = js.CreateStream(t.Context(), log.config(1, nil))
	must(t, err)
	return log
}

// reader is a replica whose state is a hash of its records in their order, and their number.
type reader struct {
	*Log
	ready chan struct{}
	ended chan error
	hold  sync.Mutex
	at    uint64
	state []byte
}

func newReader(t *testing.T, s stream, node string) *reader {
	r := &reader{ready: make(chan struct{}), ended: make(chan error, 1)}
	r.Log = newLog(s, node, func(uint64, []byte) error { return nil }, func(err error) { t.Log(err) },
		func() string { return "" })
	go func() { r.ended <- r.Follow(t.Context(), r) }()
	t.Cleanup(func() { <-r.stopped })
	select {
	case <-r.ready:
	case <-r.stopped:
	}
	return r
}

func (*reader) Preview(uint64, []byte) {}

func (r *reader) CaughtUp() { close(r.ready) }

func (r *reader) Restore(index uint64, state []byte) error {
	r.hold.Lock()
	defer r.hold.Unlock()
	r.at = index
	r.state = bytes.Clone(bytes.TrimRight(state, " "))
	return nil
}

func (r *reader) Apply(index uint64, record []byte) error {
	r.hold.Lock()
	defer r.hold.Unlock()
	var records int
	_, _ = fmt.Sscan(string(r.state), &records) // the empty state has none
	r.at = index
	r.state = fmt.Appendf(nil, "%d %x", records+1, sha256.Sum256(append(r.state, record...)))
	return nil
}

func (r *reader) current(t *testing.T) (uint64, string) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	must(t, r.Sync(ctx))
	r.hold.Lock()
	defer r.hold.Unlock()
	return r.at, string(r.state)
}

func (r *reader) awaitLease(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	must(t, r.await(ctx, func() bool { return r.leading() != nil }))
}

func TestReadersAgreeThroughCheckpointsAndLargeRecords(t *testing.T) {
	s := newStream(t)
	a, b, slow := newReader(t, s, "a"), newReader(t, s, "b"), newReader(t, s, "slow")
	slow.hold.Lock()
	for range 4 {
		var writers sync.WaitGroup
		for i := range 8 {
			writers.Go(func() {
				random := rand.New(rand.NewPCG(uint64(i), 0))
				for n := range 50 {
					size := random.IntN(100)
					if n == 7*i {
						size = maxPieceBytes * (i % 3)
					}
					if err := []*reader{a, b}[i%2].Append(bytes.Repeat([]byte{byte(n)}, size)); err != nil {
						t.Error(err)
					}
				}
			})
		}
		must(t, a.Append(nil))
		index, state := a.current(t)
		must(t, a.Checkpoint(index, []byte(state+strings.Repeat(" ", 2*maxPieceBytes))))
		writers.Wait()
	}
	slow.hold.Unlock()
	if first, err := s.fetch(t.Context(), 1, 1); err != nil || first[0].sequence == 1 {
		t.Errorf("the log has not been trimmed: %v", err)
	}
	_, want := a.current(t)
	for _, r := range []*reader{b, slow, newReader(t, s, "new")} {
		if _, got := r.current(t); got != want || !strings.HasPrefix(got, "1604 ") {
			t.Errorf("%s has %s, and a has %s; want 1604 records", r.node, got, want)
		}
	}
}

func TestRepeatsAndDeposedLeadersCountForNothing(t *testing.T) {
	s := newStream(t)
	a := newReader(t, s, "a")
	a.awaitLease(t)
	must(t, a.AppendLeading([]byte("first")))
	index, want := a.current(t)
	repeat, err := s.get(t.Context(), sequenceOf(index))
	must(t, err)
	_, err = s.publish(t.Context(), repeat)
	must(t, err)
	for a.Log.state().Epoch == 1 {
		a.mu.Lock()
		usurper := &message{kind: claim, node: "b", process: 1, epoch: 2, basis: a.history.renewed}
		a.mu.Unlock()
		_, err = s.publish(t.Context(), usurper)
		must(t, err)
		a.current(t)
	}
	repeat.number++
	_, err = s.publish(t.Context(), repeat)
	must(t, err)
	if _, got := a.current(t); got != want || a.Leads() || a.AppendLeading(nil) == nil {
		t.Errorf("got %s, want %s; it leads: %v", got, want, a.Leads())
	}
}

// A node that is cut off sends its commit again, and may then jump over the first copy to a checkpoint.
func TestAParcelInACheckpointIsNotSentAgain(t *testing.T) {
	s := newStream(t)
	a, behind := newReader(t, s, "a"), newReader(t, s, "behind")
	behind.hold.Lock()
	const unread = 2 * (maxUnapplied + maxUnread)
	for range unread {
		must(t, a.Append(nil))
	}
	before, _ := a.current(t)
	outcome := make(chan error)
	go func() { outcome <- behind.Append([]byte("once")) }()
	index := before
	for ; index == before; index, _ = a.current(t) {
		must(t, pause(t.Context()))
	}
	repeat, err := s.get(t.Context(), sequenceOf(index))
	must(t, err)
	for range 2 {
		must(t, a.Append(nil))
		index, state := a.current(t)
		must(t, a.Checkpoint(index, []byte(state)))
	}
	_, err = s.publish(t.Context(), repeat)
	must(t, err)
	behind.hold.Unlock()
	if err := <-outcome; !errors.Is(err, errOvertaken) {
		t.Errorf("the write ends with %v", err)
	}
	_, want := a.current(t)
	if _, got := behind.current(t); got != want || !strings.HasPrefix(got, fmt.Sprint(unread+3, " ")) {
		t.Errorf("one has %s, and the other %s; want %d records", got, want, unread+3)
	}
}

func TestDamageStopsAReader(t *testing.T) {
	flipped := (&message{kind: commit}).encode()
	flipped[1] ^= 1
	for says, data := range map[string][]byte{
		"checksum":       flipped,
		"have been lost": (&message{kind: commit, seen: 1000}).encode(),
		"other messages": (&message{kind: commit, seen: 1, digest: 1}).encode(),
	} {
		s := newStream(t)
		a := newReader(t, s, "a")
		must(t, a.Append(nil))
		_, err := s.js.Publish(t.Context(), s.subjectOf(commit), data)
		must(t, err)
		for _, r := range []*reader{a, newReader(t, s, "new")} {
			if err := <-r.ended; err == nil || !strings.Contains(err.Error(), says) {
				t.Errorf("got %v, want %q", err, says)
			}
		}
	}
}
