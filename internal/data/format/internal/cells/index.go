package cells

import (
	"bytes"
	"math/bits"
	"slices"
)

// pieceBytes of text, their index and their values fit the first-level cache.
const pieceBytes = 12 << 10

// PieceEnd returns the end of the lines from a place on that fit a piece. That is
// the same place if the first line is too long.
func PieceEnd(data []byte, at int) int {
	return at + bytes.LastIndexByte(data[at:min(at+pieceBytes, len(data))], '\n') + 1
}

// Counts is what one pass over a piece found.
type Counts struct {
	Ends       int // separators and newlines
	Newlines   int
	HasSpecial bool
	NotASCII   bool
}

// indexSlack is how many entries an index may write past those that it counts.
const indexSlack = 16

// Index finds the bounds of the cells in the piece data[from:to]: the place before it,
// and then that of each separator and newline. It reuses room, and looks out for a
// special byte, such as a quote, that would make the bounds mean something else.
func Index(data Padded, from, to int, room []uint32, separator, special byte) (bounds []uint32, c Counts) {
	const most = 1 + pieceBytes + indexSlack
	bounds = slices.Grow(room[:0], most)[:most]
	bounds[0] = uint32(from - 1)
	from = c.indexVectors(data, from, to, bounds[1:], separator, special)
	c.indexWords(data, from, to, bounds[1:], separator, special)
	return bounds[:1+c.Ends], c
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// EqualBytes sets the high bit of each byte of word that equals c.
func EqualBytes(word uint64, c byte) uint64 {
	x := word ^ lowBits*uint64(c)
	return ^(x&^highBits + ^uint64(highBits) | x) & highBits
}

// indexWords goes on with an index, eight bytes at a time.
func (c *Counts) indexWords(data Padded, from, to int, ends []uint32, separator, special byte) {
	var specials, allBits uint64
	count := c.Ends
	for at := from; at < to; at += 8 {
		word := data.Word(at)
		if to-at < 8 {
			word &= 1<<(8*(to-at)) - 1
		}
		newlines := EqualBytes(word, '\n')
		c.Newlines += bits.OnesCount64(newlines)
		specials |= EqualBytes(word, special)
		allBits |= word
		for found := newlines | EqualBytes(word, separator); found != 0; found &= found - 1 {
			ends[count] = uint32(at + bits.TrailingZeros64(found)>>3)
			count++
		}
	}
	c.Ends = count
	c.HasSpecial = c.HasSpecial || specials != 0
	c.NotASCII = c.NotASCII || allBits&highBits != 0
}
