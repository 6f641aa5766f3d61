//go:build !purego

package format

import (
	"math/bits"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// useVectors is a variable so that tests can hold both ways equal.
var useVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

// indexVectors does the work of indexWords for whole vectors, and returns where it stopped.
func (m *marks) indexVectors(data padded, from, to int, ends []uint32, separator, special byte) int {
	whole := (to - from) &^ 63
	if !useVectors || whole == 0 {
		return from
	}
	_ = ends[whole+indexSlack-1]
	m.ends, m.newlines, m.special, m.wide = indexAVX2(&data[0], from, from+whole, &ends[0], separator, special)
	return from + whole
}

// fours returns for how many fours of rows vectors can be used, and room for a byte on each.
func (o *oddRows) fours(rows int) (int, *byte) {
	if !useVectors || rows < 4 {
		return 0, nil
	}
	o.masks = o.masks[:0]
	return rows / 4, &column.Extend(&o.masks, rows/4)[0]
}

// leaveMasked lists the rows that the vectors left, and returns how many they looked at.
func (o *oddRows) leaveMasked() int {
	for four, mask := range o.masks {
		for ; mask != 0; mask &= mask - 1 {
			o.leave(4*four + bits.TrailingZeros8(mask))
		}
	}
	return 4 * len(o.masks)
}

func (c *cells) integerVectors(out []int64, most int) (done int) {
	fours, odd := c.fours(len(out))
	if fours == 0 {
		return 0
	}
	k := c.cursor(len(out))
	readIntegersAVX2(k.data.pointer, k.bounds.pointer, k.stride, k.short, fours, &out[0], odd, most)
	return c.leaveMasked()
}

func (c *cells) doubleVectors(out []float64, point byte) (done int) {
	const exactDigits = 15
	fours, odd := c.fours(len(out))
	if fours == 0 {
		return 0
	}
	k := c.cursor(len(out))
	readDoublesAVX2(k.data.pointer, k.bounds.pointer, k.stride, k.short, fours, &out[0], odd, exactDigits, point)
	return c.leaveMasked()
}

// writeVectors writes the first cells of a vector of numbers or strings, and returns how many it looked at.
func (t *tile) writeVectors(v *column.Vector, spans []span, d *dialect) (done int) {
	const slotBytes = 16
	fours, odd := t.fours(len(spans))
	if fours == 0 {
		return 0
	}
	at := len(t.text)
	column.Extend(&t.text, 4*fours*slotBytes)
	switch v.Type {
	case column.String:
		writeStringsAVX2(&v.Texts[0], fours, &t.text[0], at, &spans[0], odd, len(d.null), d.separator, d.quote, d.escape)
	case column.Double:
		writeDoublesAVX2(&v.Words[0], fours, &t.text[0], at, &spans[0], odd)
	default:
		writeIntegersAVX2(&v.Words[0], fours, &t.text[0], at, &spans[0], odd)
	}
	return t.leaveMasked()
}

//go:noescape
func indexAVX2(data *byte, from, to int, ends *uint32, separator, special byte) (count, newlines int, anySpecial, wide bool)

//go:noescape
func readIntegersAVX2(data, bounds unsafe.Pointer, stride, short, fours int, out *int64, odd *byte, most int)

//go:noescape
func readDoublesAVX2(data, bounds unsafe.Pointer, stride, short, fours int, out *float64, odd *byte, most int, point byte)

//go:noescape
func writeIntegersAVX2(words *int64, fours int, text *byte, at int, spans *span, odd *byte)

//go:noescape
func writeDoublesAVX2(words *int64, fours int, text *byte, at int, spans *span, odd *byte)

//go:noescape
func writeStringsAVX2(words *string, fours int, text *byte, at int, spans *span, odd *byte, nullLength int, a, b, c byte)
