package file

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/freshet-sql/freshet/internal/server/connector"
)

// foldersToSync lists those that get a new entry with a file: its own, and the parent of each that is missing.
func foldersToSync(files connector.Files, path string) (folders []string) {
	for folder := filepath.Dir(path); ; folder = filepath.Dir(folder) {
		folders = append(folders, folder)
		_, err := files.Stat(folder)
		if !errors.Is(err, fs.ErrNotExist) || folder == filepath.Dir(folder) {
			return folders
		}
	}
}

// syncFolder makes a folder's entries outlast a power loss, where the system lets us.
func syncFolder(files connector.Files, path string) error {
	folder, err := files.OpenFile(path, os.O_RDONLY, 0)
	if err == nil {
		defer folder.Close()
		err = folder.Sync()
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}

// publish makes or replaces a file, which is hidden until it is whole and synced.
func publish(files connector.Files, path string, write func(io.Writer) error) error {
	folders := foldersToSync(files, path)
	if err := files.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	hidden := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".tmp")
	if err := writeSynced(files, hidden, write); err != nil {
		return err
	}
	if err := files.Rename(hidden, path); err != nil {
		return err
	}
	for _, folder := range folders {
		if err := syncFolder(files, folder); err != nil {
			return err
		}
	}
	return nil
}

func writeSynced(files connector.Files, path string, write func(io.Writer) error) error {
	f, err := files.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	defer f.Close()
	out := bufio.NewWriter(f)
	if err := write(out); err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return f.Sync()
}
