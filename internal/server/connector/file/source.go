// Package file reads files that may grow and be rotated, and appends to files exactly once.
package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/server/connector"
)

// Type is the connector "file".
var Type = connector.Type{Name: "file", NewSource: newSource, NewSink: newSink}

// Source reads one path.
type Source struct {
	Path    string
	Options format.Options

	files   connector.Files
	schema  column.Schema
	tailing bool
}

func newSource(s *connector.Settings) connector.Source {
	src := &Source{schema: s.Relation.Schema}
	src.Path, src.files = s.Path("file.uri")
	implied := format.ForOutput(src.Path)
	isText := implied.Compression == format.Plain && implied.Format != format.Parquet
	whole := s.Choice("mode", "line", "text.full") == "text.full"
	if src.tailing = s.Bool("tailing", isText && !whole); src.tailing && !isText {
		s.Refuse("tailing", "a compressed or Parquet file cannot be followed")
	}
	s.Choice("action.after.process", "keep")
	s.Ignore("file.polling.interval", "timeout")
	var defaults format.Options
	if s.Bool("header.present", false) {
		defaults.Header = format.WithHeader
	}
	if src.Options = s.Map(defaults); src.Options.Format == format.JSON && src.tailing {
		src.Options.Format = format.JSONLines // so that a broken line ends with its line
	}
	return src
}

// Ends implements connector.Finite.
func (s *Source) Ends() bool { return !s.tailing }

// position is a place in a file, which is known by its first bytes, whatever its name has become.
type position struct {
	head fingerprint
	format.Position
}

const positionLayout = "%d %x %d %d"

func (p position) String() string {
	return fmt.Sprintf(positionLayout, p.head.length, p.head.sum, p.Offset, p.Line)
}

func parsePosition(text string) (p position, err error) {
	if text != "" {
		_, err = fmt.Sscanf(text, positionLayout, &p.head.length, &p.head.sum, &p.Offset, &p.Line)
	}
	return p, err
}

// Read implements connector.Source.
func (s *Source) Read(ctx context.Context, in *connector.Inlet) error {
	for {
		at, err := parsePosition(in.Position())
		if err != nil {
			return err
		}
		unread, err := s.openUnread(at)
		if errors.Is(err, errLost) {
			in.Warn("%s is not the file that was being read, and no rotated one is; reading it from its start", s.Path)
			at = position{}
			unread, err = s.openUnread(at)
		}
		if err != nil {
			return err
		}
		in.Connected()
		if err := s.readAll(ctx, in, unread, at.Position); !errors.Is(err, errRotated) {
			return err
		}
	}
}

// readAll reads files to their ends and closes them. The last is the one at the path.
func (s *Source) readAll(ctx context.Context, in *connector.Inlet, files []*os.File, from format.Position) error {
	defer closeAll(files)
	for i, f := range files {
		g := &growing{ctx: ctx, file: f}
		if s.tailing && i == len(files)-1 {
			g.isReplaced = func() bool { return s.isReplaced(f) }
		}
		if err := s.read(ctx, in, g, from); err != nil {
			return fmt.Errorf("%s: %w", s.Path, err)
		}
		from = format.Position{}
	}
	if s.tailing {
		return errRotated
	}
	return nil
}

func (s *Source) read(ctx context.Context, in *connector.Inlet, g *growing, from format.Position) error {
	options := s.Options
	options.Resume = from
	reader, err := format.NewReader(ctx, g, s.schema, options)
	if err != nil {
		return err
	}
	defer reader.Close()
	for {
		block, err := reader.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = in.CommitBlock(ctx, block, s.Path, position{g.fingerprint(), block.End}.String())
		}
		if err != nil {
			return err
		}
	}
}

// isReplaced reports whether the writer has gone on to a new file at the path.
func (s *Source) isReplaced(f *os.File) bool {
	now, err1 := s.files.Stat(s.Path)
	open, err2 := f.Stat()
	return err1 == nil && err2 == nil && now.Size() > 0 && !os.SameFile(now, open)
}

// openRegular refuses a pipe or a device, which has no positions and could block for ever.
func openRegular(files connector.Files, path string, flag int) (*os.File, error) {
	if info, err := files.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("not a regular file")}
	}
	return files.OpenFile(path, flag, 0o666)
}

func closeAll(files []*os.File) {
	for _, f := range files {
		f.Close()
	}
}
