package history

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/chunks"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format/parquet"
	"github.com/freshet-sql/freshet/sql"
)

// metaFields follow the columns of the stream in each file.
var metaFields = column.Schema{{Name: "_arrived", Type: column.Timestamp}, {Name: "_row_id", Type: column.Long}}

const (
	maxNameBytes = 100
	// maxBoundBytes keeps long texts out of the summaries, which every checkpoint has.
	maxBoundBytes = 64
)

var unsafeInName = regexp.MustCompile(`[^a-z0-9_]`)

func fileName(stream string, first int64, rows int) string {
	name := unsafeInName.ReplaceAllString(strings.ToLower(stream), "_")
	return fmt.Sprintf("%s.%012d-%012d.%s.parquet",
		name[:min(len(name), maxNameBytes)], first, first+int64(rows)-1, strings.ToLower(rand.Text()[:8]))
}

// write publishes a file with the first rows of a stream's.
func (k *Keeper) write(s sealedStream, rows chunks.List) (_ *chunks.File, err error) {
	defer func() {
		if fault := recover(); fault != nil { // the rows are safe where they are, so this must not stop the server
			err = fmt.Errorf("internal error: %v", fault)
		}
	}()
	var data bytes.Buffer
	w := fileWriter{
		file:    &chunks.File{Name: fileName(s.Name, s.position, rows.Len()), Schema: s.Schema},
		parquet: parquet.NewExactWriter(&data, slices.Concat(s.Schema, metaFields)),
		meta:    column.NewBatch(metaFields),
	}
	for b, err := range rows.Scan(chunks.All(len(s.Schema))) {
		if err == nil {
			err = w.add(b)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := w.parquet.Close(); err != nil {
		return nil, err
	}
	w.file.Size = int64(data.Len())
	if err := k.folder.Publish(w.file.Name, data.Bytes()); err != nil {
		return nil, err
	}
	k.Adopt(w.file)
	return w.file, nil
}

// fileWriter cuts rows into groups. The last summary of its file is that of the open group, unless that is empty.
type fileWriter struct {
	file    *chunks.File
	parquet *parquet.ExactWriter
	open    size
	meta    *column.Batch // scratch
}

func (w *fileWriter) add(b *column.Batch) error {
	if w.open.rows == 0 {
		w.file.Groups = append(w.file.Groups, chunks.Summary{
			MinStamp: math.MaxInt64, MaxStamp: math.MinInt64, Columns: make([]chunks.ColumnSummary, len(b.Cols)),
		})
	}
	group := &w.file.Groups[len(w.file.Groups)-1]
	for col := range b.Cols {
		summarize(&group.Columns[col], &b.Cols[col], group.Rows == 0)
	}
	group.Rows += b.Len()
	w.meta.Reset()
	for _, meta := range b.Meta {
		group.MinStamp = min(group.MinStamp, meta.Stamp)
		group.MaxStamp = max(group.MaxStamp, meta.Stamp)
		w.meta.Cols[0].AppendWord(meta.Stamp)
		w.meta.Cols[1].AppendWord(meta.ID)
	}
	if err := w.parquet.Write(&column.Batch{Cols: slices.Concat(b.Cols, w.meta.Cols)}); err != nil {
		return err
	}
	w.open = w.open.plus(size{int64(b.Len()), int64(b.Bytes())})
	if !w.open.reaches(groupSize) {
		return nil
	}
	w.open = size{}
	return w.parquet.EndGroup()
}

// summarize adds cells to the summary of their column. Once its range is unknown, it stays so.
func summarize(summary *chunks.ColumnSummary, v *column.Vector, isFirst bool) {
	summary.Bytes += int64(v.Bytes())
	least, most := rangeOf(v)
	if isFirst || least.Null {
		summary.Min = least
		summary.Max = most
	}
	if summary.Min.Null {
		return
	}
	if column.Compare(least, summary.Min) < 0 {
		summary.Min = least
	}
	if column.Compare(most, summary.Max) > 0 {
		summary.Max = most
	}
}

// rangeOf returns the least and the greatest value of a time, an integer or a short string, or else nulls.
func rangeOf(v *column.Vector) (least, most column.Value) {
	values := *v
	if v.MayHaveNulls() {
		values = withoutNulls(v)
	}
	switch {
	case values.Len() == 0:
	case v.Type.IsInteger() || v.Type.IsTemporal():
		return column.Value{Type: v.Type, Word: slices.Min(values.Words)}, column.Value{Type: v.Type, Word: slices.Max(values.Words)}
	case v.Type == column.String:
		if first, last := slices.Min(values.Texts), slices.Max(values.Texts); max(len(first), len(last)) <= maxBoundBytes {
			return column.StringValue(strings.Clone(first)), column.StringValue(strings.Clone(last))
		}
	}
	return column.NullOf(v.Type), column.NullOf(v.Type)
}

func withoutNulls(v *column.Vector) column.Vector {
	values := column.Vector{Type: v.Type}
	for row := range v.Len() {
		if !v.IsNull(row) {
			values.Append(v.Value(row))
		}
	}
	return values
}

// Read implements chunks.Store.
func (k *Keeper) Read(file *chunks.File, group int, columns []int, meta bool) (*column.Batch, error) {
	wanted := columns
	if meta {
		wanted = append(slices.Clip(columns), len(file.Schema), len(file.Schema)+1)
	}
	vectors, err := k.readColumns(file, group, wanted)
	if err != nil {
		return nil, sql.Errorf(sql.Pos{}, sql.IOError, "cannot read retained rows from %s: %v", k.folder.Path(file.Name), err).
			WithHint("put the file back from a backup; truncate empties its stream")
	}
	rows := &column.Batch{Cols: vectors[:len(columns)]}
	if meta {
		stamps, ids := vectors[len(columns)].Words, vectors[len(columns)+1].Words
		rows.Meta = make([]column.Meta, len(stamps))
		for row := range rows.Meta {
			rows.Meta[row] = column.Meta{Stamp: stamps[row], ID: ids[row]}
		}
	}
	return rows, nil
}

func (k *Keeper) readColumns(file *chunks.File, group int, columns []int) ([]column.Vector, error) {
	in, err := underEitherName(file.Name, k.folder.OpenToRead)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	described := parquet.ExactGroup{Schema: slices.Concat(file.Schema, metaFields), Index: group, Rows: file.Groups[group].Rows}
	return parquet.ReadExact(in, file.Size, described, columns)
}

// ReadWhole returns the content of a file that a checkpoint names.
func ReadWhole(folder Folder, name string) ([]byte, error) { return underEitherName(name, folder.Read) }

// underEitherName finds a file though it may have been retired.
func underEitherName[T any](name string, open func(name string) (T, error)) (T, error) {
	current, err := open(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return current, err
	}
	if retired, err := open(name + retiredSuffix); !errors.Is(err, fs.ErrNotExist) {
		return retired, err
	}
	return current, err
}
