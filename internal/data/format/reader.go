package format

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/freshet-sql/freshet/internal/data/column"
)

// Reader reads a file or a pipe ahead of its caller, on all cores.
type Reader struct {
	free, filled chan *task // filled is in the order of the input
	stop         chan struct{}
	turn         sync.Mutex // held by the worker that reads the input
	ended        bool       // under turn

	lent *task // the last that Next returned
	line int64
	err  error
}

type task struct {
	Block
	err  error
	done chan struct{}
}

// worker fills blocks in two steps. Workers take turns at the first, and do the second side by side.
type worker interface {
	read(into *Block) error
	decode(into *Block)
	close()
}

// NewReader reads as much of the input as it takes to know its layout. The input
// may be compressed. To follow a growing file, pass one that waits at its end.
func NewReader(ctx context.Context, in io.Reader, schema column.Schema, o Options) (*Reader, error) {
	var r *Reader
	opened := make(chan error)
	go func() { // a read cannot be interrupted, only left behind
		var err error
		r, err = newReader(in, schema, o)
		select {
		case opened <- err:
		case <-ctx.Done():
			if err == nil {
				r.Close()
			}
		}
	}()
	select {
	case err := <-opened:
		return r, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func newReader(in io.Reader, schema column.Schema, o Options) (*Reader, error) {
	c := &chunker{in: in}
	if err := c.decompress(); err != nil {
		return nil, err
	}
	if c.isParquet(&o) {
		return newParquetReader(c, schema, &o)
	}
	line := c.startText(&o)
	l, start, err := c.readLayout(schema, &o)
	if err != nil {
		return nil, err
	}
	line += countLines(c.rest[:start])
	c.keep(c.rest, start)
	if c.cutter = l.newCutter(); o.Resume.Offset > c.offset {
		seeker, _ := c.in.(io.Seeker)
		if err := c.skipTo(o.Resume.Offset, seeker); err != nil {
			return nil, err
		}
		line = o.Resume.Line
	}
	team := make([]worker, workers())
	for i := range team {
		team[i] = &textWorker{chunks: c, decoder: l.newDecoder()}
	}
	return startReader(schema, line, team), nil
}

func newParquetReader(c *chunker, schema column.Schema, o *Options) (*Reader, error) {
	f, err := c.openParquet()
	if err != nil {
		return nil, err
	}
	w, err := newParquetWorker(f, schema, o)
	if err != nil {
		f.close()
		return nil, err
	}
	return startReader(schema, o.Resume.Line, []worker{w}), nil
}

// startText moves to the first line that the options do not skip, and returns the lines before it.
func (c *chunker) startText(o *Options) (lines int64) {
	c.transcode(o)
	for ; lines < int64(o.Skip) && (c.err == nil || len(c.rest) > 0); lines++ {
		c.skipLine()
	}
	return lines
}

func (c *chunker) readLayout(schema column.Schema, o *Options) (layout, int, error) {
	for tried := 0; ; c.rest = c.more(c.rest) {
		if c.err != nil && !errors.Is(c.err, io.EOF) && lineEnd(c.rest, 0) == 0 {
			return nil, 0, c.err
		}
		head, final := c.rest, c.err != nil || len(c.rest) > MaxRecordBytes
		if final {
			head = endLine(head[:len(head):len(head)])
		}
		if final || tried == 0 || lineEnd(head, tried) > 0 {
			if l, start, err := sniff(head, final, schema, o); !errors.Is(err, errShortHead) {
				return l, min(start, len(c.rest)), err
			}
		}
		tried = len(head)
	}
}

type textWorker struct {
	chunks  *chunker
	decoder chunkDecoder
	data    padded
}

func (w *textWorker) read(into *Block) (err error) {
	w.data, err = w.chunks.next(w.data, into)
	return err
}

func (w *textWorker) decode(into *Block) { w.decoder.decode(w.data, into) }

func (w *textWorker) close() {}

func startReader(schema column.Schema, line int64, team []worker) *Reader {
	tasks := len(team) + 2
	r := &Reader{free: make(chan *task, tasks), filled: make(chan *task, tasks), stop: make(chan struct{}), line: line}
	for range tasks {
		r.free <- &task{Block: newBlock(schema), done: make(chan struct{}, 1)}
	}
	for _, w := range team {
		go r.work(w)
	}
	return r
}

func (r *Reader) work(w worker) {
	defer w.close()
	for {
		select {
		case <-r.stop:
			return
		case t := <-r.free:
			if t.reset(); !r.read(w, t) {
				return
			}
			if t.err == nil {
				w.decode(&t.Block)
			}
			t.done <- struct{}{}
		}
	}
}

func (r *Reader) read(w worker, t *task) bool {
	r.turn.Lock()
	defer r.turn.Unlock()
	if r.ended {
		return false
	}
	t.err = w.read(&t.Block)
	r.ended = t.err != nil
	r.filled <- t
	return true
}

// Next returns the next block, which is valid until the following call and may
// have no rows. After the last it returns io.EOF.
func (r *Reader) Next(ctx context.Context) (*Block, error) {
	if r.lent != nil {
		r.free <- r.lent
		r.lent = nil
	}
	if r.err != nil {
		return nil, r.err
	}
	var t *task
	select {
	case t = <-r.filled:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if <-t.done; t.err != nil {
		r.err = t.err
		return nil, r.err
	}
	for i := range t.Rejects {
		t.Rejects[i].Line += r.line
	}
	r.line += t.End.Line
	t.End.Line, r.lent = r.line, t
	return &t.Block, nil
}

// Close stops the reading ahead. It is called once, and does not close the input.
func (r *Reader) Close() { close(r.stop) }
