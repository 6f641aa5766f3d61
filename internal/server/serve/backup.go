package serve

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/freshet-sql/freshet/internal/runtime/store"
	"github.com/freshet-sql/freshet/internal/server/shard"
)

// Backup copies a data directory of any layout.
func Backup(ctx context.Context, dir, dest string) (store.Copied, error) {
	marks, isNew, err := readLayout(dir)
	switch {
	case err != nil:
		return store.Copied{}, err
	case isNew:
		return store.Copied{}, fmt.Errorf("%s is not a data directory", dir)
	case marks == layout{}:
		return store.Backup(ctx, dir, dest)
	}
	return backupEngines(ctx, marks, dir, dest)
}

// backupEngines needs the server to be stopped, since no order of copying would keep the logs of its engines in step.
func backupEngines(ctx context.Context, marks layout, dir, dest string) (total store.Copied, err error) {
	held, err := store.Hold(filepath.Join(dir, shard.Name(shard.Main)))
	if err != nil {
		return total, fmt.Errorf("a directory with shards, or of a cluster, is copied only while its server is stopped: %w", err)
	}
	defer held.Close()
	if entries, _ := os.ReadDir(dest); len(entries) > 0 && !store.IsBackup(filepath.Join(dest, shard.Name(shard.Main))) {
		return total, fmt.Errorf("%s is neither empty nor a backup that no server has used, so it is left as it is", dest)
	}
	for i := shard.Main; i < marks.Shards; i++ {
		copied, err := store.Backup(ctx, filepath.Join(dir, shard.Name(i)), filepath.Join(dest, shard.Name(i)))
		total.Files += copied.Files
		total.Bytes += copied.Bytes
		if err != nil {
			return total, err
		}
	}
	return total, marks.write(dest)
}
