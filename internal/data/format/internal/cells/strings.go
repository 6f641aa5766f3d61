package cells

import (
	"unsafe"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// shortText is the most bytes that are copied in one move.
const shortText = 16

// ReadStrings reads cells that need no unescaping. It leaves those that may be null, which
// are empty or nullLength long, and those in quotes unless quotes hold nothing special.
func (c *Column) ReadStrings(out []string, arena *column.Arena, nullLength int, quote byte, simpleQuotes bool) {
	k := c.cursor(len(out))
	for row := 0; row < len(out); row++ {
		row = k.bareStrings(out, row, arena, nullLength, quote)
		if row == len(out) {
			return
		}
		switch p, n := k.cell(row); {
		case n == 0 || n == nullLength || p.Byte() == quote && !simpleQuotes:
			c.Leave(row)
		case p.Byte() == quote:
			out[row] = copyText(p.Plus(1), n-2, arena)
		default:
			out[row] = copyText(p, n, arena)
		}
	}
}

// bareStrings reads short cells without quotes from a row on, and returns the first that it did not.
func (k cursor) bareStrings(out []string, row int, arena *column.Arena, nullLength int, quote byte) int {
	room := arena.Room(shortText)
	free, lastStart := Padded(room).Start(), len(room)-shortText
	used := 0
	for ; uint(row) < uint(len(out)) && used <= lastStart; row++ {
		p, n := k.cell(row)
		if uint(n-1) >= shortText || n == nullLength || p.Byte() == quote {
			break
		}
		out[row] = moveText(free.Plus(used), p, n)
		used += n
	}
	arena.Use(used)
	return row
}

// ReadQuotedStrings reads the cells in double quotes, which must hold no escapes, and leaves the others.
func (c *Column) ReadQuotedStrings(out []string, arena *column.Arena) {
	k := c.cursor(len(out))
	for row := range out {
		if p, n := k.cell(row); p.Byte() == '"' {
			out[row] = copyText(p.Plus(1), n-2, arena)
		} else {
			c.Leave(row)
		}
	}
}

func copyText(from Pointer, n int, arena *column.Arena) string {
	if n > shortText {
		return arena.String(from.bytes(n))
	}
	to := Padded(arena.Room(shortText)).Start()
	arena.Use(n)
	return moveText(to, from, n)
}

// moveText copies a short text. The next one overwrites the excess.
func moveText(to, from Pointer, n int) string {
	*to.sixteen() = *from.sixteen()
	return unsafe.String((*byte)(to.address), n&(2*shortText-1)) // the mask spares a check of the sign
}
