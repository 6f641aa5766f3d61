package format

import "math/bits"

// marks is what one pass over some lines found.
type marks struct {
	ends     int // separators and newlines
	newlines int
	special  bool // a quote, or in Text a backslash
	wide     bool // a byte outside ASCII
}

// indexSlack is how many entries an index may write past those that it counts.
const indexSlack = 16

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// equalBytes sets the high bit of each byte of word that equals c.
func equalBytes(word uint64, c byte) uint64 {
	x := word ^ lowBits*uint64(c)
	return ^(x&^highBits + ^uint64(highBits) | x) & highBits
}

// index writes to ends the place of each separator and newline of data[from:to].
// There must be room for one entry a byte, and indexSlack more.
func index(data padded, from, to int, ends []uint32, separator, special byte) (m marks) {
	from = m.indexVectors(data, from, to, ends, separator, special)
	m.indexWords(data, from, to, ends, separator, special)
	return m
}

// indexWords goes on with an index, eight bytes at a time.
func (m *marks) indexWords(data padded, from, to int, ends []uint32, separator, special byte) {
	var specials, all uint64
	count := m.ends
	for at := from; at < to; at += 8 {
		word := data.word(at)
		if to-at < 8 {
			word &= 1<<(8*(to-at)) - 1
		}
		newlines := equalBytes(word, '\n')
		m.newlines += bits.OnesCount64(newlines)
		specials, all = specials|equalBytes(word, special), all|word
		for found := newlines | equalBytes(word, separator); found != 0; found &= found - 1 {
			ends[count] = uint32(at + bits.TrailingZeros64(found)>>3)
			count++
		}
	}
	m.ends, m.special, m.wide = count, m.special || specials != 0, m.wide || all&highBits != 0
}
