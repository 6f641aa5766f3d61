//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/freshet-sql/freshet/bench/internal/served"
)

// The work of one run.
const (
	rows    = 1_000_000
	symbols = 5000
	queries = 5
	inserts = 10_000
)

const (
	groupBy = "select sym, count(*), sum(size), avg(price) from trades group by sym"
	insert  = "insert into trades values ($1, $2, $3, $4)"
)

// totals describe the rows of one symbol.
type totals struct{ count, size, price float64 }

// trades is the input, with what a server should make of it.
type trades struct {
	copies [][]byte
	totals map[string]totals
}

func newTrades() (*trades, error) {
	t := &trades{served.Trades(rows, func(row int) int { return row * 7919 % symbols }), map[string]totals{}}
	for line := range strings.Lines(string(bytes.Join(t.copies, nil))) {
		fields := strings.Split(strings.TrimSpace(line), ",")
		price, priceErr := strconv.ParseFloat(fields[2], 64)
		size, sizeErr := strconv.ParseFloat(fields[3], 64)
		if err := cmp.Or(priceErr, sizeErr); err != nil {
			return nil, err
		}
		sum := t.totals[fields[1]]
		t.totals[fields[1]] = totals{sum.count + 1, sum.size + size, sum.price + price}
	}
	return t, nil
}

// costs are the results of one server.
type costs struct {
	version                      string
	grouping, copying, inserting cost
}

func (t *trades) measure(s *served.Server) (c costs, err error) {
	conn, err := s.Connect()
	if err != nil {
		return c, err
	}
	defer conn.Close(context.Background())
	c.version, _, _ = strings.Cut(conn.ParameterStatus("server_version"), " ")
	if err := s.CopyAll(t.copies); err != nil {
		return c, err
	}
	if err := s.Exec("vacuum analyze trades"); err != nil {
		return c, err
	}
	c.grouping, err = t.measureGrouping(s, conn)
	if err != nil {
		return c, err
	}
	c.copying, err = costOf(s, func() error { return s.CopyAll(t.copies) })
	if err != nil {
		return c, err
	}
	if err := t.check(query(conn, groupBy), 1+served.Runs()); err != nil {
		return c, err
	}
	c.inserting, err = measureInserts(s, conn)
	return c, err
}

func query(conn *pgconn.PgConn, text string) *pgconn.Result {
	return conn.ExecParams(context.Background(), text, nil, nil, nil, nil).Read()
}

func (t *trades) measureGrouping(s *served.Server, conn *pgconn.PgConn) (cost, error) {
	var results []*pgconn.Result
	c, err := costOf(s, func() error {
		for range queries {
			results = append(results, query(conn, groupBy))
		}
		return nil
	})
	for _, result := range results {
		err = cmp.Or(err, t.check(result, 1))
	}
	return c, err
}

// check compares a result of groupBy with the totals of the input, loaded some times.
func (t *trades) check(result *pgconn.Result, loads int) error {
	seen := map[string]bool{}
	for _, row := range result.Rows {
		sum := t.totals[string(row[0])]
		for i, want := range []float64{float64(loads) * sum.count, float64(loads) * sum.size, sum.price / sum.count} {
			got, err := strconv.ParseFloat(string(row[1+i]), 64)
			if near := math.Abs(got-want) < 1e-9; err != nil || !near {
				return fmt.Errorf("group by gave %s, with %s in place of %v", row, row[1+i], want)
			}
		}
		seen[string(row[0])] = true
	}
	if len(seen) != symbols || len(result.Rows) != symbols {
		return cmp.Or(result.Err, fmt.Errorf("group by gave %d rows for %d of %d symbols", len(result.Rows), len(seen), symbols))
	}
	return result.Err
}

// numbered returns the parameters of insert for a row whose ts is its number.
func numbered(row int) [][]byte {
	return [][]byte{strconv.AppendInt(nil, int64(row), 10), []byte("one"), []byte("1.5"), []byte("1")}
}

func measureInserts(s *served.Server, conn *pgconn.PgConn) (cost, error) {
	ctx := context.Background()
	sent := 0
	if _, err := conn.Prepare(ctx, "insert", insert, nil); err != nil {
		return cost{}, err
	}
	c, err := costOf(s, func() error {
		for range inserts {
			sent++
			if _, err := conn.ExecPrepared(ctx, "insert", numbered(sent), nil, nil).Close(); err != nil {
				return err
			}
		}
		return nil
	})
	kept := query(conn, "select count(*), sum(ts) from trades where sym = 'one' and price = 1.5 and size = 1")
	if got, want := fmt.Sprintf("%s", kept.Rows), fmt.Sprintf("[[%d %d]]", sent, sent*(sent+1)/2); got != want {
		return c, cmp.Or(err, kept.Err, fmt.Errorf("the inserted rows have the count and sum %s, not %s", got, want))
	}
	return c, err
}
