package parquet

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
)

// valueReader walks through the values of one leaf, over all pages of all row groups.
type valueReader struct {
	file  *File
	index int // of the leaf

	nextGroup int
	pages     parquet.Pages // of the current row group, or nil
	isWidened bool          // they give 64 bits for each value of 32
	page      parquet.Page  // it owns the memory of the pending values
	values    parquet.ValueReader

	buffer  [256]parquet.Value
	pending []parquet.Value // read, but not taken
}

// seek goes to a row. It comes before any reading.
func (r *valueReader) seek(row int64) error {
	groups := r.file.file.RowGroups()
	for r.nextGroup < len(groups) && row >= groups[r.nextGroup].NumRows() {
		row -= groups[r.nextGroup].NumRows()
		r.nextGroup++
	}
	if row == 0 || r.nextGroup == len(groups) {
		return nil
	}
	if err := r.openGroup(); err != nil {
		return err
	}
	return r.pages.SeekToRow(row)
}

// ended reports, after fill, whether there are no more values.
func (r *valueReader) ended() bool { return len(r.pending) == 0 }

func (r *valueReader) peek() parquet.Value { return r.pending[0] }

func (r *valueReader) take() parquet.Value {
	v := r.pending[0]
	r.pending = r.pending[1:]
	return v
}

// fill makes a value pending, unless all have been taken.
func (r *valueReader) fill() error {
	if len(r.pending) > 0 {
		return nil
	}
	return r.readMore()
}

func (r *valueReader) readMore() (err error) {
	for len(r.pending) == 0 && err == nil {
		switch {
		case r.values != nil:
			err = r.readValues()
		case r.pages != nil:
			err = r.readPage()
		case r.nextGroup < len(r.file.file.RowGroups()):
			err = r.openGroup()
		default:
			return nil
		}
	}
	return err
}

func (r *valueReader) openGroup() error {
	file := r.file.file
	if err := checkPageSizes(file, &file.Metadata().RowGroups[r.nextGroup].Columns[r.index].MetaData); err != nil {
		return err
	}
	chunk, isWidened, err := r.file.chunkOf(r.nextGroup, r.index)
	if err != nil {
		return err
	}
	r.nextGroup++
	r.pages = chunk.Pages()
	r.isWidened = isWidened
	return nil
}

func (r *valueReader) readPage() error {
	page, err := r.pages.ReadPage()
	if errors.Is(err, io.EOF) {
		r.close()
		return nil
	}
	if err != nil {
		return err
	}
	parquet.Release(r.page)
	r.page = page
	r.values = page.Values()
	return nil
}

func (r *valueReader) readValues() error {
	n, err := r.values.ReadValues(r.buffer[:])
	r.pending = r.buffer[:n]
	if r.isWidened {
		narrow(r.pending)
	}
	if errors.Is(err, io.EOF) || n == 0 && err == nil {
		r.values = nil
		return nil
	}
	return err
}

// close lets go of the current row group.
func (r *valueReader) close() {
	if r.pages != nil {
		parquet.Release(r.page)
		r.pages.Close()
	}
	r.page = nil
	r.pages = nil
}
