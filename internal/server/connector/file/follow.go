package file

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/freshet-sql/freshet/internal/server/connector"
)

const (
	// pollEvery is how often the end of a followed file is looked at.
	pollEvery = 20 * time.Millisecond
	// headBytes is how much of its start a file is known by.
	headBytes = 4096
)

var (
	errRotated = errors.New("the file has been rotated")
	errLost    = errors.New("the file that was being read is gone")

	// rotationSuffix is what log rotation adds to a name: a number or a date.
	rotationSuffix = regexp.MustCompile(`^[._-]\d[\d._T-]*$`)
)

type fingerprint struct {
	length int
	sum    uint64
}

func readHead(f *os.File) ([]byte, error) {
	head := make([]byte, headBytes)
	n, err := f.ReadAt(head, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head[:n], err
}

func (p fingerprint) matches(f *os.File) bool {
	head, err := readHead(f)
	return p.length == 0 || err == nil && len(head) >= p.length && xxhash.Sum64(head[:p.length]) == p.sum
}

// growing reads a file, and fails with errRotated if it is emptied meanwhile.
type growing struct {
	ctx  context.Context
	file *os.File
	// isReplaced, if set, has a read at the end wait for more, until it reports true.
	isReplaced func() bool
	offset     int64

	mu   sync.Mutex
	head []byte
}

func (g *growing) Read(p []byte) (int, error) {
	for last := g.isReplaced == nil; ; {
		n, err := g.file.ReadAt(p, g.offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if err := g.checkSame(); err != nil { // after the read, whose bytes could be those of a new beginning
			return 0, err
		}
		if g.offset += int64(n); n > 0 {
			return n, nil
		}
		if last {
			return 0, io.EOF
		}
		last = g.isReplaced()
		if err := connector.Sleep(g.ctx, pollEvery); err != nil {
			return 0, err
		}
	}
}

// Seek moves from the current place, which is all that resuming needs.
func (g *growing) Seek(offset int64, whence int) (int64, error) {
	if whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	g.offset += offset
	return g.offset, nil
}

func (g *growing) checkSame() error {
	head, err1 := readHead(g.file)
	info, err2 := g.file.Stat()
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if !bytes.HasPrefix(head, g.head) || info.Size() < g.offset {
		return errRotated
	}
	g.head = head
	return nil
}

func (g *growing) fingerprint() fingerprint {
	g.mu.Lock()
	defer g.mu.Unlock()
	return fingerprint{len(g.head), xxhash.Sum64(g.head)}
}

// openUnread opens the file that a position is in, those that were rotated after it, and the one at the path.
func (s *Source) openUnread(at position) ([]*os.File, error) {
	current, err := openRegular(s.files, s.Path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	files := []*os.File{current}
	if s.holds(current, at) {
		return files, nil
	}
	for _, path := range s.rotated() {
		if f, err := openRegular(s.files, path, os.O_RDONLY); err == nil {
			if files = append(files, f); s.holds(f, at) {
				slices.Reverse(files)
				return files, nil
			}
		}
	}
	closeAll(files)
	return nil, errLost
}

func (s *Source) holds(f *os.File, at position) bool {
	info, err := f.Stat()
	isShort := err != nil || s.tailing && s.Options.Encoding == nil && info.Size() < at.Offset
	return !isShort && at.head.matches(f)
}

// rotated lists the earlier files of the path, the newest first.
func (s *Source) rotated() (paths []string) {
	dir, err := s.files.OpenFile(filepath.Dir(s.Path), os.O_RDONLY, 0)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // what it has listed is of use
	changed := map[string]time.Time{}
	for _, name := range names {
		if suffix, ok := strings.CutPrefix(name, filepath.Base(s.Path)); ok && rotationSuffix.MatchString(suffix) {
			if info, err := s.files.Stat(s.Path + suffix); err == nil {
				paths, changed[s.Path+suffix] = append(paths, s.Path+suffix), info.ModTime()
			}
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return cmp.Or(changed[b].Compare(changed[a]), cmp.Compare(a, b)) })
	return paths
}
