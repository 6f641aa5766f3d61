package format1

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
)

// rowShape reads rows whose stored cells are in another order than the columns of their piece.
type rowShape struct {
	rows   *table
	stored column.Schema
	cellOf []int // by column of the piece
}

// newRowShape is for rows that were stored as some columns of an input, of which one may be there twice.
func newRowShape(rows *table, input column.Schema, stored []int) rowShape {
	shape := rowShape{rows: rows, stored: input.Pick(stored)}
	var names state.Names
	cellNamed := map[string]int{}
	for cell, col := range stored {
		if slices.Index(stored, col) == cell {
			cellNamed[names.Unique(input[col].Name)] = cell
		}
	}
	for _, c := range rows.Columns {
		cell, found := cellNamed[c.Name]
		if !found {
			panic(fmt.Sprintf("the stored rows of %q lack the column %q", rows.ID, c.Name))
		}
		shape.cellOf = append(shape.cellOf, cell)
	}
	return shape
}

// read is reader.row for these rows.
func (s rowShape) read(r *reader) int32 {
	if !r.Bool() {
		return column.NoRow
	}
	b := s.rows.Rows()
	b.Meta = append(b.Meta, column.Meta{Stamp: r.Word(), ID: r.Int()})
	cells := make([]column.Value, len(s.stored))
	for i, field := range s.stored {
		cells[i] = r.Value(field.Type)
	}
	for col, cell := range s.cellOf {
		b.Cols[col].Append(cells[cell])
	}
	return int32(len(b.Meta) - 1)
}
