package format

import (
	"bytes"
	"strings"

	"github.com/freshet-sql/freshet/internal/column"
)

// Encoder writes rows as CSV, Text or JSON. Several goroutines may use one.
type Encoder struct {
	dialect
	schema  column.Schema
	options Options
	keys    []string  // in JSON, what comes before each value
	unsafe  [256]bool // bytes that cannot stand in a bare field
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
		opening := "{"
		for _, f := range schema {
			e.keys, opening = append(e.keys, string(column.AppendJSONString([]byte(opening), f.Name))+":"), ","
		}
	}
	return e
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
	switch {
	case len(b.Cols) == 0:
		return append(dst, strings.Repeat("\n", to-from)...)
	case e.keys != nil:
		return e.appendObjects(dst, b, from, to)
	}
	for row := from; row < to; row++ {
		for col := range b.Cols {
			switch v := &b.Cols[col]; {
			case v.IsNull(row):
				dst = append(dst, e.null...)
			case v.Type == column.Double && e.bareNumbers:
				dst = column.AppendDouble(dst, column.WordFloat(v.Words[row]))
			case v.Type.IsInteger() && e.bareNumbers:
				dst = column.AppendInt(dst, v.Words[row])
			case v.Type == column.String:
				dst = e.appendString(dst, v.Texts[row], marked(e.options.ForceQuote, col))
			default:
				dst = e.appendValue(dst, v.Value(row), marked(e.options.ForceQuote, col))
			}
			dst = append(dst, e.separator)
		}
		dst[len(dst)-1] = '\n'
	}
	return dst
}

func (e *Encoder) appendObjects(dst []byte, b *column.Batch, from, to int) []byte {
	for row := from; row < to; row++ {
		for col, key := range e.keys {
			dst = b.Cols[col].Value(row).AppendJSON(append(dst, key...))
		}
		dst = append(dst, '}', '\n')
	}
	return dst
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
