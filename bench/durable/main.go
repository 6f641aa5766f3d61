//go:build unix

// Command durable measures what --data costs: the rate of writes beside a server in memory and
// a logged PostgreSQL table, the pause of a checkpoint, and the time of a restart.
//
//	go run ./bench/durable
//
// It needs PostgreSQL's initdb and postgres. It prints a table, and exits with 1 if a target is missed.
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
)

var (
	binary   = flag.String("freshet", "", "the freshet binary; by default it is built")
	postgres = flag.String("postgres", "", "the directory of initdb and postgres; by default they are looked for")
	parent   = flag.String("dir", "", "a directory on the disk to measure; by default the temporary one")
	rows     = flag.Int("rows", 5_000_000, "rows to copy")
	keys     = flag.Int("keys", 1_000_000, "keys of state; restarts are also timed with ten times as many")
	runs     = flag.Int("runs", 3, "runs, of which the median counts")
)

const (
	rowsPerCopy = 100_000
	inserts     = 4000
	columns     = "(ts bigint, sym text, price double precision, size int)"
	stream      = "define stream trades (ts long, sym string, price double, size int);"
	perKey      = "from trades select sym, sum(size) as volume, count() as n group by sym insert into totals;"
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	dir, err := os.MkdirTemp(*parent, "freshet-durable")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if *binary == "" {
		*binary = filepath.Join(dir, "freshet")
		if out, err := exec.Command("go", "build", "-o", *binary,
			"github.com/freshet-sql/freshet/cmd/freshet").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
	}
	fmt.Println("| Measure | Result |\n|---|---|")
	return errors.Join(compareWrites(dir), measureState(dir, *keys), measureState(dir, 10**keys))
}

func report(measure, format string, args ...any) {
	fmt.Printf("| %s | %s |\n", measure, fmt.Sprintf(format, args...))
}

// trades returns CSV in pieces of one copy each.
func trades(count int, key func(row int) int) (copies [][]byte) {
	random := rand.New(rand.NewPCG(1, 1))
	for row := range count {
		if row%rowsPerCopy == 0 {
			copies = append(copies, nil)
		}
		last := &copies[len(copies)-1]
		*last = fmt.Appendf(*last, "%d,K%d,%.2f,%d\n", 1_700_000_000_000+row, key(row), 100*random.Float64(), random.IntN(1000))
	}
	return copies
}

func (s *server) copyAll(copies [][]byte) error {
	for _, text := range copies {
		tag, err := s.conn.CopyFrom(context.Background(), bytes.NewReader(text), "copy trades from stdin (format csv)")
		if err != nil || tag.RowsAffected() != int64(bytes.Count(text, []byte("\n"))) {
			return cmp.Or(err, fmt.Errorf("a copy took only %d rows", tag.RowsAffected()))
		}
	}
	return nil
}

const oneRow = "insert into trades values (1, 'K1', 1.5, 1)"

func (s *server) insertAll(clients int) error {
	failures := make([]error, clients)
	var all sync.WaitGroup
	for i := range clients {
		conn, err := s.connect()
		if err != nil {
			return err
		}
		all.Go(func() {
			defer conn.Close(context.Background())
			for n := 0; n < inserts/clients && failures[i] == nil; n++ {
				failures[i] = conn.Exec(context.Background(), oneRow).Close()
			}
		})
	}
	all.Wait()
	return errors.Join(failures...)
}

// median returns the median seconds of a job.
func median(job func() error) (float64, error) {
	var seconds []float64
	for range *runs {
		began := time.Now()
		if err := job(); err != nil {
			return 0, err
		}
		seconds = append(seconds, time.Since(began).Seconds())
	}
	slices.Sort(seconds)
	return seconds[len(seconds)/2], nil
}

func compareWrites(dir string) error {
	copies := trades(*rows, func(row int) int { return row * 7919 % 5000 })
	var rates []float64
	for _, peer := range []struct {
		name, schema string
		start        func() (*server, error)
	}{
		{"in memory", stream, func() (*server, error) { return startFreshet() }},
		{"with `--data`", stream, func() (*server, error) { return startFreshet("--data", filepath.Join(dir, "copy")) }},
		{"PostgreSQL", "create table trades " + columns, func() (*server, error) { return startPostgres(dir) }},
	} {
		s, err := peer.start()
		if err != nil {
			return err
		}
		defined := s.exec(peer.schema)
		copying, err1 := median(func() error { return s.copyAll(copies) })
		alone, err2 := median(func() error { return s.insertAll(1) })
		together, err3 := median(func() error { return s.insertAll(16) })
		if s.stop(syscall.SIGINT); cmp.Or(defined, err1, err2, err3) != nil {
			return cmp.Or(defined, err1, err2, err3)
		}
		rates = append(rates, float64(*rows)/copying)
		report("`copy`, "+peer.name, "%.2f million rows/s", float64(*rows)/copying/1e6)
		report("Inserts of one row from 1 and 16 clients, "+peer.name, "%.0f and %.0f a second", inserts/alone, inserts/together)
	}
	report("`copy` with `--data`, against memory and PostgreSQL", "%.2f and %.1f times", rates[1]/rates[0], rates[1]/rates[2])
	if rates[1] < rates[0]/2 || rates[1] <= rates[2] {
		return errors.New("missed: a durable copy is to keep half the rate in memory, and to beat PostgreSQL")
	}
	return nil
}

func measureState(dir string, count int) error {
	flags := []string{"--data", filepath.Join(dir, fmt.Sprint("keys", count)), "--checkpoint-every", "0", "--checkpoint-rows", "0"}
	copies := trades(count, func(row int) int { return row })
	s, err := startFreshet(flags...)
	if err != nil {
		return err
	}
	defer func() { s.stop(syscall.SIGKILL) }()
	if err := cmp.Or(s.exec(stream+perKey), s.copyAll(copies)); err != nil {
		return err
	}
	var pause time.Duration
	for range *runs {
		longest, err := s.longestInsertDuringCheckpoint()
		if pause = max(pause, longest); err != nil {
			return err
		}
	}
	report(fmt.Sprintf("Longest insert during a checkpoint, %d keys", count), "%d ms", pause.Milliseconds())
	restart := func(signal syscall.Signal) (time.Duration, error) {
		s.stop(signal)
		began := time.Now()
		next, err := startFreshet(flags...)
		s = cmp.Or(next, s)
		return time.Since(began), err
	}
	clean, err := restart(syscall.SIGINT)
	if err = cmp.Or(err, s.copyAll(copies[:min(len(copies), 1_000_000/rowsPerCopy)])); err != nil {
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
func (s *server) longestInsertDuringCheckpoint() (longest time.Duration, err error) {
	conn, err := s.connect()
	if err = cmp.Or(err, s.exec(oneRow)); err != nil {
		return 0, err
	}
	defer conn.Close(context.Background())
	written := make(chan error, 1)
	go func() { written <- conn.Exec(context.Background(), "checkpoint").Close() }()
	for err == nil && len(written) == 0 {
		began := time.Now()
		err = s.exec(oneRow)
		longest = max(longest, time.Since(began))
	}
	return longest, cmp.Or(err, <-written)
}
