// Package soak_test keeps a real server busy, and fails if it loses a row or its memory grows.
package soak_test

import (
	"context"
	"flag"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

var duration = flag.Duration("soak", 6*time.Second, "how long to keep the server busy")

const (
	pace      = 100 * time.Millisecond // of every client
	batchRows = 200
	runRows   = 10 // trades come in falling runs of this length
	keyRows   = 20 // after so many rows a key is never seen again
	patience  = time.Minute
)

// outputs says, for each stream of soak.sql, which trades it carries.
var outputs = map[string]func(seq int) bool{
	"Ordered": all, "Joined": all, "Sections": all, "Columns": all, "Partitioned": all, "Slid": all,
	"Matches": func(seq int) bool { return seq%runRows != 0 },
}

func all(int) bool { return true }

func TestSoak(t *testing.T) {
	server := startServer(t, *duration/30)
	batches := int(*duration / pace)
	ctx, fail := context.WithCancelCause(t.Context())
	defer fail(nil)
	start := func(group *sync.WaitGroup, name string, work func() error) {
		group.Go(func() {
			if err := work(); err != nil {
				fail(fmt.Errorf("%s: %w", name, err))
			}
		})
	}
	var writers, subscribers sync.WaitGroup
	for stream, carries := range outputs {
		conn := server.connect(t)
		if _, err := conn.Exec(ctx, "declare feed cursor for subscribe "+stream); err != nil {
			t.Fatal(err)
		}
		start(&subscribers, "subscriber of "+stream, func() error { return follow(ctx, conn, batches*batchRows, carries) })
	}
	trades := server.connect(t)
	quotes := server.connect(t)
	admin := server.connect(t)
	start(&writers, "writer of trades",
		func() error { return paced(ctx, batches, func(i int) error { return copyTrades(ctx, trades, i) }) })
	start(&writers, "writer of quotes",
		func() error { return paced(ctx, batches, func(i int) error { return insertQuotes(ctx, quotes, i) }) })
	start(&writers, "reader", func() error { return paced(ctx, batches, func(i int) error { return visit(ctx, server, i) }) })
	writers.Wait()
	memory := server.memory()
	if _, err := admin.Exec(ctx, "flush"); err != nil {
		fail(err)
	}
	subscribers.Wait()
	if err := context.Cause(ctx); err != nil {
		t.Fatal(err)
	}
	checkCounts(t, admin, batches*batchRows)
	checkFlat(t, memory)
	server.stop(t)
}

func paced(ctx context.Context, times int, step func(i int) error) error {
	ticker := time.NewTicker(pace)
	defer ticker.Stop()
	for i := range times {
		if err := step(i); err != nil {
			return err
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func keyOf(seq int) string { return "key-" + strconv.Itoa(seq/keyRows) }

func copyTrades(ctx context.Context, conn *pgx.Conn, batch int) error {
	var text strings.Builder
	for row := range batchRows {
		seq := batch*batchRows + row/runRows*runRows + runRows - 1 - row%runRows
		fmt.Fprintf(&text, "%d,%s,%d.5\n", seq, keyOf(seq), seq%97)
	}
	_, err := conn.PgConn().CopyFrom(ctx, strings.NewReader(text.String()), "copy Trades from stdin csv")
	return err
}

func insertQuotes(ctx context.Context, conn *pgx.Conn, batch int) error {
	var rows []string
	for seq := batch * batchRows; seq < (batch+1)*batchRows; seq += 4 {
		rows = append(rows, fmt.Sprintf("(%d, '%s', %d)", seq, keyOf(seq), seq%89))
	}
	_, err := conn.Exec(ctx, "insert into Quotes values "+strings.Join(rows, ", "))
	return err
}

// visits are what passing clients do. Each leaves without tidying up, except for what it has defined.
var visits = []string{
	"select sym, avg(price) from Trades group by sym order by 2 desc limit 3",
	"select count(*) from Latest",
	"select * from freshet.operators",
	"declare abandoned cursor for subscribe Trades where price > 50",
	"from Trades as t asof join Quotes as q on t.sym == q.sym select t.sym, bid",
	"from Trades#window.length(50) select sym, sum(price) as total group by sym insert into Passing; drop stream Passing cascade",
}

func visit(ctx context.Context, server *server, i int) error {
	conn, err := pgx.Connect(ctx, server.url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, visits[i%len(visits)])
	return err
}

// follow reads a subscription until it has had each trade that the stream carries, once.
func follow(ctx context.Context, conn *pgx.Conn, trades int, carries func(seq int) bool) error {
	next := 0               // the first trade that is still awaited
	ahead := map[int]bool{} // those after it that have come
	for {
		for next < trades && (ahead[next] || !carries(next)) {
			delete(ahead, next)
			next++
		}
		if next == trades {
			return nil
		}
		time.Sleep(2 * pace)
		fetched, err := fetch(ctx, conn)
		if err != nil {
			return fmt.Errorf("waiting for trade %d: %w", next, err)
		}
		for _, seq := range fetched {
			if seq < next || ahead[seq] || !carries(seq) {
				return fmt.Errorf("trade %d came once too often", seq)
			}
			ahead[seq] = true
		}
	}
}

func fetch(ctx context.Context, conn *pgx.Conn) ([]int, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	rows, _ := conn.Query(ctx, "fetch 100000 from feed", pgx.QueryExecModeSimpleProtocol) // CollectRows returns the error
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (int, error) { return strconv.Atoi(string(row.RawValues()[0])) })
}

// checkCounts catches a row that came after a subscriber had all of its own.
func checkCounts(t *testing.T, conn *pgx.Conn, trades int) {
	for stream, carries := range outputs {
		var got, rejected, want int
		for seq := range trades {
			if carries(seq) {
				want++
			}
		}
		err := conn.QueryRow(t.Context(), "select rows_out, rejected from freshet.queries where target = $1", stream).Scan(&got, &rejected)
		if err != nil || got != want || rejected != 0 {
			t.Errorf("%s: %d rows and %d rejected, want %d and none: %v", stream, got, rejected, want, err)
		}
	}
	t.Logf("%d trades went through %d queries", trades, len(outputs))
}
