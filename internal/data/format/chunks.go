package format

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
)

// chunkBytes makes the cost of handing a chunk to another core small.
const chunkBytes = 256 << 10

// cutter finds where records end in data that starts with one.
type cutter interface {
	// cut returns the length of the whole records. Until a restart, each call's
	// data extends that of the last.
	cut(data []byte) int
	restart()
	// giveUp returns a place on the last line of a record that is too long, or an
	// error if the records after it cannot be found.
	giveUp() (int, error)
	// finish returns an error if the input may not end after the last record.
	finish() error
}

// lineCutter is the cutter for a record on each line.
type lineCutter struct{ at int }

func (c *lineCutter) cut(data []byte) int {
	from := c.at
	c.at = len(data)
	if n := bytes.LastIndexByte(data[from:], '\n'); n >= 0 {
		return from + n + 1
	}
	return 0
}

func (c *lineCutter) restart() { c.at = 0 }

func (c *lineCutter) giveUp() (int, error) { return c.at, nil }

func (c *lineCutter) finish() error { return nil }

// chunker cuts an input into chunks of whole records. It hands on what has
// arrived, and never waits to fill a chunk.
type chunker struct {
	in     io.Reader
	cutter cutter
	rest   []byte // read, but not yet in a chunk
	offset int64  // of rest
	err    error  // that ended the input
}

// more reads once onto the end of data.
func (c *chunker) more(data []byte) []byte {
	if len(data) > chunkBytes/2 || cap(data) < chunkBytes+2*padding {
		data = slices.Grow(data, chunkBytes+2*padding)
	}
	var n int
	n, c.err = c.in.Read(data[len(data):min(cap(data)-2*padding, len(data)+chunkBytes, MaxRecordBytes+1)])
	return data[:len(data)+n]
}

// next returns the next chunk, in buffer if it fits. In place of a record that
// is too long it puts a reject in the block.
func (c *chunker) next(buffer []byte, into *Block) (padded, error) {
	data := append(buffer[:0], c.rest...)
	c.cutter.restart()
	whole := c.cutter.cut(data)
	for ; whole == 0 && c.err == nil; whole = c.cutter.cut(data) {
		if len(data) > MaxRecordBytes {
			return data[:0], c.skipRecord(data, into)
		}
		data = c.more(data)
	}
	switch {
	case whole > 0:
		c.keep(data, whole)
		data = data[:whole]
	case !errors.Is(c.err, io.EOF):
		return nil, c.err
	case len(data) == 0:
		return nil, cmp.Or(c.cutter.finish(), io.EOF)
	default:
		c.keep(data, len(data))
		data = endLine(data)
	}
	into.End.Offset = c.offset
	return pad(data), nil
}

// keep moves on past the first bytes of data, and keeps the others for the next chunk.
func (c *chunker) keep(data []byte, used int) {
	c.rest = append(c.rest[:0], data[used:]...)
	c.offset += int64(used)
}

func (c *chunker) skipRecord(data []byte, into *Block) error {
	at, err := c.cutter.giveUp()
	if err != nil {
		return err
	}
	into.Rejects = append(into.Rejects, Reject{Line: 1, Cause: errTooLong, Text: excerpt(data)})
	into.End.Line = countLines(data[:at]) + 1
	c.keep(data, at)
	c.skipLine()
	into.End.Offset = c.offset
	return nil
}

// skipLine drops the input up to the next newline, however far that is.
func (c *chunker) skipLine() {
	for lineEnd(c.rest, 0) == 0 {
		if c.keep(c.rest, len(c.rest)); c.err != nil {
			return
		}
		c.rest = c.more(c.rest)
	}
	end := lineEnd(c.rest, 0)
	c.rest, c.offset = c.rest[end:], c.offset+int64(end)
}

// skipTo moves on to an offset, by seeking if the input can.
func (c *chunker) skipTo(offset int64, seeker io.Seeker) error {
	gap := offset - c.offset - int64(len(c.rest))
	if gap <= 0 {
		c.keep(c.rest, int(offset-c.offset))
		return nil
	}
	c.rest, c.offset = c.rest[:0], offset
	if seeker != nil {
		// The last byte is read, to show that the input still has it.
		if _, err := seeker.Seek(gap-1, io.SeekCurrent); err == nil {
			gap = 1
		}
	}
	_, err := io.CopyN(io.Discard, c.in, gap)
	if errors.Is(err, io.EOF) {
		return errors.New("the input is shorter than when it was last read")
	}
	return err
}
