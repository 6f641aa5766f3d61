package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/server/connector"
	"github.com/freshet-sql/freshet/internal/server/connector/web"
	"github.com/freshet-sql/freshet/internal/server/monitor"
	"github.com/freshet-sql/freshet/pgwire"
	"github.com/freshet-sql/freshet/sql"
)

const defaultDrainTimeout = 20 * time.Second

// operatingFlags are the flags of a server's connectors, monitor and log.
type operatingFlags struct {
	allowNetwork bool
	drainTimeout time.Duration
	monitor      string
	logFormat    string
	logLevel     slog.Level
}

func (f *operatingFlags) register(flags *pflag.FlagSet) {
	flags.BoolVar(&f.allowNetwork, "allow-network", false, "let clients define sources and sinks that use the network")
	flags.DurationVar(&f.drainTimeout, "drain-timeout", defaultDrainTimeout, "time that sinks have to deliver their rows at a stop")
	flags.StringVar(&f.monitor, "monitor", "", "`address` at which to serve /metrics and /health")
	flags.StringVar(&f.logFormat, "log-format", "text", "text or json")
	flags.TextVar(&f.logLevel, "log-level", slog.LevelInfo, "least `level` to log: debug, info, warn or error")
}

func (f *operatingFlags) check() error {
	if f.logFormat != "text" && f.logFormat != "json" {
		return fmt.Errorf("--log-format is text or json, not %q", f.logFormat)
	}
	if f.drainTimeout < 0 {
		return errors.New("--drain-timeout cannot be below zero")
	}
	return nil
}

func (f *operatingFlags) newLog(out io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: f.logLevel}
	if f.logFormat == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}

// notices returns what shows the warnings about query files, which must not break a log of JSON.
func (f *operatingFlags) notices(cmd *cobra.Command, log *slog.Logger) func(*sql.Error) {
	if f.logFormat == "json" {
		return func(notice *sql.Error) { log.Warn(sql.Report(notice)) }
	}
	return printNotice(cmd.ErrOrStderr())
}

// operation is what runs beside a server's engine: its connectors and its monitor.
type operation struct {
	*connector.Set
	flags   *operatingFlags
	log     *slog.Logger
	gate    *web.Gate
	host    *engine.Host
	monitor *monitor.Monitor
	server  *http.Server // of the monitor, or nil
}

// newOperation gives connectors the rules of the Postgres listener, and has them check its clients' statements.
func (f *operatingFlags) newOperation(config *pgwire.Config) (*operation, error) {
	gate := &web.Gate{AllowNoPassword: config.AllowNoPassword, ReadOnly: config.Session.ReadOnly, Certificate: config.Certificate}
	if config.Users != nil {
		gate.Verify = config.Users.Verify
	}
	rules := connectorRules(gate)
	if rules.Network = f.allowNetwork; config.Session.Files.Root != "" {
		var err error
		if rules.Files, err = os.OpenRoot(config.Session.Files.Root); err != nil {
			return nil, err
		}
	}
	o := &operation{Set: connector.NewSet(rules, config.Log), flags: f, log: config.Log, gate: gate}
	config.Session.Admit = o.Admit
	return o, nil
}

// watch starts the monitor. It comes before the host recovers, which may take long.
func (o *operation) watch(host *engine.Host, engines monitor.Engines) error {
	o.host, o.monitor = host, monitor.New(host, engines, o.Set, version())
	if o.flags.monitor == "" {
		return nil
	}
	socket, err := o.gate.Listen(o.flags.monitor, o.gate.Certificate != nil)
	if err != nil {
		return fmt.Errorf("--monitor %s: %w", o.flags.monitor, err)
	}
	mux, metrics := http.NewServeMux(), o.monitor.Metrics()
	mux.HandleFunc("GET /health", o.monitor.ServeHealth)
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if o.gate.Allows(w, r, false) {
			metrics.ServeHTTP(w, r)
		}
	})
	o.server = web.Serve(socket, mux)
	o.log.Info("serving /metrics and /health", "address", socket.Addr().String())
	return nil
}

// begin says that the server is ready.
func (o *operation) begin(out io.Writer, address *net.TCPAddr) {
	o.monitor.Enter(monitor.Serving)
	if o.flags.logFormat == "json" {
		o.log.Info("listening", "address", address.String())
		return
	}
	name := "localhost"
	if !address.IP.IsUnspecified() {
		name = address.IP.String()
	}
	fmt.Fprintf(out, "listening on %s\nconnect with: psql -h %s -p %d\n", address, name, address.Port)
}

// drain stops the connectors. Rows that are left are a failure, unless the log keeps them.
func (o *operation) drain() error {
	o.monitor.Enter(monitor.Stopping)
	ctx, cancel := context.WithTimeout(context.Background(), o.flags.drainTimeout)
	defer cancel()
	err := o.Stop(ctx)
	if err != nil && o.host.IsDurable() {
		o.log.Warn("the next start delivers what is left", "error", err)
		return nil
	}
	return err
}

func (o *operation) close() {
	if o.server != nil {
		web.Shutdown(o.server)
	}
	if o.Files != nil {
		o.Files.Close()
	}
}
