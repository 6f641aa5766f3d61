package csv

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/freshet-sql/freshet/internal/data/format/internal/input"
)

// quoteCutter finds the ends of records among quotes. It agrees with split, but jumps
// from quote to quote, since it runs on one core for all decoders.
type quoteCutter struct {
	*dialect
	at    int // the data before it has been scanned
	open  int // where the text in an open quote starts, or 0
	whole int // the length of the whole records in what has been scanned
}

func (c *quoteCutter) Cut(data []byte) int {
	for {
		if c.open > 0 {
			if closed := c.passQuoted(data); !closed {
				return c.whole
			}
		}
		c.passBare(data)
		if c.at == len(data) {
			return c.whole
		}
		opensField := c.startsField(data[:c.at])
		c.at++
		if opensField {
			c.open = c.at
		}
	}
}

// passQuoted scans to the end of the open quote, and reports whether the data has it.
func (c *quoteCutter) passQuoted(data []byte) bool {
	end, err := c.closeQuote(data, c.at)
	if errors.Is(err, errUnclosed) {
		c.at = end
		return false
	}
	if err != nil { // the record ends with the line on which the quote opened
		end = input.LineEnd(data, c.open)
		if end == 0 {
			return false
		}
		c.whole = end
	}
	c.at = end
	c.open = 0
	return true
}

// passBare scans up to the next quote.
func (c *quoteCutter) passBare(data []byte) {
	bare := data[c.at:]
	if n := bytes.IndexByte(bare, c.quote); n >= 0 {
		bare = bare[:n]
	}
	if n := bytes.LastIndexByte(bare, '\n'); n >= 0 {
		c.whole = c.at + n + 1
	}
	c.at += len(bare)
}

// startsField reports whether a field starts after some text. Elsewhere a quote is a plain character.
func (c *quoteCutter) startsField(before []byte) bool {
	if c.spaced {
		before = bytes.TrimRight(before, " ")
	}
	return len(before) == 0 || c.isSeparator(before[len(before)-1]) || before[len(before)-1] == '\n'
}

func (c *quoteCutter) Restart()             { *c = quoteCutter{dialect: c.dialect} }
func (c *quoteCutter) GiveUp() (int, error) { return cmp.Or(c.open, c.at), nil }
func (c *quoteCutter) Finish() error        { return nil }
