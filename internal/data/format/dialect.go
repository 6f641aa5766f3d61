package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
)

// dialect is the syntax of CSV, or of Text if it has no quote.
type dialect struct {
	separator, quote, escape byte
	null                     string
	spaced                   bool // spaces round a field are not part of it
}

func newDialect(o *Options) dialect {
	d := dialect{separator: cmp.Or(o.Separator, '\t'), escape: '\\', null: `\N`}
	if o.Format != Text {
		d = dialect{separator: cmp.Or(o.Separator, ','), quote: cmp.Or(o.Quote, '"')}
		d.escape = cmp.Or(o.Escape, d.quote)
	}
	if o.Null != nil {
		d.null = *o.Null
	}
	return d
}

func (d *dialect) isText() bool { return d.quote == 0 }

var (
	errUnclosed   = errors.New("a quote is never closed")
	errAfterQuote = errors.New("text follows a closing quote; write a quote inside quotes twice")
	errTooWide    = fmt.Errorf("the row has more than %d fields", MaxColumns)
)

// split appends to ends where each field of the record at data[at:] ends, and
// returns where the next record starts. The data ends in a newline.
//
// After a faulty quote the next record starts on the line after the one where
// the quote opened, so that a line cut short costs one row.
func (d *dialect) split(data []byte, at int, ends []uint32) (_ []uint32, next int, err error) {
	for fields := 1; ; at, fields = at+1, fields+1 {
		start := at
		for d.spaced && data[at] == ' ' {
			at++
		}
		if data[at] == d.quote && !d.isText() {
			open := at
			if at, err = d.closeQuote(data, at+1); err != nil {
				if next = lineEnd(data, open); at >= next {
					err = errUnclosed // the quote that was found belongs to a later row
				}
				return ends, next, err
			}
		}
		for ; data[at] != d.separator && data[at] != '\n'; at++ {
			if d.isText() && data[at] == '\\' && data[at+1] != '\n' {
				at++
			}
		}
		switch {
		case data[at] != '\n':
			if fields <= MaxColumns {
				ends = append(ends, uint32(at))
			}
		case fields > MaxColumns:
			return ends, at + 1, errTooWide
		case at > start && data[at-1] == '\r':
			return append(ends, uint32(at-1)), at + 1, nil
		default:
			return append(ends, uint32(at)), at + 1, nil
		}
	}
}

// lineEnd returns the place after the next newline, or 0 if there is none.
func lineEnd(data []byte, at int) int {
	if n := bytes.IndexByte(data[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return 0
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
		if c == d.escape && (data[at+1] == d.quote || data[at+1] == d.escape) {
			at++
			continue
		}
		if c != d.quote {
			continue
		}
		end := at + 1
		for end < len(data) && data[end] != d.separator && (data[end] == '\r' || data[end] == ' ') {
			end++
		}
		if end == len(data) {
			break
		}
		if data[end] != d.separator && data[end] != '\n' {
			return end, errAfterQuote
		}
		return end, nil
	}
	return at, errUnclosed
}

// content returns what a field says, which may lie in scratch.
func (d *dialect) content(field []byte, scratch *[]byte) (text []byte, quoted bool) {
	if d.spaced {
		field = bytes.Trim(field, " ")
	}
	if !d.isText() {
		if quoted = len(field) > 0 && field[0] == d.quote; !quoted {
			return field, false
		}
		field = field[1:bytes.LastIndexByte(field, d.quote)]
	} else if string(field) == d.null {
		return field, false
	}
	if bytes.IndexByte(field, d.escape) < 0 {
		return field, quoted
	}
	text = (*scratch)[:0]
	for i := 0; i < len(field); i++ {
		c := field[i]
		switch {
		case c != d.escape || i+1 == len(field):
		case d.isText():
			var used int
			c, used = backslashed(field[i+1:])
			i += used
		case field[i+1] == d.quote || field[i+1] == d.escape:
			i++
			c = field[i]
		}
		text = append(text, c)
	}
	*scratch = text
	return text, true
}

const controls, controlLetters = "\b\f\n\r\t\v", "bfnrtv"

// backslashed returns the byte that an escape of Text stands for, and its length after the backslash.
func backslashed(text []byte) (c byte, used int) {
	if i := bytes.IndexByte([]byte(controlLetters), text[0]); i >= 0 {
		return controls[i], 1
	}
	base, from := 8, 0
	if text[0] == 'x' {
		base, from = 16, 1
	}
	for end := min(3, len(text)); end > from && (from == 1 || isDigit(text[0])); end-- {
		if n, err := strconv.ParseUint(string(text[from:end]), base, 16); err == nil {
			return byte(n), end
		}
	}
	return text[0], 1
}

// quoteCutter finds the ends of records among quotes, by the rules of split.
type quoteCutter struct {
	*dialect
	at   int // the data before it has been scanned
	open int // where the text in an open quote starts, or 0
}

func (c *quoteCutter) cut(data []byte) (whole int) {
	for {
		if c.open > 0 {
			end, err := c.closeQuote(data, c.at)
			if errors.Is(err, errUnclosed) {
				c.at = end
				return whole
			}
			if err != nil {
				if end = lineEnd(data, c.open); end == 0 {
					return whole
				}
				whole = end
			}
			c.at, c.open = end, 0
		}
		rest := data[c.at:]
		if n := bytes.IndexByte(rest, c.quote); n >= 0 {
			rest = rest[:n]
		}
		if n := bytes.LastIndexByte(rest, '\n'); n >= 0 {
			whole = c.at + n + 1
		}
		if c.at += len(rest); c.at == len(data) {
			return whole
		}
		before := data[:c.at]
		if c.spaced {
			before = bytes.TrimRight(before, " ")
		}
		if c.at++; len(before) == 0 || before[len(before)-1] == c.separator || before[len(before)-1] == '\n' {
			c.open = c.at
		}
	}
}

func (c *quoteCutter) restart() { c.at, c.open = 0, 0 }

func (c *quoteCutter) giveUp() (int, error) { return cmp.Or(c.open, c.at), nil }

func (c *quoteCutter) finish() error { return nil }
