package file

import (
	"bytes"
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

// sink appends lines. Its mark names a file and its size after the last row taken. The same rows
// give the same bytes, so what lies beyond the mark after a crash is compared and not written again.
// That holds since a mark in a file is logged before the first write to it.
type sink struct {
	path   string
	files  connector.Files
	append bool
	header func() []byte

	file  *openFile // mostly the one at the path; its head is kept up to date
	at    int64     // where the next row belongs
	since int64     // as in markedFile
	text  []byte    // scratch
}

// markedFile is the detail of a mark.
type markedFile struct {
	Head  fingerprint `json:"head"`            // of the bytes before the mark
	Since int64       `json:"since,omitempty"` // if there are none, the lastChange of the rotated files
}

func newSink(s *connector.Settings) connector.Sink {
	path, files := s.Path("file.uri")
	s.Choice("add.line.separator", "true")
	if strings.Contains(path, "{partition}") && !strings.Contains(path, "{{partition}}") {
		s.Refuse("file.uri", "the path of a sink cannot depend on a partition").
			WithHint("write {{column}}, or use --out 'STREAM=dir/{partition}.csv'")
	}
	if s.Text("roll") != "" || strings.Contains(path, "{{") {
		return newArchive(s, path, files)
	}
	implied := format.ForOutput(path)
	if implied.Compression != format.Plain || implied.Format == format.Parquet {
		s.Refuse("file.uri", "a sink cannot append to a compressed or Parquet file").
			WithHint("roll = '1 hour' writes a whole one each hour")
	}
	s.Map(implied)
	return &sink{path: path, files: files, append: s.Bool("append", true), header: s.Header}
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

func release(f *openFile) {
	f.Close()
	written.Lock()
	defer written.Unlock()
	written.files = slices.DeleteFunc(written.files, func(other fs.FileInfo) bool { return other == f.info })
}

// take opens a file for this sink alone.
func (k *sink) take(path string, flag int) (*openFile, error) {
	f, err := open(k.files, path, os.O_RDWR|os.O_APPEND|flag)
	if err != nil {
		return nil, err
	}
	if err := claim(f.info); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// takePath is take for the file at the path, which it makes if there is none.
func (k *sink) takePath() (*openFile, error) {
	folders := foldersToSync(k.files, k.path)
	if err := k.files.MkdirAll(filepath.Dir(k.path), 0o777); err != nil {
		return nil, err
	}
	f, err := k.take(k.path, os.O_CREATE)
	if err != nil || f.info.Size() > 0 {
		return f, err
	}
	for _, folder := range folders {
		if err := syncFolder(k.files, folder); err != nil {
			release(f)
			return nil, err
		}
	}
	return f, nil
}

func (k *sink) Open(_ context.Context, from connector.Progress) (err error) {
	k.file, err = k.takePath()
	if err != nil {
		return err
	}
	if from.Mark == "" {
		err = k.begin()
	} else {
		err = k.resume(from.Mark)
	}
	if err != nil {
		k.Close()
	}
	return err
}

func (k *sink) Close() { release(k.file) }

// begin starts a new sink.
func (k *sink) begin() error {
	if !k.append {
		f, err := k.files.OpenFile(k.path, os.O_WRONLY|os.O_TRUNC, 0)
		if err != nil {
			return err
		}
		f.Close()
		k.file.head = nil
	}
	return k.startAtEnd(k.file)
}

// startAtEnd has the next row follow what is in a file that has none of the rows yet to be taken.
func (k *sink) startAtEnd(f *openFile) error {
	if header := k.header(); len(f.head) > 0 && !hasHeader(f.head, header) {
		return fmt.Errorf("%s does not start with the header %q; move it away, or write @map(type = 'csv', header = 'false') if it has none",
			k.path, bytes.TrimSpace(header))
	}
	size, err := finishLine(f)
	if err != nil {
		return err
	}
	f.head, err = readHead(f.File)
	if err != nil {
		return err
	}
	k.at = size
	k.since = lastChange(listRotated(k.files, k.path, f.info))
	return nil
}

// decoration is what programs add to the names of a header.
var decoration = strings.NewReplacer("\uFEFF", "", `"`, "", " ", "", "\r", "")

// hasHeader reports whether a file's first line has the names of a header, if there is one.
func hasHeader(head, header []byte) bool {
	names := func(text []byte) string {
		line, _, _ := bytes.Cut(text, []byte("\n"))
		return strings.ToLower(decoration.Replace(string(line)))
	}
	got, want := names(head), names(header)
	isCut := len(head) == headBytes && !bytes.Contains(head, []byte("\n"))
	return want == "" || got == want || isCut && strings.HasPrefix(want, got)
}

// finishLine adds a newline to a file whose last line has none, and returns its size.
func finishLine(f *openFile) (size int64, err error) {
	info, err := f.Stat()
	if err != nil || info.Size() == 0 {
		return 0, err
	}
	var last [1]byte
	if _, err := f.ReadAt(last[:], info.Size()-1); err != nil || last[0] == '\n' {
		return info.Size(), err
	}
	_, err = f.WriteString("\n")
	return info.Size() + 1, err
}

// resume goes to a mark, which may be in a file that has been rotated since.
func (k *sink) resume(mark string) error {
	text, marked, err := connector.SplitPosition[markedFile](mark)
	if err != nil {
		return err
	}
	k.at, err = strconv.ParseInt(text, 10, 64)
	if err != nil {
		return err
	}
	if marked == nil { // format 1 names no file
		k.at = min(k.at, k.file.info.Size())
		k.since = lastChange(listRotated(k.files, k.path, k.file.info))
		return nil
	}
	k.since = marked.Since
	holds := func(head []byte, info fs.FileInfo) bool { return marked.Head.starts(head) && info.Size() >= k.at }
	if k.at > 0 && holds(k.file.head, k.file.info) {
		return nil
	}
	for _, r := range slices.Backward(listRotated(k.files, k.path, k.file.info)) {
		if holds(r.head, r.info) && r.info.Size() > k.at && (k.at > 0 || r.changed() > marked.Since) {
			return k.resumeIn(r.path)
		}
	}
	if k.at == 0 {
		return nil
	}
	return k.startAtEnd(k.file)
}

// resumeIn goes on in a rotated file, for as long as it has rows beyond the mark.
func (k *sink) resumeIn(path string) error {
	f, err := k.take(path, 0)
	if err != nil {
		return err
	}
	release(k.file)
	k.file = f
	return nil
}

func (k *sink) Mark() string {
	marked := markedFile{Head: fingerprintOf(k.file.head[:min(int64(len(k.file.head)), k.at)])}
	if k.at == 0 {
		marked.Since = k.since
	}
	return connector.JoinPosition(strconv.FormatInt(k.at, 10), marked)
}

func (k *sink) Write(_ context.Context, rows *connector.Rows) (int, error) {
	info, err := k.file.Stat()
	if err != nil {
		return 0, err
	}
	beyondMark := info.Size() - k.at
	atPath, err := k.files.Stat(k.path)
	if err == nil && os.SameFile(atPath, info) && beyondMark >= 0 {
		return k.write(rows, beyondMark)
	}
	if beyondMark > 0 {
		taken, err := k.completeRotated(rows, beyondMark)
		if taken > 0 || err != nil {
			return taken, err
		}
	}
	if err := k.reopen(rows); err != nil {
		return 0, err
	}
	return k.write(rows, 0)
}

// reopen goes on with what is at the path, since the file has been moved, removed or emptied.
func (k *sink) reopen(rows *connector.Rows) error {
	release(k.file)
	f, err := k.takePath()
	if err != nil {
		return err
	}
	k.file = f
	if err := k.startAtEnd(f); err != nil {
		return err
	}
	return rows.LogMark()
}

// beginText starts the text of the next rows, and returns the length of its header.
func (k *sink) beginText(rows *connector.Rows) int {
	k.text = k.text[:0]
	if k.at == 0 {
		k.text = rows.AppendHeader(k.text)
	}
	return len(k.text)
}

// write takes all rows. The file has so many bytes beyond the mark.
func (k *sink) write(rows *connector.Rows, beyondMark int64) (int, error) {
	if !rows.FitHeader(func(header []byte) bool { return k.at == 0 || hasHeader(k.file.head, header) }) {
		return 0, fmt.Errorf("%s has other columns than its stream now has; move it away", k.path)
	}
	header := k.beginText(rows)
	k.text = rows.AppendLines(k.text, 0, rows.Len())
	present, ours, err := k.compare(beyondMark)
	if err != nil {
		return 0, err
	}
	if !ours { // someone else wrote that, and it stays
		k.at, err = finishLine(k.file)
		if err != nil {
			return 0, err
		}
		k.text = k.text[header:]
		present = 0
	}
	if err := k.appendFrom(present); err != nil {
		return 0, err
	}
	return rows.Len(), nil
}

// completeRotated takes the rows that reached a file before it was rotated, and completes the last.
func (k *sink) completeRotated(rows *connector.Rows, beyondMark int64) (taken int, _ error) {
	k.beginText(rows)
	for ; taken < rows.Len() && int64(len(k.text)) < beyondMark; taken++ {
		k.text = rows.AppendLines(k.text, taken, taken+1)
	}
	present, ours, err := k.compare(beyondMark)
	if err != nil || !ours || taken == 0 {
		return 0, err
	}
	if err := k.appendFrom(present); err != nil {
		return 0, err
	}
	return taken, nil
}

// compare returns how many bytes of the text have a counterpart beyond the mark, and whether they are the same.
func (k *sink) compare(beyondMark int64) (present int, same bool, _ error) {
	there := make([]byte, min(beyondMark, int64(len(k.text))))
	if _, err := k.file.ReadAt(there, k.at); err != nil && !errors.Is(err, io.EOF) {
		return 0, false, err
	}
	return len(there), bytes.HasPrefix(k.text, there), nil
}

// appendFrom writes the text from a byte on, and moves the mark past it.
func (k *sink) appendFrom(present int) (err error) {
	if _, err := k.file.Write(k.text[present:]); err != nil {
		return err
	}
	if err := k.file.Sync(); err != nil {
		return fmt.Errorf("%s: %w", k.path, err)
	}
	if len(k.file.head) < headBytes {
		k.file.head, err = readHead(k.file.File)
	}
	k.at += int64(len(k.text))
	return err
}
