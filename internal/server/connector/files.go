package connector

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/freshet-sql/freshet/sql"
)

// Files are those that a connector may touch.
type Files interface {
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	Stat(name string) (fs.FileInfo, error)
	MkdirAll(name string, perm fs.FileMode) error
}

// allFiles are the Files of a query file.
type allFiles struct{}

func (allFiles) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, perm)
}
func (allFiles) Stat(name string) (fs.FileInfo, error)        { return os.Stat(name) }
func (allFiles) MkdirAll(name string, perm fs.FileMode) error { return os.MkdirAll(name, perm) }

// Path is Address for a path or a file: URI. It returns the path, and the files among which it counts.
func (s *Settings) Path(key string) (string, Files) {
	path := s.Address(key)
	if rest, isURI := strings.CutPrefix(path, "file:"); isURI {
		path = strings.TrimPrefix(rest, "//")
	} else if strings.Contains(path, "://") {
		s.Refuse(key, "%s must be a path or a file: URI", key)
	}
	if s.trusted {
		return path, allFiles{}
	}
	_, value := s.find(key)
	root := s.rules.Files
	if value == nil {
		return "", nil
	}
	if root == nil {
		s.fail(value.Pos, sql.InsufficientPrivilege, "permission denied: a client may not use files").
			WithHint("put it in a query file, or start the server with --files DIR")
		return "", nil
	}
	if dir, err := filepath.Abs(root.Name()); err == nil && filepath.IsAbs(path) {
		path, _ = filepath.Rel(dir, path) // what has no relative path is not local either
	}
	if !filepath.IsLocal(path) {
		s.fail(value.Pos, sql.InsufficientPrivilege, "permission denied: the path is outside the folder of --files")
	}
	return path, root
}
