package file

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/server/connector"
)

// sink appends lines. Its mark is the size of the file after the last row taken. The same rows
// give the same bytes, so what lies beyond the mark after a crash is compared and not written again.
type sink struct {
	path   string
	files  connector.Files
	append bool

	file *os.File
	info fs.FileInfo
	at   int64 // where the next row belongs
	text []byte
}

func newSink(s *connector.Settings) connector.Sink {
	k := &sink{append: s.Bool("append", true)}
	k.path, k.files = s.Path("file.uri")
	s.Choice("add.line.separator", "true")
	implied := format.ForOutput(k.path)
	switch {
	case implied.Compression != format.Plain || implied.Format == format.Parquet:
		s.Refuse("file.uri", "a sink cannot append to a compressed or Parquet file").WithHint("write it with --out")
	case strings.Contains(k.path, "{{") || strings.Contains(k.path, "{partition}"):
		s.Refuse("file.uri", "the path of a sink cannot depend on its rows").
			WithHint("use \"partition by\" and --out 'STREAM=dir/{partition}.csv'")
	}
	s.Map(implied)
	return k
}

// written has the files of all open sinks. Two that shared one would take each other's rows for their own.
var written struct {
	sync.Mutex
	files []fs.FileInfo
}

func claim(info fs.FileInfo) error {
	written.Lock()
	defer written.Unlock()
	if slices.ContainsFunc(written.files, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return errors.New("another sink is writing the file")
	}
	written.files = append(written.files, info)
	return nil
}

func (k *sink) Open(_ context.Context, from connector.Progress) (err error) {
	if err := k.files.MkdirAll(filepath.Dir(k.path), 0o777); err != nil {
		return err
	}
	if k.file, err = openRegular(k.files, k.path, os.O_RDWR|os.O_CREATE|os.O_APPEND); err != nil {
		return err
	}
	if k.info, err = k.file.Stat(); err == nil {
		err = claim(k.info)
	}
	if err != nil {
		k.file.Close()
		return err
	}
	if err := k.resume(from.Mark); err != nil {
		k.Close()
		return err
	}
	return nil
}

func (k *sink) resume(mark string) error {
	k.at = k.info.Size()
	switch {
	case mark != "":
		at, err := strconv.ParseInt(mark, 10, 64)
		k.at = min(k.at, at)
		return err
	case !k.append:
		f, err := k.files.OpenFile(k.path, os.O_WRONLY|os.O_TRUNC, 0)
		if k.at = 0; err != nil {
			return err
		}
		return f.Close()
	}
	return nil
}

func (k *sink) Mark() string { return strconv.FormatInt(k.at, 10) }

func (k *sink) Write(ctx context.Context, rows *connector.Rows) (int, error) {
	size, err := k.follow(ctx)
	if err != nil {
		return 0, err
	}
	if k.text = k.text[:0]; k.at == 0 {
		k.text = rows.AppendHeader(k.text)
	}
	header := len(k.text)
	k.text = rows.AppendLines(k.text, 0, rows.Len())
	there := make([]byte, min(size-k.at, int64(len(k.text))))
	if _, err := k.file.ReadAt(there, k.at); err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	missing, end := k.text[len(there):], k.at+int64(len(k.text))
	if !bytes.HasPrefix(k.text, there) { // someone else wrote that, and it stays
		missing = k.text[header:]
		end = size + int64(len(missing))
	}
	if _, err := k.file.Write(missing); err != nil {
		return 0, err
	}
	if err := k.file.Sync(); err != nil {
		return 0, fmt.Errorf("%s: %w", k.path, err)
	}
	k.at = end
	return rows.Len(), nil
}

// follow goes on with what is at the path if the file has been moved, removed or emptied, and returns its size.
func (k *sink) follow(ctx context.Context) (size int64, err error) {
	info, err := k.files.Stat(k.path)
	if err != nil || !os.SameFile(info, k.info) {
		k.Close()
		err = k.Open(ctx, connector.Progress{Mark: "0"})
		info = k.info
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return 0, err
	}
	k.at = min(k.at, info.Size())
	return info.Size(), nil
}

func (k *sink) Close() {
	k.file.Close()
	written.Lock()
	defer written.Unlock()
	written.files = slices.DeleteFunc(written.files, func(other fs.FileInfo) bool { return other == k.info })
}
