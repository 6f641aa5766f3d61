package file

import (
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/parquet"
	"github.com/freshet-sql/freshet/internal/server/connector"
)

// publishParts writes the files of a spool, one at a time. Doing so again gives the same files.
func publishParts(files connector.Files, options format.Options, head spoolHead, parts []part) error {
	var paths []string
	byPath := map[string][][]byte{}
	for _, p := range parts {
		if byPath[p.path] == nil {
			paths = append(paths, p.path)
		}
		byPath[p.path] = append(byPath[p.path], p.data)
	}
	write := writeText
	if options.Format == format.Parquet {
		write = writeParquet
	}
	for _, path := range paths {
		if err := publish(files, path, func(out io.Writer) error { return write(out, options.Compression, head, byPath[path]) }); err != nil {
			return err
		}
	}
	return nil
}

func writeParquet(out io.Writer, compression format.Compression, head spoolHead, batches [][]byte) error {
	w, err := parquet.NewWriter(out, head.schema, compression)
	if err != nil {
		return err
	}
	for _, encoded := range batches {
		in := column.NewDecoder(encoded)
		b := in.Batch()
		if err := in.Err(); err != nil {
			return err
		}
		if err := w.Write(b); err != nil {
			return err
		}
	}
	return w.Close()
}

func writeText(out io.Writer, compression format.Compression, head spoolHead, texts [][]byte) (err error) {
	var packer io.WriteCloser
	switch compression {
	case format.Gzip:
		packer = gzip.NewWriter(out)
	case format.Zstd:
		packer, err = zstd.NewWriter(out, zstd.WithEncoderConcurrency(1))
		if err != nil {
			return err
		}
	}
	if packer != nil {
		out = packer
	}
	for _, text := range append([][]byte{[]byte(head.header)}, texts...) {
		if _, err := out.Write(text); err != nil {
			return err
		}
	}
	if packer == nil {
		return nil
	}
	return packer.Close()
}
