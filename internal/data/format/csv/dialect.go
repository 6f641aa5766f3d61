package csv

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/internal/cells"
	"github.com/freshet-sql/freshet/internal/data/format/internal/input"
)

// dialect is the syntax of CSV, or of Text if it has no quote.
type dialect struct {
	separator, quote, escape byte
	null                     string
	spaced                   bool // spaces round a field are not part of it
	aligned                  bool // a run of spaces and tabs is one separator, and none at the ends of a line
}

func newDialect(o *format.Options) dialect {
	d := dialect{separator: cmp.Or(o.Separator, '\t'), escape: '\\', null: `\N`}
	if o.Format != format.Text {
		d = dialect{separator: cmp.Or(o.Separator, ','), quote: cmp.Or(o.Quote, '"')}
		d.escape = cmp.Or(o.Escape, d.quote)
	}
	d.aligned = o.Aligned
	if o.Null != nil {
		d.null = *o.Null
	}
	return d
}

func (d *dialect) isText() bool { return d.quote == 0 }

func (d *dialect) isSeparator(c byte) bool { return c == d.separator || c == '\t' && d.aligned }

// isPadding reports whether a byte round a field is no part of it.
func (d *dialect) isPadding(c byte) bool { return c == ' ' && d.hasPadding() || c == '\t' && d.aligned }

func (d *dialect) hasPadding() bool { return d.spaced || d.aligned }

// endOfFile is the Ctrl-Z with which some Windows programs end a text.
const endOfFile = 0x1a

func (d *dialect) isBlank(record []byte) bool {
	for _, c := range record {
		if c != d.separator && c != ' ' && c != '\t' && c != '\r' && c != '\n' && c != endOfFile {
			return false
		}
	}
	return true
}

var (
	errUnclosed   = errors.New("a quote is never closed")
	errAfterQuote = errors.New("text follows a closing quote; write a quote inside quotes twice")
)

// split appends to ends where each field of the record at data[at:] ends, and
// returns where the next record starts. The data ends in a newline.
func (d *dialect) split(data []byte, at int, ends []uint32) (_ []uint32, next int, err error) {
	for fields := 1; ; fields++ {
		end, err := d.fieldEnd(data, at)
		switch {
		case err != nil:
			return ends, end, err
		case data[end] != '\n':
			if fields <= format.MaxColumns {
				ends = append(ends, uint32(end))
			}
			at = end + 1
		case fields > format.MaxColumns:
			return ends, end + 1, input.ErrTooWide
		case end > at && data[end-1] == '\r':
			return append(ends, uint32(end-1)), end + 1, nil
		default:
			return append(ends, uint32(end)), end + 1, nil
		}
	}
}

// fieldEnd returns the place of the separator or newline after the field that starts at a place.
// After a faulty quote it returns the end of the line on which the quote opened, so that a line
// cut short costs one row.
func (d *dialect) fieldEnd(data []byte, at int) (int, error) {
	for d.isPadding(data[at]) {
		at++
	}
	if data[at] == d.quote && !d.isText() {
		end, err := d.closeQuote(data, at+1)
		if err != nil {
			nextLine := input.LineEnd(data, at)
			if end >= nextLine {
				err = errUnclosed // the quote that was found belongs to a later row
			}
			return nextLine, err
		}
		at = end
	}
	for ; !d.isSeparator(data[at]) && data[at] != '\n'; at++ {
		if d.isText() && data[at] == '\\' && data[at+1] != '\n' {
			at++
		}
	}
	if d.aligned {
		if rest := bytes.TrimLeft(data[at:], " \t\r"); rest[0] == '\n' {
			return len(data) - len(rest), nil
		}
	}
	return at, nil
}

// closeQuote scans from inside quotes to the end of the field. With errUnclosed
// it returns where to go on from when there is more data.
func (d *dialect) closeQuote(data []byte, at int) (int, error) {
	for ; at < len(data); at++ {
		c := data[at]
		if c != d.quote && c != d.escape {
			continue
		}
		if at+1 == len(data) {
			break
		}
		if c == d.escape && d.isEscapable(data[at+1]) {
			at++
			continue
		}
		if c != d.quote {
			continue
		}
		end := at + 1
		for end < len(data) && !d.isSeparator(data[end]) && (data[end] == '\r' || data[end] == ' ') {
			end++
		}
		if end == len(data) {
			break
		}
		if !d.isSeparator(data[end]) && data[end] != '\n' {
			return end, errAfterQuote
		}
		return end, nil
	}
	return at, errUnclosed
}

func (d *dialect) isEscapable(c byte) bool { return c == d.quote || c == d.escape }

// content returns what a field says, which may lie in scratch. A field of Text counts
// as quoted if it has an escape, since it then cannot be null.
func (d *dialect) content(field []byte, scratch *[]byte) (text []byte, quoted bool) {
	switch {
	case d.aligned:
		field = bytes.Trim(field, " \t")
	case d.spaced:
		field = bytes.Trim(field, " ")
	}
	quoted = !d.isText() && len(field) > 0 && field[0] == d.quote
	switch {
	case quoted:
		field = field[1:bytes.LastIndexByte(field, d.quote)]
	case !d.isText(), string(field) == d.null:
		return field, false
	}
	if bytes.IndexByte(field, d.escape) < 0 {
		return field, quoted
	}
	*scratch = d.unescape((*scratch)[:0], field)
	return *scratch, true
}

func (d *dialect) unescape(text, field []byte) []byte {
	for i := 0; i < len(field); i++ {
		c := field[i]
		switch {
		case c != d.escape || i+1 == len(field):
		case d.isText():
			var used int
			c, used = backslashed(field[i+1:])
			i += used
		case d.isEscapable(field[i+1]):
			i++
			c = field[i]
		}
		text = append(text, c)
	}
	return text
}

// The control characters that Text writes as a backslash and a letter.
const controls, controlLetters = "\b\f\n\r\t\v", "bfnrtv"

// backslashed returns the byte that an escape of Text stands for, and its length after the
// backslash. That is a letter, up to three octal digits, or x and up to two hexadecimal ones.
func backslashed(text []byte) (c byte, used int) {
	base, firstDigit := 8, 0
	switch letter := strings.IndexByte(controlLetters, text[0]); {
	case letter >= 0:
		return controls[letter], 1
	case text[0] == 'x':
		base, firstDigit = 16, 1
	case !cells.IsDigit(text[0]):
		return text[0], 1
	}
	for end := min(3, len(text)); end > firstDigit; end-- {
		if n, err := strconv.ParseUint(string(text[firstDigit:end]), base, 16); err == nil {
			return byte(n), end
		}
	}
	return text[0], 1
}
