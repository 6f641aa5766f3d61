//go:build unix

// Command clients measures what a Postgres client gets from Freshet, beside an unlogged table
// of PostgreSQL: copy, group by, prepared inserts, and the delay of a subscription.
//
//	go run ./bench/clients
//
// It needs PostgreSQL's initdb and postgres. It checks every answer, prints a table, and exits
// with 1 if copy or group by misses its target.
package main

import (
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/freshet-sql/freshet/bench/internal/served"
)

// How many times as fast as PostgreSQL Freshet is to be.
const (
	copyTarget  = 2
	groupTarget = 3
)

func main() { served.Main(compare) }

func compare(dir string) error {
	data, err := newTrades()
	if err != nil {
		return err
	}
	freshet := func() (*served.Server, error) { return served.StartFreshet() }
	postgres := func() (*served.Server, error) { return served.StartPostgres(dir) }
	ours, err := with(freshet, "@retain(rows = 1000000000) "+served.Stream, data.measure)
	if err != nil {
		return fmt.Errorf("measuring Freshet: %w", err)
	}
	theirs, err := with(postgres, "create unlogged table trades "+served.Columns, data.measure)
	if err != nil {
		return fmt.Errorf("measuring PostgreSQL: %w", err)
	}
	live, err := with(freshet, served.Stream, measureDelays)
	if err != nil {
		return fmt.Errorf("measuring a subscription: %w", err)
	}

	fmt.Printf("| Measure | Freshet | PostgreSQL %s | Times as fast | By the server's CPU time | Target |\n", theirs.version)
	fmt.Println("|---|---|---|---|---|---|")
	report("`copy from`, CSV", ours.copying, theirs.copying, fmt.Sprint(copyTarget, " times"),
		func(seconds float64) string { return fmt.Sprintf("%.2f million rows/s", rows/seconds/1e6) })
	report("`group by`, a million rows", ours.grouping, theirs.grouping, fmt.Sprint(groupTarget, " times"),
		func(seconds float64) string { return fmt.Sprintf("%.1f ms", 1000*seconds/queries) })
	report("Prepared inserts of one row", ours.inserting, theirs.inserting, "",
		func(seconds float64) string { return fmt.Sprintf("%.0f a second", inserts/seconds) })
	fmt.Printf("| Insert to subscriber, at %.0f rows/s | p50 %.2f ms, p99 %.2f ms | | | | p99 under 1 ms |\n",
		live.rate, 1000*live.p50.Seconds(), 1000*live.p99.Seconds())
	if theirs.copying.seconds < copyTarget*ours.copying.seconds || theirs.grouping.seconds < groupTarget*ours.grouping.seconds {
		return errors.New("missed: copy or group by is under its target")
	}
	return nil
}

// with takes a measure on a server of its own.
func with[T any](start func() (*served.Server, error), schema string, measure func(*served.Server) (T, error)) (result T, err error) {
	s, err := start()
	if err != nil {
		return result, err
	}
	defer s.Stop(syscall.SIGINT)
	if err := s.Exec(schema); err != nil {
		return result, err
	}
	return measure(s)
}

// cost is what a job takes.
type cost struct {
	seconds float64       // of the median run
	busy    time.Duration // the server's processor time in all runs
}

func costOf(s *served.Server, job func() error) (cost, error) {
	before := s.Busy()
	seconds, err := served.Median(job)
	return cost{seconds, s.Busy() - before}, err
}

func report(measure string, ours, theirs cost, target string, show func(seconds float64) string) {
	byCPU := ""
	if ours.busy > 0 {
		byCPU = fmt.Sprintf("%.1f", theirs.busy.Seconds()/ours.busy.Seconds())
	}
	fmt.Printf("| %s | %s | %s | %.1f | %s | %s |\n",
		measure, show(ours.seconds), show(theirs.seconds), theirs.seconds/ours.seconds, byCPU, target)
}
