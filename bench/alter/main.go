//go:build unix

// Command alter measures how long altering a query with many keys holds ingestion up.
//
//	go run ./bench/alter
//
// It prints a table, and exits with 1 if the target is missed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/freshet-sql/freshet/bench/internal/served"
)

var keys = flag.Int("keys", 1_000_000, "keys of state")

const target = 100 * time.Millisecond

// edit is a query whose text has a number in it, which each alter changes.
type edit struct{ name, text string }

var edits = []edit{
	{"A threshold in `having`", "from trades select sym, sum(size) as volume group by sym having volume < -%d insert into out"},
	{"A filter", "from trades[size > -%d] select sym, sum(size) as volume group by sym having volume < 0 insert into out"},
	{"One aggregate for another", "from trades select sym, sum(size) as volume, max(size + %d) as most group by sym having volume < 0 insert into out"},
	{"A threshold, in a partition",
		"partition with (sym of trades) begin from trades select sym, sum(size) as volume having volume < -%d insert into out; end"},
}

func main() {
	served.Main(func(string) error {
		fmt.Println("| Edit | Longest insert meanwhile | Processor time |\n|---|---|---|")
		var missed error
		for _, e := range edits {
			missed = errors.Join(missed, measure(e))
		}
		return missed
	})
}

func measure(e edit) error {
	s, err := served.StartFreshet()
	if err != nil {
		return err
	}
	defer s.Stop(syscall.SIGKILL)
	if err := s.Exec(served.Stream + "@info(name = 'q') " + fmt.Sprintf(e.text, 0)); err != nil {
		return err
	}
	if err := s.CopyAll(served.Trades(*keys, func(row int) int { return row })); err != nil {
		return err
	}
	var pauses, costs []time.Duration
	for run := range served.Runs() {
		before := s.Busy()
		if err := s.Exec("alter query q as " + fmt.Sprintf(e.text, 2*run+1)); err != nil {
			return err
		}
		costs = append(costs, s.Busy()-before)
		pause, err := s.LongestInsertDuring("alter query q as " + fmt.Sprintf(e.text, 2*run+2))
		if err != nil {
			return err
		}
		pauses = append(pauses, pause)
	}
	fmt.Printf("| %s | %d ms | %d ms |\n", e.name, slices.Max(pauses).Milliseconds(), slices.Max(costs).Milliseconds())
	if slices.Max(pauses) >= target {
		return fmt.Errorf("missed: %s is to hold ingestion up for under %v", e.name, target)
	}
	return nil
}
