package codec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/freshet-sql/freshet/internal/data/format"
)

// maxWindowBytes is how much a zstd frame may ask its reader to hold.
const maxWindowBytes = 128 << 20

const byteOrderMark = "\uFEFF"

// fill reads until the input has n bytes at hand, a line or no more.
func (c *chunker) fill(n int) {
	for len(c.rest) < n && c.err == nil && bytes.IndexByte(c.rest, '\n') < 0 {
		c.readMore()
	}
}

// firstBytes returns what is at hand once it is enough to tell any kind of file.
func (c *chunker) firstBytes() string {
	const enough = 5
	c.fill(enough)
	return string(c.rest[:min(len(c.rest), enough)])
}

// remainder returns all the input that is in no chunk yet, and starts anew.
func (c *chunker) remainder() io.Reader {
	in := c.in
	if c.err != nil {
		in = failedReader{c.err}
	}
	in = io.MultiReader(bytes.NewReader(c.rest), in)
	*c = chunker{}
	return in
}

type failedReader struct{ err error }

func (f failedReader) Read([]byte) (int, error) { return 0, f.err }

// unpack starts to read an input, and decompresses it if its first bytes say that it is packed.
func unpack(in io.Reader) (*chunker, error) {
	c := &chunker{in: in}
	switch first := c.firstBytes(); {
	case strings.HasPrefix(first, "\x1f\x8b"):
		in, err := gzip.NewReader(c.remainder())
		if err != nil {
			return nil, fmt.Errorf("the gzip data is damaged: %w", err)
		}
		c.in = unpacker{in, "gzip"}
	case strings.HasPrefix(first, "\x28\xb5\x2f\xfd"):
		// Alone, the decoder starts no goroutine and needs no closing.
		in, err := zstd.NewReader(c.remainder(), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
		if err != nil {
			return nil, err
		}
		c.in = unpacker{in, "zstd"}
	case strings.HasPrefix(first, "PK\x03\x04"):
		return nil, errors.New("the input is a zip archive or a workbook; unpack it, or save it as CSV")
	}
	return c, nil
}

// unpacker names the compression in its errors.
type unpacker struct {
	in   io.Reader
	name string
}

func (u unpacker) Read(p []byte) (int, error) {
	n, err := u.in.Read(p)
	switch {
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		err = fmt.Errorf("the zstd data needs a window of more than %d MiB", maxWindowBytes>>20)
	case err != nil && !errors.Is(err, io.EOF):
		err = fmt.Errorf("the %s data is damaged or cut short: %w", u.name, err)
	}
	return n, err
}

// startText moves to the first line that the options do not skip, and returns the lines before it.
func (c *chunker) startText(o *format.Options) (lines int64) {
	if !o.Exact {
		c.decodeText(o.Encoding)
		c.endLinesInNewlines()
	}
	for ; lines < int64(o.Skip) && (c.err == nil || len(c.rest) > 0); lines++ {
		c.skipLine()
	}
	return lines
}

// decodeText makes the input UTF-8. What is that already is not copied, so that it keeps its
// offsets and can be resumed by seeking. No UTF-8 starts with a byte from 0xfe on.
func (c *chunker) decodeText(stated encoding.Encoding) {
	switch first := c.firstBytes(); {
	case strings.HasPrefix(first, byteOrderMark):
		c.drop(len(byteOrderMark))
	case stated != nil || first >= "\xfe":
		decoder := unicode.BOMOverride(cmp.Or(stated, encoding.Nop).NewDecoder())
		in := transform.NewReader(c.remainder(), decoder)
		c.in = in
	}
}

// endLinesInNewlines reads the line ends of the old Mac OS, which spreadsheets still offer.
func (c *chunker) endLinesInNewlines() {
	c.fill(chunkBytes / 2)
	if bytes.IndexByte(c.rest, '\n') < 0 && bytes.IndexByte(c.rest, '\r') >= 0 {
		in := c.remainder()
		c.in = returnsToNewlines{in}
	}
}

type returnsToNewlines struct{ in io.Reader }

func (r returnsToNewlines) Read(p []byte) (int, error) {
	n, err := r.in.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
