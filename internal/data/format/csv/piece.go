package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/internal/cells"
	"github.com/freshet-sql/freshet/internal/data/format/internal/input"
)

// piece is the index of some rows that all have the right number of fields.
type piece struct {
	bounds []uint32 // for each row the place before its first field, then the end of each field
	stride int      // entries from one row to the next; rows that touch share an entry
	rows   int

	linesBefore int64
	lines       []int64 // the line of each row; empty if they follow one another

	crlf         bool // the bounds of each last field include a carriage return
	simpleQuotes bool // no quote holds a quote, a separator or a newline
	clean        bool // bare fields are valid strings as they stand
}

func (p *piece) lineOf(row int) int64 {
	if len(p.lines) > 0 {
		return p.lines[row]
	}
	return p.linesBefore + int64(row) + 1
}

// indexPiece indexes the next rows from a place on, and returns where they end.
func (d *decoder) indexPiece(from int) (end int) {
	d.piece.linesBefore = d.block.End.Line
	d.piece.lines = d.piece.lines[:0]
	end = cells.PieceEnd(d.data, from)
	// With one field, a blank line or an end mark would look like a row.
	if end > from && !d.hasPadding() && d.fields > 1 {
		if isRegular := d.indexRegular(from, end); isRegular {
			return end
		}
	}
	return d.indexAny(from, max(end, from+1))
}

// indexRegular indexes data[from:to] at once, if every line of it is one full row.
func (d *decoder) indexRegular(from, to int) bool {
	p, text := &d.piece, d.data[from:to]
	var counts cells.Counts
	p.bounds, counts = cells.Index(d.data, from, to, p.bounds, d.separator, cmp.Or(d.quote, d.escape))
	if counts.Ends != counts.Newlines*d.fields {
		return false
	}
	returns, ok := d.checkLineEnds()
	if !ok || returns != 0 && returns != counts.Newlines {
		return false
	}
	p.crlf = returns > 0
	if counts.HasSpecial && !d.quotesAreSimple(text) {
		return false
	}
	p.stride = d.fields
	p.rows = counts.Newlines
	p.simpleQuotes = true
	p.clean = !counts.NotASCII || utf8.Valid(text)
	d.block.End.Line += int64(p.rows)
	return true
}

// checkLineEnds reports whether each row's last bound is a newline, and counts the carriage returns before those.
func (d *decoder) checkLineEnds() (returns int, ok bool) {
	bounds, fields, data := d.piece.bounds, d.fields, d.data.Start()
	for i := fields; i < len(bounds); i += fields {
		end := data.Plus(int(bounds[i]))
		if end.Byte() != '\n' {
			return 0, false
		}
		if end.Plus(-1).Byte() == '\r' {
			returns++
		}
	}
	return returns, true
}

// quotesAreSimple reports whether all quotes of the piece are the first and last bytes of fields.
func (d *decoder) quotesAreSimple(text []byte) bool {
	if d.isText() || d.escape != d.quote {
		return false
	}
	quotes, data := 0, d.data
	for i, end := range d.piece.bounds[1:] {
		start := d.piece.bounds[i] + 1
		if data[start] != d.quote {
			continue
		}
		if data[end] == '\n' && d.piece.crlf {
			end--
		}
		if end-start < 2 || data[end-1] != d.quote {
			return false
		}
		quotes += 2
	}
	return quotes == bytes.Count(text, []byte{d.quote})
}

// indexAny indexes records one by one from a place until it has passed another,
// and returns where it stopped.
func (d *decoder) indexAny(from, to int) int {
	p := &d.piece
	p.bounds = p.bounds[:0]
	p.stride = d.fields + 1
	p.crlf = false
	p.simpleQuotes = false
	at := from
	for at < to {
		at = d.indexRecord(at)
	}
	text := d.data[from:at]
	hasEscapes := d.isText() && bytes.IndexByte(text, d.escape) >= 0
	p.rows = len(p.lines)
	p.clean = !d.hasPadding() && !hasEscapes && utf8.Valid(text)
	return at
}

// indexRecord adds the record at a place to the piece, unless it is blank or faulty, and returns its end.
func (d *decoder) indexRecord(at int) (next int) {
	p, b := &d.piece, d.block
	before := len(p.bounds)
	bounds, next, err := d.split(d.data, at, append(p.bounds, uint32(at-1)))
	p.bounds = bounds[:before]
	if err == nil {
		err = d.checkWidth(bounds[before:])
	}
	record, line := d.data[at:next], b.End.Line+1
	switch {
	case d.options.Exact && string(bytes.TrimRight(record, "\r\n")) == `\.`:
	case !d.options.Exact && d.isBlank(record):
		b.Blanks++
	case err != nil:
		b.Rejects = append(b.Rejects, format.Reject{Line: line, Row: len(p.lines), Cause: err, Text: input.Excerpt(record)})
	default:
		p.bounds = bounds[:before+p.stride]
		p.lines = append(p.lines, line)
	}
	b.End.Line += input.CountLines(record)
	return next
}

// checkWidth lets a row have empty fields past its last, as spreadsheets write them.
func (d *decoder) checkWidth(bounds []uint32) error {
	found := len(bounds) - 1
	extraAreEmpty := found > d.fields && int(bounds[found]-bounds[d.fields]) == found-d.fields
	if found == d.fields || extraAreEmpty && !d.options.Exact {
		return nil
	}
	return fmt.Errorf("expected %d fields, found %d", d.fields, found)
}
