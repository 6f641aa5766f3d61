package let

import (
	"fmt"
	"strconv"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// The limits of an output partition.
const (
	MaxPartitions    = 4096 // streams that one query adds
	MaxPartitionName = 200  // bytes in a value
)

// Divide passes rows on, and also sends each to the stream Target_value.
type Divide struct {
	Target string
	Schema column.Schema
	By     *scalar.Expr
}

// New returns the operator.
func (def Divide) New(ctx operators.Context) (operators.Operator, error) {
	by, err := operators.NewEvaluator(ctx, def.By)
	d := &divide{Divide: def, ctx: ctx, by: by, named: map[string]*division{}}
	d.resetCache()
	state.DeclareCollection(ctx.State().Single(), "streams", d)
	return d, err
}

// divide remembers the streams that it has added, so that it can keep to the limit and to their first spelling.
type divide struct {
	Divide
	ctx     operators.Context
	by      *operators.Evaluator
	streams []*division          // in the order of their first rows
	named   map[string]*division // the same, by folded name

	// These are a cache, which saves spelling a name for each row.
	values *column.Keys
	cached []*division // by the slot of a value

	used   []*division // scratch: the streams that have rows
	picker operators.Picker
}

type division struct {
	name string
	rows []int32 // scratch
}

var firstColumn = []int{0}

func (d *divide) Push(_ int, b *column.Batch) {
	d.sortOut(b)
	for _, stream := range d.used {
		d.ctx.Divert(stream.name, d.Schema, d.picker.Pick(b, stream.rows))
		stream.rows = stream.rows[:0]
	}
	d.used = d.used[:0]
	if d.values.Len() > 2*MaxPartitions { // values that were refused fill it too
		d.resetCache()
	}
	d.ctx.Emit(b)
}

func (d *divide) resetCache() {
	d.values = column.NewSharedKeys([]column.Type{d.By.Type})
	d.cached = nil
}

// sortOut notes each row in its stream, or rejects it.
func (d *divide) sortOut(b *column.Batch) {
	values := d.by.Eval(b)
	for i, slot := range d.values.Slots(values, firstColumn) {
		row, stream := d.by.Source(i), *column.At(&d.cached, slot)
		if stream == nil {
			var err error
			stream, err = d.streamOf(values.Cols[0].Value(i))
			if err != nil {
				d.ctx.Warn(err.Error())
				d.ctx.Reject(operators.Rejection{Reason: operators.Failed, Detail: err.Error(), Row: operators.RowOf(b, int(row))})
				continue
			}
			d.cached[slot] = stream
		}
		if len(stream.rows) == 0 {
			d.used = append(d.used, stream)
		}
		stream.rows = append(stream.rows, row)
	}
}

// streamOf returns the stream of a value, and adds it if it is new.
func (d *divide) streamOf(value column.Value) (*division, error) {
	suffix := suffixOf(value)
	name := d.Target + "_" + suffix
	switch known := d.named[sql.Fold(name)]; {
	case known != nil:
		return known, nil
	case len(suffix) > MaxPartitionName:
		return nil, fmt.Errorf("a partition's value has more than %d bytes, so the row is only in %s", MaxPartitionName, d.Target)
	case len(d.streams) == MaxPartitions:
		return nil, fmt.Errorf("there are already %d partitions, which is the limit, so the row is only in %s", MaxPartitions, d.Target)
	}
	return d.addStream(name), nil
}

func suffixOf(value column.Value) string {
	switch {
	case value.Null:
		return "null"
	case value.Type == column.Bool:
		return strconv.FormatBool(value.True())
	}
	return value.String()
}

func (d *divide) addStream(name string) *division {
	stream := &division{name: name}
	d.streams = append(d.streams, stream)
	d.named[sql.Fold(name)] = stream
	return stream
}

// AppendItems appends the names of the streams.
func (d *divide) AppendItems(dst []string, _ int32) []string {
	for _, stream := range d.streams {
		dst = append(dst, stream.name)
	}
	return dst
}

// AddItem adds a stream again.
func (d *divide) AddItem(_ int32, name string) { d.addStream(name) }

// Clear forgets the streams.
func (d *divide) Clear(int32) {
	d.streams = nil
	clear(d.named)
	d.resetCache()
}

// Bytes estimates the memory of the streams and the cache.
func (d *divide) Bytes() int {
	const perStream = 96
	total := d.values.Bytes() + column.SliceBytes(d.cached)
	for _, stream := range d.streams {
		total += perStream + 2*len(stream.name) + column.SliceBytes(stream.rows)
	}
	return total
}
