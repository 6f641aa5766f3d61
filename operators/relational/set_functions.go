package relational

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// SetFunction is a function that returns rows. It is plain data, so that a plan can hold it.
type SetFunction interface {
	// Prepare returns what starts the rows of one call for each row of arguments. types are those of its columns.
	Prepare(types []column.Type) (StartRows, error)
}

// StartRows begins the rows of a SetFunction. No argument is null.
type StartRows func(x *Exec, args []column.Value) (MoreRows, error)

// MoreRows appends up to n rows to out and says how many. Fewer than n means the end.
type MoreRows func(out []column.Vector, n int) int

// AtOnce is for a function whose rows take no more memory than its arguments, so that fill can make them all in one go.
func AtOnce(types []column.Type, fill func(rows *column.Batch, args []column.Value) error) (StartRows, error) {
	rows := emptyBatch(types)
	return func(_ *Exec, args []column.Value) (MoreRows, error) {
		rows.Reset()
		err := fill(rows, args)
		return rowsOf(rows), err
	}, nil
}

func rowsOf(b *column.Batch) MoreRows {
	next := 0
	return func(out []column.Vector, n int) int {
		n = min(n, b.Len()-next)
		for i := range out {
			some := b.Cols[i].Slice(next, next+n)
			out[i].AppendAll(&some)
		}
		next += n
		return n
	}
}

// Unnest gives the elements of an array.
type Unnest struct {
	Numbered bool // a second column counts them from 1
}

// Prepare implements SetFunction.
func (u Unnest) Prepare(types []column.Type) (StartRows, error) {
	return AtOnce(types, func(rows *column.Batch, args []column.Value) error {
		elements := &rows.Cols[0]
		elements.Unpack(args[0].Text)
		if u.Numbered {
			for i := range elements.Len() {
				rows.Cols[1].AppendWord(int64(i + 1))
			}
		}
		return nil
	})
}

// RegexpMatches gives an array of the groups of each match of (text, pattern, flags).
type RegexpMatches struct{ Pos sql.Pos }

// Prepare implements SetFunction.
func (r RegexpMatches) Prepare(types []column.Type) (StartRows, error) {
	appendMatches := scalar.RegexpMatches(r.Pos)
	return AtOnce(types, func(rows *column.Batch, args []column.Value) error {
		return appendMatches(&rows.Cols[0], args[0].Text, args[1].Text, args[2].Text)
	})
}
