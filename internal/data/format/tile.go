package format

import (
	"slices"
	"unsafe"
)

// tileCells, with their text, fit the first-level cache.
const tileCells = 768

// tile is some rows on their way to text. Their cells are written column by
// column, so that no cell waits for the length of the one before it, and are
// then joined into lines.
type tile struct {
	oddRows
	text  []byte
	spans []span // part after part, each with a span for every row
	rows  int
}

// span is a place in a tile's text.
type span struct{ start, length uint32 }

// spareTiles is no sync.Pool, which would lose them at each collection.
var spareTiles = make(chan *tile, maxWorkers)

func takeTile() *tile {
	select {
	case t := <-spareTiles:
		return t
	default:
		return new(tile)
	}
}

func (t *tile) giveBack() {
	const maxKeptBytes = 1 << 20
	if cap(t.text) > maxKeptBytes {
		return
	}
	select {
	case spareTiles <- t:
	default:
	}
}

func (t *tile) reset(rows, parts int) {
	t.text, t.spans, t.rows = t.text[:0], slices.Grow(t.spans[:0], rows*parts)[:rows*parts], rows
	t.prepare(rows)
}

func (t *tile) part(i int) []span { return t.spans[i*t.rows : (i+1)*t.rows] }

// since returns the span of the text from start on.
func (t *tile) since(start int) span { return span{uint32(start), uint32(len(t.text) - start)} }

// repeat gives a part the same text in every row.
func (t *tile) repeat(part int, text string) {
	t.text = append(t.text, text...)
	same, spans := t.since(len(t.text)-len(text)), t.part(part)
	for row := range spans {
		spans[row] = same
	}
}

// join appends the rows, with each part followed by its byte of ends. Beside
// the tile's own text they may have repeated bytes in a row.
func (t *tile) join(dst, ends []byte, repeated int) []byte {
	t.text = pad(t.text)
	dst = slices.Grow(dst, len(t.text)+t.rows*(len(ends)+repeated)+padding)
	text, out := padded(t.text).start(), padded(dst).start().plus(len(dst))
	for row := range t.rows {
		out = joinRow(out, text, t.spans[row:], t.rows, ends)
	}
	return dst[:uintptr(out.pointer)-uintptr(unsafe.Pointer(unsafe.SliceData(dst)))]
}

// joinRow moves sixteen bytes at a time, whatever the length. The next part overwrites the excess.
func joinRow(out, text place, spans []span, stride int, ends []byte) place {
	for part, end := range ends {
		s := spans[part*stride]
		from, length := text.plus(int(s.start)), int(s.length)
		*out.sixteen() = *from.sixteen()
		for at := 16; at < length; at += 16 {
			*out.plus(at).sixteen() = *from.plus(at).sixteen()
		}
		*(*byte)(out.plus(length).pointer) = end
		out = out.plus(length + 1)
	}
	return out
}
