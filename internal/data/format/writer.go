package format

import (
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// jobCells makes the cost of handing rows to another core small.
const jobCells = 32 << 10

// Writer writes a file or a pipe behind its caller, on all cores.
type Writer struct {
	out     output
	schema  column.Schema
	pending *job   // the rows not yet handed on
	running []*job // the oldest first
	err     error
}

// output takes rows in two steps. Jobs do the first side by side, and the second in order.
type output interface {
	encode(j *job)
	write(j *job) error
	flush() error
	close() error
}

type job struct {
	rows *column.Batch
	text []byte
	err  error      // its own or that of an earlier job
	turn chan error // passes err to the next job
	done chan struct{}
}

// NewWriter returns a writer. It does not close out.
func NewWriter(out io.Writer, schema column.Schema, o Options) (*Writer, error) {
	w := &Writer{schema: schema, pending: &job{rows: column.NewBatch(schema)}}
	var err error
	if o.Format == Parquet {
		w.out, err = newParquetOutput(out, schema, o)
	} else {
		w.out, err = newTextOutput(out, schema, o)
	}
	return w, err
}

// Write copies the rows of b. Its error may be that of earlier rows.
func (w *Writer) Write(b *column.Batch) error {
	rows := w.pending.rows
	for col := range rows.Cols {
		rows.Cols[col].AppendAll(&b.Cols[col])
	}
	if rows.Len()*len(rows.Cols) >= jobCells {
		w.start()
	}
	return w.err
}

// start hands the pending rows to a goroutine. With enough under way it waits for the oldest.
func (w *Writer) start() {
	j := w.pending
	j.turn, j.done = make(chan error, 1), make(chan struct{})
	var previous chan error
	if n := len(w.running); n > 0 {
		previous = w.running[n-1].turn
	}
	j.err, w.running = w.err, append(w.running, j)
	go func() {
		defer close(j.done)
		if w.out.encode(j); previous != nil {
			j.err = <-previous
		}
		if j.err == nil {
			j.err = w.out.write(j)
		}
		j.turn <- j.err
	}()
	if len(w.running) > workers()+1 {
		w.pending = w.finishOldest()
	} else {
		w.pending = &job{rows: column.NewBatch(w.schema)}
	}
}

func (w *Writer) finishOldest() *job {
	j := w.running[0]
	<-j.done
	w.running, w.err = w.running[:copy(w.running, w.running[1:])], j.err
	j.rows.Reset()
	return j
}

func (w *Writer) drain() {
	for len(w.running) > 0 {
		w.finishOldest()
	}
	if j := w.pending; w.err == nil && j.rows.Len() > 0 {
		w.out.encode(j)
		w.err = w.out.write(j)
	}
	w.pending.rows.Reset()
}

// Flush returns when all rows have reached out, as far as the format allows:
// Parquet can be read only after Close.
func (w *Writer) Flush() error {
	if w.drain(); w.err == nil {
		w.err = w.out.flush()
	}
	return w.err
}

// Close writes the remaining rows and the end of the format.
func (w *Writer) Close() error {
	if w.drain(); w.err == nil {
		w.err = w.out.close()
	}
	return w.err
}

type textOutput struct {
	*Encoder
	out    io.Writer
	packer packer // nil if out is plain
	array  bool
	begun  bool // an array has a row
}

type packer interface {
	io.WriteCloser
	Flush() error
}

func newTextOutput(out io.Writer, schema column.Schema, o Options) (_ *textOutput, err error) {
	t := &textOutput{Encoder: NewEncoder(schema, o), out: out, array: o.Format == JSON}
	switch o.Compression {
	case Gzip:
		t.packer = gzip.NewWriter(out)
	case Zstd:
		if t.packer, err = zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20)); err != nil {
			return nil, err
		}
	}
	if t.packer != nil {
		t.out = t.packer
	}
	header := t.AppendHeader(nil)
	if t.array {
		header = []byte("[")
	}
	if len(header) > 0 {
		_, err = t.out.Write(header)
	}
	return t, err
}

func (t *textOutput) encode(j *job) {
	if j.text = j.text[:0]; !t.array {
		j.text = t.Append(j.text, j.rows, 0, j.rows.Len())
		return
	}
	for row := range j.rows.Len() {
		j.text = t.Append(append(j.text, ",\n"...), j.rows, row, row+1)
		j.text = j.text[:len(j.text)-1]
	}
}

func (t *textOutput) write(j *job) error {
	text := j.text
	if t.array && !t.begun {
		text, t.begun = text[len(","):], true
	}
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
	if t.array {
		if _, err := io.WriteString(t.out, "\n]\n"); err != nil {
			return err
		}
	}
	if t.packer == nil {
		return nil
	}
	return t.packer.Close()
}
