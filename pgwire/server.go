// Package pgwire serves an engine over the Postgres protocol, version 3.0.
//
// Each connection has one goroutine and one session, which gives statements their
// meaning; this package frames, encodes and authenticates. Whatever a client sends or
// fails to read, the cost is bounded and falls on its own connection.
//
// The package is part of the engine. Programs use the root package, freshet.
package pgwire

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgproto3/v2"

	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/sql"
)

// The limits that apply where a Config has none.
const (
	DefaultMaxConnections  = 500
	DefaultMaxMessageBytes = 64 << 20
	DefaultLoginTimeout    = 30 * time.Second
)

const (
	// maxPendingLogins bounds the connections that have not logged in. They are counted
	// apart, so that a full server still takes cancel requests.
	maxPendingLogins = 1000
	// closeTimeout is how long a connection that is being closed may take to read why.
	closeTimeout = 2 * time.Second
	// acceptPause follows a failure to accept, which is mostly a lack of file descriptors.
	acceptPause = 100 * time.Millisecond
)

// ErrUnprotected is the refusal to let other machines in without a password.
var ErrUnprotected = errors.New("other machines could connect without a password")

// Config says who may connect, and within which limits. The zero Config serves loopback to anyone.
type Config struct {
	Users *Users // nil lets anyone in under any name
	// AllowNoPassword permits an address other than loopback without Users.
	AllowNoPassword bool
	// Certificate turns on TLS, which clients on other machines then must use.
	Certificate *tls.Certificate

	MaxConnections  int
	MaxMessageBytes int
	LoginTimeout    time.Duration

	// Session is what every session starts from. The login adds the user and the database.
	Session session.Options
	Log     *slog.Logger // nil logs nothing
}

// Server accepts the connections of one address.
type Server struct {
	host     host.Service
	config   Config
	listener net.Listener
	pending  chan struct{} // has an item for each connection that is logging in

	mu       sync.Mutex
	admitted map[uint32]*conn // by the process id that the client was told
}

// Listen opens the address. Clients wait until Serve is called.
func Listen(address string, host host.Service, config Config) (*Server, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !resolved.IP.IsLoopback() && config.Users == nil && !config.AllowNoPassword {
		return nil, ErrUnprotected
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, err
	}
	config.MaxConnections = cmp.Or(config.MaxConnections, DefaultMaxConnections)
	config.MaxMessageBytes = cmp.Or(config.MaxMessageBytes, DefaultMaxMessageBytes)
	config.LoginTimeout = cmp.Or(config.LoginTimeout, DefaultLoginTimeout)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	config.Session.Registry = cmp.Or(config.Session.Registry, session.NewRegistry())
	return &Server{
		host: host, config: config, listener: listener,
		pending: make(chan struct{}, maxPendingLogins), admitted: map[uint32]*conn{},
	}, nil
}

// Addr returns the address that the server listens on.
func (s *Server) Addr() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// Close frees the address of a server that is not going to serve.
func (s *Server) Close() { s.listener.Close() }

// Serve runs until ctx is done. It then lets running writes finish, ends
// reads, tells every client why, and returns when all connections are closed.
func (s *Server) Serve(ctx context.Context) {
	open, closeAll := context.WithCancelCause(context.WithoutCancel(ctx))
	defer closeAll(nil)
	context.AfterFunc(ctx, func() {
		closeAll(host.ErrClosed)
		s.Close()
	})
	var connections sync.WaitGroup
	defer connections.Wait()
	for {
		socket, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			s.config.Log.Warn("cannot accept a connection", "error", err)
			time.Sleep(acceptPause)
			continue
		}
		select {
		case s.pending <- struct{}{}:
			connections.Go(func() { newConn(s, socket).serve(open) })
		default:
			socket.Close()
		}
	}
}

// admit counts a connection that has logged in, and gives it the key that cancels its statements.
func (s *Server) admit(c *conn) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.admitted) >= s.config.MaxConnections {
		return errorf(sql.TooManyConnections, "too many connections: the limit is %d", s.config.MaxConnections).
			WithHint("close some, or start the server with a higher --max-connections")
	}
	id := c.session.ProcessID
	var secret [4]byte
	rand.Read(secret[:])
	c.key = pgproto3.BackendKeyData{ProcessID: id, SecretKey: binary.BigEndian.Uint32(secret[:])}
	s.admitted[id] = c
	return nil
}

func (s *Server) release(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.admitted, c.key.ProcessID)
}

func (s *Server) cancel(request *pgproto3.CancelRequest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.admitted[request.ProcessID]; c != nil && subtle.ConstantTimeEq(int32(c.key.SecretKey), int32(request.SecretKey)) == 1 {
		c.session.Cancel()
	}
}
