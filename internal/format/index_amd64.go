//go:build !purego

package format

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

// index writes to ends the place of each separator and newline of data[from:to].
// There must be room for one entry a byte, and indexSlack more.
func index(data padded, from, to int, ends []uint32, separator, special byte) (m marks) {
	if whole := (to - from) &^ 63; hasAVX2 && whole > 0 {
		_ = ends[whole+indexSlack-1]
		m.ends, m.newlines, m.special, m.wide = indexAVX2(&data[0], from, from+whole, &ends[0], separator, special)
		from += whole
	}
	m.indexWords(data, from, to, ends, separator, special)
	return m
}

//go:noescape
func indexAVX2(data *byte, from, to int, ends *uint32, separator, special byte) (count, newlines int, anySpecial, wide bool)
