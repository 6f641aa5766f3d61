package codec

import (
	"errors"
	"io"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/parquet"
)

// jobCells makes the cost of handing rows to another core small.
const jobCells = 32 << 10

// Writer writes a file or a pipe behind its caller, on all cores. After its first
// error it writes nothing more.
type Writer struct {
	out     output
	schema  column.Schema
	pending *job   // the rows not yet handed on
	running []*job // the oldest first
	err     error  // of the jobs that have finished
}

// output takes rows in two steps. Jobs do the first side by side, and the second in order.
type output interface {
	encode(j *job)
	write(j *job) error
	flush() error
	close() error
}

// job is some rows on their way out.
type job struct {
	rows *column.Batch
	text []byte
	err  error      // its own or that of an earlier job
	turn chan error // passes err to the next job, which may then write
	done chan struct{}
}

// NewWriter returns a writer. It does not close out.
func NewWriter(out io.Writer, schema column.Schema, o format.Options) (*Writer, error) {
	w := &Writer{schema: schema, pending: &job{rows: column.NewBatch(schema)}}
	var err error
	switch o.Format {
	case format.Lines:
		err = errors.New("the format lines is only for input")
	case format.Parquet:
		var file *parquet.Writer
		file, err = parquet.NewWriter(out, schema, o.Compression)
		w.out = parquetOutput{file}
	default:
		w.out, err = newTextOutput(out, schema, o)
	}
	if err != nil {
		return nil, err
	}
	return w, nil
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
	j.err = w.err
	j.turn = make(chan error, 1)
	j.done = make(chan struct{})
	var previous chan error
	if n := len(w.running); n > 0 {
		previous = w.running[n-1].turn
	}
	w.running = append(w.running, j)
	go j.run(w.out, previous)
	if len(w.running) > workers()+1 {
		w.pending = w.finishOldest()
	} else {
		w.pending = &job{rows: column.NewBatch(w.schema)}
	}
}

func (j *job) run(out output, previous <-chan error) {
	defer close(j.done)
	out.encode(j)
	if previous != nil {
		j.err = <-previous
	}
	if j.err == nil {
		j.err = out.write(j)
	}
	j.turn <- j.err
}

// finishOldest waits for a job, and returns it empty.
func (w *Writer) finishOldest() *job {
	j := w.running[0]
	<-j.done
	w.running = slices.Delete(w.running, 0, 1)
	w.err = j.err
	j.rows.Reset()
	return j
}

// drain writes all rows so far.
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
	w.drain()
	if w.err == nil {
		w.err = w.out.flush()
	}
	return w.err
}

// Close writes the remaining rows and the end of the format.
func (w *Writer) Close() error {
	w.drain()
	if w.err == nil {
		w.err = w.out.close()
	}
	return w.err
}
