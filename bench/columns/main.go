// Columns times the VWAP query of the let clause beside DuckDB's window query, with few
// groups and with two million, and with @parallel beside the serial run.
//
//	go run ./bench/columns -freshet BINARY -duckdb BINARY
package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const freshetQuery = `define stream Trades (ts long, sym string, price double, volume long);
%s from Trades time ts between 0 and 86400000
let vwap = sum(price * volume) / sum(volume) over w, first_row = window_start() over w
window w as (by sym every %d ms)
where first_row select ts, sym, vwap insert into Out;`

const duckdbQuery = `set preserve_insertion_order = false;
copy (select ts, sym, sum(price * volume) over w / sum(volume) over w as vwap
  from read_csv('trades.csv', header = true, auto_detect = false, columns = {ts: 'BIGINT', sym: 'VARCHAR', price: 'DOUBLE', volume: 'BIGINT'})
  window w as (partition by sym, ts // %d) qualify ts = min(ts) over w) to 'duckdb.csv';`

const duckdbCheck = `select count(*) from 'duckdb.csv' a full join 'serial.csv' b using (ts, sym)
  where a.vwap is null or b.vwap is null or abs(a.vwap - b.vwap) > 1e-9 * a.vwap;`

var (
	freshet = flag.String("freshet", "freshet", "the binary to measure")
	duckdb  = flag.String("duckdb", "duckdb", "DuckDB's command")
	rows    = flag.Int("rows", 5_000_000, "trades in the file, one each millisecond")
	repeat  = flag.Int("repeat", 3, "runs of each job, of which the least time counts")
)

func main() {
	flag.Parse()
	if err := compare(5000, 600_000); err != nil {
		log.Fatal(err)
	}
	if err := compare(2_000_000, 86_400_000); err != nil {
		log.Fatal(err)
	}
}

func compare(symbols, window int) error {
	dir, err := os.MkdirTemp("", "freshet-columns")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := writeTrades(filepath.Join(dir, "trades.csv"), symbols); err != nil {
		return err
	}
	fmt.Printf("%d rows, %d symbols, windows of %v\n", *rows, symbols, time.Duration(window)*time.Millisecond)
	if err := measure(dir, "duckdb", *duckdb, "-c", fmt.Sprintf(duckdbQuery, window)); err != nil {
		return err
	}
	if err := measureFreshet(dir, "serial", "", window); err != nil {
		return err
	}
	if err := measureFreshet(dir, "parallel", fmt.Sprintf("@parallel(%d ms)", window), window); err != nil {
		return err
	}
	return checkOutputs(dir)
}

// measureFreshet leaves the output in a CSV file of the given name.
func measureFreshet(dir, name, annotation string, window int) error {
	query := fmt.Appendf(nil, freshetQuery, annotation, window)
	if err := os.WriteFile(filepath.Join(dir, name+".sql"), query, 0o600); err != nil {
		return err
	}
	return measure(dir, name, *freshet, "run", name+".sql", "--in", "Trades=trades.csv", "--out", "Out="+name+".csv")
}

// writeTrades gives each symbol one row first, so that all of them occur.
func writeTrades(path string, symbols int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	w := bufio.NewWriter(file)
	r := rand.New(rand.NewPCG(1, 1))
	fmt.Fprintln(w, "ts,sym,price,volume")
	for ts := range *rows {
		symbol := ts
		if ts >= symbols {
			symbol = r.IntN(symbols)
		}
		fmt.Fprintf(w, "%d,S%x,%d.%02d,%d\n", ts, symbol, 10+r.IntN(490), r.IntN(100), 1+r.IntN(1000))
	}
	return w.Flush()
}

func run(dir, program string, args ...string) ([]byte, *os.ProcessState, error) {
	cmd := exec.CommandContext(context.Background(), program, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return output, cmd.ProcessState, err
}

func measure(dir, name, program string, args ...string) error {
	wall, cpu := time.Hour, time.Hour
	for range *repeat {
		began := time.Now()
		_, state, err := run(dir, program, args...)
		if err != nil {
			return err
		}
		wall = min(wall, time.Since(began))
		cpu = min(cpu, state.UserTime()+state.SystemTime())
	}
	fmt.Printf("  %-9s %5.2f s wall, %5.2f s CPU, %5.2f million rows per CPU second\n",
		name, wall.Seconds(), cpu.Seconds(), float64(*rows)/cpu.Seconds()/1e6)
	return nil
}

func checkOutputs(dir string) error {
	serial, serialErr := os.ReadFile(filepath.Join(dir, "serial.csv"))
	parallel, parallelErr := os.ReadFile(filepath.Join(dir, "parallel.csv"))
	differing, _, checkErr := run(dir, *duckdb, "-csv", "-noheader", "-c", duckdbCheck)
	switch err := errors.Join(serialErr, parallelErr, checkErr); {
	case err != nil:
		return err
	case !bytes.Equal(serial, parallel):
		return errors.New("@parallel changed the output")
	case string(bytes.TrimSpace(differing)) != "0":
		return fmt.Errorf("rows that differ from DuckDB's: %s", differing)
	}
	return nil
}
