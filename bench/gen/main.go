// Gen writes the benchmark's input: trades.csv, quotes.csv and disordered.csv, or trades.jsonl.
// The same flags give the same bytes on every platform, as it uses only integer arithmetic.
//
//	go run ./bench/gen -rows 5000000 -out DIR
package main

import (
	"bufio"
	"flag"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

const (
	startMs     = 1767225600000 // 2026-01-01T00:00:00Z
	latePercent = 30
	maxSymbols  = 1_000_000
)

var (
	rows    = flag.Int64("rows", 5_000_000, "rows in each file")
	symbols = flag.Int("symbols", 5000, "distinct symbols, at most 1,000,000")
	uniform = flag.Bool("uniform", false, "draw all symbols equally often")
	perMs   = flag.Int64("per-ms", 1, "rows that share a timestamp")
	delay   = flag.Int64("delay", 200, "by how many rows one of disordered.csv may be late")
	asJSON  = flag.Bool("jsonl", false, "write only trades.jsonl")
	seed    = flag.Uint64("seed", 1, "random seed")
	out     = flag.String("out", ".", "output directory")
)

// rng is SplitMix64, spelled out so that no library change can alter the data.
type rng uint64

func (r *rng) below(n int64) int64 {
	*r += 0x9e3779b97f4a7c15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return int64((z ^ z>>31) % uint64(n))
}

type file struct {
	*bufio.Writer
	f *os.File
}

func create(dir, name, header string) file {
	f, err := os.Create(filepath.Join(dir, name))
	check(err)
	w := file{bufio.NewWriterSize(f, 1<<20), f}
	w.add([]byte(header))
	return w
}

func (w file) add(text []byte) {
	_, err := w.Write(text)
	check(err)
}

func (w file) close() {
	check(w.Flush())
	check(w.f.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func appendKey(b []byte, ts int64, sym string) []byte {
	return append(append(strconv.AppendInt(b, ts, 10), ','), sym...)
}

func appendCents(b []byte, c int64) []byte {
	b = strconv.AppendInt(b, c/100, 10)
	return append(b, '.', byte('0'+c/10%10), byte('0'+c%10))
}

// market draws trades and quotes.
type market struct {
	rng
	// These are by symbol, in order of rank.
	names      []string
	cents      []int64 // the latest price
	cumulative []int64 // the sum of the weights up to and with the symbol
}

// newMarket gives the symbol of rank k the weight 1/k, unless they are uniform.
func newMarket() *market {
	m := &market{rng: rng(*seed)}
	var total int64
	taken := map[string]bool{}
	for len(m.names) < *symbols {
		name := make([]byte, 3+m.below(3))
		for i := range name {
			name[i] = byte('A' + m.below(26))
		}
		if taken[string(name)] {
			continue
		}
		taken[string(name)] = true
		m.names = append(m.names, string(name))
		rank := int64(len(m.names))
		// First prices step evenly round 10.00..490.00 and ignore the seed, so the
		// few busiest symbols cannot swing the filter's pass rate between seeds.
		m.cents = append(m.cents, 1000+rank*29666%48000)
		if *uniform {
			total++
		} else {
			total += 1_000_000_000 / rank
		}
		m.cumulative = append(m.cumulative, total)
	}
	return m
}

func (m *market) pick() int {
	i, _ := slices.BinarySearch(m.cumulative, 1+m.below(m.cumulative[len(m.cumulative)-1]))
	return i
}

// trade moves the price of a symbol, and returns the symbol and a volume.
func (m *market) trade() (symbol int, volume int64) {
	symbol = m.pick()
	m.cents[symbol] = max(100, m.cents[symbol]+m.below(11)-5)
	volume = 1 + m.below(1000)
	return symbol, volume
}

// appendQuote quotes the symbol that has just traded half of the time.
func (m *market) appendQuote(line []byte, ts int64, s int) []byte {
	if m.below(2) == 0 {
		s = m.pick()
	}
	bid := m.cents[s] - 1 - m.below(3)
	ask := m.cents[s] + 1 + m.below(3)
	line = appendCents(append(appendKey(line, ts, m.names[s]), ','), bid)
	line = appendCents(append(line, ','), ask)
	return append(line, '\n')
}

func (m *market) writeCSV() {
	trades := create(*out, "trades.csv", "ts,sym,price,volume\n")
	quotes := create(*out, "quotes.csv", "ts,sym,bid,ask\n")
	disordered := create(*out, "disordered.csv", "ts,sym,price,volume\n")
	due := make([][]byte, *delay+1) // a ring of the lines of disordered.csv that wait, by the row at which they arrive
	var line []byte
	for i := range *rows + *delay {
		if i < *rows {
			ts := startMs + i / *perMs
			s, volume := m.trade()
			line = appendCents(append(appendKey(line[:0], ts, m.names[s]), ','), m.cents[s])
			line = append(strconv.AppendInt(append(line, ','), volume, 10), '\n')
			trades.add(line)
			arrival := i
			if m.below(100) < latePercent {
				arrival += 2 + m.below(*delay-1)
			}
			slot := &due[arrival%int64(len(due))]
			*slot = append(*slot, line...)
			line = m.appendQuote(line[:0], ts, s)
			quotes.add(line)
		}
		slot := &due[i%int64(len(due))]
		disordered.add(*slot)
		*slot = (*slot)[:0]
	}
	trades.close()
	quotes.close()
	disordered.close()
}

func (m *market) writeJSON() {
	trades := create(*out, "trades.jsonl", "")
	var line []byte
	for i := range *rows {
		s, volume := m.trade()
		line = strconv.AppendInt(append(line[:0], `{"ts":`...), startMs + i / *perMs, 10)
		line = append(append(line, `,"sym":"`...), m.names[s]...)
		line = appendCents(append(line, `","price":`...), m.cents[s])
		line = append(strconv.AppendInt(append(line, `,"volume":`...), volume, 10), "}\n"...)
		trades.add(line)
	}
	trades.close()
}

func main() {
	flag.Parse()
	if *rows < 0 || *symbols < 1 || *symbols > maxSymbols || *perMs < 1 || *delay < 2 {
		log.Fatal("need -rows >= 0, -symbols from 1 to 1,000,000, -per-ms >= 1 and -delay >= 2")
	}
	check(os.MkdirAll(*out, 0o755))
	if *asJSON {
		newMarket().writeJSON()
	} else {
		newMarket().writeCSV()
	}
}
