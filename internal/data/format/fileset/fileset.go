// Package fileset reads files with the same columns as one relation, for SQL.
package fileset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/chunks"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/codec"
	"github.com/freshet-sql/freshet/sql"
)

// File is one of a set.
type File struct {
	Name string // as the user knows it; its folders give columns
	Path string
	Size int64
}

// Set is a chunks.Rows that reads its files again for each scan.
type Set struct {
	Schema column.Schema // the columns in the files, and then those of their folders

	files   []File
	options format.Options
	inFiles column.Schema
	folders []column.Vector // by column after those, with a cell for each file
}

// Open takes at least one file. If no columns are given, the first file tells them, perhaps with some notes.
func Open(files []File, columns column.Schema, options format.Options) (_ *Set, notes []string, err error) {
	s := &Set{files: files, options: options, inFiles: columns}
	if columns == nil {
		s.inFiles, notes, err = s.infer(files[0])
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", files[0].Name, err)
		}
	}
	for _, name := range options.NamedColumns() {
		if s.inFiles.Index(name) < 0 {
			return nil, nil, fmt.Errorf("an option names the column %q, which is not among %s", name, s.inFiles)
		}
	}
	s.Schema = slices.Clone(s.inFiles)
	s.addFolderColumns()
	return s, notes, nil
}

func (s *Set) optionsFor(file File) format.Options {
	options := s.options
	options.FilePath = file.Name
	return options
}

func (s *Set) infer(file File) (column.Schema, []string, error) {
	in, err := os.Open(file.Path)
	if err != nil {
		return nil, nil, errors.Unwrap(err)
	}
	defer in.Close()
	schema, notes, err := codec.Infer(in, s.optionsFor(file))
	if err == nil && len(schema) == 0 {
		err = errors.New("it has no column that can be read")
	}
	return schema, notes, err
}

// Len implements chunks.Rows with a guess from the size of the files.
func (s *Set) Len() int {
	const bytesPerCell = 6
	var bytes int64
	for _, file := range s.files {
		bytes += file.Size
	}
	return int(bytes) / (bytesPerCell * len(s.inFiles))
}

// Sample implements chunks.Rows. It reads no file, so it has no rows.
func (s *Set) Sample(int) []*column.Batch { return nil }

var errStopped = errors.New("no more rows are wanted")

// Scan implements chunks.Rows.
func (s *Set) Scan(want chunks.Want) iter.Seq2[*column.Batch, error] {
	return func(yield func(*column.Batch, error) bool) {
		for i, file := range s.files {
			if s.isOutside(i, want.Bounds) {
				continue
			}
			err := s.scanFile(i, want.Columns, func(b *column.Batch) bool { return yield(b, nil) })
			if errors.Is(err, errStopped) {
				return
			}
			if err != nil {
				yield(nil, explain(file, err))
				return
			}
		}
	}
}

func explain(file File, cause error) error {
	err := sql.Errorf(sql.Pos{}, sql.BadCopyFileFormat, "%s: %v", file.Name, cause)
	if reject, ok := errors.AsType[*format.Reject](cause); ok && reject.Column != "" {
		return err.WithHint("the types come from the start of the first file, unless columns => 'name type, ...' states them")
	}
	return err
}

// columnsToRead returns all of a text, where columns may be known only by their place.
func (s *Set) columnsToRead(wanted []int) []int {
	read := slices.DeleteFunc(slices.Clone(wanted), func(col int) bool { return col >= len(s.inFiles) })
	if s.options.Format != format.Parquet || s.options.FilePattern != nil || s.options.MissingIsNull {
		return column.Sequence(len(s.inFiles))
	}
	if len(read) == 0 {
		return []int{0} // to count the rows
	}
	return read
}

func (s *Set) scanFile(index int, wanted []int, take func(*column.Batch) (more bool)) error {
	file := s.files[index]
	in, err := os.Open(file.Path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer in.Close()
	read := s.columnsToRead(wanted)
	reader, err := codec.NewReader(context.Background(), in, s.inFiles.Pick(read), s.optionsFor(file))
	if err != nil {
		return err
	}
	defer reader.Close()
	rows := column.NewBatch(s.Schema.Pick(wanted))
	for {
		block, err := reader.Next(context.Background())
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if len(block.Rejects) > 0 {
			first := block.Rejects[0]
			return &first
		}
		for i, col := range wanted {
			if col < len(s.inFiles) {
				rows.Cols[i] = block.Rows.Cols[slices.Index(read, col)]
				continue
			}
			rows.Cols[i].Reset()
			rows.Cols[i].Repeat(s.folders[col-len(s.inFiles)].Value(index), block.Rows.Len())
		}
		if rows.Len() > 0 && !take(rows) {
			return errStopped
		}
	}
}
