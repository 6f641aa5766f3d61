package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/internal/testkit/spawned"
)

var (
	kills    = flag.Int("kills", 8, "how often to kill the server")
	killSeed = flag.Uint64("kill-seed", 1, "seed of the moments at which it is killed")
)

const (
	workload = "testdata/workload.sql"
	clients  = 3
	// killsPerDirectory keeps the rows few enough to be retained, and restarts short.
	killsPerDirectory = 20
	rowsPerBatch      = 6
)

// statementOf returns the insert with which a client sends one of its numbered batches.
func statementOf(client, batch int) string {
	random := rand.New(rand.NewPCG(uint64(client), uint64(batch)))
	rows := make([]string, rowsPerBatch)
	for i := range rows {
		side := []string{"trade", "quote"}[random.IntN(2)]
		rows[i] = fmt.Sprintf("(%d, %d, '%s', %d, 'S%d', %d)",
			client, batch, side, batch*50+random.IntN(200), random.IntN(4), random.IntN(100))
	}
	return "insert into Events values " + strings.Join(rows, ", ") + ";"
}

// compareWithUnbroken holds every result against that of a server in memory that gets the input in one go.
func compareWithUnbroken(t *testing.T, p *process, input string) {
	t.Helper()
	unbroken := spawn(t, workload)
	defer unbroken.End(os.Kill)
	unbroken.rows(t, input)
	for _, server := range []*process{p, unbroken} {
		server.rows(t, "advance clock by 1 sec; flush")
	}
	for _, name := range []string{"Events", "Ordered", "Costs", "Ranks", "Bars",
		"Jumps", "Highs", "Seconds", "Latest order by sym", "freshet.rejected"} {
		got, want := p.rows(t, "select * from "+name), unbroken.rows(t, "select * from "+name)
		if got != want || want == "" && name != "freshet.rejected" {
			t.Errorf("%s has %d bytes of rows, and differs from the %d of an unbroken run", name, len(got), len(want))
		}
	}
}

// trial is the life of one data directory.
type trial struct {
	*testing.T
	random       *rand.Rand
	dir          string
	acknowledged [clients]int // batches
	startup      time.Duration

	inRecovery, inCheckpoint int // kills
}

func TestKillingLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(*killSeed, 0))
	for left := *kills; left > 0; left -= killsPerDirectory {
		r := &trial{T: t, random: random, dir: t.TempDir()}
		for range min(left, killsPerDirectory) {
			r.killWhileWriting()
		}
		p := r.start()
		compareWithUnbroken(t, p, r.audit(p))
		p.End(os.Kill)
		t.Logf("batches %v; kills before the server listened: %d, with a checkpoint half written: %d",
			r.acknowledged, r.inRecovery, r.inCheckpoint)
	}
}

func (r *trial) start() *process {
	return spawn(r.T, workload+" --checkpoint-rows 100 --data "+r.dir)
}

func (r *trial) killWhileWriting() {
	began := time.Now()
	p := r.start()
	if r.startup > 0 && r.random.IntN(4) == 0 {
		time.Sleep(time.Duration(r.random.Int64N(int64(r.startup))))
		if !strings.Contains(p.End(os.Kill), spawned.Listening) {
			r.inRecovery++
		}
		return
	}
	<-p.Ready
	r.startup = time.Since(began)
	r.audit(p)
	var writers sync.WaitGroup
	for client := range clients {
		writers.Go(func() { r.write(p, client) })
	}
	time.Sleep(time.Duration(20+r.random.IntN(100)) * time.Millisecond)
	p.End(os.Kill)
	writers.Wait()
	if unfinished, _ := filepath.Glob(r.dir + "/*.checkpoint.tmp"); unfinished != nil {
		r.inCheckpoint++
	}
}

func (r *trial) write(p *process, client int) {
	conn, err := p.connect(r.Context())
	if err != nil {
		return
	}
	defer conn.Close(r.Context())
	for conn.Exec(r.Context(), statementOf(client, r.acknowledged[client])).Close() == nil {
		r.acknowledged[client]++
	}
	if !conn.IsClosed() {
		r.Error("the server refused a statement while it was alive")
	}
}

// audit checks that each acknowledged batch is there once and whole, and at most one more
// of each client. It returns the statements in the order in which the server took them.
func (r *trial) audit(p *process) string {
	var input strings.Builder
	var found [clients]int
	rows := strings.FieldsFunc(p.rows(r.T, "select client, batch from Events"), func(c rune) bool { return c == '\n' })
	for ; len(rows) > 0; rows = rows[rowsPerBatch:] {
		client := int(rows[0][0] - '0')
		for i := range rowsPerBatch {
			if want := fmt.Sprint(client, found[client]); i == len(rows) || rows[i] != want {
				r.Fatalf("client and batch %s should come next, not %q", want, rows[:min(len(rows), rowsPerBatch)])
			}
		}
		input.WriteString(statementOf(client, found[client]))
		found[client]++
	}
	for client, acknowledged := range r.acknowledged {
		if found[client] < acknowledged || found[client] > acknowledged+1 {
			r.Fatalf("client %d had %d batches acknowledged, and %d are there", client, acknowledged, found[client])
		}
	}
	r.acknowledged = found
	return input.String()
}
