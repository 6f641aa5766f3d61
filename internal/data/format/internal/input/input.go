// Package input has what the readers of all formats share: how text is cut into records,
// how names match columns, how values are spelled, and how their types are inferred.
package input

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/internal/cells"
)

// The causes of rejects that any format may have.
var (
	ErrTooLong = fmt.Errorf("the record is longer than %d MiB, or a quote is never closed", format.MaxRecordBytes>>20)
	ErrTooWide = fmt.Errorf("the row has more than %d fields", format.MaxColumns)
	ErrNotUTF8 = errors.New("the text is not UTF-8; name the file's encoding, as in the option encoding=latin1")
)

// Head is the start of a text input, from which its Layout is learnt.
type Head struct {
	Text []byte
	// Final says that no more text can be had. Then Text ends in a newline.
	Final bool
	// IsMessage says that Text is one of many payloads, which one Decoder may read in turn.
	IsMessage bool
}

// ErrShortHead asks for a longer Head.
var ErrShortHead = errors.New("the head of the input is too short to tell its layout")

// SampleBytes is how much of an input its conventions are learnt from.
const SampleBytes = 32 << 10

// Sample returns the whole lines that lie in the first SampleBytes of some rows.
func Sample(rows []byte) []byte { return WholeLines(rows[:min(len(rows), SampleBytes)]) }

// Layout is what the options and the head of a text input say of its rows. Its
// decoders may run side by side.
type Layout interface {
	NewCutter() Cutter
	NewDecoder() Decoder
}

// Decoder reads the whole records that its layout's Cutter found. It appends them to a
// block, and counts their lines on from the block's End.Line.
type Decoder interface {
	Decode(data cells.Padded, into *format.Block)
}

// Cutter finds where records end in data that starts with one.
type Cutter interface {
	// Cut returns the length of the whole records. Until a Restart, each call's
	// data extends that of the last.
	Cut(data []byte) int
	Restart()
	// GiveUp returns a place on the last line of a record that is too long, or an
	// error if the records after it cannot be found.
	GiveUp() (int, error)
	// Finish returns an error if the input may not end after the last record.
	Finish() error
}

// NewLineCutter returns the Cutter for a record on each line.
func NewLineCutter() Cutter { return &lineCutter{} }

type lineCutter struct{ scanned int }

func (c *lineCutter) Cut(data []byte) int {
	from := c.scanned
	c.scanned = len(data)
	if n := bytes.LastIndexByte(data[from:], '\n'); n >= 0 {
		return from + n + 1
	}
	return 0
}

func (c *lineCutter) Restart()             { c.scanned = 0 }
func (c *lineCutter) GiveUp() (int, error) { return c.scanned, nil }
func (c *lineCutter) Finish() error        { return nil }

// LineEnd returns the place after the next newline, or 0 if there is none.
func LineEnd(data []byte, at int) int {
	if n := bytes.IndexByte(data[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return 0
}

// WholeLines drops what follows the last newline.
func WholeLines(data []byte) []byte { return data[:bytes.LastIndexByte(data, '\n')+1] }

// EndLine appends a newline to a last line that lacks one.
func EndLine(data []byte) []byte {
	if len(data) > 0 && data[len(data)-1] != '\n' {
		return append(data, '\n')
	}
	return data
}

// CountLines counts newlines.
func CountLines(data []byte) int64 { return int64(bytes.Count(data, []byte{'\n'})) }

// Excerpt returns the start of a record, as the Text of a reject.
func Excerpt(record []byte) string {
	const kept = 1024
	text := string(record[:min(len(record), kept)])
	return strings.ToValidUTF8(strings.TrimRight(text, "\r\n"), "\uFFFD")
}
