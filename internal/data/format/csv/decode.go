package csv

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/internal/cells"
	"github.com/freshet-sql/freshet/internal/data/format/internal/input"
)

// decoder works a piece at a time in two passes: it finds the bounds of all
// fields, then reads column after column. A field that no column wants is never
// looked at again.
type decoder struct {
	*layout
	spellings input.Spellings
	arenas    []column.Arena // by column, so that a kept key pins only other keys
	firstRead int            // the first column that the file has

	// Valid during Decode.
	data  cells.Padded
	block *format.Block
	piece piece

	cells   cells.Column
	dropped format.Marks // rows of the piece
	scratch []byte
}

func (l *layout) NewDecoder() input.Decoder {
	return &decoder{
		layout:    l,
		spellings: input.NewSpellings(l.schema, l.options, l.evidence),
		arenas:    make([]column.Arena, len(l.schema)),
		firstRead: slices.IndexFunc(l.fieldOf, func(field int) bool { return field != input.NoField }),
	}
}

func (d *decoder) Decode(data cells.Padded, into *format.Block) {
	d.data = data
	d.block = into
	for at := 0; at < len(data); {
		earlierRejects := len(into.Rejects)
		at = d.indexPiece(at)
		d.readPiece(earlierRejects)
	}
	d.spellings.Warn(into)
}

// readPiece appends the piece's rows to the block, less those that cannot be read.
func (d *decoder) readPiece(earlierRejects int) {
	b := d.block
	first := b.Rows.Len()
	d.dropped = d.dropped[:0]
	if d.piece.rows > 0 {
		for col := range d.schema {
			d.readColumn(col, first)
		}
	}
	if len(d.dropped) > 0 || len(b.Rejects) > earlierRejects {
		b.DropRows(first, d.dropped, b.Rejects[earlierRejects:])
	}
}

// readColumn extends a column of the block by the piece, whose rows start at first.
func (d *decoder) readColumn(col, first int) {
	p, field := &d.piece, d.fieldOf[col]
	if field == input.NoField {
		d.block.Rows.Cols[col].Repeat(column.NullOf(d.schema[col].Type), p.rows)
		return
	}
	d.cells.Reset(d.data, p.bounds[field:], p.stride, p.rows, p.crlf && field == d.fields-1)
	d.readCommonCells(col)
	for _, row := range d.cells.Left() {
		d.readCell(col, int(row), first)
	}
}

// readCommonCells extends a column by the piece's rows, and fills the cells that are spelled as most are.
func (d *decoder) readCommonCells(col int) {
	v, p, c := &d.block.Rows.Cols[col], &d.piece, &d.cells
	nullMayBeTime := d.null != "" && cells.IsDigit(d.null[0])
	nullMayBeNumber := d.null != "" && strings.Trim(d.null, "0123456789-.,") == ""
	switch {
	case v.Type == column.String && p.clean && !d.options.ForceNull.Has(col):
		c.ReadStrings(column.Extend(&v.Texts, p.rows), &d.arenas[col], d.nullLength(), d.quote, p.simpleQuotes)
	case v.Type.InMicros() == column.Timestamp && !nullMayBeTime:
		d.spellings[col].ReadTimestamps(c, v.Type, column.Extend(&v.Words, p.rows))
	case cells.ReadsNumbers(v.Type) && !nullMayBeNumber:
		c.ReadNumbers(v, p.rows, d.spellings[col].Point())
	case v.Type.InTexts():
		column.Extend(&v.Texts, p.rows)
		c.LeaveAll(0, p.rows)
	default:
		column.Extend(&v.Words, p.rows)
		c.LeaveAll(0, p.rows)
	}
}

// readCell reads a field of any spelling into a row of the piece, or drops the row.
func (d *decoder) readCell(col, row, first int) {
	if d.dropped.Has(row) {
		return
	}
	field := d.cells.Text(row)
	// A row of nothing but separators has the right number of fields, so only here does it show.
	if len(field) == 0 && col == d.firstRead && !d.options.Exact && d.isBlank(d.record(row)) {
		d.dropped.Add(row)
		d.block.Blanks++
		return
	}
	v := &d.block.Rows.Cols[col]
	text, quoted := d.content(field, &d.scratch)
	if d.isNull(col, text, quoted) {
		v.Set(first+row, column.NullOf(v.Type))
		return
	}
	value, err := d.spellings[col].ParseBytes(v.Type, text, &d.arenas[col])
	if err == nil {
		v.Set(first+row, value)
		return
	}
	d.dropped.Add(row)
	d.block.Rejects = append(d.block.Rejects, format.Reject{
		Line: d.piece.lineOf(row), Row: row, Column: d.schema[col].Name, Cause: err, Text: input.Excerpt(d.record(row)),
	})
}

// nullLength is that of a field which may be null without being empty.
func (l *layout) nullLength() int {
	if l.allQuoted {
		return len(l.null) + len(`""`)
	}
	return len(l.null)
}

func (l *layout) isNull(col int, text []byte, quoted bool) bool {
	quotesMakeText := quoted && !l.allQuoted && !l.options.ForceNull.Has(col)
	if quotesMakeText || l.options.ForceNotNull.Has(col) {
		return false
	}
	return string(text) == l.null || len(text) == 0 && l.options.Null == nil && !l.isText()
}

func (d *decoder) record(row int) []byte {
	bounds := d.piece.bounds[row*d.piece.stride:]
	return d.data[bounds[0]+1 : bounds[d.fields]]
}
