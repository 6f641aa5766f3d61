package pgwire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/jackc/pgproto3/v2"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/pgvalue"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/sql"
)

// Binary copy data is a signature, flags, the length of an extension and the extension;
// then rows, each a count of fields and the fields; then a count of -1.
const (
	binarySignature = "PGCOPY\n\xff\r\n\x00"
	binaryHeader    = binarySignature + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	binaryTrailer   = "\xff\xff"
)

// maxFieldBytes is the size of the largest value in binary copy data.
const maxFieldBytes = format.MaxRecordBytes

// copyBinaryOut puts the header into the message of the first row, or of the trailer, as drivers expect.
func (c *conn) copyBinaryOut(ctx context.Context, result *session.Result) error {
	const bodyOffset = 5
	header := binaryHeader // until it has been sent
	write := c.rowWriter('d', rowFormat{binary: slices.Repeat([]bool{true}, len(result.Schema))})
	_, err := c.streamRows(ctx, result, session.AllRows, func(b *column.Batch, row int) {
		start := len(c.out)
		write(b, row)
		if header != "" {
			c.out = slices.Insert(c.out, start+bodyOffset, []byte(header)...)
			c.end(start + 1) // corrects the length, which follows the kind
			header = ""
		}
	})
	if err == nil {
		c.send(&pgproto3.CopyData{Data: []byte(header + binaryTrailer)})
	}
	return err
}

// binaryReader decodes binary copy data.
type binaryReader struct {
	in       *bufio.Reader
	schema   column.Schema
	decoders []*pgvalue.Decoder
	large    []byte // holds a value that does not fit in's buffer
}

func decodeBinary(data io.Reader, result *session.Result) error {
	r := &binaryReader{in: bufio.NewReaderSize(data, copyChunkBytes), schema: result.Schema}
	arena := new(column.Arena)
	for _, f := range r.schema {
		r.decoders = append(r.decoders, pgvalue.NewColumnDecoder(f.Type, arena))
	}
	if err := r.readHeader(); err != nil {
		return within("copy", err)
	}
	b, bytes := column.NewBatch(r.schema), 0
	for row := 1; ; row++ {
		size, err := r.readRow(b)
		if errors.Is(err, io.EOF) {
			return result.Copy.Add(b)
		}
		if err != nil {
			return within(fmt.Sprintf("copy, row %d", row), err)
		}
		bytes += size
		if b.Len() == column.BatchRows || bytes > maxFieldBytes {
			if err := result.Copy.Add(b); err != nil {
				return err
			}
			b.Reset()
			bytes = 0
		}
	}
}

var errShortCopy = errorf(sql.BadCopyFileFormat, "the data ends too early")

// take returns the next n bytes, until the next call.
func (r *binaryReader) take(n int) ([]byte, error) {
	if n > r.in.Size() {
		r.large = slices.Grow(r.large[:0], n)[:n]
		if _, err := io.ReadFull(r.in, r.large); err != nil {
			return nil, errShortCopy
		}
		return r.large, nil
	}
	data, err := r.in.Peek(n)
	if err != nil {
		return nil, errShortCopy
	}
	_, err = r.in.Discard(n)
	return data, err
}

func (r *binaryReader) readHeader() error {
	const criticalFlags = 0xffff0000
	header, err := r.take(len(binaryHeader))
	if err != nil || string(header[:len(binarySignature)]) != binarySignature ||
		order.Uint32(header[len(binarySignature):])&criticalFlags != 0 {
		return errorf(sql.BadCopyFileFormat, "the data does not start with the header of the binary format")
	}
	if _, err := r.in.Discard(int(order.Uint32(header[len(header)-4:]))); err != nil {
		return errShortCopy
	}
	return nil
}

// readRow adds a row to b and returns the size of its values, or io.EOF after the last.
func (r *binaryReader) readRow(b *column.Batch) (size int, err error) {
	if _, err := r.in.Peek(1); errors.Is(err, io.EOF) { // pgx sends no trailer
		return 0, io.EOF
	}
	count, err := r.take(2)
	switch {
	case err != nil:
		return 0, err
	case string(count) == binaryTrailer:
		return 0, io.EOF
	case int(order.Uint16(count)) != len(r.schema):
		return 0, errorf(sql.BadCopyFileFormat, "it has %d fields, not %d", order.Uint16(count), len(r.schema))
	}
	for i, decoder := range r.decoders {
		field, err := r.readField()
		var value column.Value
		if err == nil {
			value, err = decoder.Binary(field)
		}
		if err != nil {
			return 0, within("column "+r.schema[i].Name, err)
		}
		b.Cols[i].Append(value)
		size += len(field)
	}
	return size, nil
}

// readField returns nil for null.
func (r *binaryReader) readField() ([]byte, error) {
	prefix, err := r.take(4)
	if err != nil {
		return nil, err
	}
	switch length := int32(order.Uint32(prefix)); {
	case length == -1:
		return nil, nil
	case length < 0 || length > maxFieldBytes:
		return nil, errorf(sql.BadCopyFileFormat, "a value of %d bytes is outside the limit of %d", length, maxFieldBytes)
	default:
		return r.take(int(length))
	}
}
