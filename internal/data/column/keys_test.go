package column

import (
	"math/rand/v2"
	"testing"
)

// Texts of two letters differ in single places, which the overlapping reads must all see.
func randomKeys(random *rand.Rand, t Type, rows int) *Batch {
	b := NewBatch(Schema{{Type: t}})
	for range rows {
		text := make([]byte, random.IntN(maxExactText+4))
		for i := range text {
			text[i] = "\x00a"[random.IntN(2)]
		}
		if t == String {
			b.AppendRow(StringValue(string(text)))
		} else {
			b.AppendRow(LongValue(random.Int64N(500) - 250))
		}
		b.Meta = append(b.Meta, Meta{Part: random.Int32N(3)})
	}
	return b
}

func TestSlotsAreThoseOfAMap(t *testing.T) {
	type owned struct {
		part  int32
		value Value
	}
	for _, typ := range []Type{String, Long} {
		random, keys, slots := rand.New(rand.NewPCG(1, 2)), NewKeys([]Type{typ}), map[owned]int32{}
		for round := range 40 {
			b, adds := randomKeys(random, typ, 1+random.IntN(1000)), round%3 > 0
			for row, got := range keys.resolveAll(b, []int{0}, adds) {
				key := owned{b.Meta[row].Part, b.Cols[0].Value(row)}
				want, known := slots[key]
				if !known && adds {
					want = int32(len(slots))
					slots[key] = want
				} else if !known {
					want = NoSlot
				}
				if got != want {
					t.Fatalf("%+v has slot %d, not %d", key, got, want)
				}
			}
		}
	}
}

func TestKnownKeysAllocateNothing(t *testing.T) {
	b, keys, columns := randomKeys(rand.New(rand.NewPCG(1, 2)), String, BatchRows), NewKeys([]Type{String}), []int{0}
	keys.Slots(b, columns)
	if n := testing.AllocsPerRun(5, func() { keys.Slots(b, columns) }); n > 0 {
		t.Errorf("a batch allocates %v times", n)
	}
}
