package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	layoutName   = "layout.json"
	layoutFormat = 1
)

// layout marks a data directory that has a folder for each engine, so that no start with other flags misreads it.
type layout struct {
	Format  int    `json:"format"`
	Shards  int    `json:"shards"`
	Node    string `json:"node,omitempty"`
	Founded string `json:"founded,omitempty"` // when its cluster was
}

func (l layout) String() string {
	text := "without --cluster"
	if l.Node != "" {
		text = "with --cluster and --node " + l.Node
	}
	if l.Shards == 0 {
		return text + ", and without --shards"
	}
	return fmt.Sprintf("%s, and with --shards %d", text, l.Shards)
}

// adopt checks that a directory is new or has this layout, and takes over what else it says.
func (l *layout) adopt(dir string) error {
	stored := layout{Format: layoutFormat}
	text, err := os.ReadFile(filepath.Join(dir, layoutName))
	if errors.Is(err, fs.ErrNotExist) {
		if logs, _ := fs.Glob(os.DirFS(dir), "*.log"); logs == nil {
			return nil
		}
	} else if err != nil {
		return err
	} else if json.Unmarshal(text, &stored) != nil || stored.Format != layoutFormat {
		return fmt.Errorf("%s is damaged, or from a later version of Freshet", filepath.Join(dir, layoutName))
	}
	if stored.Node != "" && stored.Founded == "" { // it never joined, perhaps for the wrong number of shards
		stored.Shards = l.Shards
	}
	if l.Founded = stored.Founded; *l != stored {
		return fmt.Errorf("the data directory %s was made %s, and that cannot change", dir, stored)
	}
	return nil
}

func (l layout) write(dir string) error {
	path := filepath.Join(dir, layoutName)
	file, err := os.Create(path + ".tmp")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(l), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
