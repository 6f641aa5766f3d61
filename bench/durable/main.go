//go:build unix

// Command durable measures what --data costs: the rate of writes beside a server in memory and
// a logged PostgreSQL table, the pause of a checkpoint, and the time of a restart.
//
//	go run ./bench/durable
//
// It needs PostgreSQL's initdb and postgres. It prints a table, and exits with 1 if a target is missed.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"syscall"
	"time"

	"github.com/freshet-sql/freshet/bench/internal/served"
)

var (
	rows = flag.Int("rows", 5_000_000, "rows to copy")
	keys = flag.Int("keys", 1_000_000, "keys of state; restarts are also timed with ten times as many")
)

const perKey = "from trades select sym, sum(size) as volume, count() as n group by sym insert into totals;"

func main() {
	served.Main(func(dir string) error {
		fmt.Println("| Measure | Result |\n|---|---|")
		return errors.Join(compareWrites(dir), measureState(dir, *keys), measureState(dir, 10**keys))
	})
}

func report(measure, format string, args ...any) {
	fmt.Printf("| %s | %s |\n", measure, fmt.Sprintf(format, args...))
}

func compareWrites(dir string) error {
	copies := served.Trades(*rows, func(row int) int { return row * 7919 % 5000 })
	var rates []float64
	for _, peer := range []struct {
		name, schema string
		start        func() (*served.Server, error)
	}{
		{"in memory", served.Stream, func() (*served.Server, error) { return served.StartFreshet() }},
		{"with `--data`", served.Stream, func() (*served.Server, error) { return served.StartFreshet("--data", filepath.Join(dir, "copy")) }},
		{"PostgreSQL", "create table trades " + served.Columns, func() (*served.Server, error) { return served.StartPostgres(dir) }},
	} {
		s, err := peer.start()
		if err != nil {
			return err
		}
		defined := s.Exec(peer.schema)
		copying, err1 := served.Median(func() error { return s.CopyAll(copies) })
		alone, err2 := served.Median(func() error { return s.InsertAll(1) })
		together, err3 := served.Median(func() error { return s.InsertAll(16) })
		if s.Stop(syscall.SIGINT); cmp.Or(defined, err1, err2, err3) != nil {
			return cmp.Or(defined, err1, err2, err3)
		}
		rates = append(rates, float64(*rows)/copying)
		report("`copy`, "+peer.name, "%.2f million rows/s", float64(*rows)/copying/1e6)
		report("Inserts of one row from 1 and 16 clients, "+peer.name, "%.0f and %.0f a second", served.Inserts/alone, served.Inserts/together)
	}
	report("`copy` with `--data`, against memory and PostgreSQL", "%.2f and %.1f times", rates[1]/rates[0], rates[1]/rates[2])
	if rates[1] < rates[0]/2 || rates[1] <= rates[2] {
		return errors.New("missed: a durable copy is to keep half the rate in memory, and to beat PostgreSQL")
	}
	return nil
}

func measureState(dir string, count int) error {
	flags := []string{"--data", filepath.Join(dir, fmt.Sprint("keys", count)), "--checkpoint-every", "0", "--checkpoint-rows", "0"}
	copies := served.Trades(count, func(row int) int { return row })
	s, err := served.StartFreshet(flags...)
	if err != nil {
		return err
	}
	defer func() { s.Stop(syscall.SIGKILL) }()
	if err := cmp.Or(s.Exec(served.Stream+perKey), s.CopyAll(copies)); err != nil {
		return err
	}
	var pause time.Duration
	for range served.Runs() {
		longest, err := longestInsertDuringCheckpoint(s)
		if pause = max(pause, longest); err != nil {
			return err
		}
	}
	report(fmt.Sprintf("Longest insert during a checkpoint, %d keys", count), "%d ms", pause.Milliseconds())
	restart := func(signal syscall.Signal) (time.Duration, error) {
		s.Stop(signal)
		began := time.Now()
		next, err := served.StartFreshet(flags...)
		s = cmp.Or(next, s)
		return time.Since(began), err
	}
	clean, err := restart(syscall.SIGINT)
	if err = cmp.Or(err, s.CopyAll(copies[:min(len(copies), 1_000_000/served.RowsPerCopy)])); err != nil {
		return err
	}
	killed, err := restart(syscall.SIGKILL)
	report(fmt.Sprintf("Restart after a clean stop, and after a kill, %d keys", count),
		"%.2f s and %.2f s", clean.Seconds(), killed.Seconds())
	if count == *keys && pause >= 100*time.Millisecond {
		return errors.Join(err, errors.New("missed: a checkpoint is to pause ingestion for under 100 ms"))
	}
	return err
}

// longestInsertDuringCheckpoint has one client insert row after row while another asks for a checkpoint.
func longestInsertDuringCheckpoint(s *served.Server) (longest time.Duration, err error) {
	conn, err := s.Connect()
	if err = cmp.Or(err, s.Exec(served.OneRow)); err != nil {
		return 0, err
	}
	defer conn.Close(context.Background())
	written := make(chan error, 1)
	go func() { written <- conn.Exec(context.Background(), "checkpoint").Close() }()
	for err == nil && len(written) == 0 {
		began := time.Now()
		err = s.Exec(served.OneRow)
		longest = max(longest, time.Since(began))
	}
	return longest, cmp.Or(err, <-written)
}
