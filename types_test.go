package freshet_test

import (
	"fmt"
	"math/big"
	"testing"
	"time"

	"github.com/freshet-sql/freshet"
)

func TestRefinedTypesFromGo(t *testing.T) {
	engine := must(freshet.Open(freshet.Options{Queries: "create table T (x decimal(20,2), ts timestamp(9), raw bytea, code char(3))"}))
	defer engine.Close()
	at := time.Unix(1_700_000_000, 123_456_789).UTC()
	check(engine.Append(t.Context(), "T", []any{"123456789012345678.91", at, []byte{0, 255}, "a "}, []any{big.NewRat(1, 8), at, nil, nil}))
	check(engine.AppendColumns(t.Context(), "T", freshet.Decimals([]int64{1005}, 3), freshet.Timestamps([]time.Time{at}),
		freshet.Bytes([][]byte{{0, 255}}), freshet.Strings([]string{"a  "})))

	var total big.Rat
	var text string
	var earliest time.Time
	var raw []byte
	var codes int
	check(scanOne(t, engine, "select sum(x), sum(x), min(ts), max(raw), count(distinct code) from T", &total, &text, &earliest, &raw, &codes))
	const want = "123456789012345680.05 123456789012345680.05 true [0 255] 1\n"
	if got := fmt.Sprintf("%v %v %v %v %v\n", total.FloatString(2), text, earliest.Equal(at), raw, codes); got != want {
		t.Errorf("got %s", got)
	}
}
