package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/freshet-sql/freshet/sql"
)

const defaultDrainTimeout = 20 * time.Second

// operatingFlags are the flags of a server's connectors, monitor, console and log.
type operatingFlags struct {
	allowNetwork bool
	drainTimeout time.Duration
	monitor      string
	console      string
	consoleHosts []string
	logFormat    string
	logLevel     slog.Level
}

func (f *operatingFlags) register(flags *pflag.FlagSet) {
	flags.BoolVar(&f.allowNetwork, "allow-network", false, "let clients define sources and sinks that use the network")
	flags.DurationVar(&f.drainTimeout, "drain-timeout", defaultDrainTimeout, "time that sinks have to deliver their rows at a stop")
	flags.StringVar(&f.monitor, "monitor", "", "`address` at which to serve /metrics and /health")
	flags.StringVar(&f.console, "console", "", "`address` at which to serve the web console and its API")
	flags.StringArrayVar(&f.consoleHosts, "console-host", nil, "another `name` under which browsers reach the console")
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

// announce says that the server is ready.
func (f *operatingFlags) announce(out io.Writer, log *slog.Logger, address *net.TCPAddr) {
	if f.logFormat == "json" {
		log.Info("listening", "address", address.String())
		return
	}
	name := "localhost"
	if !address.IP.IsUnspecified() {
		name = address.IP.String()
	}
	fmt.Fprintf(out, "listening on %s\nconnect with: psql -h %s -p %d\n", address, name, address.Port)
}
