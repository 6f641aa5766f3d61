package feed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync/atomic"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/sql"
)

const (
	// shownRejects is how many unreadable rows of an input are warned of.
	shownRejects = 5
	// hopeless is how many rejects before a file's first row end the attempt to read it.
	hopeless = 10_000
)

// InputError is a fault in the content of an input.
type InputError struct{ error }

func (e InputError) Unwrap() error { return e.error }

// input reads the files of one File, one after another.
type input struct {
	File
	feed  *Feed
	paths []string // not yet opened
	size  int64    // -1 for a pipe
	time  int      // the column to merge on, or -1
	fed   bool

	path   string
	file   *os.File // nil for standard input
	reader *format.Reader
	tally  tally // of the open file
	total  tally

	block      *format.Block
	at, end    int             // the rows of block still to feed
	times      []int64         // of the rows of block, in microseconds unless Feed.oneUnit
	scaled     []int64         // room for times
	rejects    []format.Reject // of block, not yet passed
	fatal      error           // ends the input after the rows up to end
	unreadable []engine.Unreadable
	view       column.Batch
}

type tally struct {
	rows, rejects, blanks int64
	first                 string // reject
}

func newInput(f *Feed, c *catalog.Catalog, file File) (*input, error) {
	r := file.Relation
	if err := bind.CheckWritable(r, sql.Pos{}); err != nil {
		return nil, err
	}
	in := &input{File: file, feed: f, time: -1}
	if file.Replay != "" {
		if in.time = r.Schema.Index(file.Replay); in.time < 0 || r.Schema[in.time].Type.Tick() == 0 {
			return nil, fmt.Errorf("cannot replay %s on %q: it needs a column that is a timestamp, date, time or long", r.Name, file.Replay)
		}
	} else if col := c.TimeColumn(r); r.IsStream() && col >= 0 && r.Schema[col].Type.Tick() > 0 && !f.replays() {
		in.time = col
	}
	for name := range file.Options.Paths {
		if r.Schema.Index(name) < 0 {
			return nil, sql.Errorf(sql.Pos{}, sql.UndefinedColumn, "an option names the column %q, which %s does not have", name, r.Name).
				Suggest(name, r.Schema.Names())
		}
	}
	var err error
	in.paths, in.size, err = expand(file.Path)
	return in, err
}

func (f *Feed) replays() bool {
	for _, file := range f.config.Inputs {
		if file.Replay != "" {
			return true
		}
	}
	return false
}

func (in *input) isPipe() bool { return in.size < 0 }

func (in *input) hasRows() bool { return in.at < in.end }

// fill reads on until there are rows to feed, rejects to report, or no more input.
func (in *input) fill(ctx context.Context) error {
	for !in.hasRows() && in.fatal == nil && len(in.unreadable) == 0 && (in.reader != nil || len(in.paths) > 0) {
		if in.reader == nil {
			if err := in.openFile(ctx); err != nil {
				return in.located(err)
			}
		}
		block, err := in.reader.Next(ctx)
		switch {
		case errors.Is(err, io.EOF):
			in.closeFile()
			in.fatal = in.judge()
		case err != nil:
			return in.located(err)
		default:
			in.take(block)
		}
	}
	return nil
}

// located names the file in an error that does not.
func (in *input) located(err error) error {
	if _, named := errors.AsType[*os.PathError](err); named && in.file == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return InputError{fmt.Errorf("%s: %w", in.path, err)}
}

func (in *input) openFile(ctx context.Context) (err error) {
	in.path, in.paths, in.tally = in.paths[0], in.paths[1:], tally{}
	source := in.feed.config.Stdin
	if in.path == Standard {
		in.path = "stdin"
	} else {
		if in.file, err = os.Open(in.path); err != nil {
			return err
		}
		source = countedFile{in.file, &in.feed.bytes}
	}
	in.reader, err = format.NewReader(ctx, source, in.Relation.Schema, in.Options)
	return err
}

func (in *input) closeFile() {
	if in.reader != nil {
		in.reader.Close()
	}
	if in.file != nil {
		in.file.Close()
	}
	in.reader, in.file = nil, nil
}

// countedFile counts the bytes read from a file.
type countedFile struct {
	*os.File
	bytes *atomic.Int64
}

func (c countedFile) Read(p []byte) (int, error) {
	n, err := c.File.Read(p)
	c.bytes.Add(int64(n))
	return n, err
}

func (c countedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.File.ReadAt(p, offset)
	c.bytes.Add(int64(n))
	return n, err
}

// judge fails a file of which most rows were unreadable.
func (in *input) judge() error {
	if t := in.tally; t.rejects > t.rows {
		return in.located(fmt.Errorf("%d of %d rows cannot be read; the first is %s", t.rejects, t.rejects+t.rows, t.first))
	}
	return nil
}

func (in *input) take(b *format.Block) {
	in.block, in.at, in.end, in.rejects = b, 0, b.Rows.Len(), b.Rejects
	in.total.blanks += int64(b.Blanks)
	for i := range b.Rejects {
		if r := &b.Rejects[i]; in.feed.config.Strict || errors.Is(r, format.ErrAmbiguous) {
			in.end, in.rejects, in.fatal = r.Row, b.Rejects[:i], InputError{errors.New(in.describe(r))}
			break
		}
	}
	if in.time >= 0 {
		in.findTimes(&b.Rows.Cols[in.time])
	}
	in.advance(0)
}

func (in *input) describe(r *format.Reject) string {
	return fmt.Sprintf("%s:%d: %s", in.path, r.Line, r.Detail())
}

// noTime is the time of a row without one. It waits for no other input, and does not move the clock.
const noTime = math.MinInt64

func (in *input) findTimes(v *column.Vector) {
	tick := v.Type.Tick()
	if in.feed.oneUnit {
		tick = 1
	}
	if in.times = v.Words; tick == 1 && !v.MayHaveNulls() {
		return
	}
	in.scaled = in.scaled[:0]
	in.times = column.Extend(&in.scaled, v.Len())
	limit, times := math.MaxInt64/tick, in.times[:len(v.Words)]
	for row, word := range v.Words {
		times[row] = min(max(word, -limit), limit) * tick
	}
	for row, null := range v.Nulls {
		if null {
			in.times[row] = noTime
		}
	}
}

func (in *input) firstTime() (int64, bool) {
	for row := in.at; row < in.end && in.time >= 0; row++ {
		if in.times[row] != noTime {
			return in.times[row], true
		}
	}
	return 0, false
}

// advance moves on by some rows, and past the rejects among them.
func (in *input) advance(rows int) {
	in.at += rows
	in.tally.rows += int64(rows)
	in.total.rows += int64(rows)
	for ; len(in.rejects) > 0 && in.rejects[0].Row <= in.at; in.rejects = in.rejects[1:] {
		r := &in.rejects[0]
		detail := in.describe(r)
		in.unreadable = append(in.unreadable, engine.Unreadable{Stream: in.Relation.Name, Detail: detail, Text: r.Text})
		if in.tally.rejects++; in.tally.rejects == 1 {
			in.tally.first = r.Error()
		}
		if in.total.rejects++; in.total.rejects <= shownRejects {
			in.feed.config.Warn(detail)
		}
	}
	if in.tally.rejects >= hopeless && in.tally.rows == 0 && in.fatal == nil {
		in.end, in.fatal = in.at, in.judge()
	}
}
