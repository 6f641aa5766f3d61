package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"
)

// The library allocates what a page says that it needs, so one damaged byte could ask for
// gigabytes. The checks here hold each such claim against another part of the file.

// harmlessSize is a claim, of bytes or of values, that is not worth doubting.
const harmlessSize = 1 << 20

// checkPageSizes walks through the page headers of a column chunk.
func checkPageSizes(file *parquet.File, chunk *meta.ColumnMetaData) error {
	at := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		at = chunk.DictionaryPageOffset
	}
	end := min(at+chunk.TotalCompressedSize, file.Size())
	for valuesLeft := chunk.NumValues; valuesLeft > 0 && at < end; {
		header, headerBytes, err := readPageHeader(io.NewSectionReader(file, at, end-at))
		if err != nil {
			return err
		}
		packed, unpacked := int64(header.CompressedPageSize), int64(header.UncompressedPageSize)
		values := int64(max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues))
		inDictionary := int64(header.DictionaryPageHeader.V.NumValues)
		if packed < 0 || packed > file.Size()-at || unpacked > max(chunk.TotalUncompressedSize, harmlessSize) ||
			values > max(chunk.NumValues, harmlessSize) || inDictionary > max(unpacked, harmlessSize) {
			return fmt.Errorf("the page at byte %d is larger than its column", at)
		}
		at += headerBytes + packed
		valuesLeft -= values
	}
	return nil
}

// readPageHeader also returns the header's length. Most are short, but statistics can make one long.
func readPageHeader(rest *io.SectionReader) (*meta.PageHeader, int64, error) {
	for window := int64(256); ; window *= 16 {
		data := make([]byte, min(window, rest.Size()))
		if _, err := io.ReadFull(io.NewSectionReader(rest, 0, rest.Size()), data); err != nil {
			return nil, 0, err
		}
		header := new(meta.PageHeader)
		reader := new(thrift.CompactProtocol).NewReaderFromBytes(data)
		err := thrift.NewDecoder(reader).Decode(header)
		if err == nil || window >= min(rest.Size(), 16*harmlessSize) {
			return header, int64(reader.BytesRead()), err
		}
	}
}

// checkedSnappy doubts the length that Snappy's data starts with.
type checkedSnappy struct{ compress.Codec }

func (c checkedSnappy) Decode(dst, src []byte) ([]byte, error) {
	const mostRatio = 32 // three bytes can stand for no more than 64
	if length, err := snappy.DecodedLen(src); err == nil && length > max(mostRatio*len(src), harmlessSize) {
		return nil, errors.New("a page is larger than its Snappy data can be")
	}
	return c.Codec.Decode(dst, src)
}
