package json

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/freshet-sql/freshet/internal/data/format"
)

// bracketCutter finds the ends of rows, in an outer array or one after another, by
// counting brackets outside strings.
type bracketCutter struct {
	arrayRows bool // an array of values is a row

	at         int // the data before it has been scanned
	depth      int // 0 between rows
	inString   bool
	inArrayRow bool

	// These last from chunk to chunk.
	inOuterArray bool
	endsInOpen   bool // the data ends in a [ of which it cannot be said what it opens
}

// opensRow reports whether the [ before a text opens a row rather than an array of rows. If the text is blank, ok is false.
func opensRow(after []byte) (isRow, ok bool) {
	after = bytes.TrimLeft(after, " \t\r\n")
	if len(after) == 0 {
		return false, false
	}
	return after[0] != '{' && after[0] != '[' && after[0] != ']', true
}

func (c *bracketCutter) Cut(data []byte) (whole int) {
	for {
		end := c.next(data)
		if end == 0 {
			return whole
		}
		whole = end
	}
}

// next returns the end of the next row or outer bracket, or 0.
func (c *bracketCutter) next(data []byte) int {
	for c.at < len(data) {
		b := data[c.at]
		c.at++
		switch {
		case c.inString && b == '\\':
			c.at++
		case c.inString:
			c.inString = b != '"' && b != '\n'
		case b == '"':
			c.inString = true
		case b == '{', b == '[' && c.inArrayRow:
			c.depth++
		case b == '}' && c.depth > 0, b == ']' && c.inArrayRow:
			c.depth--
			if c.depth == 0 {
				c.inArrayRow = false
				return c.at
			}
		case b == '[' && c.depth == 0 && c.arrayRows:
			isRow, ok := opensRow(data[c.at:])
			c.endsInOpen = !ok
			switch {
			case !ok:
				c.at--
				return 0
			case !isRow:
				c.inOuterArray = true
				return c.at
			}
			c.inArrayRow = true
			c.depth = 1
		case (b == '[' || b == ']') && c.depth == 0:
			c.inOuterArray = b == '['
			return c.at
		}
	}
	return 0
}

func (c *bracketCutter) Restart() {
	*c = bracketCutter{arrayRows: c.arrayRows, inOuterArray: c.inOuterArray, endsInOpen: c.endsInOpen}
}

func (c *bracketCutter) GiveUp() (int, error) {
	return 0, fmt.Errorf("a JSON object is longer than %d MiB, or is never closed", format.MaxRecordBytes>>20)
}

func (c *bracketCutter) Finish() error {
	if c.inOuterArray || c.endsInOpen {
		return errors.New("the JSON array is cut short: it has no closing bracket")
	}
	return nil
}
