package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// numbers is a server whose stream has the numbers from 1 on, and retains few enough to delete files.
type numbers struct {
	*testing.T
	dir          string
	acknowledged int
}

const (
	numbersPerInsert = 5000
	numbersRetained  = 42_000
)

func (n *numbers) start(dir string) *process {
	p := spawn(n.T, "--checkpoint-rows 1 --data "+dir)
	p.rows(n.T, fmt.Sprintf("@retain(rows = %d) define stream Numbers (n long)", numbersRetained))
	return p
}

// audit returns the last number, having checked that the retained rows are those up to it.
func (n *numbers) audit(p *process) (last int) {
	n.Helper()
	if _, err := fmt.Sscan(p.rows(n.T, "select coalesce(max(n), 0) from Numbers"), &last); err != nil {
		n.Fatal(err)
	}
	dropped := max(0, last-numbersRetained)
	want := p.rows(n.T, fmt.Sprintf("select generate_series(%d, %d)", dropped+1, last))
	if got := p.rows(n.T, "select n from Numbers"); got != want {
		n.Fatalf("the retained rows are not those from %d to %d", dropped+1, last)
	}
	return last
}

// write inserts until the server ends.
func (n *numbers) write(p *process) {
	conn, err := p.connect(n.Context())
	if err != nil {
		return
	}
	defer conn.Close(n.Context())
	for {
		insert := fmt.Sprintf("insert into Numbers select generate_series(%d, %d)", n.acknowledged+1, n.acknowledged+numbersPerInsert)
		if conn.Exec(n.Context(), insert).Close() != nil {
			return
		}
		n.acknowledged += numbersPerInsert
	}
}

func TestKillingLosesNoHistory(t *testing.T) {
	random := rand.New(rand.NewPCG(*killSeed, 0))
	n := &numbers{T: t, dir: t.TempDir()}
	hasFiles := func() bool {
		files, _ := filepath.Glob(filepath.Join(n.dir, "history", "*.parquet"))
		return files != nil
	}
	const mostKills = 60 // in wait of a file: a server that is killed early may not have written one
	for kill := 0; kill < *kills || n.acknowledged < 2*numbersRetained || kill < mostKills && !hasFiles(); kill++ {
		p := n.start(n.dir)
		last := n.audit(p)
		if last != n.acknowledged && last != n.acknowledged+numbersPerInsert {
			t.Fatalf("%d rows were acknowledged, and %d have been there", n.acknowledged, last)
		}
		n.acknowledged = last
		var writer sync.WaitGroup
		writer.Go(func() { n.write(p) })
		time.Sleep(time.Duration(20+random.IntN(100+10*min(kill, mostKills))) * time.Millisecond)
		p.End(os.Kill)
		writer.Wait()
	}
	if !hasFiles() {
		t.Error("no rows were moved to files")
	}
}

func TestBackupsUnderWrites(t *testing.T) {
	inDirectoryWith(t, map[string]string{"notes.txt": ""})
	n := &numbers{T: t}
	p := n.start("data")
	var writer sync.WaitGroup
	writer.Go(func() { n.write(p) })
	var before int
	for rounds := 0; rounds < 3 || before < 2*numbersRetained; rounds++ {
		_, err := fmt.Sscan(p.rows(t, "select coalesce(max(n), 0) from Numbers"), &before)
		must(t, err)
		command(t, "backup data copy", 0, "copied")
	}
	p.End(os.Kill)
	writer.Wait()
	must(t, os.CopyFS("restored", os.DirFS("copy")))
	if last := n.audit(n.start("restored")); last < before {
		t.Errorf("the backup ends at %d, and began at %d", last, before)
	}

	command(t, "backup data copy", 0)
	command(t, "backup data copy", 0, "copied 0 files")
	n.start("copy").End(os.Kill)
	command(t, "backup data copy", 1, "neither empty nor a backup")
	command(t, "backup copy data", 1, "neither empty nor a backup")
	command(t, "backup data .", 1, "neither empty nor a backup")
	command(t, "backup nowhere other", 1, "not a data directory")
}

func TestHistoryAndBackupOfShards(t *testing.T) {
	inDirectoryWith(t, nil)
	p := spawn(t, "--shards 2 --data data")
	p.rows(t, "@shard(by = n) define stream S (n long); insert into S select generate_series(1, 30000); checkpoint")
	p.refuses(t, "subscribe S after 0", "spread over shards")
	command(t, "backup data copy", 1, "only while its server is stopped")
	p.End(os.Kill)
	command(t, "backup data copy", 0)
	if files, _ := filepath.Glob("copy/*/history/s.*.parquet"); len(files) != 2 {
		t.Errorf("the shards have the files %q", files)
	}
	spawn(t, "--shards 2 --data copy").expect(t, "select count(distinct n) from S", "30000")
}
