package cells

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestIndexAgreesWithAPlainLoop(t *testing.T) {
	hasVectors := UseVectors
	defer func() { UseVectors = hasVectors }()
	r := rand.New(rand.NewPCG(6, 6))
	for i := range 4000 {
		UseVectors = hasVectors && i%2 == 0
		parts := []string{",", "\n", "abcdef", "-", `"`, "é"}[:1+r.IntN(6)]
		data := []byte("x")
		for range r.IntN(300) {
			data = append(data, parts[r.IntN(len(parts))]...)
		}
		want := []uint32{0}
		for at, c := range data {
			if c == ',' || c == '\n' {
				want = append(want, uint32(at))
			}
		}
		wantCounts := Counts{len(want) - 1, bytes.Count(data, []byte("\n")), bytes.ContainsRune(data, '"'), bytes.ContainsRune(data, 'é')}
		if bounds, counts := Index(Pad(data), 1, len(data), nil, ',', '"'); counts != wantCounts || !slices.Equal(bounds, want) {
			t.Fatalf("%q gives %v; vectors: %v", data, counts, UseVectors)
		}
	}
}
