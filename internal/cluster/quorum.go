package cluster

import (
	"context"
	"errors"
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
	lostAt time.Time // when probes began to fail; zero if the latest has succeeded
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

// Sync implements engine.SharedLog. It waits through an election, as a write does.
func (l *Log) Sync(ctx context.Context) error {
	end, err := l.probe(ctx)
	for ; err != nil; end, err = l.probe(ctx) {
		if !l.hasQuorum() || !pause(ctx) {
			return errNoQuorum
		}
	}
	var synced bool
	if err := l.await(ctx, func() bool { synced = l.applied >= end; return synced || l.isLost() }); err != nil || synced {
		return err
	}
	return errNoQuorum
}

// probe returns the place of the log's last message.
func (l *Log) probe(ctx context.Context) (end uint64, err error) {
	end, _, err = l.survey(ctx)
	return end, err
}

// survey also returns how many messages each server that the leader hears is behind it.
func (l *Log) survey(ctx context.Context) (end uint64, lags []uint64, err error) {
	end, lags, err = l.stream.status(ctx)
	l.noteEnd(end)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		l.lostAt = time.Time{}
	} else if l.lostAt.IsZero() && ctx.Err() == nil {
		l.lostAt = time.Now()
	}
	return end, lags, err
}

// watchQuorum counts as a copy each server that has all that the log had at the probe before.
func (l *Log) watchQuorum(ctx context.Context) {
	var before uint64
	has := true
	for tick := time.Tick(probeEvery); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		end, lags, _ := l.survey(ctx) // without an answer there are no copies
		var copies int64
		for _, lag := range lags {
			if lag <= 1 || before > 0 && before+lag <= end {
				copies++
			}
		}
		before = end
		l.update(func() { l.copies = copies })
		had := has
		if has = l.hasQuorum(); had && !has {
			l.warn(errNoQuorum)
		}
	}
}

// status asks the stream's leader, and believes only one that still hears a majority.
func (s stream) status(ctx context.Context) (end uint64, lags []uint64, err error) {
	found, err := s.find(ctx)
	if err != nil {
		return 0, nil, err
	}
	info := found.CachedInfo()
	if lags = heardLags(info.Cluster); info.Config.Replicas > 1 && 2*len(lags) <= info.Config.Replicas {
		return 0, nil, errors.New("the log has no leader that hears a majority")
	}
	return info.State.LastSeq, lags, nil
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
