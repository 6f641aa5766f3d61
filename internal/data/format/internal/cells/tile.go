package cells

import (
	"slices"
	"unsafe"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// tileCells, with their text, fit the first-level cache.
const tileCells = 768

// TileRows returns how many rows of so many parts a tile should take: whole fours, for the vector loops.
func TileRows(parts int) int { return max(tileCells/parts&^3, 4) }

// Tile is some rows on their way to text. Each row has the same number of parts. They
// are written part by part, so that no cell waits for the length of the one before it,
// and are then joined into lines.
type Tile struct {
	// Text has the cells in the order in which they were written. To write one, append to it and call Set.
	Text  []byte
	spans []span // part after part, each with a span for every row
	rows  int
	leftRows
}

// span is a place in a tile's text.
type span struct{ start, length uint32 }

// spareTiles is no sync.Pool, which would lose them at each collection.
var spareTiles = make(chan *Tile, 8)

// TakeTile returns a tile that the caller has to itself until GiveBack.
func TakeTile() *Tile {
	select {
	case t := <-spareTiles:
		return t
	default:
		return new(Tile)
	}
}

// GiveBack lets another caller use the tile's memory.
func (t *Tile) GiveBack() {
	const maxKeptBytes = 1 << 20
	if cap(t.Text) > maxKeptBytes {
		return
	}
	select {
	case spareTiles <- t:
	default:
	}
}

// Reset starts new rows.
func (t *Tile) Reset(rows, parts int) {
	t.Text = t.Text[:0]
	t.spans = slices.Grow(t.spans[:0], rows*parts)[:rows*parts]
	t.rows = rows
}

func (t *Tile) part(i int) []span { return t.spans[i*t.rows : (i+1)*t.rows] }

// Set makes the Text from start on a part of a row.
func (t *Tile) Set(part, row, start int) { t.spans[part*t.rows+row] = t.since(start) }

func (t *Tile) since(start int) span { return span{uint32(start), uint32(len(t.Text) - start)} }

// Repeat gives a part the same text in every row.
func (t *Tile) Repeat(part int, text string) {
	t.Text = append(t.Text, text...)
	same, spans := t.since(len(t.Text)-len(text)), t.part(part)
	for row := range spans {
		spans[row] = same
	}
}

// WriteNumbers writes most cells of a vector of integers or doubles, and returns the rows that it has left.
func (t *Tile) WriteNumbers(part int, v *column.Vector) []int32 {
	t.prepare(t.rows)
	done := t.numberVectors(v, t.part(part))
	t.LeaveAll(done, t.rows)
	return t.left
}

// WriteStrings writes short strings as they stand, and returns the rows that it has left. Those
// include each that is nullLength long, or has a control character or one of three special bytes.
func (t *Tile) WriteStrings(part int, v *column.Vector, nullLength int, special [3]byte) []int32 {
	t.prepare(t.rows)
	done := t.stringVectors(v, t.part(part), nullLength, special)
	t.LeaveAll(done, t.rows)
	return t.left
}

// AllRows returns the rows of a part that is left whole to the caller.
func (t *Tile) AllRows() []int32 {
	t.prepare(t.rows)
	t.LeaveAll(0, t.rows)
	return t.left
}

// WriteNulls puts a text in place of whatever was written for the nulls of a vector.
func (t *Tile) WriteNulls(part int, v *column.Vector, text string) {
	for row, null := range v.Nulls {
		if null {
			t.Text = append(t.Text, text...)
			t.Set(part, row, len(t.Text)-len(text))
		}
	}
}

// Join appends the rows, with each part followed by its byte of ends. repeated is
// the length of all the texts that Repeat has put in a row.
func (t *Tile) Join(dst, ends []byte, repeated int) []byte {
	t.Text = Pad(t.Text)
	dst = slices.Grow(dst, len(t.Text)+t.rows*(len(ends)+repeated)+Padding)
	text, out := Padded(t.Text).Start(), Padded(dst).Start().Plus(len(dst))
	for row := range t.rows {
		out = joinRow(out, text, t.spans[row:], t.rows, ends)
	}
	return dst[:uintptr(out.address)-uintptr(unsafe.Pointer(unsafe.SliceData(dst)))]
}

// joinRow moves sixteen bytes at a time, whatever the length. The next part overwrites the excess.
func joinRow(out, text Pointer, spans []span, stride int, ends []byte) Pointer {
	for part, end := range ends {
		s := spans[part*stride]
		from, length := text.Plus(int(s.start)), int(s.length)
		*out.sixteen() = *from.sixteen()
		for at := 16; at < length; at += 16 {
			*out.Plus(at).sixteen() = *from.Plus(at).sixteen()
		}
		*(*byte)(out.Plus(length).address) = end
		out = out.Plus(length + 1)
	}
	return out
}
