// Package codec turns bytes into batches and batches into bytes, in any of the formats,
// plain or compressed.
//
// A [Decoder] and an [Encoder] work on payloads in the caller's goroutine. A
// [Reader] and a [Writer] work on whole files and pipes, on all cores and in
// order. The rows never depend on the number of cores.
package codec

import (
	"bytes"
	"runtime"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/csv"
	"github.com/freshet-sql/freshet/internal/data/format/internal/input"
	"github.com/freshet-sql/freshet/internal/data/format/json"
	"github.com/freshet-sql/freshet/internal/data/format/lines"
)

// maxWorkers is more than one engine can keep busy.
const maxWorkers = 8

func workers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

// Encoder writes rows as text. Several goroutines may use one.
type Encoder interface {
	// AppendHeader appends the line of names, if the format and the options have one.
	AppendHeader(dst []byte) []byte
	// Append appends the rows [from, to) of a batch, each with its newline.
	Append(dst []byte, b *column.Batch, from, to int) []byte
}

// NewEncoder returns an encoder to CSV, Text or JSON. In both kinds of JSON a row is an object on a line of its own.
func NewEncoder(schema column.Schema, o format.Options) Encoder {
	if o.Format.IsJSON() {
		return json.NewEncoder(schema)
	}
	return csv.NewEncoder(schema, o)
}

// textFormat returns the format of a text input: the stated one, or else what its head shows.
// With a single column, [1,2] is a value of CSV and not a row of JSON.
func textFormat(head []byte, hasOneColumn bool, o *format.Options) format.Format {
	switch {
	case o.Format != format.Detect:
		return o.Format
	case o.LinePattern != nil:
		return format.Lines
	case !o.Exact && json.Resembles(head, !hasOneColumn && o.Separator == 0):
		return format.JSON
	}
	return format.CSV
}

// sniff returns the layout of a text input, and where in the head its rows start.
func sniff(head input.Head, schema column.Schema, o *format.Options) (input.Layout, int, error) {
	if len(bytes.TrimSpace(head.Text)) == 0 && !head.Final && !o.Exact {
		return nil, 0, input.ErrShortHead
	}
	kind := textFormat(head.Text, len(schema) == 1, o)
	if kind.IsJSON() {
		return json.Sniff(head, schema, o)
	}
	head.Text = input.WholeLines(head.Text)
	switch {
	case len(head.Text) == 0 && !head.Final:
		return nil, 0, input.ErrShortHead
	case kind == format.Lines:
		return lines.Sniff(head, schema, o)
	}
	return csv.Sniff(head, schema, o)
}
