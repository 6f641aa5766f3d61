// Package market is the made-up market of freshet demo.
//
// This package is part of the engine. Programs use the root package, freshet.
package market

import (
	_ "embed"
	"math"
	"math/rand/v2"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// Queries defines the streams Trades and Quotes, and the queries over them.
//
//go:embed market.sql
var Queries string

var symbols = [...]string{"ACME", "BOLT", "CORE", "DYNA", "EMBR", "FLUX", "GRID", "HALO"}

// Market makes up prices by a random walk.
type Market struct {
	cents [len(symbols)]float64
}

// New returns a market at its opening prices.
func New() *Market {
	m := &Market{}
	for i := range m.cents {
		m.cents[i] = float64(2000 + rand.IntN(18000))
	}
	return m
}

// Tick adds a quote and perhaps a trade. They are stamped up to 300 ms ago, and one trade in
// 200 is two seconds late, which is more than the queries wait for.
func (m *Market) Tick(now time.Time, trades, quotes *column.Batch) {
	i := rand.IntN(len(symbols))
	m.cents[i] = max(100, m.cents[i]+math.Round(rand.NormFloat64()*2))
	sym := column.StringValue(symbols[i])
	halfSpread := float64(1 + rand.IntN(3))
	at := now.Add(-rand.N(300 * time.Millisecond)).Truncate(time.Millisecond)
	bid, ask := column.DoubleValue((m.cents[i]-halfSpread)/100), column.DoubleValue((m.cents[i]+halfSpread)/100)
	quotes.AppendRow(column.TimestampValue(at.UnixMicro()), sym, bid, ask)
	if rand.IntN(2) == 0 {
		return
	}
	if rand.IntN(200) == 0 {
		at = at.Add(-2 * time.Second)
	}
	price := [...]column.Value{bid, ask}[rand.IntN(2)]
	size := column.LongValue(100 * (1 + rand.Int64N(9)))
	trades.AppendRow(column.TimestampValue(at.UnixMicro()), sym, price, size)
}
