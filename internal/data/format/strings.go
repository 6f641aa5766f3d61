package format

import (
	"unsafe"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// shortText is the most bytes that are copied in one move.
const shortText = 16

// strings reads cells that need no unescaping. It leaves those that may be null,
// which are empty or nullLength long, and unless quotes are simple those in quotes.
func (c *cells) strings(out []string, arena *column.Arena, nullLength int, quote byte, simple bool) {
	k := c.cursor(len(out))
	for row := 0; row < len(out); row++ {
		if row = k.bareStrings(out, row, arena, nullLength, quote); row == len(out) {
			return
		}
		switch p, n := k.cell(row); {
		case n == 0 || n == nullLength || p.byte() == quote && !simple:
			c.leave(row)
		case p.byte() == quote:
			out[row] = copyText(p.plus(1), n-2, arena)
		default:
			out[row] = copyText(p, n, arena)
		}
	}
}

// bareStrings reads short cells without quotes from a row on, and returns the first that it did not.
func (k cursor) bareStrings(out []string, row int, arena *column.Arena, nullLength int, quote byte) int {
	room := arena.Room(shortText)
	free, used, last := padded(room).start(), 0, len(room)-shortText
	for ; uint(row) < uint(len(out)) && used <= last; row++ {
		p, n := k.cell(row)
		if uint(n-1) >= shortText || n == nullLength || p.byte() == quote {
			break
		}
		out[row] = moveText(free.plus(used), p, n)
		used += n
	}
	arena.Use(used)
	return row
}

// quotedStrings reads the cells in double quotes, which hold no escapes.
func (c *cells) quotedStrings(out []string, arena *column.Arena) {
	k := c.cursor(len(out))
	for row := range out {
		if p, n := k.cell(row); p.byte() == '"' {
			out[row] = copyText(p.plus(1), n-2, arena)
		} else {
			c.leave(row)
		}
	}
}

func copyText(from place, n int, arena *column.Arena) string {
	if n > shortText {
		return arena.String(from.bytes(n))
	}
	to := padded(arena.Room(shortText)).start()
	arena.Use(n)
	return moveText(to, from, n)
}

// moveText copies a short text. The next one overwrites the excess.
func moveText(to, from place, n int) string {
	*to.sixteen() = *from.sixteen()
	return unsafe.String((*byte)(to.pointer), n&(2*shortText-1))
}
