package format

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/freshet-sql/freshet/internal/data/calendar"
	"github.com/freshet-sql/freshet/internal/data/column"
)

// parquetStart is the magic and the first byte of a page or the footer, which
// tells a Parquet file from a header that starts with PAR1.
const parquetStart = "PAR1\x15"

// parquetFile is an open Parquet input and its columns.
type parquetFile struct {
	leaves []*parquetLeaf
	spool  *os.File // the copy of an input that cannot be read out of order
}

func (c *chunker) isParquet(o *Options) bool {
	return o.Format == Parquet || o.Format == Detect && !o.Exact && c.startsWith(parquetStart)
}

func (c *chunker) openParquet() (f *parquetFile, err error) {
	f = &parquetFile{}
	in, size, err := f.randomAccess(c)
	if err == nil {
		err = guardParquet(func() error {
			file, err := parquet.OpenFile(in, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
			if err == nil {
				f.addLeaves(file.Root(), nil, 0)
			}
			return err
		})
	}
	if err == nil && len(f.leaves) > MaxColumns {
		err = errTooWide
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *parquetFile) randomAccess(c *chunker) (_ io.ReaderAt, size int64, err error) {
	if in, ok := c.in.(interface {
		io.ReaderAt
		io.Seeker
	}); ok {
		if size, err = in.Seek(0, io.SeekEnd); err == nil {
			return in, size, nil
		}
	}
	if f.spool, err = os.CreateTemp("", "freshet-*.parquet"); err != nil {
		return nil, 0, err
	}
	os.Remove(f.spool.Name()) // where an open file can be removed, no crash then leaves it behind
	size, err = io.CopyN(f.spool, c.remainder(), maxSpoolBytes+1)
	switch {
	case err == nil:
		return nil, 0, fmt.Errorf("more than %d GiB of Parquet must be read from a plain file", maxSpoolBytes>>30)
	case errors.Is(err, io.EOF):
		return f.spool, size, nil
	}
	return nil, 0, err
}

func (f *parquetFile) close() {
	for _, leaf := range f.leaves {
		if leaf.pages != nil {
			parquet.Release(leaf.page)
			leaf.pages.Close()
		}
	}
	if f.spool != nil {
		f.spool.Close()
		os.Remove(f.spool.Name())
	}
}

// guardParquet turns the library's panics on a damaged file into errors.
func guardParquet(read func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
		if err != nil {
			err = fmt.Errorf("the Parquet data is damaged or cut short: %s", err.Error())
		}
	}()
	return read()
}

// addLeaves names a field of a struct a.b, and a list by the column that holds it.
// listLevel is the definition level at which the list above c has an element.
func (f *parquetFile) addLeaves(c *parquet.Column, path []string, listLevel int) {
	if c.Repeated() && c.Depth() > 0 {
		listLevel = c.MaxDefinitionLevel()
	}
	if c.Leaf() && c.Depth() > 0 {
		leaf := &parquetLeaf{name: strings.Join(path, "."), column: c, listLevel: listLevel}
		leaf.typ, leaf.convert = fromParquet(c.Type())
		f.leaves = append(f.leaves, leaf)
	}
	for _, child := range c.Columns() {
		name := append(slices.Clip(path), child.Name())
		if len(c.Columns()) == 1 && c.Depth() > 0 && (child.Repeated() || c.Repeated()) {
			name = path
		}
		f.addLeaves(child, name, listLevel)
	}
}

// parquetLeaf reads one column of a file.
type parquetLeaf struct {
	name      string
	column    *parquet.Column
	typ       column.Type // of a value or an element; Unknown if we have none for it
	convert   func(parquet.Value) column.Value
	listLevel int // 0 unless it is a list

	pages  parquet.Pages
	page   parquet.Page
	reader parquet.ValueReader
	buffer [256]parquet.Value
	values []parquet.Value // read, but not taken
	arena  column.Arena
	text   []byte
	packed []byte
}

func (l *parquetLeaf) field() column.Field {
	switch {
	case l.typ == column.Unknown || l.column.MaxRepetitionLevel() > 1:
		return column.Field{Name: l.name}
	case l.listLevel > 0:
		return column.Field{Name: l.name, Type: column.ArrayOf(l.typ)}
	}
	return column.Field{Name: l.name, Type: l.typ}
}

// fill makes the next value values[0]. There is none after the last.
func (l *parquetLeaf) fill() error {
	for len(l.values) == 0 {
		if l.reader == nil {
			page, err := l.pages.ReadPage()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			parquet.Release(l.page)
			l.page, l.reader = page, page.Values()
		}
		n, err := l.reader.ReadValues(l.buffer[:])
		if l.values = l.buffer[:n]; errors.Is(err, io.EOF) || n == 0 && err == nil {
			l.reader = nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// take returns the next value as a t. One of another type is read from its text.
func (l *parquetLeaf) take(t column.Type, s *spelling) (column.Value, error) {
	raw := l.values[0]
	if l.values = l.values[1:]; raw.IsNull() {
		return column.NullOf(t), nil
	}
	v := l.convert(raw)
	switch {
	case v.Type == t && (t == column.Timestamp || t == column.Date) && (v.Word < calendar.FirstInstant || v.Word > calendar.LastInstant):
		return v, fmt.Errorf("the time is %w", column.ErrRange)
	case v.Type == column.Timestamp && t == v.Type && !s.zone.IsUTC() && isLocalTime(l.column.Type()):
		return column.TimestampValue(s.zone.Instant(v.Word)), nil
	case v.Type == t && !t.InTexts(), v.Type == column.Int && t == column.Long, v.Type == column.Float && t == column.Double:
		v.Type = t
		return v, nil
	case v.Type == column.Timestamp && t == column.Long:
		return column.LongValue(calendar.Millis(v.Word)), nil
	case v.Type == column.Interval && t == v.Type:
		return v, nil
	}
	l.text = v.AppendText(l.text[:0])
	return s.parseBytes(t, l.text, &l.arena)
}

// takeList returns the next row's list. bad is the fault of an element, err that of the file.
func (l *parquetLeaf) takeList(t column.Type, s *spelling) (list column.Value, bad, err error) {
	if level := l.values[0].DefinitionLevel(); level < l.listLevel {
		l.values = l.values[1:]
		return column.Value{Type: t, Null: level < l.listLevel-1}, nil, nil
	}
	l.packed = l.packed[:0]
	for more := true; more; more = len(l.values) > 0 && l.values[0].RepetitionLevel() > 0 {
		element, fault := l.take(t.Elem(), s)
		if bad = cmp.Or(bad, fault); len(l.packed) > MaxRecordBytes {
			bad = errTooLong
		} else {
			l.packed = column.PackElement(l.packed, element)
		}
		if err := l.fill(); err != nil {
			return list, nil, err
		}
	}
	return column.Value{Type: t, Text: l.arena.String(l.packed)}, bad, nil
}

// parquetWorker reads the columns of a schema, and no others.
type parquetWorker struct {
	spelling
	file    *parquetFile
	schema  column.Schema
	leaves  []*parquetLeaf // by column
	dropped []bool
}

func newParquetWorker(f *parquetFile, schema column.Schema, o *Options) (*parquetWorker, error) {
	w := &parquetWorker{spelling: newSpelling(o), file: f, schema: schema}
	w.decimal = '.'
	var names []string
	for _, leaf := range f.leaves {
		names = append(names, leaf.name)
	}
	for col, i := range matchNames(names, schema, o) {
		if i < 0 {
			return nil, missingColumn(schema[col], names, o)
		}
		leaf := *f.leaves[i] // two columns may read one leaf
		if has := leaf.field().Type; has == column.Unknown || has.IsArray() && !schema[col].Type.IsArray() {
			return nil, fmt.Errorf("column %s cannot be read as %s: in the file it is %s, in %d levels of lists",
				leaf.name, schema[col].Type, leaf.column.Type(), leaf.column.MaxRepetitionLevel())
		}
		w.leaves = append(w.leaves, &leaf)
	}
	f.leaves = w.leaves
	return w, guardParquet(func() error {
		for _, leaf := range w.leaves {
			if leaf.pages = leaf.column.Pages(); o.Resume.Line > 0 {
				if err := leaf.pages.SeekToRow(o.Resume.Line); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (w *parquetWorker) read(into *Block) error {
	w.dropped = w.dropped[:0]
	err := guardParquet(func() error {
		for col := range w.leaves {
			if err := w.readColumn(col, into); err != nil {
				return err
			}
			if into.Rows.Cols[col].Len() != into.Rows.Len() {
				return errors.New("its columns differ in length")
			}
		}
		return nil
	})
	if into.End.Line = int64(into.Rows.Len()); err == nil && into.End.Line == 0 {
		return io.EOF
	}
	if err == nil && len(w.dropped) > 0 {
		into.dropRows(0, w.dropped, into.Rejects)
	}
	return err
}

func (w *parquetWorker) readColumn(col int, into *Block) error {
	leaf, v := w.leaves[col], &into.Rows.Cols[col]
	for row := range column.BatchRows {
		err := leaf.fill()
		if err != nil || len(leaf.values) == 0 {
			return err
		}
		var value column.Value
		var bad error
		if leaf.listLevel == 0 {
			value, bad = leaf.take(v.Type, &w.spelling)
		} else if value, bad, err = leaf.takeList(v.Type, &w.spelling); err != nil {
			return err
		}
		if v.Append(value); bad != nil && !marked(w.dropped, row) {
			*column.At(&w.dropped, row) = true
			into.Rejects = append(into.Rejects, Reject{Line: int64(row + 1), Row: row, Column: w.schema[col].Name, Cause: bad})
		}
	}
	return nil
}

func (w *parquetWorker) decode(*Block) {}

func (w *parquetWorker) close() { w.file.close() }
