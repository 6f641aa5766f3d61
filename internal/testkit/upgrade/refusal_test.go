package upgrade_test

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// TestMigratedDirectory checks that the release's files outlast a migration, and that the release then refuses the directory.
func TestMigratedDirectory(t *testing.T) {
	needBinaries(t)
	for shards, checkpoints := range map[string]string{"0": "*.checkpoint", "2": "*/*.checkpoint"} {
		dir := t.TempDir()
		run := func(binary, statements string) []string {
			server := serve(t, binary, "--data", dir, "--shards", shards)
			conn, err := connect(t.Context(), server)
			must(t, err)
			_, err = conn.Exec(t.Context(), statements).ReadAll()
			must(t, err)
			server.End(syscall.SIGTERM)
			files, err := filepath.Glob(filepath.Join(dir, checkpoints))
			must(t, err)
			return files
		}
		released := run(*oldBinary, "@shard(by = n) define stream S (n long); insert into S values (1), (2), (3)")
		migrated := run(*newBinary, "select * from S")
		if len(released) == 0 || len(migrated) != 2*len(released) || !strings.Contains(strings.Join(migrated, " "), released[0]) {
			t.Errorf("the checkpoints %v have become %v", released, migrated)
		}
		if _, err := serve(t, *oldBinary, "--data", dir, "--shards", shards).Await(); err == nil || !strings.Contains(err.Error(), "format 2") {
			t.Errorf("the release says %v", err)
		}
	}
}
