package format1

import (
	"math"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/operators/aggregate"
)

// aggregateReader reads the slots of an aggregate.Set. The release wrote a slot call by call.
type aggregateReader struct {
	calls []func(place int32)
}

// aggregates returns a reader for a set that was declared in the scope whose path is prefix, such as
// "groups" or "". lastingOnly is for a set of which the release stored only min_forever and max_forever.
func (r *reader) aggregates(prefix string, calls []*aggregate.Call, lastingOnly bool) aggregateReader {
	if prefix != "" {
		prefix += "/"
	}
	ids := aggregate.IDs(calls)
	var set aggregateReader
	for _, i := range callsInReleaseOrder(calls) {
		if lastingOnly && !calls[i].IsLasting() {
			continue
		}
		set.calls = append(set.calls, r.callReaders(prefix+ids[i]+"/", calls[i])...)
	}
	return set
}

// callReaders returns the readers of the parts of one call's state.
func (r *reader) callReaders(path string, call *aggregate.Call) []func(place int32) {
	var parts []func(place int32)
	if r.has(path + "distinct values") {
		parts = append(parts, r.distinctValues(path))
	}
	return append(parts, r.accumulator(path, call))
}

// read reads one slot into a place of the set's scope.
func (a aggregateReader) read(place int32) {
	for _, read := range a.calls {
		read(place)
	}
}

// distinctValues reads each value after its number of repeats, up to a count of zero.
func (r *reader) distinctValues(path string) func(place int32) {
	values := r.table(path + "distinct values")
	repeats := r.table(path + "distinct values/repeats")
	return func(place int32) {
		for count := r.Int(); count > 0; count = r.Int() {
			repeats.set(r.keyOf(values, place), "value", count)
		}
	}
}

// accumulatorLayouts has, for the piece that tells each kind of accumulator, how the release wrote it.
var accumulatorLayouts = map[string]func(r *reader, t *table, place int32){
	"count": func(r *reader, t *table, place int32) { r.ints(t, place, "value") },
	"votes": func(r *reader, t *table, place int32) { r.ints(t, place, "true", "not true") },
	"interval sum": func(r *reader, t *table, place int32) {
		r.ints(t, place, "months", "days", "microseconds", "count")
	},
	"exact sum": func(r *reader, t *table, place int32) {
		r.ints(t, place, "count")
		readExactSum(r, t, place)
	},
	"integer sum": func(r *reader, t *table, place int32) {
		r.ints(t, place, "count", "high")
		t.set(place, "low", r.Word())
	},
	"edge": func(r *reader, t *table, place int32) {
		t.set(place, "word", r.Word())
		r.ints(t, place, "count")
	},
	"fold":          readFold,
	"extreme":       readExtreme,
	"candidates":    readWords,
	"heap":          readWords,
	"pick":          readPick,
	"sorted values": readSortedValues,
}

// accumulator returns the reader of one call's state. The release chose the same kind of accumulator
// for a call as is chosen today, so the pieces that the call declares say which bytes to expect.
func (r *reader) accumulator(path string, call *aggregate.Call) func(place int32) {
	if r.has(path + "power sums") {
		return r.moments(path, powerSums(call.Name))
	}
	for name, read := range accumulatorLayouts {
		if r.has(path + name) {
			t := r.table(path + name)
			return func(place int32) { read(r, t, place) }
		}
	}
	rows := r.table(path + "rows")
	order := r.table(path + "row order")
	return func(place int32) {
		r.repeat(func() {
			item := order.addItem(place)
			order.set(item, "id", r.Int())
			order.set(item, "row", int64(r.row(rows)))
		})
	}
}

// moments reads a count and the sums of powers. The release kept no remainders of skew's and kurtosis's.
func (r *reader) moments(path string, width int32) func(place int32) {
	counts := r.table(path + "count")
	sums := r.table(path + "power sums")
	return func(place int32) {
		counts.set(place, "value", r.Int())
		for i := range width {
			readExactSum(r, sums, place*width+i)
		}
	}
}

// powerSums returns how many exact sums the release kept for a statistic: two for each of its terms.
func powerSums(name string) int32 {
	switch name {
	case "stddev", "variance", "stddev_pop", "stddev_samp", "var_pop", "var_samp", "zscore", "wavg", "wsum":
		return 4
	case "skew", "kurtosis":
		return 8
	}
	return 10
}

// ints reads an integer for each of some columns.
func (r *reader) ints(t *table, place int32, columns ...string) {
	for _, name := range columns {
		t.set(place, name, r.Int())
	}
}

// cell reads a value of the type of a column into it.
func (r *reader) cell(t *table, place int32, name string) {
	t.setValue(place, name, r.Value(t.Columns[t.ColumnIndex(name)].Type))
}

// readExactSum reads two doubles. If the first is NaN a wide sum follows, which is still packed the same way.
func readExactSum(r *reader, t *table, place int32) {
	high := r.Word()
	t.set(place, "high", high)
	t.set(place, "low", r.Word())
	if !math.IsNaN(column.WordFloat(high)) {
		t.setValue(place, "wide", column.NullOf(column.String))
		return
	}
	before := r.Rest()
	for range 2 { // the ordinary parts, and the huge ones
		r.repeat(func() { r.Word() })
	}
	for range 3 { // the counts of NaN and of each infinity
		r.Int()
	}
	t.setValue(place, "wide", column.StringValue(string(before[:len(before)-len(r.Rest())])))
}

func readFold(r *reader, t *table, place int32) {
	value := r.Value(column.Long)
	t.set(place, "word", value.Word)
	t.setBool(place, "has", !value.Null)
}

func readExtreme(r *reader, t *table, place int32) {
	if value := r.Value(column.Long); !value.Null {
		t.set(t.addItem(place), "value", value.Word)
	}
}

func readWords(r *reader, t *table, place int32) {
	r.repeat(func() { t.set(t.addItem(place), "value", r.Word()) })
}

func readPick(r *reader, t *table, place int32) {
	if r.Bool() {
		t.setBool(place, "has", true)
		r.cell(t, place, "value")
		r.cell(t, place, "key")
	}
}

func readSortedValues(r *reader, t *table, place int32) {
	r.repeat(func() {
		item := t.addItem(place)
		t.set(item, "id", r.Int())
		r.cell(t, item, "value")
	})
}
