//go:build !purego

package format

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestPortableCodeEqualsVectors(t *testing.T) {
	if !useVectors {
		t.Skip("the processor has no AVX2")
	}
	defer func() { useVectors = true }()
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 7))
		schema, rows := randomRows(r, 1000)
		o := optionsOf(t, pick(r, "", "null=NA", "format=text", "format=jsonl"))
		var texts [2][]byte
		var lines [2][]string
		for i := range texts {
			useVectors = i == 0
			texts[i] = NewEncoder(schema, o).Append(nil, rows, 0, rows.Len())
			block, err := NewDecoder(schema, o).Decode(append(NewEncoder(schema, o).AppendHeader(nil), texts[i]...))
			if err != nil {
				t.Fatal(err)
			}
			lines[i] = describe(block)
		}
		if expectLines(t, lines[0], lines[1]); !bytes.Equal(texts[0], texts[1]) {
			t.Fatalf("seed %d: the texts differ", seed)
		}
	}
	TestCommonSpellingsReadAsAllOthersDo(t)
}
