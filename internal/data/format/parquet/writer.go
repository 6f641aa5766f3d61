package parquet

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"unsafe"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/decimal"
	"github.com/freshet-sql/freshet/internal/data/format"
)

// rowGroupBytes bounds the rows that a writer holds, by their logical size.
const rowGroupBytes = 16 << 20

// Writer writes a file, which can be read only after Close.
type Writer struct {
	writer *parquet.GenericWriter[any]
	held   int             // the bytes of the rows in the open row group
	values []parquet.Value // scratch
}

// orderedGroup keeps the order of columns, which the library's Group sorts by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (g *orderedGroup) add(name string, node parquet.Node) {
	g.Group[name] = node
	g.fields = append(g.fields, parquet.Group{name: node}.Fields()...)
}

func nodeOf(t column.Type) parquet.Node {
	node := parquet.Optional(toParquet(t.Elem()))
	if t.IsArray() {
		return parquet.Optional(parquet.List(node))
	}
	return node
}

var codecs = [...]compress.Codec{format.Plain: &parquet.Snappy, format.Gzip: &parquet.Gzip, format.Zstd: &parquet.Zstd}

// NewWriter returns a writer. It does not close out.
func NewWriter(out io.Writer, schema column.Schema, compression format.Compression) (*Writer, error) {
	root := orderedGroup{Group: parquet.Group{}}
	for _, f := range schema {
		if root.Group[f.Name] != nil {
			return nil, fmt.Errorf("two columns are called %s, which Parquet does not allow", f.Name)
		}
		root.add(f.Name, nodeOf(f.Type))
	}
	writer := parquet.NewGenericWriter[any](out, parquet.NewSchema("rows", root), parquet.Compression(codecs[compression]))
	return &Writer{writer: writer}, nil
}

// Write adds rows, and ends the row group once it is large enough.
func (w *Writer) Write(rows *column.Batch) error {
	for col := range w.writer.ColumnWriters() {
		if err := w.writeColumn(&rows.Cols[col], col); err != nil {
			return err
		}
	}
	w.held += rows.Bytes()
	if w.held < rowGroupBytes {
		return nil
	}
	w.held = 0
	return w.writer.Flush()
}

func (w *Writer) writeColumn(v *column.Vector, col int) error {
	w.values = slices.Grow(w.values[:0], v.Len())
	w.addColumn(v, col)
	_, err := w.writer.ColumnWriters()[col].WriteRowValues(w.values)
	return err
}

// addColumn has loops of their own for the common types, since going through column.Value took half the time of a write.
func (w *Writer) addColumn(v *column.Vector, col int) {
	switch t, isFull := v.Type, !v.MayHaveNulls(); {
	case isFull && (t == column.Long || t == column.Timestamp || t == column.TimestampNanos):
		for _, word := range v.Words {
			w.values = append(w.values, parquet.Int64Value(word).Level(0, present, col))
		}
	case isFull && t == column.Int:
		for _, word := range v.Words {
			w.values = append(w.values, parquet.Int32Value(int32(word)).Level(0, present, col))
		}
	case isFull && t == column.Double:
		for _, number := range v.Floats() {
			w.values = append(w.values, parquet.DoubleValue(number).Level(0, present, col))
		}
	case isFull && t == column.String:
		for _, text := range v.Texts {
			w.values = append(w.values, textValue(text).Level(0, present, col))
		}
	default:
		for row := range v.Len() {
			w.add(v.Value(row), col)
		}
	}
}

func textValue(text string) parquet.Value {
	return parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(text), len(text)))
}

// Close writes the last row group and the footer.
func (w *Writer) Close() error { return w.writer.Close() }

// The definition levels: how much of the way to a value is there.
const (
	absent = iota
	present
	nullElement
	element
)

func (w *Writer) add(v column.Value, col int) {
	switch {
	case v.Null:
		w.values = append(w.values, parquet.NullValue().Level(0, absent, col))
	case !v.Type.IsArray():
		w.values = append(w.values, parquetValue(v).Level(0, present, col))
	case v.Text == "":
		w.values = append(w.values, parquet.NullValue().Level(0, present, col))
	default:
		w.addElements(v, col)
	}
}

func (w *Writer) addElements(array column.Value, col int) {
	repetitionLevel := 0 // the first element starts a row
	for v := range array.Elements() {
		value := parquet.NullValue().Level(repetitionLevel, nullElement, col)
		if !v.Null {
			value = parquetValue(v).Level(repetitionLevel, element, col)
		}
		w.values = append(w.values, value)
		repetitionLevel = 1
	}
}

// toParquet returns the Parquet type of values or elements. An interval is
// written as text, since Parquet's has neither signs nor microseconds.
func toParquet(t column.Type) parquet.Node {
	switch t {
	case column.Bool:
		return parquet.Leaf(parquet.BooleanType)
	case column.Int:
		return parquet.Int(32)
	case column.Long:
		return parquet.Int(64)
	case column.Float:
		return parquet.Leaf(parquet.FloatType)
	case column.Double:
		return parquet.Leaf(parquet.DoubleType)
	case column.Timestamp:
		return parquet.Timestamp(parquet.Microsecond)
	case column.Date:
		return parquet.Date()
	case column.Time:
		return parquet.TimeAdjusted(parquet.Microsecond, false)
	case column.TimestampNanos:
		return parquet.Timestamp(parquet.Nanosecond)
	case column.TimeNanos:
		return parquet.TimeAdjusted(parquet.Nanosecond, false)
	case column.Object:
		return parquet.JSON()
	case column.Bytes:
		return parquet.Leaf(parquet.ByteArrayType)
	}
	switch {
	case t.IsDecimal() && t.InTexts():
		return parquet.Decimal(t.Scale(), t.Precision(), parquet.FixedLenByteArrayType(decimal.PackedBytes))
	case t.IsDecimal():
		return parquet.Decimal(t.Scale(), t.Precision(), parquet.Int64Type)
	}
	return parquet.String()
}

func parquetValue(v column.Value) parquet.Value {
	switch v.Type {
	case column.Bool:
		return parquet.BooleanValue(v.True())
	case column.Int:
		return parquet.Int32Value(int32(v.Word))
	case column.Date:
		return parquet.Int32Value(int32(v.Word / calendar.Day))
	case column.Long, column.Timestamp, column.Time, column.TimestampNanos, column.TimeNanos:
		return parquet.Int64Value(v.Word)
	case column.Float:
		return parquet.FloatValue(float32(v.Float()))
	case column.Double:
		return parquet.DoubleValue(v.Float())
	case column.String, column.Object, column.Bytes, column.Char:
		return textValue(v.Text)
	}
	switch {
	case v.Type.IsDecimal() && v.Type.InTexts():
		high, low := decimal.Unpack128(v.Text)
		twosComplement := binary.BigEndian.AppendUint64(make([]byte, 0, decimal.PackedBytes), uint64(high))
		return parquet.FixedLenByteArrayValue(binary.BigEndian.AppendUint64(twosComplement, low))
	case v.Type.IsDecimal():
		return parquet.Int64Value(v.Word)
	}
	return parquet.ByteArrayValue(v.AppendText(nil))
}
