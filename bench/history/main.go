//go:build unix

// Command history measures retained rows on disk: what they cost a copy, their size, queries
// beside DuckDB on the same files, and whether a checkpoint and a restart grow with them.
//
//	go run ./bench/history
//
// It needs DuckDB's command line. It prints a table, and exits with 1 if a target is missed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/freshet-sql/freshet/bench/internal/served"
)

var (
	rows   = flag.Int("rows", 100_000_000, "ticks to retain; some measures are also taken at a tenth of them")
	duckDB = flag.String("duckdb", "duckdb", "the `program` of DuckDB")
)

const (
	oneMinute = "select * from trades where sym = 'K7' and ts between 1700000060000 and 1700000120000"
	// bars ends in one row, so that sending the result does not count.
	bars = `select count(*), sum(high - low), sum(volume) from (
		select max(price) as high, min(price) as low, sum(size) as volume from %s group by sym, ts - ts %% 3600000) as bars`
)

// measures are those of a server that retains some number of rows. Times are in seconds.
type measures struct {
	copying, lookup, bars, restart float64
	csvBytes                       int64
}

func main() {
	served.Main(func(dir string) error {
		const retainAll = "@retain(time = '90 days') "
		plain, err := measure(filepath.Join(dir, "default"), "", *rows)
		if err != nil {
			return err
		}
		tenth, err := measure(filepath.Join(dir, "tenth"), retainAll, *rows/10)
		if err != nil {
			return err
		}
		all, err := measure(filepath.Join(dir, "all"), retainAll, *rows)
		if err != nil {
			return err
		}
		files := filepath.Join(dir, "all", "history", "trades.*.parquet")
		diskBytes, err := sizeOf(files)
		if err != nil {
			return err
		}
		peer, err := served.Median(func() error {
			table := "read_parquet('" + strings.ReplaceAll(files, "'", "''") + "')"
			return exec.Command(*duckDB, "-init", os.DevNull, "-bail", "-c", fmt.Sprintf(bars, table)).Run()
		})
		if err != nil {
			return fmt.Errorf("%s: %w", *duckDB, err)
		}
		return report([]target{
			{"Rate of `copy`, against the default retention", plain.copying, all.copying, "s", 0.7, false},
			{"Disk, against the CSV", float64(diskBytes) / 1e6, float64(all.csvBytes) / 1e6, "MB", 0.25, true},
			{"Time for one symbol in one minute, against a tenth of the rows", all.lookup, tenth.lookup, "s", 2, true},
			{"Speed of bars over everything, against DuckDB", peer, all.bars, "s", 0.5, false},
			{"Time of a checkpoint and a restart, against a tenth of the rows", all.restart, tenth.restart, "s", 2, true},
		})
	})
}

// target is a bound on the ratio of two figures.
type target struct {
	name        string
	over, under float64
	unit        string
	bound       float64
	isMost      bool
}

func report(targets []target) (missed error) {
	fmt.Println("| Measure | Ratio | Of | Target |\n|---|---|---|---|")
	for _, t := range targets {
		ratio := t.over / t.under
		fmt.Printf("| %s | %.2f | %.3g %s to %.3g %[4]s | %[6]g |\n", t.name, ratio, t.over, t.unit, t.under, t.bound)
		if t.isMost && ratio > t.bound || !t.isMost && ratio < t.bound {
			missed = errors.Join(missed, errors.New("missed: "+t.name))
		}
	}
	return missed
}

func measure(dir, retention string, count int) (m measures, err error) {
	flags := []string{"--data", dir, "--max-memory", "512MiB"}
	s, err := served.StartFreshet(flags...)
	if err != nil {
		return m, err
	}
	defer func() { s.Stop(syscall.SIGKILL) }()
	if err := s.Exec(retention + served.Stream); err != nil {
		return m, err
	}
	if err := m.copyAll(s, count); err != nil {
		return m, err
	}
	m.lookup, err = served.Median(func() error { return s.Exec(oneMinute) })
	if err != nil {
		return m, err
	}
	m.bars, err = served.Median(func() error { return s.Exec(fmt.Sprintf(bars, "trades")) })
	if err != nil {
		return m, err
	}
	m.restart, err = served.Median(func() error {
		if err := s.Exec(served.OneRow + "; checkpoint"); err != nil {
			return err
		}
		s.Stop(syscall.SIGKILL)
		next, err := served.StartFreshet(flags...)
		if err == nil {
			s = next
		}
		return err
	})
	return m, err
}

// copyAll makes its input in long stretches, so that the server gains little from the pauses. It ends with a checkpoint.
func (m *measures) copyAll(s *served.Server, count int) error {
	const stretch = 20_000_000
	for first := 0; first < count; first += stretch {
		copies := served.TradesFrom(first, min(stretch, count-first), func(row int) int { return row * 7919 % 5000 })
		for _, text := range copies {
			m.csvBytes += int64(len(text))
		}
		began := time.Now()
		if err := s.CopyAll(copies); err != nil {
			return err
		}
		if err := s.Exec("checkpoint"); err != nil {
			return err
		}
		m.copying += time.Since(began).Seconds()
	}
	return nil
}

func sizeOf(pattern string) (bytes int64, err error) {
	paths, err := filepath.Glob(pattern)
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return 0, err
		}
		bytes += info.Size()
	}
	return bytes, err
}
