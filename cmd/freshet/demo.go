package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/freshet-sql/freshet/console"
	"github.com/freshet-sql/freshet/examples/market"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/internal/server/api"
	"github.com/freshet-sql/freshet/internal/server/connector/web"
	"github.com/freshet-sql/freshet/pgwire"
	"github.com/freshet-sql/freshet/sql"
)

const demoTour = `A made-up market is running, with trades and quotes that arrive out of order.
%[2]s

In another terminal, try:

  %[1]s -c 'select * from Bars order by bar desc, sym limit 8'
  %[1]s -c 'select sym, avg(abs(cost)) as mean_cost from Costs group by sym'
  %[1]s -c 'copy (subscribe Costs where size >= 800) to stdout'
  %[1]s -c 'select reason, data from freshet.rejected'
  %[1]s -c 'select * from freshet.watermarks'
  %[1]s -c 'explain analyze costs'

Or define a query of your own, and read its result:

  %[1]s -c 'from every a=Trades -> b=Trades[sym == a.sym and price > a.price + 0.1] within 2 sec select a.sym, a.price as was, b.price as now insert into Jumps'
  %[1]s -c 'select * from Jumps'

The first bars come after five seconds. Ctrl-C stops the market.
`

const (
	tickInterval   = 10 * time.Millisecond
	ticksPerSecond = int(time.Second / tickInterval)
	maxDemoRate    = 1_000_000
)

type demoFlags struct {
	port    uint16
	console string
	rate    int
}

func newDemoCommand() *cobra.Command {
	var f demoFlags
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Serve a made-up live market to try in a browser or with psql",
		Args:  cobra.NoArgs,
		RunE:  f.run,
	}
	cmd.Flags().Uint16Var(&f.port, "port", 5433, "port on 127.0.0.1; 0 picks a free one")
	cmd.Flags().StringVar(&f.console, "console", "127.0.0.1:8080", "`address` of the web console; if the default is taken, a free port")
	cmd.Flags().IntVar(&f.rate, "rate", ticksPerSecond, "quotes a second; there are half as many trades")
	return cmd
}

func (f *demoFlags) run(cmd *cobra.Command, _ []string) error {
	if f.rate < 1 || f.rate > maxDemoRate {
		return usageError{fmt.Errorf("--rate is from 1 to %d", maxDemoRate)}
	}
	statements, err := sql.Parse(&sql.Source{Name: "market.sql", Text: market.Queries})
	if err != nil {
		return err
	}
	host := host.New(engine.Options{})
	defer host.Close()
	for _, statement := range statements {
		if _, err := host.Submit(engine.Entry{Statement: statement}); err != nil {
			return err
		}
	}
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	sessions := session.Options{Registry: session.NewRegistry()}
	page, err := f.startConsole(cmd, host, sessions)
	if err != nil {
		return fmt.Errorf("--console %s: %w", f.console, err)
	}
	defer page.Close()
	server, err := pgwire.Listen(fmt.Sprint("127.0.0.1:", f.port), host, pgwire.Config{Log: log, Session: sessions})
	if err != nil {
		return fmt.Errorf("%w; --port chooses another", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), demoTour, fmt.Sprint("psql -h 127.0.0.1 -p ", server.Addr().Port), invitation(page))
	go func() {
		if err := trade(cmd.Context(), host, f.rate); err != nil && cmd.Context().Err() == nil {
			log.Warn("the market has stopped", "cause", err)
		}
	}()
	server.Serve(cmd.Context())
	return nil
}

func (f *demoFlags) startConsole(cmd *cobra.Command, host *host.Host, sessions session.Options) (*api.Server, error) {
	config := api.Config{Address: f.console, Gate: &web.Gate{}, Session: sessions}
	page, err := api.Listen(host, config)
	if err == nil || cmd.Flags().Changed("console") {
		return page, err
	}
	config.Address = "127.0.0.1:0"
	return api.Listen(host, config)
}

func invitation(page *api.Server) string {
	if !console.IsBuilt() {
		return fmt.Sprintf("Its console would be at %s, but %s.", page.URL(), console.HowToBuild)
	}
	return "Watch it in the console at " + page.URL()
}

// trade makes up so many quotes a second, and their trades.
func trade(ctx context.Context, host *host.Host, rate int) error {
	trades := column.NewBatch(host.Catalog().Relation("Trades").Schema)
	quotes := column.NewBatch(host.Catalog().Relation("Quotes").Schema)
	rows := &engine.Rows{Parts: []engine.Part{{Target: "Quotes", Batch: quotes}, {Target: "Trades", Batch: trades}}}
	m := market.New()
	ticks := time.Tick(tickInterval)
	began := time.Now()
	made := 0
	for ctx.Err() == nil {
		trades.Reset()
		quotes.Reset()
		now := <-ticks
		due := int(now.Sub(began).Seconds() * float64(rate))
		count := min(due-made, rate) // after a pause it makes up for at most a second
		made = due
		for range count {
			m.Tick(now, trades, quotes)
		}
		if _, err := host.Submit(engine.Entry{Rows: rows}); err != nil {
			return err
		}
	}
	return nil
}
