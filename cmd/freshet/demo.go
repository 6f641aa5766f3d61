package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/freshet-sql/freshet/examples/market"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/pgwire"
	"github.com/freshet-sql/freshet/sql"
)

const demoTour = `A made-up market is running, with trades and quotes that arrive out of order.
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

func newDemoCommand() *cobra.Command {
	var port uint16
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Serve a made-up live market to try with psql",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return serveDemo(cmd, port) },
	}
	cmd.Flags().Uint16Var(&port, "port", 5433, "port on 127.0.0.1; 0 picks a free one")
	return cmd
}

func serveDemo(cmd *cobra.Command, port uint16) error {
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
	server, err := pgwire.Listen(fmt.Sprint("127.0.0.1:", port), host, pgwire.Config{Log: log})
	if err != nil {
		return fmt.Errorf("%w; --port chooses another", err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), demoTour, fmt.Sprint("psql -h 127.0.0.1 -p ", server.Addr().Port))
	go func() {
		if err := trade(cmd.Context(), host); err != nil && cmd.Context().Err() == nil {
			log.Warn("the market has stopped", "cause", err)
		}
	}()
	server.Serve(cmd.Context())
	return nil
}

func trade(ctx context.Context, host *host.Host) error {
	trades := column.NewBatch(host.Catalog().Relation("Trades").Schema)
	quotes := column.NewBatch(host.Catalog().Relation("Quotes").Schema)
	rows := &engine.Rows{Parts: []engine.Part{{Target: "Quotes", Batch: quotes}, {Target: "Trades", Batch: trades}}}
	m := market.New()
	ticks := time.Tick(10 * time.Millisecond)
	for ctx.Err() == nil {
		trades.Reset()
		quotes.Reset()
		m.Tick(<-ticks, trades, quotes)
		if _, err := host.Submit(engine.Entry{Rows: rows}); err != nil {
			return err
		}
	}
	return nil
}
