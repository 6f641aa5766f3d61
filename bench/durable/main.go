//go:build unix

// Command durable measures what --data costs: the rate of writes beside a server in memory and
// a logged PostgreSQL table, the pause of a checkpoint, and the time of a restart.
//
//	go run ./bench/durable
//
// It needs PostgreSQL's initdb and postgres. It prints a table, and exits with 1 if a target is missed.
package main

import (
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
		// A missed target does not keep the other figures from being measured.
		writes := compareWrites(dir)
		small := measureState(dir, *keys)
		large := measureState(dir, 10**keys)
		return errors.Join(writes, small, large)
	})
}

func report(measure, format string, args ...any) {
	fmt.Printf("| %s | %s |\n", measure, fmt.Sprintf(format, args...))
}

func compareWrites(dir string) error {
	copies := served.Trades(*rows, func(row int) int { return row * 7919 % 5000 })
	inMemory, err := measureWrites("in memory", served.Stream, copies, func() (*served.Server, error) {
		return served.StartFreshet()
	})
	if err != nil {
		return err
	}
	durable, err := measureWrites("with `--data`", served.Stream, copies, func() (*served.Server, error) {
		return served.StartFreshet("--data", filepath.Join(dir, "copy"))
	})
	if err != nil {
		return err
	}
	postgres, err := measureWrites("PostgreSQL", "create table trades "+served.Columns, copies, func() (*served.Server, error) {
		return served.StartPostgres(dir)
	})
	if err != nil {
		return err
	}
	report("`copy` with `--data`, against memory and PostgreSQL", "%.2f and %.1f times", durable/inMemory, durable/postgres)
	if durable < inMemory/2 || durable <= postgres {
		return errors.New("missed: a durable copy is to keep half the rate in memory, and to beat PostgreSQL")
	}
	return nil
}

// measureWrites reports the rates of a new server, and returns the rows a second of its copy.
func measureWrites(name, schema string, copies [][]byte, start func() (*served.Server, error)) (float64, error) {
	s, err := start()
	if err != nil {
		return 0, err
	}
	defer s.Stop(syscall.SIGINT)
	if err := s.Exec(schema); err != nil {
		return 0, err
	}
	copySeconds, err := served.Median(func() error { return s.CopyAll(copies) })
	if err != nil {
		return 0, err
	}
	alone, together, err := s.InsertRates()
	if err != nil {
		return 0, err
	}
	copyRate := float64(*rows) / copySeconds
	report("`copy`, "+name, "%.2f million rows/s", copyRate/1e6)
	report("Inserts of one row from 1 and 16 clients, "+name, "%.0f and %.0f a second", alone, together)
	return copyRate, nil
}

func measureState(dir string, count int) error {
	flags := []string{"--data", filepath.Join(dir, fmt.Sprint("keys", count)), "--checkpoint-every", "0", "--checkpoint-rows", "0"}
	copies := served.Trades(count, func(row int) int { return row })
	s, err := served.StartFreshet(flags...)
	if err != nil {
		return err
	}
	defer func() { s.Stop(syscall.SIGKILL) }()
	if err := s.Exec(served.Stream + perKey); err != nil {
		return err
	}
	if err := s.CopyAll(copies); err != nil {
		return err
	}
	var pause time.Duration
	for range served.Runs() {
		longest, err := s.LongestInsertDuring("checkpoint")
		if err != nil {
			return err
		}
		pause = max(pause, longest)
	}
	report(fmt.Sprintf("Longest insert during a checkpoint, %d keys", count), "%d ms", pause.Milliseconds())
	restart := func(signal syscall.Signal) (time.Duration, error) {
		s.Stop(signal)
		began := time.Now()
		next, err := served.StartFreshet(flags...)
		if err != nil {
			return 0, err
		}
		s = next
		return time.Since(began), nil
	}
	clean, err := restart(syscall.SIGINT)
	if err != nil {
		return err
	}
	toReplay := copies[:min(len(copies), 1_000_000/served.RowsPerCopy)]
	if err := s.CopyAll(toReplay); err != nil {
		return err
	}
	killed, err := restart(syscall.SIGKILL)
	if err != nil {
		return err
	}
	report(fmt.Sprintf("Restart after a clean stop, and after a kill, %d keys", count),
		"%.2f s and %.2f s", clean.Seconds(), killed.Seconds())
	if count == *keys && pause >= 100*time.Millisecond {
		return errors.New("missed: a checkpoint is to pause ingestion for under 100 ms")
	}
	return nil
}
