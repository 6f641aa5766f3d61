// Package format turns bytes into batches and batches into bytes: CSV,
// PostgreSQL's text format, JSON and Parquet, plain or compressed.
//
// A [Decoder] and an [Encoder] work on payloads in the caller's goroutine. A
// [Reader] and a [Writer] work on whole files and pipes, on all cores and in
// order. The rows never depend on the number of cores.
//
// A row that cannot be read becomes a [Reject], and the next one reads cleanly.
// A value that could mean two things is never guessed: its Reject names the
// option that settles it.
package format

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// The limits on input.
const (
	MaxRecordBytes = 4 << 20   // of a line, a quoted record or a JSON row
	MaxColumns     = 10_000    // of a file
	maxNesting     = 100       // of JSON objects and arrays
	maxTitleRows   = 100       // above a header
	maxWindowBytes = 128 << 20 // that a zstd frame may ask its reader to hold
)

// maxSpoolBytes bounds Parquet from a pipe, which is copied to a temporary file. A test lowers it.
var maxSpoolBytes int64 = 16 << 30

// maxWorkers is more than one engine can keep busy.
const maxWorkers = 8

func workers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

// Position is a place between two records, counted after decompression and in UTF-8.
type Position struct {
	Offset int64 // the bytes before it
	Line   int64 // the lines before it; in Parquet, the rows
}

// Block is what a piece of input held.
type Block struct {
	Rows    column.Batch
	Rejects []Reject // in the order of their lines
	Blanks  int      // rows without any value, which are skipped
	End     Position // where a Reader can resume after these rows
}

func newBlock(schema column.Schema) Block { return Block{Rows: *column.NewBatch(schema)} }

func (b *Block) reset() {
	b.Rows.Reset()
	clear(b.Rejects)
	b.Rejects, b.Blanks, b.End = b.Rejects[:0], 0, Position{}
}

// dropRows removes the marked ones of the rows from first on. It gives the rejects,
// whose Row counts those rows, their order and their places in the block.
func (b *Block) dropRows(first int, dropped []bool, rejects []Reject) {
	slices.SortFunc(rejects, func(a, b Reject) int { return cmp.Compare(a.Line, b.Line) })
	kept := first
	for row, end := first, b.Rows.Len(); row <= end; row++ {
		for ; len(rejects) > 0 && rejects[0].Row == row-first; rejects = rejects[1:] {
			rejects[0].Row = kept
		}
		if row == end || marked(dropped, row-first) {
			continue
		}
		for col := 0; kept != row && col < len(b.Rows.Cols); col++ {
			b.Rows.Cols[col].Set(kept, b.Rows.Cols[col].Value(row))
		}
		kept++
	}
	b.Rows.Truncate(kept)
}

// Reject is a record that could not be read.
type Reject struct {
	Line   int64  // where it starts, from 1
	Row    int    // how many rows of its block come before it
	Column string // empty if the fault is not in one value
	Cause  error
	Text   string // the start of the record, as valid UTF-8
}

// ErrAmbiguous is wrapped by the Cause for a value that needs an option to be read.
var ErrAmbiguous = errors.New("ambiguous")

var errTooLong = fmt.Errorf("the record is longer than %d MiB, or a quote is never closed", MaxRecordBytes>>20)

func (r *Reject) Error() string { return fmt.Sprintf("line %d: %s", r.Line, r.Detail()) }

func (r *Reject) Unwrap() error { return r.Cause }

// Detail returns the column and the cause, without the line.
func (r *Reject) Detail() string {
	if r.Column == "" {
		return r.Cause.Error()
	}
	return fmt.Sprintf("column %s: %v", r.Column, r.Cause)
}

func excerpt(record []byte) string {
	const kept = 1024
	text := string(record[:min(len(record), kept)])
	return strings.ToValidUTF8(strings.TrimRight(text, "\r\n"), "\uFFFD")
}
