package relational

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/chunks"
	"github.com/freshet-sql/freshet/internal/data/column"
)

// The columns that a Scan reads from the Meta of its rows. They are null where there is none.
const (
	RowIDColumn = -1 - iota
	ArrivalColumn
)

// Scan reads some columns of a snapshot.
type Scan struct {
	Rows    chunks.Rows
	Columns []int
	// Bounds let it leave out rows that a filter after it would drop.
	Bounds []ScanBound

	whole, view column.Batch
	fromMeta    []column.Vector
}

// ScanBound says that a column is at least or at most a value, or both. The value needs no row.
type ScanBound struct {
	Column          int
	Value           *Expr
	AtLeast, AtMost bool
	IsStrict        bool // it is not the value itself
}

// Run implements Operator.
func (s *Scan) Run(x *Exec, emit Emit) error {
	for b, err := range s.Rows.Scan(s.want(x)) {
		if err != nil {
			return err
		}
		if err := emitSlices(x, s.arrange(b), &s.view, emit); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scan) want(x *Exec) chunks.Want {
	stored := slices.DeleteFunc(slices.Clone(s.Columns), func(c int) bool { return c < 0 })
	want := chunks.Want{Columns: stored, Meta: len(stored) < len(s.Columns)}
	if len(stored) == 0 {
		want.Columns = []int{0} // to count the rows that have no Meta
	}
	if x.MaxSteps > 0 {
		return want // whether such a run ends in time must not depend on where its rows lie
	}
	for _, b := range s.Bounds {
		value, err := b.Value.value(x)
		if err != nil {
			continue // the filter reports it
		}
		bound := chunks.Bound{Column: b.Column, Low: value, High: value, IsStrict: b.IsStrict}
		bound.Low.Null = value.Null || !b.AtLeast
		bound.High.Null = value.Null || !b.AtMost
		want.Bounds = append(want.Bounds, bound)
	}
	return want
}

// arrange puts the columns from the Meta among those that were read.
func (s *Scan) arrange(b *column.Batch) *column.Batch {
	s.whole.Cols = s.whole.Cols[:0]
	read := b.Cols
	for i, c := range s.Columns {
		if c >= 0 {
			s.whole.Cols = append(s.whole.Cols, read[0])
			read = read[1:]
			continue
		}
		v := column.At(&s.fromMeta, i)
		readMeta(v, b, c)
		s.whole.Cols = append(s.whole.Cols, *v)
	}
	return &s.whole
}

func readMeta(dst *column.Vector, b *column.Batch, which int) {
	dst.Reset()
	dst.Type = column.Long
	for _, meta := range b.Meta {
		if which == RowIDColumn {
			dst.AppendWord(meta.ID)
		} else {
			dst.AppendWord(calendar.Millis(meta.Stamp))
		}
	}
	dst.Repeat(column.NullOf(column.Long), b.Len()-len(b.Meta))
}
