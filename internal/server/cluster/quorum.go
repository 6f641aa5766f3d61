package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	probeEvery = time.Second
	// trustTime is how lately a JetStream leader must have heard a server for that to count. None
	// calls an election within 4 s of hearing a leader, so one that has heard a majority is the only one.
	trustTime = 3 * time.Second
)

// quorum is what a process knows of the servers that hold its log.
type quorum struct {
	lostAt time.Time // when probes began to fail; zero once a probe or a write has succeeded
	copies int64     // servers that keep up with the log
}

// isLost reports whether probes have failed for longer than an election takes.
func (q quorum) isLost() bool { return !q.lostAt.IsZero() && time.Since(q.lostAt) > writeTime }

// hasQuorum reports whether the log takes writes, or is expected to after an election.
func (l *Log) hasQuorum() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.isLost()
}

// Sync implements host.SharedLog. It waits through an election, as a write does.
func (l *Log) Sync(ctx context.Context) error {
	end, err := l.trueEnd(ctx)
	if err != nil {
		return err
	}
	var synced bool
	err = l.await(ctx, func() bool {
		synced = l.applied >= end
		return synced || l.isLost()
	})
	if err != nil || synced {
		return err
	}
	return errNoQuorum
}

// trueEnd returns a sequence that no acknowledged message is beyond.
//
// A JetStream leader that wakes from a pause finds old answers, and for trustTime seems to hear a majority
// that has long had another leader. So it must also have stored a message lately, or go on hearing them.
func (l *Log) trueEnd(ctx context.Context) (uint64, error) {
	var heardSince time.Time
	deadline := time.Now().Add(writeTime)
	for {
		s, err := l.probe(ctx)
		switch {
		case err != nil:
			heardSince = time.Time{}
		case s.recent || !heardSince.IsZero() && time.Since(heardSince) > trustTime:
			return s.end, nil
		case heardSince.IsZero(): // nobody renews the lease, and an empty piece does as well
			heardSince = time.Now()
			limited, cancel := context.WithTimeout(ctx, attemptTime)
			_, _ = l.stream.offer(limited, &message{kind: piece}, fmt.Sprint("after ", s.end)) // the next probe shows
			cancel()
			continue
		}
		if !l.hasQuorum() || time.Now().After(deadline) {
			return 0, errNoQuorum
		}
		if ended := pause(ctx); ended != nil {
			return 0, errNoQuorum
		}
	}
}

func (l *Log) probe(ctx context.Context) (status, error) {
	s, err := l.stream.status(ctx)
	l.noteEnd(s.end)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		l.lostAt = time.Time{}
	} else if l.lostAt.IsZero() && ctx.Err() == nil {
		l.lostAt = time.Now()
	}
	return s, err
}

// watchQuorum counts as a copy each server that has all that the log had at the probe before.
func (l *Log) watchQuorum(ctx context.Context) {
	var before uint64
	hadQuorum := true
	tick := time.Tick(probeEvery)
	for {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		s, _ := l.probe(ctx) // without an answer there are no copies
		var copies int64
		for _, lag := range s.lags {
			if lag <= 1 || before > 0 && before+lag <= s.end {
				copies++
			}
		}
		before = s.end
		l.update(func() { l.copies = copies })
		hasQuorum := l.hasQuorum()
		if hadQuorum && !hasQuorum {
			l.warn(errNoQuorum)
		}
		hadQuorum = hasQuorum
	}
}

// status is what the leader of a stream says of it.
type status struct {
	end    uint64   // the sequence of the last message
	recent bool     // that message is younger than trustTime
	lags   []uint64 // how many messages each server that it hears is behind
}

// status believes only a leader that hears a majority.
func (s stream) status(ctx context.Context) (status, error) {
	found, err := s.find(ctx)
	if err != nil {
		return status{}, err
	}
	info := found.CachedInfo()
	alone := info.Config.Replicas <= 1
	lags := heardLags(info.Cluster)
	if !alone && 2*len(lags) <= info.Config.Replicas {
		return status{}, errors.New("the log has no leader that hears a majority")
	}
	return status{info.State.LastSeq, alone || info.TimeStamp.Sub(info.State.LastTime) < trustTime, lags}, nil
}

func heardLags(group *jetstream.ClusterInfo) []uint64 {
	lags := []uint64{0} // of the leader
	// For 10 s after its start a server may answer in the leader's place, or before it has all that it is to lead.
	if group == nil || group.LeaderSince == nil {
		return lags
	}
	for _, replica := range group.Replicas {
		if replica.Active > 0 && replica.Active < trustTime && !replica.Offline { // it is 0 for one never heard
			lags = append(lags, replica.Lag)
		}
	}
	return lags
}
