//go:build !amd64 || purego

package format

func index(data padded, from, to int, ends []uint32, separator, special byte) (m marks) {
	m.indexWords(data, from, to, ends, separator, special)
	return m
}
