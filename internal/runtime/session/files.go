package session

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/sql"
)

// Files says which of the server's files a session's statements may touch. The zero Files allows none.
type Files struct {
	// Anywhere is for the statements of whoever started the process.
	Anywhere bool
	// Root is the directory under which a client's paths must lie, and from which relative ones start.
	Root string
}

// resolve returns the absolute form of a path in a statement, or refuses it. The file need not exist.
func (f Files) resolve(path *sql.Literal) (string, error) {
	if f.Anywhere {
		return filepath.Abs(path.Text)
	}
	if f.Root == "" {
		return "", sql.Errorf(path.Pos, sql.InsufficientPrivilege, "a client's statement may not use the server's files").
			WithHint("put the statement in a query file, or start the server with --files DIR")
	}
	root, err := followLinks(f.Root)
	if err != nil {
		return "", err
	}
	target := path.Text
	if !filepath.IsAbs(target) {
		target = filepath.Join(root, target)
	}
	target, err = followLinks(target)
	if err != nil || !isUnder(root, target) {
		return "", sql.Errorf(path.Pos, sql.InsufficientPrivilege, "%q is not under the directory that --files names", path.Text)
	}
	return target, nil
}

func isUnder(root, path string) bool {
	inside, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(inside)
}

// followLinks returns an absolute path without links, as far as it exists.
func followLinks(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return filepath.EvalSymlinks(path)
	}
	parent, err := followLinks(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

// readSnapshot returns what the entry of a statement with @snapshot needs, or else nil.
// The state goes into the entry, so a replay does not depend on the file. Only a new query starts from it.
func (s *Session) readSnapshot(statement sql.Statement, isNew bool) (*engine.Snapshot, error) {
	if alter, ok := statement.(*sql.AlterQuery); ok {
		return s.readSnapshot(alter.Definition, false)
	}
	files := s.host.SnapshotFiles()
	wanted, err := bind.SnapshotOf(statement)
	if wanted == nil || files == nil {
		return nil, err
	}
	dir, err := s.options.Files.resolve(wanted.Dir)
	if err != nil {
		return nil, err
	}
	if !isNew {
		return &engine.Snapshot{Dir: dir, Every: wanted.Every}, nil
	}
	state, skipped, err := files.Read(dir, wanted.Name)
	if err != nil {
		return nil, sql.Errorf(wanted.Dir.Pos, sql.IOError, "%v", err)
	}
	if skipped != nil {
		s.notify(errorf(sql.Warning, "%v; the snapshot before it is restored", skipped))
	}
	return &engine.Snapshot{Dir: dir, Every: wanted.Every, State: string(state)}, nil
}
