// Package api serves the console's page, and the HTTP API that the page is a client of.
//
// Each request has a session of its own, with the rights and limits of the user who sent it, so
// the API can do nothing that psql cannot. The server keeps nothing between requests.
package api

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/netip"

	"github.com/freshet-sql/freshet/console"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/internal/server/connector/web"
	"github.com/freshet-sql/freshet/pgwire"
	"github.com/freshet-sql/freshet/sql"
)

// Config says who may use the API, and within which limits.
type Config struct {
	Address string
	// Hosts are the names under which the server may be reached, beside those that knowsHost accepts anyway.
	Hosts []string
	Gate  *web.Gate

	// Session is what every session starts from. The request adds the user.
	Session session.Options
	// These are the limits of the Postgres port, with the same defaults.
	MaxConnections, MaxMessageBytes int
}

// Server answers the requests of one address, from Listen until Close.
type Server struct {
	service host.Service
	config  Config
	socket  net.Listener
	http    *http.Server

	sessions chan struct{}   // has an item for each request that has a session
	open     context.Context // ends at Close, and with it every statement
	end      context.CancelCauseFunc
}

// Listen opens the address and starts to serve.
func Listen(service host.Service, config Config) (*Server, error) {
	socket, err := config.Gate.Listen(config.Address, config.Gate.Certificate != nil)
	if err != nil {
		return nil, err
	}
	config.MaxConnections = cmp.Or(config.MaxConnections, pgwire.DefaultMaxConnections)
	config.MaxMessageBytes = cmp.Or(config.MaxMessageBytes, pgwire.DefaultMaxMessageBytes)
	s := &Server{service: service, config: config, socket: socket, sessions: make(chan struct{}, config.MaxConnections)}
	s.open, s.end = context.WithCancelCause(context.Background())
	s.http = web.Serve(socket, s.guard(s.routes()))
	return s, nil
}

// URL returns where a browser on this machine finds the console.
func (s *Server) URL() string {
	address := s.socket.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: address.Port}
	}
	if s.config.Gate.Certificate != nil {
		return "https://" + address.String()
	}
	return "http://" + address.String()
}

// Close ends reads and subscriptions, and gives running writes a moment to be answered.
func (s *Server) Close() {
	s.end(host.ErrClosed)
	web.Shutdown(s.http)
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /", console.Handler())
	mux.Handle("GET /api/catalog", s.endpoint(serveCatalog))
	mux.Handle("POST /api/sql", s.endpoint(serveSQL))
	mux.Handle("POST /api/check", s.endpoint(serveCheck))
	mux.Handle("POST /api/blocks/parse", s.endpoint(serveParseBlocks))
	mux.Handle("POST /api/blocks/print", s.endpoint(servePrintBlocks))
	mux.Handle("POST /api/infer", s.endpoint(serveInfer))
	mux.Handle("POST /api/load", s.endpoint(serveLoad))
	return mux
}

// endpoint makes a handler of a function that either answers its request, or returns why it cannot.
func (s *Server) endpoint(serve func(*request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case s.sessions <- struct{}{}:
			defer func() { <-s.sessions }()
		default:
			refuse(w, errorf(sql.TooManyConnections, "too many requests at once: the limit is %d", cap(s.sessions)).
				WithHint("close some pages, or start the server with a higher --max-connections"))
			return
		}
		ctx, hangUp := context.WithCancelCause(s.open)
		defer hangUp(nil)
		stopWatching := context.AfterFunc(r.Context(), func() { hangUp(context.Canceled) })
		defer stopWatching()

		req := &request{Request: r, w: w, ctx: ctx, server: s, options: s.sessionOptions(r)}
		req.options.Disconnect = hangUp
		if err := serve(req); err != nil {
			refuse(w, err)
		}
	}
}

func (s *Server) sessionOptions(r *http.Request) session.Options {
	options := s.config.Session
	readOnly, _ := s.config.Gate.Login(r) // guard has checked the password
	options.ReadOnly = options.ReadOnly || readOnly
	options.User, _, _ = r.BasicAuth()
	options.Address, _ = netip.ParseAddrPort(r.RemoteAddr)
	options.Settings = map[string]string{"application_name": "console"}
	return options
}
