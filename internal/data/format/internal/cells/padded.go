// Package cells has the inner loops of the text formats. They find the bounds of all
// cells in a piece of text at once, and then read or write a whole column at a time.
//
// Each loop works on eight bytes in a word, or on four cells with AVX2. It takes only
// the commonest spellings, and lists the rows that it leaves to the general code.
package cells

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// Padding is how far past its end a Padded text may be read.
const Padding = 32

// Padded is text with spare capacity, so that it can be read a word at a time
// from any place in it, without a check. Only Pad makes one.
type Padded []byte

// Pad returns data, or a copy if it has too little spare capacity.
func Pad(data []byte) Padded { return slices.Grow(data, Padding) }

// Start points to the first byte.
func (p Padded) Start() Pointer { return Pointer{unsafe.Pointer(unsafe.SliceData(p))} }

// Word returns the eight bytes from a place on, the first lowest.
func (p Padded) Word(at int) uint64 { return p.Start().Plus(at).word() }

// Pointer points into a Padded text. It takes one register where a slice takes three.
type Pointer struct{ address unsafe.Pointer }

// Plus points n bytes further.
func (p Pointer) Plus(n int) Pointer { return Pointer{unsafe.Add(p.address, n)} }

// Byte returns the byte pointed to.
func (p Pointer) Byte() byte { return *(*byte)(p.address) }

func (p Pointer) bytes(n int) []byte { return unsafe.Slice((*byte)(p.address), n) }
func (p Pointer) sixteen() *[16]byte { return (*[16]byte)(p.address) }
func (p Pointer) word() uint64       { return binary.LittleEndian.Uint64((*[8]byte)(p.address)[:]) }

// FixedText is part of a Padded text, ready to be compared a word at a time.
type FixedText struct {
	start  Pointer
	Length int
}

// NewFixedText takes a slice of a Padded text.
func NewFixedText(text []byte) FixedText { return FixedText{Padded(text).Start(), len(text)} }

// IsAt reports whether the same bytes follow p.
func (t FixedText) IsAt(p Pointer) bool {
	at := 0
	for ; t.Length-at > 8; at += 8 {
		if t.start.Plus(at).word() != p.Plus(at).word() {
			return false
		}
	}
	bitsPastEnd := uint(64 - 8*(t.Length-at))
	return (t.start.Plus(at).word()^p.Plus(at).word())<<bitsPastEnd == 0
}
