package session

import (
	"context"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

// maxAdvisoryLocks is how many different advisory locks a session may hold.
const maxAdvisoryLocks = 1000

// lockKey names an advisory lock. One number and a pair of numbers never name the same.
type lockKey struct {
	first, second int64
	isPair        bool
}

func lockKeyOf(args []column.Value) lockKey {
	if len(args) == 1 {
		return lockKey{first: args[0].Word}
	}
	return lockKey{first: args[0].Word, second: args[1].Word, isPair: true}
}

// advisoryLock is held by one session. Migration tools take one, so that only one of them runs.
type advisoryLock struct {
	holder   *Session
	released chan struct{} // closed once the holder has let go
}

// lockHold says why a session holds a lock. It lets go when neither reason is left.
type lockHold struct {
	count          int // how often it has been taken for the session, and not unlocked
	forTransaction bool
}

// acquire gives s a lock. If another session holds it, it returns the channel that signals its release.
func (r *Registry) acquire(s *Session, key lockKey) (busy <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch lock := r.locks[key]; {
	case lock == nil:
		r.locks[key] = &advisoryLock{holder: s, released: make(chan struct{})}
	case lock.holder != s:
		return lock.released
	}
	return nil
}

func (r *Registry) release(key lockKey) {
	r.mu.Lock()
	defer r.mu.Unlock()
	close(r.locks[key].released)
	delete(r.locks, key)
}

// lockMode tells the four functions that take a lock apart.
type lockMode struct{ waits, forTransaction bool }

// takeLock reports whether it got the lock, which it always does if it waits.
func (s *Session) takeLock(key lockKey, mode lockMode) (bool, error) {
	hold, isHeld := s.locks[key]
	if !isHeld && len(s.locks) >= maxAdvisoryLocks {
		return false, errorf(sql.ProgramLimitExceeded, "a connection can hold %d advisory locks", maxAdvisoryLocks)
	}
	for {
		busy := s.options.Registry.acquire(s, key)
		if busy == nil {
			break
		}
		if !mode.waits {
			return false, nil
		}
		select {
		case <-busy:
		case <-s.running.Done():
			return false, context.Cause(s.running)
		}
	}
	if mode.forTransaction {
		hold.forTransaction = true
	} else {
		hold.count++
	}
	s.locks[key] = hold
	return true, nil
}

// setHold changes why the session holds a lock, and releases it if no reason is left.
func (s *Session) setHold(key lockKey, hold lockHold) {
	if hold != (lockHold{}) {
		s.locks[key] = hold
		return
	}
	delete(s.locks, key)
	s.options.Registry.release(key)
}

func (s *Session) unlock(args []column.Value) (column.Value, error) {
	key := lockKeyOf(args)
	hold := s.locks[key]
	if hold.count == 0 {
		s.notify(errorf(sql.Warning, "this connection does not hold that advisory lock"))
		return column.BoolValue(false), nil
	}
	hold.count--
	s.setHold(key, hold)
	return column.BoolValue(true), nil
}

func (s *Session) releaseSessionLocks() {
	for key, hold := range s.locks {
		s.setHold(key, lockHold{forTransaction: hold.forTransaction})
	}
}

func (s *Session) releaseTransactionLocks() {
	for key, hold := range s.locks {
		s.setHold(key, lockHold{count: hold.count})
	}
}
