package column

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestWordsComeBackFromTheFewestBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		base := []int64{0, -1, math.MinInt64, math.MaxInt64, random.Int64()}[random.IntN(5)]
		spread := random.IntN(65) // in bits
		words := make([]int64, random.IntN(40))
		for i := range words {
			words[i] = base + int64(random.Uint64()>>(64-spread))
		}
		var out Encoder
		out.Batch(&Batch{Cols: []Vector{{Type: Long, Words: words}}})
		stored := out.Bytes()
		in := NewDecoder(stored)
		if got := in.Batch().Cols[0]; in.Err() != nil || in.More() || got.Type != Long || !slices.Equal(got.Words, words) {
			t.Fatalf("%v came back as %v: %v", words, got, in.Err())
		}
		if most := 12 + len(words)*max(1, (spread+7)/8); base == 0 && len(stored) > most {
			t.Fatalf("%d words of %d bits took %d bytes", len(words), spread, len(stored))
		}
		in = NewDecoder(stored[:random.IntN(len(stored))])
		in.Batch()
		if in.Err() == nil {
			t.Fatalf("a part of %v passed for a batch", stored)
		}
	}
}

func TestNumbersAreStoredAsInEncodingBinary(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		n := int64(random.Uint64()) >> random.IntN(64)
		var out Encoder
		out.Int(n)
		out.Word(n)
		if want := binary.LittleEndian.AppendUint64(binary.AppendVarint(nil, n), uint64(n)); !slices.Equal(out.Bytes(), want) {
			t.Fatalf("%d is stored as %v, not %v", n, out.Bytes(), want)
		}
	}
}
