// Types times bars over decimal prices and times in nanoseconds, beside the same bars over
// doubles and plain timestamps, and checks that the two agree.
//
//	go run ./bench/types -freshet BINARY
package main

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

const query = `define stream Trades (ts %s, sym string, price %s, volume long);
from Trades#window.tumble(ts, 1 min)
select window_start_time() as bar_ts, sym, first(price) as open, max(price) as high,
       min(price) as low, last(price) as close, sum(price * volume) / sum(volume) as vwap
group by sym insert into Out;`

var (
	freshet = flag.String("freshet", "freshet", "the binary to measure")
	rows    = flag.Int("rows", 5_000_000, "trades in the file, about one each millisecond")
	repeat  = flag.Int("repeat", 9, "runs of each job, in turns, of which the median counts")
)

// job is the query with one choice of types, and the CPU seconds of its runs.
type job struct {
	name, timeType, priceType string
	seconds                   []float64
}

func main() {
	flag.Parse()
	if err := compare(); err != nil {
		log.Fatal(err)
	}
}

func compare() error {
	dir, err := os.MkdirTemp("", "freshet-types")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := writeTrades(filepath.Join(dir, "trades.csv")); err != nil {
		return err
	}
	plain := &job{name: "plain", timeType: "timestamp", priceType: "double"}
	exact := &job{name: "exact", timeType: "timestamp(9)", priceType: "decimal(18,4)"}
	for range *repeat {
		for _, j := range []*job{plain, exact} {
			if err := j.run(dir); err != nil {
				return err
			}
		}
	}
	for _, j := range []*job{plain, exact} {
		fmt.Printf("%-13s %-14s %5.2f million rows per CPU second\n", j.timeType, j.priceType, j.speed()/1e6)
	}
	fmt.Printf("ratio %.2f\n", exact.speed()/plain.speed())
	return checkOutputs(filepath.Join(dir, "plain.csv"), filepath.Join(dir, "exact.csv"))
}

func writeTrades(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	w := bufio.NewWriter(file)
	r := rand.New(rand.NewPCG(1, 1))
	at := time.Date(2024, 5, 6, 9, 30, 0, 0, time.UTC)
	fmt.Fprintln(w, "ts,sym,price,volume")
	for range *rows {
		at = at.Add(time.Duration(r.Int64N(int64(2 * time.Millisecond))))
		fmt.Fprintf(w, "%s,S%x,%d.%04d,%d\n", at.Format("2006-01-02 15:04:05.000000000"), r.IntN(1000), 10+r.IntN(490), r.IntN(10000), 1+r.IntN(1000))
	}
	return w.Flush()
}

func (j *job) run(dir string) error {
	if err := os.WriteFile(filepath.Join(dir, j.name+".sql"), fmt.Appendf(nil, query, j.timeType, j.priceType), 0o600); err != nil {
		return err
	}
	cmd := exec.CommandContext(context.Background(), *freshet, "run", j.name+".sql", "--in", "Trades=trades.csv", "--out", "Out="+j.name+".csv")
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", *freshet, err, output)
	}
	j.seconds = append(j.seconds, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
	return nil
}

// speed returns the rows per CPU second of the median run.
func (j *job) speed() float64 {
	return float64(*rows) / slices.Sorted(slices.Values(j.seconds))[len(j.seconds)/2]
}

func checkOutputs(plainPath, exactPath string) error {
	plain, plainErr := readCells(plainPath)
	exact, exactErr := readCells(exactPath)
	if err := errors.Join(plainErr, exactErr); err != nil {
		return err
	}
	if len(plain) == 0 || !slices.EqualFunc(plain, exact, agree) {
		return errors.New("the two jobs give different bars")
	}
	return nil
}

func readCells(path string) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines, err := csv.NewReader(file).ReadAll()
	return slices.Concat(lines...), err
}

func agree(a, b string) bool {
	x, xErr := strconv.ParseFloat(a, 64)
	y, yErr := strconv.ParseFloat(b, 64)
	return a == b || xErr == nil && yErr == nil && math.Abs(x-y) <= 1e-12*math.Abs(x)
}
