package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// fill reads until the input has n bytes at hand, a line or no more.
func (c *chunker) fill(n int) {
	for len(c.rest) < n && c.err == nil && bytes.IndexByte(c.rest, '\n') < 0 {
		c.rest = c.more(c.rest)
	}
}

func (c *chunker) startsWith(magic string) bool {
	c.fill(len(magic))
	return bytes.HasPrefix(c.rest, []byte(magic))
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

// decompress unpacks the input if its first bytes say that it is packed.
func (c *chunker) decompress() error {
	switch {
	case c.startsWith("\x1f\x8b"):
		in, err := gzip.NewReader(c.remainder())
		if c.in = (unpacker{in, "gzip"}); err != nil {
			return fmt.Errorf("the gzip data is damaged: %w", err)
		}
	case c.startsWith("\x28\xb5\x2f\xfd"):
		// Alone, the decoder starts no goroutine and needs no closing.
		in, err := zstd.NewReader(c.remainder(), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
		c.in = unpacker{in, "zstd"}
		return err
	case c.startsWith("PK\x03\x04"):
		return errors.New("the input is a zip archive or a workbook; unpack it, or save it as CSV")
	}
	return nil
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

// transcode makes the input UTF-8 without a byte order mark, with lines that end in a newline.
func (c *chunker) transcode(o *Options) {
	switch {
	case o.Exact:
		return
	case c.startsWith("\xff\xfe"), c.startsWith("\xfe\xff"):
		c.in = transform.NewReader(c.remainder(), unicode.BOMOverride(transform.Nop))
	case c.startsWith(string(byteOrderMark)):
		c.keep(c.rest, len(byteOrderMark))
	case o.Encoding != nil:
		c.in = o.Encoding.NewDecoder().Reader(c.remainder())
	}
	c.fill(chunkBytes / 2)
	if bytes.IndexByte(c.rest, '\n') < 0 && bytes.IndexByte(c.rest, '\r') >= 0 {
		c.in = returnsToNewlines{c.remainder()}
	}
}

// returnsToNewlines reads the line ends of the old Mac OS, which spreadsheets still offer.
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
