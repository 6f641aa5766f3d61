package serve

import (
	"fmt"
	"net/http"

	"github.com/freshet-sql/freshet/console"
	"github.com/freshet-sql/freshet/internal/server/api"
	"github.com/freshet-sql/freshet/internal/server/connector/web"
	"github.com/freshet-sql/freshet/internal/server/monitor"
)

// startMonitor makes the monitor, and serves it if it has an address.
func (s *Server) startMonitor() error {
	s.monitor = monitor.New(s.engines.main, s.engines, s.connectors, s.config.Version)
	if s.config.Monitor == "" {
		return nil
	}
	socket, err := s.gate.Listen(s.config.Monitor, s.gate.Certificate != nil)
	if err != nil {
		return fmt.Errorf("--monitor %s: %w", s.config.Monitor, err)
	}
	s.http = web.Serve(socket, s.routes())
	s.log.Info("serving /metrics and /health", "address", socket.Addr().String())
	return nil
}

// startConsole serves the console and its API, if they have an address.
func (s *Server) startConsole() (stop func(), err error) {
	if s.config.Console == "" {
		return func() {}, nil
	}
	postgres := s.config.Postgres
	server, err := api.Listen(s.engines.Service, api.Config{
		Address: s.config.Console, Hosts: s.config.ConsoleHosts, Gate: s.gate,
		Session: postgres.Session, MaxConnections: postgres.MaxConnections, MaxMessageBytes: postgres.MaxMessageBytes,
	})
	if err != nil {
		return nil, fmt.Errorf("--console %s: %w", s.config.Console, err)
	}
	s.log.Info("serving the console", "url", server.URL())
	if !console.IsBuilt() {
		s.log.Warn(console.HowToBuild)
	}
	return server.Close, nil
}

func (s *Server) routes() *http.ServeMux {
	mux := http.NewServeMux()
	metrics := s.monitor.Metrics()
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, r *http.Request) { s.monitor.ServeHealth(w, s.gate.Knows(r)) })
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if s.gate.Allows(w, r, false) {
			metrics.ServeHTTP(w, r)
		}
	})
	return mux
}
