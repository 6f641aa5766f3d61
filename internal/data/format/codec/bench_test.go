package codec

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
)

var quotes = column.Schema{
	{Name: "ts", Type: column.Long}, {Name: "sym", Type: column.String}, {Name: "bid", Type: column.Double},
	{Name: "ask", Type: column.Double}, {Name: "size", Type: column.Long},
}

const sampleRows = 8000

func sampleQuotes() *column.Batch {
	random := rand.New(rand.NewPCG(1, 2))
	b := column.NewBatch(quotes)
	for row := range int64(sampleRows) {
		cents := random.IntN(50000)
		b.AppendRow(column.LongValue(1767225600000+row), column.StringValue(fmt.Sprintf("S%X", random.IntN(9000))),
			column.DoubleValue(float64(cents)/100), column.DoubleValue(float64(cents+5)/100), column.LongValue(random.Int64N(1000)))
	}
	return b
}

var hotPaths = map[string]format.Options{
	"csv":    {Format: format.CSV, Header: format.NoHeader, Separator: ','},
	"quoted": {Format: format.CSV, Header: format.NoHeader, Separator: ',', ForceQuote: []bool{false, true}},
	"jsonl":  {Format: format.JSONLines},
}

func reportRowTime(b *testing.B) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*sampleRows), "ns/row")
}

func BenchmarkDecode(b *testing.B) {
	for name, o := range hotPaths {
		b.Run(name, func(b *testing.B) {
			text, d := NewEncoder(quotes, o).Append(nil, sampleQuotes(), 0, sampleRows), NewDecoder(quotes, o)
			for b.Loop() {
				if block, err := d.Decode(text); err != nil || block.Rows.Len() != sampleRows {
					b.Fatal(err, block.Rejects[0])
				}
			}
			reportRowTime(b)
		})
	}
}

func BenchmarkEncode(b *testing.B) {
	for name, o := range hotPaths {
		b.Run(name, func(b *testing.B) {
			rows, e := sampleQuotes(), NewEncoder(quotes, o)
			var text []byte
			for b.Loop() {
				text = e.Append(text[:0], rows, 0, sampleRows)
			}
			reportRowTime(b)
		})
	}
}

func TestHotPathsAllocateNothingPerRow(t *testing.T) {
	for name, o := range hotPaths {
		rows, e, d := sampleQuotes(), NewEncoder(quotes, o), NewDecoder(quotes, o)
		text := e.Append(nil, rows, 0, sampleRows)
		if n := testing.AllocsPerRun(3, func() { text = e.Append(text[:0], rows, 0, sampleRows) }); n > 0 {
			t.Errorf("%s: encoding allocates %v times", name, n)
		}
		var block *format.Block
		// Strings share chunks of a few thousand bytes.
		if n := testing.AllocsPerRun(3, func() { block, _ = d.Decode(text) }); n > sampleRows/500 {
			t.Errorf("%s: decoding %d rows allocates %v times", name, sampleRows, n)
		}
		if again := e.Append(nil, &block.Rows, 0, block.Rows.Len()); !bytes.Equal(again, text) {
			t.Errorf("%s: the rows changed", name)
		}
	}
}
