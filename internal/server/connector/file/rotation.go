package file

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/freshet-sql/freshet/internal/server/connector"
)

// headBytes is how much of its start a file is known by.
const headBytes = 4096

// fingerprint tells a file by its first bytes, whatever its name has become. It is stored.
type fingerprint struct {
	Length int    `json:"length"`
	Sum    uint64 `json:"sum"`
}

func fingerprintOf(head []byte) fingerprint { return fingerprint{len(head), xxhash.Sum64(head)} }

func readHead(f *os.File) ([]byte, error) {
	head := make([]byte, headBytes)
	n, err := f.ReadAt(head, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head[:n], err
}

// starts reports whether a file with this head begins as the fingerprint's did.
func (p fingerprint) starts(head []byte) bool {
	return p.Length == 0 || len(head) >= p.Length && fingerprintOf(head[:p.Length]) == p
}

// openFile is a file with what was seen of it when it was opened.
type openFile struct {
	*os.File
	path string
	info fs.FileInfo
	head []byte
}

// open refuses a pipe or a device, which has no positions and could block for ever.
func open(files connector.Files, path string, flag int) (*openFile, error) {
	if info, err := files.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("not a regular file")}
	}
	handle, err := files.OpenFile(path, flag, 0o666)
	if err != nil {
		return nil, err
	}
	f := &openFile{File: handle, path: path}
	f.info, err = f.Stat()
	if err == nil {
		f.head, err = readHead(handle)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// rotatedFile is one that log rotation has moved or copied from a path.
type rotatedFile struct {
	path   string
	suffix string
	info   fs.FileInfo
	head   []byte
}

func (r rotatedFile) changed() int64 { return r.info.ModTime().UnixNano() }

var (
	// rotationSuffix is what log rotation adds to a name: a number or a date.
	rotationSuffix = regexp.MustCompile(`^[._-]\d[\d._T-]*$`)
	dateSuffix     = regexp.MustCompile(`^.(\d{8}|\d{4}[._-]\d\d)`)
	digits         = regexp.MustCompile(`\d+`)
)

// listRotated lists the earlier files of a path, the oldest first. The file that is
// open as the current one is left out, since it may have been rotated meanwhile.
func listRotated(files connector.Files, path string, current fs.FileInfo) (list []rotatedFile) {
	dir, err := files.OpenFile(filepath.Dir(path), os.O_RDONLY, 0)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // what it has listed is of use
	for _, name := range names {
		suffix, ok := strings.CutPrefix(name, filepath.Base(path))
		if !ok || !rotationSuffix.MatchString(suffix) {
			continue
		}
		f, err := open(files, path+suffix, os.O_RDONLY)
		if err != nil {
			continue
		}
		f.Close()
		if !os.SameFile(f.info, current) {
			list = append(list, rotatedFile{path: f.path, suffix: suffix, info: f.info, head: f.head})
		}
	}
	sortByAge(list)
	return list
}

// sortByAge goes by names where it can, since copying a folder or a late writer changes the times of files.
func sortByAge(list []rotatedFile) {
	slices.SortFunc(list, func(a, b rotatedFile) int { return compareNumbers(a.suffix, b.suffix) })
	switch dated := countDated(list); {
	case dated == len(list):
	case dated > 0:
		slices.SortStableFunc(list, func(a, b rotatedFile) int { return cmp.Compare(a.changed(), b.changed()) })
	case !timesAscend(list):
		// logrotate gives the newest file the number 1, and other programs the highest.
		slices.Reverse(list)
	}
}

func countDated(list []rotatedFile) (count int) {
	for _, r := range list {
		if dateSuffix.MatchString(r.suffix) {
			count++
		}
	}
	return count
}

// timesAscend reports whether most files were changed after the one before them.
func timesAscend(list []rotatedFile) bool {
	votes := 0
	for i := 1; i < len(list); i++ {
		votes += cmp.Compare(list[i].changed(), list[i-1].changed())
	}
	return votes > 0
}

// compareNumbers orders texts by the numbers in them, so that 9 comes before 10.
func compareNumbers(a, b string) int {
	return slices.CompareFunc(digits.FindAllString(a, -1), digits.FindAllString(b, -1), func(x, y string) int {
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	})
}

// lastChange returns when the latest of some files was changed, in epoch nanoseconds. A file
// without content has no fingerprint, but once it is filled and rotated, it is later than that.
func lastChange(list []rotatedFile) (latest int64) {
	for _, r := range list {
		latest = max(latest, r.changed())
	}
	return latest
}
