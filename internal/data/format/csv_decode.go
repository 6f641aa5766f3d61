package format

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// pieceBytes of text, their index and their values fit the first-level cache.
const pieceBytes = 12 << 10

// pieceEnd returns the end of the lines from a place on that fit a piece.
func pieceEnd(data []byte, at int) int {
	return at + bytes.LastIndexByte(data[at:min(at+pieceBytes, len(data))], '\n') + 1
}

// csvLayout is what the options and the head of a CSV or Text input say of its rows.
type csvLayout struct {
	dialect
	spelling
	schema    column.Schema
	options   *Options
	fields    int   // in a row
	fieldOf   []int // by column
	allQuoted bool  // even numbers are, so quotes say nothing of a value
}

func (l *csvLayout) newCutter() cutter {
	if l.isText() {
		return &lineCutter{}
	}
	return &quoteCutter{dialect: &l.dialect}
}

func (l *csvLayout) newDecoder() chunkDecoder {
	return &csvDecoder{csvLayout: l, arenas: make([]column.Arena, len(l.schema))}
}

// csvDecoder works a piece at a time in two passes: it finds the bounds of all
// fields, then reads column after column. A field that no column wants is never
// looked at again.
type csvDecoder struct {
	*csvLayout
	data  padded
	block *Block
	piece piece

	arenas  []column.Arena // by column, so that a kept key pins only other keys
	cells   cells
	dropped []bool // by row of the piece; empty if none is
	scratch []byte
}

// piece is some indexed rows.
type piece struct {
	bounds []uint32 // the place before the first field, then the end of each field
	stride int      // entries from one row to the next
	rows   int
	lines  []int64 // the line of each row; empty if they follow one another
	line   int64   // the lines before the piece
	crlf   bool    // the bounds of each last field include a carriage return
	simple bool    // no quote holds a quote, a separator or a newline
	clean  bool    // bare fields are valid strings as they stand
}

func (d *csvDecoder) decode(data padded, into *Block) {
	d.data, d.block = data, into
	for at := 0; at < len(data); {
		rejected := len(into.Rejects)
		d.piece.line, d.piece.lines = into.End.Line, d.piece.lines[:0]
		end := pieceEnd(data, at)
		if end == at || !d.indexRegular(at, end) {
			end = d.indexAny(at, max(end, at+1))
		}
		d.readColumns(rejected)
		at = end
	}
}

// indexRegular indexes data[from:to] at once, if every line of it is one full row.
func (d *csvDecoder) indexRegular(from, to int) bool {
	p, data := &d.piece, d.data
	if d.spaced || d.fields == 1 { // where a blank line or an end mark looks like a row
		return false
	}
	p.bounds = slices.Grow(p.bounds[:0], 1+pieceBytes+indexSlack)[:1+pieceBytes+indexSlack]
	p.bounds[0] = uint32(from - 1)
	m := index(data, from, to, p.bounds[1:], d.separator, cmp.Or(d.quote, d.escape))
	if m.ends != m.newlines*d.fields {
		return false
	}
	bounds, fields, returns := p.bounds[:1+m.ends], d.fields, 0
	for i := fields; i < len(bounds); i += fields {
		end := data.start().plus(int(bounds[i]))
		if end.byte() != '\n' {
			return false
		}
		if end.plus(-1).byte() == '\r' {
			returns++
		}
	}
	p.bounds, p.stride, p.rows, p.crlf = bounds, fields, m.newlines, returns > 0
	if p.crlf && returns < p.rows || m.special && !d.quotesAreSimple(data[from:to]) {
		return false
	}
	p.simple, p.clean = true, !m.wide || utf8.Valid(data[from:to])
	d.block.End.Line += int64(p.rows)
	return true
}

// quotesAreSimple reports whether all quotes of the piece are the first and last bytes of fields.
func (d *csvDecoder) quotesAreSimple(text []byte) bool {
	if d.isText() || d.escape != d.quote {
		return false
	}
	quotes, data := 0, d.data
	for i, end := range d.piece.bounds[1:] {
		if start := d.piece.bounds[i] + 1; data[start] == d.quote {
			if data[end] == '\n' && d.piece.crlf {
				end--
			}
			if end-start < 2 || data[end-1] != d.quote {
				return false
			}
			quotes += 2
		}
	}
	return quotes == bytes.Count(text, []byte{d.quote})
}

// indexAny indexes records one by one from a place until it has passed another,
// and returns where it stopped.
func (d *csvDecoder) indexAny(from, to int) int {
	p := &d.piece
	p.bounds, p.stride, p.crlf, p.simple = p.bounds[:0], d.fields+1, false, false
	at := from
	for at < to {
		row := len(p.bounds)
		bounds, next, err := d.split(d.data, at, append(p.bounds, uint32(at-1)))
		record, line := d.data[at:next], d.block.End.Line+1
		if p.bounds = bounds[:row]; err == nil {
			err = d.checkWidth(bounds[row:])
		}
		switch {
		case d.exact && string(bytes.TrimRight(record, "\r\n")) == `\.`:
		case !d.exact && d.isBlank(record):
			d.block.Blanks++
		case err != nil:
			d.block.Rejects = append(d.block.Rejects, Reject{Line: line, Row: len(p.lines), Cause: err, Text: excerpt(record)})
		default:
			p.bounds, p.lines = bounds[:row+p.stride], append(p.lines, line)
		}
		d.block.End.Line += int64(bytes.Count(record, []byte{'\n'}))
		at = next
	}
	text := d.data[from:at]
	p.rows = len(p.lines)
	p.clean = !d.spaced && utf8.Valid(text) && (!d.isText() || bytes.IndexByte(text, d.escape) < 0)
	return at
}

