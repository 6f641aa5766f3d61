package column

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestIntegersPrintAsInStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	numbers := []int64{0, math.MinInt64, math.MaxInt64}
	for _, power := range powersOfTen[:19] {
		numbers = append(numbers, int64(power), int64(power)-1, -int64(power))
	}
	for range 100_000 {
		numbers = append(numbers, int64(r.Uint64())>>r.IntN(64))
	}
	for _, n := range numbers {
		if got, want := string(AppendInt([]byte("x"), n)), "x"+strconv.FormatInt(n, 10); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestDoublesPrintAsInStrconv(t *testing.T) {
	var got, want []byte
	check := func(middle float64) {
		for _, f := range [...]float64{middle, -middle, math.Nextafter(middle, 0), math.Nextafter(middle, math.Inf(1))} {
			got, want = AppendDouble(got[:0], f), appendFloat(want[:0], f, 64)
			if string(got) != string(want) {
				t.Fatalf("%x: got %s, want %s", f, got, want)
			}
		}
	}
	for exponent := -70; exponent <= 70; exponent++ {
		check(math.Ldexp(1, exponent))
		check(math.Pow10(exponent))
	}
	r := rand.New(rand.NewPCG(3, 4))
	for range 200_000 {
		check(math.Float64frombits(r.Uint64()))
		check(math.Ldexp(1+r.Float64(), r.IntN(68)-16))
		check(float64(r.Uint64()>>r.IntN(64)) / math.Pow10(r.IntN(21)))
		check(math.Ldexp(float64(r.Uint64()>>(11+r.IntN(53))), -r.IntN(40))) // exact ties
	}
}

func BenchmarkAppendDouble(b *testing.B) {
	for name, divisor := range map[string]float64{"short": 100, "long": 97} {
		b.Run(name, func(b *testing.B) {
			var text []byte
			for i := 0; b.Loop(); i++ {
				text = AppendDouble(text[:0], float64(i*7919&0xffff)/divisor)
			}
		})
	}
}
