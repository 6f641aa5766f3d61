package formats

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/freshet-sql/freshet/internal/server/casefile"
	"github.com/freshet-sql/freshet/internal/testkit/spawned"
	"github.com/freshet-sql/freshet/internal/testkit/wirecase"
)

const root = "../../../" + Root

var (
	record  = flag.String("record", "", "record the samples of this `format`; scripts/record-format sets it")
	binary  = flag.String("binary", "", "the `program` that -record runs")
	correct = flag.Bool("correct", false, "rewrite expected rows to those of a replay of the whole log; only for a corrected result")
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestSamples goes on from each sample in three ways, which must all give its rows.
func TestSamples(t *testing.T) {
	samples, err := Find(root + "/*/*")
	must(t, err)
	for _, sample := range samples {
		t.Run(strings.TrimPrefix(filepath.ToSlash(string(sample)), root+"/"), func(t *testing.T) {
			t.Parallel()
			if *correct {
				correctRows(t, sample)
			}
			after, err := casefile.Read(sample.After())
			must(t, err)
			afterCheckpoint, err := casefile.Read(sample.AfterCheckpoint())
			must(t, err)
			t.Run("checkpoint", func(t *testing.T) {
				target, _ := Open(t, withoutFirstLog(t, sample))
				must(t, afterCheckpoint.Run(target))
			})
			t.Run("log", func(t *testing.T) {
				target, _ := Open(t, withoutCheckpoint(t, sample))
				must(t, after.Run(target))
			})
			t.Run("reopened", func(t *testing.T) {
				dir := unpack(t, sample, "")
				_, stop := Open(t, dir)
				stop() // which writes a checkpoint in the current format
				target, _ := Open(t, dir)
				must(t, afterCheckpoint.Run(target))
			})
		})
	}
}

// withoutFirstLog leaves no way to rebuild the state, so the checkpoint itself has to load.
func withoutFirstLog(t *testing.T, sample Sample) string {
	return unpack(t, sample, FirstLog)
}

// withoutCheckpoint has every entry replayed, the definitions included.
func withoutCheckpoint(t *testing.T, sample Sample) string { return unpack(t, sample, "*.checkpoint") }

// unpack returns a copy of a sample's data directory, less the one file that a pattern matches.
func unpack(t *testing.T, sample Sample, remove string) string {
	dir := t.TempDir()
	must(t, sample.Unpack(dir))
	if remove == "" {
		return dir
	}
	files, err := filepath.Glob(filepath.Join(dir, remove))
	if len(files) != 1 {
		t.Fatalf("%s matches %v: %v", remove, files, err)
	}
	must(t, os.Remove(files[0]))
	return dir
}

// correctRows takes the rows from a replay, so that a checkpoint which loads wrongly still fails.
// Only a sample that has been given a case for its checkpoint takes that from the checkpoint.
func correctRows(t *testing.T, sample Sample) {
	rewriteRows(t, sample.After(), withoutCheckpoint(t, sample))
	if sample.AfterCheckpoint() != sample.After() {
		rewriteRows(t, sample.AfterCheckpoint(), withoutFirstLog(t, sample))
	}
}

func rewriteRows(t *testing.T, path, dir string) {
	after, err := casefile.Read(path)
	must(t, err)
	target, _ := Open(t, dir)
	text, err := after.Update(target)
	must(t, err)
	must(t, os.WriteFile(path, []byte(text), 0o666))
}

func TestReleasedSamplesAreUnchanged(t *testing.T) {
	marks, err := filepath.Glob(root + "/*/" + sumsName)
	if len(marks) == 0 {
		t.Fatal("no format is marked as released", err)
	}
	for _, mark := range marks {
		format := filepath.Dir(mark)
		sums, err := os.ReadFile(mark)
		must(t, err)
		for line := range strings.Lines(string(sums)) {
			want, path, _ := strings.Cut(strings.TrimSpace(line), "  ")
			archive, err := os.ReadFile(filepath.Join(format, path))
			must(t, err)
			if fmt.Sprintf("%x", sha256.Sum256(archive)) != want {
				t.Errorf("%s/%s is not what was released", format, path)
			}
		}
		if err := Sample(filepath.Join(format, "new")).checkUnreleased(); err == nil {
			t.Errorf("the recorder would write to %s", format)
		}
	}
}

func scriptNames(t *testing.T) (names []string) {
	paths, err := filepath.Glob(root + "/scripts/*.sql")
	must(t, err)
	for _, path := range paths {
		names = append(names, strings.TrimSuffix(filepath.Base(path), ".sql"))
	}
	return names
}

func TestRecord(t *testing.T) {
	if *record == "" {
		t.Skip("scripts/record-format runs this")
	}
	for _, name := range scriptNames(t) {
		t.Run(name, func(t *testing.T) {
			script, err := ReadScript(root, name)
			must(t, err)
			dir := t.TempDir()
			target := serve(t, dir)
			_, err = Run(target, script.Before)
			must(t, err)
			// All that was acknowledged is on disk and the server is idle, so these are the files that a kill leaves.
			// The same server goes on, so that the expected rows owe nothing to a recovery.
			sample := Sample(filepath.Join(root, *record, name))
			must(t, sample.Pack(script.Before, dir))
			must(t, sample.RecordAfter(target, script.After))
		})
	}
}

func serve(t *testing.T, dir string) casefile.Target {
	command := exec.Command(*binary, "serve", "--listen", "127.0.0.1:0", "--clock", "manual", "--data", dir, "--checkpoint-every", "0")
	server, err := spawned.Start(command, spawned.Listening, nil)
	must(t, err)
	t.Cleanup(func() { server.End(os.Kill) })
	url, err := server.URL()
	must(t, err)
	conn, err := pgconn.Connect(t.Context(), url)
	must(t, err)
	return wirecase.Target{Context: t.Context(), Conn: conn}
}
