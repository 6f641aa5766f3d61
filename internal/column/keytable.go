package column

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
)

// key is a key of any shape in fixed size. The word is the value itself, a short
// text, or the hash of a long one. A single null is told by a complemented part.
type key struct {
	word uint64
	part int32
}

// maxExactText is the longest text that fits a word beside its length.
const maxExactText = 7

// The seeds differ between runs so that no input can be made to collide. They
// decide only where a key lies in the table, which no output depends on.
var (
	textSeed = maphash.MakeSeed()
	wordSeed = maphash.String(textSeed, "")
)

func textWord(text string) uint64 {
	n := len(text)
	var word uint64
	switch {
	case n > maxExactText:
		return maphash.String(textSeed, text) | 0xff<<56
	case n >= 4:
		b := bytesOf(text)
		word = uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<(8*(n-4)&63)
	case n > 0:
		word = uint64(text[0]) | uint64(text[n/2])<<8 | uint64(text[n-1])<<16
	}
	return word | uint64(n)<<56
}

// keyTable is an open-addressing hash table from keys to slots, at most half full.
type keyTable struct {
	buckets []bucket // a power of two long
	used    int
}

type bucket struct {
	word uint64
	part int32
	ref  int32 // the slot plus one
}

func (b bucket) used() bool  { return b.ref != 0 }
func (b bucket) slot() int32 { return b.ref - 1 }
func (b bucket) key() key    { return key{b.word, b.part} }

func (t *keyTable) home(k key) uint {
	const odd = 0x9e3779b97f4a7c15
	hi, lo := bits.Mul64(k.word^wordSeed+uint64(k.part)*odd, odd)
	return uint((hi^lo)*odd>>32) & uint(len(t.buckets)-1)
}

func (t *keyTable) insert(k key, slot int32) {
	if t.used++; 2*t.used > len(t.buckets) {
		old := t.buckets
		t.buckets = withHugePages(make([]bucket, max(8, 2*len(old))))
		for _, b := range old {
			if b.used() {
				t.place(b)
			}
		}
	}
	t.place(bucket{k.word, k.part, slot + 1})
}

func (t *keyTable) place(b bucket) {
	i, mask := t.home(b.key()), uint(len(t.buckets)-1)
	for t.buckets[i].used() {
		i = (i + 1) & mask
	}
	t.buckets[i] = b
}

// remove closes the gap by moving later buckets back, so searches need no tombstones.
func (t *keyTable) remove(k key, slot int32) {
	gap, mask := t.home(k), uint(len(t.buckets)-1)
	for t.buckets[gap].slot() != slot {
		gap = (gap + 1) & mask
	}
	for i := (gap + 1) & mask; t.buckets[i].used(); i = (i + 1) & mask {
		if home := t.home(t.buckets[i].key()); (i-home)&mask >= (i-gap)&mask {
			t.buckets[gap], gap = t.buckets[i], i
		}
	}
	t.buckets[gap] = bucket{}
	t.used--
}
