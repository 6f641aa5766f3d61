package parquet

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"
)

// DuckDB writes the deltas between 32-bit integers with up to 33 bits, and the library then
// gives wrong numbers without an error. Deltas are encoded alike for 32 and 64 bits, and the low
// half of a sum depends only on low halves. So such values are read through a second view of
// the file, whose footer says that they have 64 bits, and are then cut back to 32.

// chunkOf returns the values of a leaf in a row group, and whether they need narrow.
func (f *File) chunkOf(group, index int) (chunk parquet.ColumnChunk, isWidened bool, err error) {
	if !hasOnlyInt32Deltas(&f.file.Metadata().RowGroups[group].Columns[index].MetaData) {
		return f.file.RowGroups()[group].ColumnChunks()[index], false, nil
	}
	if f.widened == nil {
		f.widened, err = widen(f.file)
		if err != nil {
			return nil, false, err
		}
	}
	return f.widened.RowGroups()[group].ColumnChunks()[index], true, nil
}

func hasOnlyInt32Deltas(chunk *meta.ColumnMetaData) bool {
	isOther := func(e meta.Encoding) bool {
		isOfLevels := e == meta.RLE || e == meta.BitPacked
		return e != meta.DeltaBinaryPacked && !isOfLevels
	}
	return chunk.Type == meta.Int32 && slices.Contains(chunk.Encoding, meta.DeltaBinaryPacked) && !slices.ContainsFunc(chunk.Encoding, isOther)
}

// widen opens a file again, with a footer in which each 32-bit integer is a plain one of 64.
func widen(file *parquet.File) (*parquet.File, error) {
	description := *file.Metadata()
	description.Schema = slices.Clone(description.Schema)
	for i, element := range description.Schema {
		if element.Type.Valid && element.Type.V == meta.Int32 {
			wide := meta.SchemaElement{Name: element.Name, RepetitionType: element.RepetitionType, Type: element.Type}
			wide.Type.V = meta.Int64
			description.Schema[i] = wide
		}
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &description)
	if err != nil {
		return nil, err
	}
	footer = binary.LittleEndian.AppendUint32(footer, uint32(len(footer)))
	footer = append(footer, "PAR1"...)
	return openFile(withFooter{file, bytes.NewReader(footer)}, file.Size()+int64(len(footer)))
}

// withFooter is a file with another footer after its end.
type withFooter struct {
	file   *parquet.File
	footer io.ReaderAt
}

// ReadAt is never asked for both at once.
func (w withFooter) ReadAt(p []byte, offset int64) (int, error) {
	if offset >= w.file.Size() {
		return w.footer.ReadAt(p, offset-w.file.Size())
	}
	return w.file.ReadAt(p, offset)
}

func narrow(values []parquet.Value) {
	for i, v := range values {
		if !v.IsNull() {
			values[i] = parquet.Int32Value(int32(v.Int64())).Level(v.RepetitionLevel(), v.DefinitionLevel(), v.Column())
		}
	}
}
