package codec

import (
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
)

// textOutput is the output of all formats but Parquet.
type textOutput struct {
	encoder Encoder
	out     io.Writer // the packer, if there is one
	packer  packer
	isArray bool // of JSON
	hasRow  bool // some row has been written
}

type packer interface {
	io.WriteCloser
	Flush() error
}

func newTextOutput(out io.Writer, schema column.Schema, o format.Options) (_ *textOutput, err error) {
	t := &textOutput{encoder: NewEncoder(schema, o), out: out, isArray: o.Format == format.JSON}
	switch o.Compression {
	case format.Gzip:
		t.packer = gzip.NewWriter(out)
	case format.Zstd:
		t.packer, err = zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
		if err != nil {
			return nil, err
		}
	}
	if t.packer != nil {
		t.out = t.packer
	}
	header := t.encoder.AppendHeader(nil)
	if t.isArray {
		header = []byte("[")
	}
	if len(header) > 0 {
		_, err = t.out.Write(header)
	}
	return t, err
}

// encode starts each row of an array with a comma and a newline, since it cannot know which is the last.
func (t *textOutput) encode(j *job) {
	j.text = j.text[:0]
	if !t.isArray {
		j.text = t.encoder.Append(j.text, j.rows, 0, j.rows.Len())
		return
	}
	for row := range j.rows.Len() {
		j.text = append(j.text, ",\n"...)
		j.text = t.encoder.Append(j.text, j.rows, row, row+1)
		j.text = j.text[:len(j.text)-len("\n")]
	}
}

func (t *textOutput) write(j *job) error {
	text := j.text
	if t.isArray && !t.hasRow {
		text = text[len(","):]
	}
	t.hasRow = true
	_, err := t.out.Write(text)
	return err
}

func (t *textOutput) flush() error {
	if t.packer == nil {
		return nil
	}
	return t.packer.Flush()
}

func (t *textOutput) close() error {
	if t.isArray {
		if _, err := io.WriteString(t.out, "\n]\n"); err != nil {
			return err
		}
	}
	if t.packer == nil {
		return nil
	}
	return t.packer.Close()
}
