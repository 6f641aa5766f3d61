package extension

import (
	"github.com/freshet-sql/freshet/extensions"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

// HoldsRows reports whether the function may keep rows back. One that cannot be asked is taken to.
func (s Spec) HoldsRows() (holds bool) {
	defer func() {
		if recover() != nil { // the processor has used its stream
			holds = true
		}
	}()
	newProcessor, err := s.replan()
	if err != nil {
		return true
	}
	_, holds = newProcessor(stream{}).(extensions.Holder)
	return holds
}

// meaning names the columns that the arguments stand for, which the processors' state is about.
func (s Spec) meaning() string {
	meaning := s.Name
	for _, a := range s.Answers {
		if a.Method == "EventTime" || a.Method == "Column" {
			meaning += " " + s.Schema.Pick([]int{int(a.Number)}).String()
		}
	}
	return meaning
}

// Succeed notes the columns in which the rows that are about to be loaded were saved.
func (o *operator) Succeed(old state.Opaque, _ state.Inheritance) { o.savedAs = old.(*operator).Schema }

// loadRow reads a row. If it was saved with other columns, they are found by name, and those that it lacks are null.
func (o *operator) loadRow(d *column.Decoder) int32 {
	if o.savedAs == nil {
		return o.store.Load(d)
	}
	if !d.Bool() {
		return column.NoRow
	}
	row := column.NewBatch(o.Schema)
	row.Meta = []column.Meta{{Stamp: d.Word(), ID: d.Int()}}
	for i, f := range o.Schema {
		row.Cols[i].Append(column.NullOf(f.Type))
	}
	for from, f := range o.savedAs {
		value := d.Value(f.Type)
		to := o.Schema.Index(f.Name)
		if from < len(o.Schema) && o.Schema[from] == f { // a name may be there twice
			to = from
		}
		if to >= 0 && o.Schema[to].Type == f.Type {
			row.Cols[to].Set(0, value)
		}
	}
	return o.store.Add(row, 0)
}
