package feed

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/codec"
	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/sql"
)

// flushDelay is how long a row of a live job may wait for others to be written with.
const flushDelay = 2 * time.Millisecond

// outputs are all that a job writes. The engine may call them from any goroutine, so mu guards
// the fields below it and all sinks. After the first error nothing more is written.
type outputs struct {
	list   []*output
	stdout io.Writer
	shared bool // several streams go to standard output
	live   bool
	moved  func(string) // set where earlier files are kept; it is told of each
	warn   func(string) // set where no caller may come by to learn of a failure

	mu      sync.Mutex
	sinks   []*openSink
	taken   []os.FileInfo // files that the job reads or writes
	flusher *time.Timer   // set while rows wait
	err     error
}

type output struct {
	File
	sink       *openSink            // nil if the path has partitions
	partitions map[string]*openSink // by folded value
	attached   bool
	rows       int64
}

// sink is a codec.Writer, or the like.
type sink interface {
	Write(*column.Batch) error
	Flush() error
	Close() error
}

type openSink struct {
	sink
	path  string
	file  *os.File // nil for standard output
	dirty bool     // it has had rows since the last flush
}

func openOutputs(c *catalog.Catalog, config Config, inputs []*input, live bool) (*outputs, error) {
	o := &outputs{stdout: config.Stdout, live: live}
	standard := 0
	for _, file := range config.Outputs {
		if file.Path == Standard {
			standard++
		}
		if strings.Contains(file.Path, partitionMark) && !isPartitioned(c, file.Relation) {
			return nil, fmt.Errorf("%s has %s, but no query says \"insert into %s partition by ...\"",
				file.Path, partitionMark, file.Relation.Name)
		}
		o.list = append(o.list, &output{File: file, partitions: map[string]*openSink{}})
	}
	o.shared = standard > 1
	if config.Resumes {
		o.moved = config.Warn
	}
	for _, in := range inputs {
		for _, path := range append(slices.Clip(in.paths), in.path) {
			if info, err := os.Stat(path); err == nil {
				o.taken = append(o.taken, info)
			}
		}
	}
	for _, out := range o.list {
		if strings.Contains(out.Path, partitionMark) {
			continue // its files are opened as their values come
		}
		out.sink = o.open(out, out.Path)
		if o.err != nil {
			err := o.close()
			return nil, err
		}
	}
	if config.Live {
		o.warn = config.Warn
	}
	return o, nil
}

func isPartitioned(c *catalog.Catalog, r *catalog.Relation) bool {
	return slices.ContainsFunc(c.Definitions(), func(d *catalog.Definition) bool {
		var queries []*sql.StreamQuery
		switch s := d.Statement.(type) {
		case *sql.StreamQuery:
			queries = append(queries, s)
		case *sql.Partition:
			queries = s.Queries
		}
		return slices.ContainsFunc(queries, func(q *sql.StreamQuery) bool {
			return q.Output != nil && q.Output.PartitionBy != nil && q.Output.Target.Name.Is(r.Name)
		})
	})
}

// open returns nil if it fails.
func (o *outputs) open(out *output, path string) *openSink {
	s := &openSink{path: path}
	var err error
	switch {
	case path == Standard && o.shared:
		s.sink, err = newLabelled(o.stdout, out.Relation, out.Options)
	case path == Standard:
		s.sink, err = codec.NewWriter(o.stdout, out.Relation.Schema, out.Options)
	default:
		s.file, err = o.create(out, path)
		if err == nil {
			s.sink, err = codec.NewWriter(s.file, out.Relation.Schema, out.Options)
		}
	}
	if err != nil {
		o.keepError(s, err)
		s.file.Close()
		return nil
	}
	o.sinks = append(o.sinks, s)
	return s
}

func (o *outputs) create(out *output, path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() &&
		slices.ContainsFunc(o.taken, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
		return nil, errors.New("it is an input or another output")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	if o.moved != nil && out.Relation.IsStream() {
		movedTo, err := moveAside(path)
		if err != nil {
			return nil, err
		}
		if movedTo != "" {
			o.moved(fmt.Sprintf("%s cannot be added to, so its earlier rows are now in %s", path, movedTo))
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	o.taken = append(o.taken, info)
	return file, err
}

// keepError keeps the first error, with the path of its sink.
func (o *outputs) keepError(s *openSink, err error) {
	if err == nil || o.err != nil {
		return
	}
	if e, ok := errors.AsType[*os.PathError](err); ok && e.Path == s.path {
		err = e.Err
	}
	o.err = fmt.Errorf("cannot write %s: %w", s.path, err)
	if o.warn != nil {
		o.warn(o.err.Error())
	}
}

func (o *outputs) attach(host *host.Host) error {
	for _, out := range o.list {
		defined := host.Catalog().Relation(out.Relation.Name) // it may yet be altered to have the output's columns
		if out.attached || !out.Relation.IsStream() || defined == nil || !slices.Equal(defined.Schema.Types(), out.Relation.Schema.Types()) {
			continue
		}
		out.attached = true
		if _, err := host.Observe(out.Relation.Name, o.observer(out)); err != nil {
			return err
		}
	}
	return o.failure()
}

func (o *outputs) observer(out *output) engine.Observer {
	if out.sink != nil {
		return engine.Observer{Rows: func(b *column.Batch) { o.write(out, "", b) }}
	}
	return engine.Observer{
		Rows:      func(*column.Batch) {},
		Partition: func(value string, b *column.Batch) { o.write(out, value, b) },
	}
}

func (o *outputs) write(out *output, partition string, b *column.Batch) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil {
		return
	}
	s := cmp.Or(out.sink, out.partitions[sql.Fold(partition)])
	if s == nil {
		s = o.open(out, strings.ReplaceAll(out.Path, partitionMark, format.EscapeName(partition)))
		if s == nil {
			return
		}
		out.partitions[sql.Fold(partition)] = s
	}
	o.keepError(s, s.Write(b))
	out.rows += int64(b.Len())
	s.dirty = true
	if o.live && o.flusher == nil {
		o.flusher = time.AfterFunc(flushDelay, func() { _ = o.flush() }) // the error is kept
	}
}

func (o *outputs) failure() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.err
}

func (o *outputs) flush() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.flusher = nil
	for _, s := range o.sinks {
		if s.dirty {
			s.dirty = false
			o.keepError(s, s.Flush())
		}
	}
	return o.err
}

// writeTables writes what the outputs that are no streams now hold.
func (o *outputs) writeTables(host *host.Host) error {
	for _, out := range o.list {
		if out.Relation.IsStream() || host.Catalog().Relation(out.Relation.Name) == nil {
			continue
		}
		view, err := host.View(out.Relation.Name)
		if err != nil {
			return err
		}
		for _, b := range view.Rows[0].Resident() {
			o.write(out, "", b)
		}
	}
	return nil
}

func (o *outputs) close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, s := range o.sinks {
		o.keepError(s, s.Close())
		if s.file != nil {
			o.keepError(s, s.file.Close())
		}
	}
	err := o.err
	o.sinks = nil
	o.err = os.ErrClosed
	return err
}
