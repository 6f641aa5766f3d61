package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/freshet-sql/freshet/internal/runtime/store"
	"github.com/freshet-sql/freshet/internal/runtime/versions"
	"github.com/freshet-sql/freshet/internal/server/shard"
)

const layoutName = "layout.json"

// layout marks a data directory that has a folder for each engine, so that no start with other
// flags misreads it. A directory of one engine has the layout without shards or a node, and no file.
type layout struct {
	Format  versions.Format `json:"format"`
	Shards  int             `json:"shards"`
	Node    string          `json:"node,omitempty"`
	Founded string          `json:"founded,omitempty"` // when its cluster was
	// Unfinished says that the first start has not come to its end, so a folder may still be empty.
	Unfinished bool `json:"unfinished,omitempty"`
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

// layoutOf returns the layout of a directory, which must be new or have been made with the same flags.
func layoutOf(dir string, shards int, node string) (layout, error) {
	stored, isNew, err := readLayout(dir)
	if err != nil {
		return layout{}, err
	}
	if isNew {
		return layout{Format: versions.Layout.Latest(), Shards: shards, Node: node, Unfinished: node == ""}, nil
	}
	if stored.Node != "" && stored.Founded == "" { // it never joined, perhaps for the wrong number of shards
		stored.Shards = shards
	}
	if stored.Shards != shards || stored.Node != node {
		return layout{}, fmt.Errorf("the data directory %s was made %s, and that cannot change", dir, stored)
	}
	return stored, stored.checkFolders(dir)
}

func readLayout(dir string) (stored layout, isNew bool, err error) {
	path := filepath.Join(dir, layoutName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if unused, err := store.IsEmpty(filepath.Join(dir, shard.Name(shard.Main))); err == nil && !unused {
			return stored, false, fmt.Errorf("%s is missing, which says how many shards the folders beside it are for", path)
		}
		isNew, err = store.IsEmpty(dir)
		return stored, isNew, err
	}
	if err != nil {
		return stored, false, err
	}
	// A newer layout may have fields of other types, so its format counts even if the rest cannot be read.
	unreadable := json.Unmarshal(text, &stored)
	err = versions.Layout.Check(stored.Format)
	if versions.IsNewer(err) {
		return stored, false, fmt.Errorf("cannot use %s: %w", path, err)
	}
	if err != nil || unreadable != nil {
		return stored, false, fmt.Errorf("%s is damaged", path)
	}
	return stored, false, nil
}

// checkFolders refuses a directory that has lost an engine. Those of a cluster's node hold only copies.
func (l layout) checkFolders(dir string) error {
	if l.Shards == 0 || l.Node != "" || l.Unfinished {
		return nil
	}
	for i := shard.Main; i < l.Shards; i++ {
		folder := filepath.Join(dir, shard.Name(i))
		empty, err := store.IsEmpty(folder)
		if err != nil {
			return err
		}
		if empty {
			return fmt.Errorf("%s is missing or empty, and the server cannot start without its rows", folder)
		}
	}
	return nil
}

func (l layout) write(dir string) error {
	text, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return store.Dir(dir).Publish(layoutName, append(text, '\n'))
}
