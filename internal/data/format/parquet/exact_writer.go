package parquet

import (
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
)

// An exact file is an ordinary one from which ReadExact gets back every value as it was, without
// parsing any. A column whose Parquet type does not promise that, such as a list or an
// interval, has a twin after all other columns, with the word or the bytes of each value.

// needsTwin is part of the stored format: a reader finds the twins by it.
func needsTwin(t column.Type) bool {
	switch t {
	case column.Bool, column.Int, column.Long, column.Float, column.Double,
		column.Timestamp, column.Date, column.Time, column.TimestampNanos, column.TimeNanos,
		column.String, column.Object, column.Bytes:
		return false
	}
	isWordDecimal := t.IsDecimal() && !t.InTexts()
	return !isWordDecimal
}

// exactLeaves returns the leaf that ReadExact reads for each column.
func exactLeaves(schema column.Schema) []int {
	leaves := column.Sequence(len(schema))
	nextTwin := len(schema)
	for col, f := range schema {
		if needsTwin(f.Type) {
			leaves[col] = nextTwin
			nextTwin++
		}
	}
	return leaves
}

// ExactWriter writes an exact file. Its caller ends each row group.
type ExactWriter struct {
	plain  Writer
	leaves []int
}

var fastZstd = &zstd.Codec{Level: zstd.SpeedFastest}

// NewExactWriter returns a writer. A column whose name is taken gets underscores before it.
func NewExactWriter(out io.Writer, schema column.Schema) *ExactWriter {
	root := orderedGroup{Group: parquet.Group{}}
	add := func(name string, node parquet.Node) {
		for root.Group[name] != nil {
			name = "_" + name
		}
		root.add(name, node)
	}
	for _, f := range schema {
		add(f.Name, compact(f.Type))
	}
	for _, f := range schema {
		switch {
		case !needsTwin(f.Type):
		case f.Type.InTexts():
			add("_packed_"+f.Name, parquet.Optional(parquet.Leaf(parquet.ByteArrayType)))
		default:
			add("_packed_"+f.Name, compact(column.Long))
		}
	}
	writer := parquet.NewGenericWriter[any](out, parquet.NewSchema("rows", root), parquet.Compression(fastZstd))
	return &ExactWriter{plain: Writer{writer: writer}, leaves: exactLeaves(schema)}
}

// compact returns the node of a column, with the encoding that suits times, counters and names.
func compact(t column.Type) parquet.Node {
	switch t {
	case column.Long, column.Timestamp, column.Time, column.TimestampNanos, column.TimeNanos:
		return parquet.Optional(parquet.Encoded(toParquet(t), &parquet.DeltaBinaryPacked))
	case column.String:
		return parquet.Optional(parquet.Encoded(toParquet(t), &parquet.RLEDictionary))
	}
	return nodeOf(t)
}

// Write adds rows to the open row group.
func (w *ExactWriter) Write(rows *column.Batch) error {
	for col, leaf := range w.leaves {
		v := &rows.Cols[col]
		if err := checkExact(v); err != nil {
			return err
		}
		if err := w.plain.writeColumn(v, col); err != nil {
			return err
		}
		if leaf != col {
			if err := w.writeTwin(v, leaf); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkExact refuses a word that breaks the rule of its type, and so would not come back.
func checkExact(v *column.Vector) error {
	if v.Type != column.Int && v.Type != column.Date {
		return nil
	}
	for row, word := range v.Words {
		isExact := v.Type == column.Int && int64(int32(word)) == word || v.Type == column.Date && word%calendar.Day == 0
		if !isExact && !v.IsNull(row) {
			return fmt.Errorf("the %s %d has no exact form in Parquet", v.Type, word)
		}
	}
	return nil
}

func (w *ExactWriter) writeTwin(v *column.Vector, leaf int) error {
	values := slices.Grow(w.plain.values[:0], v.Len())
	for row := range v.Len() {
		switch {
		case v.IsNull(row):
			values = append(values, parquet.NullValue().Level(0, absent, leaf))
		case v.Type.InTexts():
			values = append(values, textValue(v.Texts[row]).Level(0, present, leaf))
		default:
			values = append(values, parquet.Int64Value(v.Words[row]).Level(0, present, leaf))
		}
	}
	w.plain.values = values
	_, err := w.plain.writer.ColumnWriters()[leaf].WriteRowValues(values)
	return err
}

// EndGroup ends the open row group.
func (w *ExactWriter) EndGroup() error { return w.plain.writer.Flush() }

// Close writes the footer.
func (w *ExactWriter) Close() error { return w.plain.Close() }
