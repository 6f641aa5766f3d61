package format

import (
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// rowGroupBytes bounds the rows that a Parquet writer holds, by their logical size.
const rowGroupBytes = 16 << 20

type parquetOutput struct {
	writer *parquet.GenericWriter[any]
	values []parquet.Value
	held   int
}

// orderedGroup keeps the order of columns, which the library's Group sorts by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func newParquetOutput(out io.Writer, schema column.Schema, o Options) (*parquetOutput, error) {
	root := orderedGroup{Group: parquet.Group{}}
	for _, f := range schema {
		if root.Group[f.Name] != nil {
			return nil, fmt.Errorf("two columns are called %s, which Parquet does not allow", f.Name)
		}
		node := parquet.Optional(toParquet(f.Type.Elem()))
		if f.Type.IsArray() {
			node = parquet.Optional(parquet.List(node))
		}
		root.Group[f.Name], root.fields = node, append(root.fields, parquet.Group{f.Name: node}.Fields()...)
	}
	codecs := [...]compress.Codec{Plain: &parquet.Snappy, Gzip: &parquet.Gzip, Zstd: &parquet.Zstd}
	writer := parquet.NewGenericWriter[any](out, parquet.NewSchema("rows", root), parquet.Compression(codecs[o.Compression]))
	return &parquetOutput{writer: writer}, nil
}

func (p *parquetOutput) encode(*job) {}

func (p *parquetOutput) write(j *job) error {
	for col, writer := range p.writer.ColumnWriters() {
		v := &j.rows.Cols[col]
		p.values = slices.Grow(p.values[:0], v.Len())
		for row := range v.Len() {
			p.add(v.Value(row), col)
		}
		if _, err := writer.WriteRowValues(p.values); err != nil {
			return err
		}
	}
	if p.held += j.rows.Bytes(); p.held < rowGroupBytes {
		return nil
	}
	p.held = 0
	return p.writer.Flush()
}

// The definition levels: how much of the way to a value is there.
const (
	absent = iota
	present
	nullElement
	element
)

func (p *parquetOutput) add(v column.Value, col int) {
	switch {
	case v.Null:
		p.values = append(p.values, parquet.NullValue().Level(0, absent, col))
	case !v.Type.IsArray():
		p.values = append(p.values, parquetValue(v).Level(0, present, col))
	case v.Text == "":
		p.values = append(p.values, parquet.NullValue().Level(0, present, col))
	default:
		p.addElements(v, col)
	}
}

func (p *parquetOutput) addElements(array column.Value, col int) {
	repeated := 0
	for v := range array.Elements() {
		value := parquet.NullValue().Level(repeated, nullElement, col)
		if !v.Null {
			value = parquetValue(v).Level(repeated, element, col)
		}
		p.values, repeated = append(p.values, value), 1
	}
}

func (p *parquetOutput) flush() error { return nil }

func (p *parquetOutput) close() error { return p.writer.Close() }