// checkWidth lets a row have empty fields past its last, as spreadsheets write them.
func (d *csvDecoder) checkWidth(bounds []uint32) error {
	found := len(bounds) - 1
	if found == d.fields || found > d.fields && !d.exact && int(bounds[found]-bounds[d.fields]) == found-d.fields {
		return nil
	}
	return fmt.Errorf("expected %d fields, found %d", d.fields, found)
}

func (d *dialect) isBlank(record []byte) bool {
	for _, c := range record {
		if c != d.separator && c != ' ' && c != '\t' && c != '\r' && c != '\n' && c != endOfFile {
			return false
		}
	}
	return true
}

// endOfFile is the Ctrl-Z with which some Windows programs end a text.
const endOfFile = 0x1a

// readColumns appends the piece's rows to the block. The block's rejects from a
// given one on are the piece's.
func (d *csvDecoder) readColumns(rejected int) {
	p, b := &d.piece, d.block
	first := b.Rows.Len()
	d.dropped = d.dropped[:0]
	for col := 0; col < len(d.schema) && p.rows > 0; col++ {
		c := &d.cells
		c.data, c.bounds, c.stride, c.short = d.data, p.bounds[d.fieldOf[col]:], p.stride, 1
		c.prepare(p.rows)
		if p.crlf && d.fieldOf[col] == d.fields-1 {
			c.short++
		}
		d.readCommon(col, c)
		for _, row := range c.odd {
			d.readCell(col, int(row), first, c.text(int(row)))
		}
	}
	if len(d.dropped) > 0 || len(b.Rejects) > rejected {
		b.dropRows(first, d.dropped, b.Rejects[rejected:])
	}
}

// readCommon extends a column by the piece's rows, and fills the cells that are spelled as most are.
func (d *csvDecoder) readCommon(col int, c *cells) {
	v, p := &d.block.Rows.Cols[col], &d.piece
	if v.Type.InTexts() {
		out := column.Extend(&v.Texts, p.rows)
		if v.Type == column.String && p.clean && !marked(d.options.ForceNull, col) {
			c.strings(out, &d.arenas[col], d.nullLength(), d.quote, p.simple)
		} else {
			c.leaveAll(0, p.rows)
		}
		return
	}
	nullIsANumber := d.null != "" && strings.Trim(d.null, "0123456789-.,") == ""
	switch {
	case v.Type == column.Timestamp && (d.null == "" || !isDigit(d.null[0])):
		c.timestamps(column.Extend(&v.Words, p.rows), &d.spelling)
	case nullIsANumber || !c.numbers(v, p.rows, d.point()):
		column.Extend(&v.Words, p.rows)
		c.leaveAll(0, p.rows)
	}
}

// readCell reads a field of any spelling into a row of the piece, which starts at the block's row first.
func (d *csvDecoder) readCell(col, row, first int, field []byte) {
	if marked(d.dropped, row) {
		return
	}
	v := &d.block.Rows.Cols[col]
	text, quoted := d.content(field, &d.scratch)
	if len(field) == 0 && col == 0 && !d.exact && d.isBlank(d.record(row)) {
		*column.At(&d.dropped, row) = true
		d.block.Blanks++
		return
	}
	if d.isNull(col, text, quoted) {
		v.Set(first+row, column.NullOf(v.Type))
		return
	}
	value, err := d.parseBytes(v.Type, text, &d.arenas[col])
	if err == nil {
		v.Set(first+row, value)
		return
	}
	*column.At(&d.dropped, row) = true
	line := d.piece.line + int64(row) + 1
	if len(d.piece.lines) > 0 {
		line = d.piece.lines[row]
	}
	d.block.Rejects = append(d.block.Rejects,
		Reject{Line: line, Row: row, Column: d.schema[col].Name, Cause: err, Text: excerpt(d.record(row))})
}

// nullLength is that of a field which may be null without being empty.
func (l *csvLayout) nullLength() int {
	if l.allQuoted {
		return len(l.null) + len(`""`)
	}
	return len(l.null)
}

func (d *csvDecoder) isNull(col int, text []byte, quoted bool) bool {
	if quoted && !d.allQuoted && !marked(d.options.ForceNull, col) || marked(d.options.ForceNotNull, col) {
		return false
	}
	return string(text) == d.null || len(text) == 0 && d.options.Null == nil && !d.isText()
}

func (d *csvDecoder) record(row int) []byte {
	bounds := d.piece.bounds[row*d.piece.stride:]
	return d.data[bounds[0]+1 : bounds[d.fields]]
}
