package let

import (
	"fmt"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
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
	return &divide{Divide: def, ctx: ctx, by: by, values: column.NewSharedKeys([]column.Type{def.By.Type}), named: map[string]int32{}}, err
}

type divide struct {
	Divide
	ctx     operators.Context
	by      *operators.Evaluator
	streams []division
	named   map[string]int32 // by folded name, the place in streams plus one

	values *column.Keys // a cache
	places []int32      // by slot, the place in streams plus one

	used   []int32 // scratch: the streams that have rows
	picker operators.Picker
}

type division struct {
	name string
	rows []int32 // scratch
}

var firstColumn = []int{0}

func (d *divide) Push(_ int, b *column.Batch) {
	values := d.by.Eval(b)
	for i, slot := range d.values.Slots(values, firstColumn) {
		row, place := d.by.Source(i), column.At(&d.places, slot)
		if *place == 0 {
			var err error
			if *place, err = d.streamOf(values.Cols[0].Value(i)); err != nil {
				d.ctx.Warn(err.Error())
				d.ctx.Reject(operators.Rejection{Reason: operators.Failed, Detail: err.Error(), Row: operators.RowOf(b, int(row))})
				continue
			}
		}
		stream := &d.streams[*place-1]
		if stream.rows = append(stream.rows, row); len(stream.rows) == 1 {
			d.used = append(d.used, *place-1)
		}
	}
	for _, place := range d.used {
		stream := &d.streams[place]
		d.ctx.Divert(stream.name, d.Schema, d.picker.Pick(b, stream.rows))
		stream.rows = stream.rows[:0]
	}
	if d.used = d.used[:0]; d.values.Len() > 2*MaxPartitions {
		d.values, d.places = column.NewSharedKeys(d.values.Types()), nil
	}
	d.ctx.Emit(b)
}

// streamOf returns the place of a value's stream plus one.
func (d *divide) streamOf(value column.Value) (int32, error) {
	text := "null"
	switch {
	case value.Null:
	case value.Type == column.Bool:
		text = fmt.Sprint(value.True())
	default:
		text = value.String()
	}
	name := d.Target + "_" + text
	switch place := d.named[sql.Fold(name)]; {
	case place > 0:
		return place, nil
	case len(text) > MaxPartitionName:
		return 0, fmt.Errorf("a partition's value has more than %d bytes, so the row is only in %s", MaxPartitionName, d.Target)
	case len(d.streams) == MaxPartitions:
		return 0, fmt.Errorf("there are already %d partitions, which is the limit, so the row is only in %s", MaxPartitions, d.Target)
	}
	return d.addStream(name), nil
}

func (d *divide) addStream(name string) int32 {
	d.streams = append(d.streams, division{name: name})
	d.named[sql.Fold(name)] = int32(len(d.streams))
	return int32(len(d.streams))
}

func (d *divide) Save(e *column.Encoder) {
	e.Count(len(d.streams))
	for _, stream := range d.streams {
		e.Text(stream.name)
	}
}

func (d *divide) Load(in *column.Decoder) {
	for range in.Count() {
		d.addStream(in.Text())
	}
}
