package session

import (
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/pgcatalog"
	"github.com/freshet-sql/freshet/sql"
)

// Registry is what the sessions of one server know of each other: who is connected, and who
// holds which advisory lock. A session is in it from New to Close.
type Registry struct {
	mu       sync.Mutex
	sessions map[uint32]*Session // by process id
	lastID   uint32
	locks    map[lockKey]*advisoryLock // only those that are held
}

// NewRegistry returns one without sessions.
func NewRegistry() *Registry {
	return &Registry{sessions: map[uint32]*Session{}, locks: map[lockKey]*advisoryLock{}}
}

// add gives a session a positive process id that no other has.
func (r *Registry) add(s *Session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for s.ProcessID == 0 || r.sessions[s.ProcessID] != nil {
		r.lastID = r.lastID%math.MaxInt32 + 1
		s.ProcessID = r.lastID
	}
	r.sessions[s.ProcessID] = s
}

func (r *Registry) remove(s *Session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sessions[s.ProcessID] == s {
		delete(r.sessions, s.ProcessID)
	}
}

func (r *Registry) find(processID int64) *Session {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sessions[uint32(processID)]
}

// list returns the sessions in order of process id.
func (r *Registry) list() []*Session {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(maps.Values(r.sessions), func(a, b *Session) int { return int(a.ProcessID) - int(b.ProcessID) })
}

// activity is the part of a session's state that other sessions read.
type activity struct {
	mu sync.Mutex
	pgcatalog.Activity
}

// noteStatement records that a statement starts.
func (s *Session) noteStatement(statement sql.Statement) {
	text := statement.Text()
	if text == "" { // it is a part of another
		return
	}
	a, now := &s.activity, time.Now()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.State, a.Query = "active", text
	a.QueryStart, a.StateChange = now, now
	if a.TransactionStart.IsZero() {
		a.TransactionStart = now
	}
}

// noteIdle records that the session waits for its client.
func (s *Session) noteIdle() {
	a := &s.activity
	a.mu.Lock()
	defer a.mu.Unlock()
	a.Application, _ = s.settings.get("application_name")
	a.StateChange = time.Now()
	if s.transaction != nil {
		a.State = "idle in transaction"
		return
	}
	a.State = "idle"
	a.TransactionStart = time.Time{}
}

// mayControl reports whether s may see another session's statement, and interrupt it.
func (s *Session) mayControl(other *Session) bool {
	return !s.options.ReadOnly || s.options.User == other.options.User
}

func (s *Session) connections() []pgcatalog.Connection {
	var list []pgcatalog.Connection
	for _, other := range s.options.Registry.list() {
		c := pgcatalog.Connection{
			ProcessID: other.ProcessID, User: other.options.User, Database: other.options.Database,
			Address: other.options.Address, Start: other.started,
		}
		other.activity.mu.Lock()
		c.Activity = other.activity.Activity
		other.activity.mu.Unlock()
		if !s.mayControl(other) {
			c.Query = "<insufficient privilege>"
		}
		list = append(list, c)
	}
	return list
}

var errTerminated = errorf(sql.AdminShutdown, "terminating connection due to administrator command")

func (s *Session) cancelBackend(args []column.Value) (column.Value, error) {
	return s.signal(args[0].Word, (*Session).Cancel)
}

func (s *Session) terminateBackend(args []column.Value) (column.Value, error) {
	return s.signal(args[0].Word, func(other *Session) {
		if other.options.Disconnect != nil {
			other.options.Disconnect(errTerminated)
		} else {
			other.Cancel()
		}
	})
}

// signal acts on the session with a process id, and returns whether there is one.
func (s *Session) signal(processID int64, act func(*Session)) (column.Value, error) {
	other := s.options.Registry.find(processID)
	if other == nil {
		s.notify(errorf(sql.Warning, "no connection has the process id %d", processID))
		return column.BoolValue(false), nil
	}
	if !s.mayControl(other) {
		return column.Value{}, errorf(sql.InsufficientPrivilege, "permission denied: a read-only user can interrupt only its own connections")
	}
	act(other)
	return column.BoolValue(true), nil
}
