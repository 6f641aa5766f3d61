package feed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/freshet-sql/freshet/internal/runtime/engine"
)

// Summary describes what the job did in the given time, in lines.
func (f *Feed) Summary(elapsed time.Duration) string {
	var lines []string
	var in, out, rejected int64
	for _, input := range f.inputs {
		in += input.total.rows + input.total.rejects
		if input.total.rows+input.total.rejects == 0 {
			lines = append(lines, input.Path+": there are no rows")
		}
		if n := input.total.blanks; n > 0 {
			lines = append(lines, fmt.Sprintf("%s: skipped %s without any value", input.Path, counted(n, "row")))
		}
	}
	f.outputs.mu.Lock()
	for _, output := range f.outputs.list {
		out += output.rows
	}
	f.outputs.mu.Unlock()
	for _, k := range f.host.Tallies() {
		rejected += k.Rows
		lines = append(lines, describeTally(k))
	}
	if rejected > 0 {
		lines = append(lines, "list them with --out freshet.rejected=FILE")
	}
	total := fmt.Sprintf("%s in, %s out, %s rejected in %.2f s",
		counted(in, "row"), humanize.Comma(out), humanize.Comma(rejected), elapsed.Seconds())
	if in > 0 && elapsed > 0 {
		total += fmt.Sprintf(" (%s rows/s)", humanize.Comma(int64(float64(in)/elapsed.Seconds())))
	}
	lines = append(lines, f.waiting()...)
	return strings.Join(append(lines, total), "\n")
}

func describeTally(k engine.Tally) string {
	text := fmt.Sprintf("%s: rejected %s as %s", cmp.Or(k.Query, k.Stream), counted(k.Rows, "row"), k.Reason)
	if k.Query != "" && k.Stream != "" {
		text = fmt.Sprintf("%s: rejected %s of %s as %s", k.Query, counted(k.Rows, "row"), k.Stream, k.Reason)
	}
	if k.Query != "" && k.Detail != "" { // unreadable rows have had their warnings
		text += "; the first: " + k.Detail
	}
	return text
}

// waiting names the queries that hold rows which no flush releases.
func (f *Feed) waiting() (lines []string) {
	for _, s := range f.host.Operators() {
		if s.Waiting > 0 && s.Node.Query != nil {
			lines = append(lines, fmt.Sprintf("%s: %s still waiting for %s",
				s.Node.Query.Name, counted(int64(s.Waiting), "row"), cmp.Or(s.WaitingFor, "the clock")))
		} else if s.HasTimer && s.Node.Query != nil && !f.replays() && !f.config.Live {
			lines = append(lines, fmt.Sprintf("%s: %s waits for the clock, which stands still; --replay COLUMN moves it",
				s.Node.Query.Name, s.Node.Name))
		}
	}
	return slices.Compact(lines)
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}
