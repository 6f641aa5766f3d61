package store

import (
	"errors"
	"io/fs"

	"github.com/freshet-sql/freshet/internal/runtime/history"
)

// History implements host.HistoryLog.
func (s *Store) History() history.Folder {
	return historyFolder{Disk: s.disk.Folder(history.FolderName), parent: s.disk}
}

// historyFolder is the folder of retained rows beside a log.
type historyFolder struct {
	Disk
	parent Disk
}

func (f historyFolder) Publish(name string, data []byte) error {
	if err := publish(f.Disk, name, data); err != nil {
		return diskError("cannot write "+f.Path(name), err)
	}
	return nil
}

func (f historyFolder) Checkpoints() (indexes []uint64, err error) {
	files, err := list(f.parent)
	for _, checkpoint := range files.checkpoints {
		indexes = append(indexes, checkpoint.index)
	}
	return indexes, err
}

// folder is a directory that is made with its first file.
type folder struct{ Dir }

func (f folder) List() (map[string]int64, error) {
	sizes, err := f.Dir.List()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return sizes, err
}

func (f folder) Open(name string) (File, error) {
	if err := makeDir(string(f.Dir)); err != nil {
		return nil, err
	}
	return f.Dir.Open(name)
}
