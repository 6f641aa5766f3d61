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
	for kill := 0; kill < *kills || n.acknowledged < 2*numbersRetained; kill++ {
		p := n.start(n.dir)
		last := n.audit(p)
		if last != n.acknowledged && last != n.acknowledged+numbersPerInsert {
			t.Fatalf("%d rows were acknowledged, and %d have been there", n.acknowledged, last)
		}
		n.acknowledged = last
		var writer sync.WaitGroup
		writer.Go(func() { n.write(p) })
		time.Sleep(time.Duration(20+random.IntN(100)) * time.Millisecond)
		p.End(os.Kill)
		writer.Wait()
	}
	if !hasFiles() {
		t.Error("no rows were moved to files")
	}
}
