package feed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/freshet-sql/freshet/internal/column"
)

// rejections counts the rows of freshet.rejected.
type rejections struct {
	mu    sync.Mutex
	kinds []rejection
}

type rejection struct {
	query, stream, reason string
	rows                  int64
	detail                string // of the first
}

// The columns of freshet.rejected.
const (
	queryColumn = 1 + iota
	streamColumn
	reasonColumn
	detailColumn
)

func (r *rejections) count(b *column.Batch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for row := range b.Len() {
		text := func(col int) string { return b.Cols[col].Value(row).Text }
		query, stream, reason := text(queryColumn), text(streamColumn), text(reasonColumn)
		i := slices.IndexFunc(r.kinds, func(k rejection) bool { return k.query == query && k.stream == stream && k.reason == reason })
		if i < 0 {
			i, r.kinds = len(r.kinds), append(r.kinds, rejection{query: query, stream: stream, reason: reason, detail: text(detailColumn)})
		}
		r.kinds[i].rows++
	}
}

// Summary describes what the job did in the given time, in lines.
func (f *Feed) Summary(elapsed time.Duration) string {
	var lines []string
	var in, out, rejected int64
	for _, input := range f.inputs {
		in += input.total.rows + input.total.rejects
		if n := input.total.blanks; n > 0 {
			lines = append(lines, fmt.Sprintf("%s: skipped %s without any value", input.Path, counted(n, "row")))
		}
	}
	f.outputs.mu.Lock()
	for _, output := range f.outputs.list {
		out += output.rows
	}
	f.outputs.mu.Unlock()
	f.rejected.mu.Lock()
	for _, k := range f.rejected.kinds {
		rejected += k.rows
		lines = append(lines, k.String())
	}
	f.rejected.mu.Unlock()
	if rejected > 0 {
		lines = append(lines, "list them with --out freshet.rejected=FILE")
	}
	total := fmt.Sprintf("%s in, %s out, %s rejected in %.2f s", counted(in, "row"), humanize.Comma(out), humanize.Comma(rejected), elapsed.Seconds())
	if in > 0 && elapsed > 0 {
		total += fmt.Sprintf(" (%s rows/s)", humanize.Comma(int64(float64(in)/elapsed.Seconds())))
	}
	return strings.Join(append(append(lines, f.waiting()...), total), "\n")
}

func (k rejection) String() string {
	text := fmt.Sprintf("%s: rejected %s as %s", cmp.Or(k.query, k.stream), counted(k.rows, "row"), k.reason)
	if k.query != "" && k.stream != "" {
		text = fmt.Sprintf("%s: rejected %s of %s as %s", k.query, counted(k.rows, "row"), k.stream, k.reason)
	}
	if k.query != "" && k.detail != "" { // unreadable rows have had their warnings
		text += "; the first: " + k.detail
	}
	return text
}

// waiting names the queries that hold rows which no flush releases.
func (f *Feed) waiting() (lines []string) {
	for _, s := range f.host.Operators() {
		if s.Waiting > 0 && s.Node.Query != nil {
			lines = append(lines, fmt.Sprintf("%s: %s still waiting for %s", s.Node.Query.Name, counted(int64(s.Waiting), "row"), cmp.Or(s.WaitingFor, "the clock")))
		} else if s.HasTimer && s.Node.Query != nil && !f.replays() && !f.config.Live {
			lines = append(lines, fmt.Sprintf("%s: %s waits for the clock, which stands still; --replay COLUMN moves it", s.Node.Query.Name, s.Node.Name))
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
