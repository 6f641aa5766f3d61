package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
)

// ExactGroup is a row group of a file that an ExactWriter wrote.
type ExactGroup struct {
	Schema      column.Schema
	Index, Rows int
}

// ReadExact returns some columns of a row group. Each page is checked against its checksum.
func ReadExact(in io.ReaderAt, size int64, group ExactGroup, columns []int) ([]column.Vector, error) {
	vectors := make([]column.Vector, len(columns))
	leaves := exactLeaves(group.Schema)
	err := guard(func() error {
		file, err := openFile(in, size)
		if err != nil {
			return err
		}
		leafChunks := file.RowGroups()[group.Index].ColumnChunks()
		for i, col := range columns {
			v := &vectors[i]
			v.Type = group.Schema[col].Type
			v.Resize(group.Rows)
			v.Reset()
			if err := readPages(v, leafChunks[leaves[col]].Pages()); err != nil {
				return err
			}
			if v.Len() != group.Rows {
				return fmt.Errorf("column %s has %d rows in place of %d", group.Schema[col].Name, v.Len(), group.Rows)
			}
		}
		return nil
	})
	return vectors, err
}

func readPages(v *column.Vector, pages parquet.Pages) error {
	defer pages.Close()
	dictionary := column.Vector{Type: v.Type}
	for {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		start := v.Len()
		data := page.Data()
		if page.Dictionary() == nil {
			appendPlain(v, data, int(page.NumValues()-page.NumNulls()))
		} else {
			if dictionary.Len() == 0 {
				appendPlain(&dictionary, page.Dictionary().Page().Data(), page.Dictionary().Len())
			}
			v.Gather(&dictionary, data.Int32())
		}
		if page.NumNulls() > 0 {
			insertNulls(v, start, page.DefinitionLevels())
		}
		parquet.Release(page)
	}
}

// appendPlain adds the n values of a page that are not null.
func appendPlain(v *column.Vector, data encoding.Values, n int) {
	if n == 0 {
		return
	}
	switch data.Kind() {
	case encoding.Boolean:
		bits := data.Boolean()
		for i := range n {
			v.AppendWord(int64(bits[i/8] >> (i % 8) & 1))
		}
	case encoding.Int32:
		unit := int64(1)
		if v.Type == column.Date {
			unit = calendar.Day
		}
		for _, number := range data.Int32()[:n] {
			v.AppendWord(int64(number) * unit)
		}
	case encoding.Int64:
		v.Words = append(v.Words, data.Int64()[:n]...)
	case encoding.Float:
		for _, number := range data.Float()[:n] {
			v.AppendFloat(float64(number))
		}
	case encoding.Double:
		start := v.Len()
		column.Extend(&v.Words, n)
		copy(v.Floats()[start:], data.Double()[:n])
	default:
		bytes, offsets := data.ByteArray()
		var arena column.Arena
		for i := range n {
			v.AppendText(arena.String(bytes[offsets[i]:offsets[i+1]]))
		}
	}
}

// insertNulls moves the values from start on to the rows that have one, and makes the others null.
func insertNulls(v *column.Vector, start int, levels []byte) {
	values := v.Slice(start, v.Len())
	values = values.Clone()
	v.Truncate(start)
	rows := make([]int32, len(levels))
	next := int32(0)
	for row, level := range levels {
		rows[row] = column.NoRow
		if level == present {
			rows[row] = next
			next++
		}
	}
	v.Gather(&values, rows)
}
