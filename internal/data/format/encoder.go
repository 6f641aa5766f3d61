package format

import (
	"bytes"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// Encoder writes rows as CSV, Text or JSON. Several goroutines may use one.
type Encoder struct {
	dialect
	schema   column.Schema
	options  Options
	ends     []byte   // what follows each part of a row
	keys     []string // in JSON, what comes before each colon
	keyBytes int
	unsafe   [256]bool // bytes that cannot stand in a bare field
	// bareNumbers says that no number can be mistaken for syntax or for null.
	bareNumbers bool
}

// NewEncoder returns an encoder to any format but Parquet. In both kinds of
// JSON a row is an object on a line of its own.
func NewEncoder(schema column.Schema, o Options) *Encoder {
	if o.Decimal == ',' && o.Separator == 0 && o.Format != Text {
		o.Separator = ';'
	}
	e := &Encoder{dialect: newDialect(&o), schema: schema, options: o}
	for _, c := range []byte{e.separator, e.quote, e.escape, '\n', '\r'} {
		e.unsafe[c] = c != 0
	}
	if e.isText() {
		for _, c := range []byte(controls) {
			e.unsafe[c] = true
		}
	}
	const inNumbers = "0123456789+-.eNaInfity"
	e.bareNumbers = !e.hasUnsafe(inNumbers) && (e.null == "" || strings.Trim(e.null, inNumbers) != "") &&
		len(o.ForceQuote) == 0 && o.Decimal != ','
	if o.Format == JSON || o.Format == JSONLines {
		e.prepareJSON()
	} else if e.ends = bytes.Repeat([]byte{e.separator}, len(schema)); len(schema) > 0 {
		e.ends[len(schema)-1] = '\n'
	}
	return e
}

// prepareJSON makes the parts of a row a key and a value for each column, and an empty one before the newline.
func (e *Encoder) prepareJSON() {
	opening := "{"
	for _, f := range e.schema {
		key := string(column.AppendJSONString([]byte(opening), f.Name))
		e.keys, e.ends, e.keyBytes, opening = append(e.keys, key), append(e.ends, ':', ','), e.keyBytes+len(key), ""
	}
	e.ends = append(e.ends[:max(len(e.ends)-1, 0)], '}', '\n')
	e.bareNumbers, e.null = true, "null"
}

// AppendHeader appends the line of names, if the format and the options have one.
func (e *Encoder) AppendHeader(dst []byte) []byte {
	if e.keys != nil {
		return dst
	}
	if e.options.Spreadsheet {
		dst = append(dst, byteOrderMark...)
	}
	if e.options.Header == NoHeader || e.options.Header == AutoHeader && e.options.Exact {
		return dst
	}
	for col, f := range e.schema {
		if col > 0 {
			dst = append(dst, e.separator)
		}
		dst = e.appendString(dst, f.Name, false)
	}
	return append(dst, '\n')
}

// Append appends the rows [from, to) of a batch, each with its newline.
func (e *Encoder) Append(dst []byte, b *column.Batch, from, to int) []byte {
	if len(b.Cols) == 0 {
		return append(dst, strings.Repeat("\n", to-from)...)
	}
	t := takeTile()
	defer t.giveBack()
	for step := max(tileCells/len(e.ends)&^3, 4); from < to; from += step {
		t.reset(min(step, to-from), len(e.ends))
		for col := range b.Cols {
			v, part := b.Cols[col].Slice(from, from+t.rows), col
			if e.keys != nil {
				t.repeat(2*col, e.keys[col])
				part = 2*col + 1
			}
			e.writeColumn(t, t.part(part), &v, marked(e.options.ForceQuote, col))
		}
		if e.keys != nil {
			t.repeat(len(e.ends)-1, "")
		}
		dst = t.join(dst, e.ends, e.keyBytes)
	}
	return dst
}

func (e *Encoder) writeColumn(t *tile, spans []span, v *column.Vector, force bool) {
	number := e.bareNumbers && (v.Type.IsInteger() || v.Type == column.Double)
	bareString := v.Type == column.String && e.keys == nil && !force && !e.options.Spreadsheet && len(e.schema) > 1
	t.prepare(t.rows)
	done := 0
	if number || bareString {
		done = t.writeVectors(v, spans, &e.dialect)
	}
	t.leaveAll(done, t.rows)
	for _, row := range t.odd {
		start := len(t.text)
		switch row := int(row); {
		case v.IsNull(row):
			continue
		case e.keys != nil:
			t.text = v.Value(row).AppendJSON(t.text)
		case number && v.Type == column.Double:
			t.text = column.AppendDouble(t.text, column.WordFloat(v.Words[row]))
		case number:
			t.text = column.AppendInt(t.text, v.Words[row])
		case v.Type == column.String:
			t.text = e.appendString(t.text, v.Texts[row], force)
		default:
			t.text = e.appendValue(t.text, v.Value(row), force)
		}
		spans[row] = t.since(start)
	}
	for row, null := range v.Nulls {
		if null {
			t.text = append(t.text, e.null...)
			spans[row] = t.since(len(t.text) - len(e.null))
		}
	}
}

func (e *Encoder) appendString(dst []byte, text string, force bool) []byte {
	if e.options.Spreadsheet && text != "" && strings.IndexByte("=+-@\t\r", text[0]) >= 0 {
		text = "'" + text
	}
	if force || e.needsEscape(text) {
		return e.appendEscaped(dst, text)
	}
	return append(dst, text...)
}

func (e *Encoder) appendValue(dst []byte, value column.Value, force bool) []byte {
	start := len(dst)
	if value.Type == column.Bool && !e.options.Exact {
		dst = value.AppendJSON(dst) // other programs know true better than t
	} else {
		dst = value.AppendText(dst)
	}
	if value.Type.IsFloating() && e.options.Decimal == ',' {
		if at := bytes.IndexByte(dst[start:], '.'); at >= 0 {
			dst[start+at] = ','
		}
	}
	if text := column.Borrow(dst[start:]); force || e.needsEscape(text) {
		end := len(dst)
		dst = e.appendEscaped(dst, text)
		return append(dst[:start], dst[end:]...)
	}
	return dst
}

func (e *Encoder) hasUnsafe(text string) bool {
	for i := range len(text) {
		if e.unsafe[text[i]] {
			return true
		}
	}
	return false
}

func (e *Encoder) needsEscape(text string) bool {
	// Alone on its line, a space would make a blank row and \. the end of the data.
	return e.hasUnsafe(text) || text == e.null || len(e.schema) == 1 && (text == `\.` || strings.TrimSpace(text) == "")
}

func (e *Encoder) appendEscaped(dst []byte, text string) []byte {
	if e.isText() {
		for _, c := range []byte(text) {
			if e.unsafe[c] {
				if dst = append(dst, '\\'); strings.IndexByte(controls, c) >= 0 {
					c = controlLetters[strings.IndexByte(controls, c)]
				}
			}
			dst = append(dst, c)
		}
		return dst
	}
	dst = append(dst, e.quote)
	for i := range len(text) {
		if text[i] == e.quote || text[i] == e.escape {
			dst = append(dst, e.escape)
		}
		dst = append(dst, text[i])
	}
	return append(dst, e.quote)
}
