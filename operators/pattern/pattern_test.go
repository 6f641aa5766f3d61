package pattern_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/testkit/enginetest"
)

type event struct{ n, key, x, at int64 }

// Each filter is given in the forms that the matcher treats differently: an index, a comparison, and an expression.
var filters = []struct {
	texts []string
	fits  func(e, first event) bool
}{
	{[]string{"key == s0.key", "s0.key + 1 == key + 1", "abs(key - s0.key) == 0"}, func(e, first event) bool { return e.key == first.key }},
	{[]string{"x > s0.x", "s0.x < x * 1.0", "not (x <= s0.x)"}, func(e, first event) bool { return e.x > first.x }},
	{[]string{"x % 2 == 0 and key != s0.key"}, func(e, first event) bool { return e.x%2 == 0 && e.key != first.key }},
}

// naive follows every row as the start of an attempt through all later rows, on its own.
func naive(events []event, stages []int, sequence bool, within int64) []string {
	var matches [][]event
	for start, first := range events {
		taken := []event{first}
		for _, e := range events[start+1:] {
			if len(taken) > len(stages) || e.at-first.at > within {
				break
			}
			if filters[stages[len(taken)-1]].fits(e, first) {
				taken = append(taken, e)
			} else if sequence {
				break
			}
		}
		if len(taken) > len(stages) {
			slices.Reverse(taken)
			matches = append(matches, taken)
		}
	}
	// Matches come as they complete, and those of one row in the order they got to each stage.
	slices.SortFunc(matches, func(a, b []event) int {
		return slices.CompareFunc(a, b, func(x, y event) int { return int(x.n - y.n) })
	})
	lines := make([]string, len(matches))
	for i, m := range matches {
		lines[i] = enginetest.Line(m[len(m)-1].n, m[1].n, m[0].n)
	}
	return lines
}

func TestAgainstAModel(t *testing.T) {
	for seed := uint64(1); seed <= 80; seed++ {
		random := rand.New(rand.NewPCG(seed, 0))
		sequence, within := random.IntN(3) == 0, 1+random.Int64N(8)
		stages, texts := make([]int, 1+random.IntN(3)), []string{"every s0=S"}
		for i := range stages {
			stages[i] = random.IntN(len(filters))
			forms := filters[stages[i]].texts
			texts = append(texts, fmt.Sprintf("s%d=S[%s]", i+1, forms[random.IntN(len(forms))]))
		}
		run := enginetest.StartShaken(t, fmt.Sprintf(`define stream S (n long, key long, x long);
			from %s within %d sec select s0.n as first, s%d.n as previous, s%d.n as last insert into Out`,
			strings.Join(texts, map[bool]string{false: " -> ", true: ", "}[sequence]), within, len(stages)-1, len(stages)), seed)
		var events []event
		for second := range int64(30) {
			batch := column.NewBatch(column.Schema{{Type: column.Long}, {Type: column.Long}, {Type: column.Long}})
			for range random.IntN(12) {
				e := event{int64(len(events)), random.Int64N(3), random.Int64N(10), second}
				batch.AppendRow(column.LongValue(e.n), column.LongValue(e.key), column.LongValue(e.x))
				events = append(events, e)
			}
			run.Insert(batch)
			run.Exec("advance clock by 1 sec")
		}
		run.Expect(naive(events, stages, sequence, within))
	}
}

const rising = `partition with (sym of S) begin
	from every a=S, b=S[price > a.price], c=S[price > b.price] select c.ts, a.price as low, c.price as high insert into Out; end`

func TestMatchingAllocatesNothingForARow(t *testing.T) {
	enginetest.CheckSteady(t, rising)
	enginetest.CheckSteady(t, "from every a=S -> b=S[sym == a.sym] select b.price - a.price as change insert into Out")
}

func BenchmarkPattern(b *testing.B) { enginetest.Measure(b, "rising", rising) }
