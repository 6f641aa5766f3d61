package feed

import (
	"errors"
	"io"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/codec"
)

// labelled writes a stream among others, with its name before each row and its header before the first.
type labelled struct {
	out     io.Writer
	name    string
	encoder codec.Encoder
	rows    column.Batch // the label, and then the borrowed columns
	text    []byte       // not yet written
}

func newLabelled(out io.Writer, r *catalog.Relation, o format.Options) (*labelled, error) {
	if o.Format == format.Parquet || o.Format == format.JSON || o.Format == format.Lines || o.Compression != format.Plain {
		return nil, errors.New("several streams can share it only as plain CSV, text or JSON Lines")
	}
	label := column.Field{Name: "stream", Type: column.String}
	for r.Schema.Index(label.Name) >= 0 {
		label.Name = "_" + label.Name
	}
	l := &labelled{out: out, name: r.Name, encoder: codec.NewEncoder(append(column.Schema{label}, r.Schema...), o)}
	l.rows.Cols = []column.Vector{{Type: column.String}}
	l.text = l.encoder.AppendHeader(nil)
	return l, nil
}

func (l *labelled) Write(b *column.Batch) error {
	l.rows.Cols = append(l.rows.Cols[:1], b.Cols...)
	l.rows.Cols[0].Reset()
	l.rows.Cols[0].Repeat(column.StringValue(l.name), b.Len())
	l.text = l.encoder.Append(l.text, &l.rows, 0, b.Len())
	_, err := l.out.Write(l.text)
	l.text = l.text[:0]
	return err
}

func (l *labelled) Flush() error { return nil }

func (l *labelled) Close() error { return nil }
