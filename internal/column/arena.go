package column

import "unsafe"

// arenaChunk is small so that one kept string pins little else.
const arenaChunk = 4096

// Arena makes immutable strings with one allocation for many. Nothing is ever
// overwritten: the collector frees a chunk once all its strings are gone.
type Arena struct{ chunk []byte }

// String returns a copy of b.
func (a *Arena) String(b []byte) string {
	if len(b) == 0 || len(b) > arenaChunk/4 {
		return string(b)
	}
	if len(b) > cap(a.chunk)-len(a.chunk) {
		a.chunk = make([]byte, 0, arenaChunk)
	}
	start := len(a.chunk)
	a.chunk = append(a.chunk, b...)
	return unsafe.String(&a.chunk[start], len(b))
}

// ShortText is the most bytes that Arena.Short takes.
const ShortText = 16

// Short returns a copy of b[:n]. A move of a fixed size makes it faster than String.
func (a *Arena) Short(b *[ShortText]byte, n int) string {
	if cap(a.chunk)-len(a.chunk) < ShortText {
		a.chunk = make([]byte, 0, arenaChunk)
	}
	start := len(a.chunk)
	place := (*[ShortText]byte)(a.chunk[start : start+ShortText])
	*place, a.chunk = *b, a.chunk[:start+n]
	return unsafe.String(&place[0], n)
}

// Clone returns a copy of s.
func (a *Arena) Clone(s string) string { return a.String(bytesOf(s)) }

// Borrow views b as a string for as long as b does not change. It must not go
// into a Vector.
func Borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
