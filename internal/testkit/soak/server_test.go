package soak_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/freshet-sql/freshet/internal/testkit/spawned"
)

// server is a process of freshet serve, with a sample of its memory for each garbage collection so far.
type server struct {
	*spawned.Process
	data, url string
	began     time.Time

	mu      sync.Mutex
	samples []sample
}

// sample is the memory after a garbage collection, in MiB. resident is 0 where there is no /proc.
type sample struct{ live, resident int }

var (
	collection = regexp.MustCompile(`gc \d+ @.*->(\d+) MB`)
	resident   = regexp.MustCompile(`VmRSS:\s*(\d+) kB`)
)

func startServer(t *testing.T, checkpointEvery time.Duration) *server {
	if runtime.GOOS == "windows" {
		t.Skip("the server is stopped by a signal")
	}
	binary, err := spawned.Build(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := &server{data: t.TempDir(), began: time.Now()}
	cmd := exec.Command(binary, "serve", "testdata/soak.sql", "--listen", "127.0.0.1:0",
		"--data", s.data, "--checkpoint-every", min(checkpointEvery, 5*time.Second).String())
	cmd.Env = append(os.Environ(), "GODEBUG=gctrace=1", "FRESHET_PASSWORD=")
	s.Process, err = spawned.Start(cmd, spawned.Listening, func(line string) bool {
		match := collection.FindStringSubmatch(line)
		if match != nil {
			s.takeSample(match[1], cmd.Process.Pid)
		}
		return match == nil
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { t.Log(s.End(os.Kill)) })
	s.url, err = s.URL()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *server) takeSample(live string, pid int) {
	var now sample
	now.live, _ = strconv.Atoi(live)
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if match := resident.FindSubmatch(status); match != nil {
		kib, _ := strconv.Atoi(string(match[1]))
		now.resident = kib >> 10
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.samples = append(s.samples, now)
}

func (s *server) memory() []sample {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.samples)
}

func (s *server) connect(t *testing.T) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), s.url)
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

func (s *server) stop(t *testing.T) {
	if found, _ := filepath.Glob(filepath.Join(s.data, "*checkpoint*")); len(found) == 0 {
		t.Error("the server has written no checkpoint")
	}
	s.End(os.Interrupt)
	if !s.Cmd.ProcessState.Success() {
		t.Errorf("the server ended with %v", s.Cmd.ProcessState)
	}
	busy := s.Cmd.ProcessState.UserTime() + s.Cmd.ProcessState.SystemTime()
	t.Logf("the server used %.1f%% of a core", 100*busy.Seconds()/time.Since(s.began).Seconds())
}

// checkFlat takes the first third of the samples for warm-up, and compares the medians of the other two.
func checkFlat(t *testing.T, samples []sample) {
	third := len(samples) / 3
	if third == 0 {
		t.Fatalf("%d garbage collections are too few to judge by", len(samples))
	}
	for _, measure := range []struct {
		name  string
		of    func(sample) int
		slack int
	}{
		{"live heap", func(s sample) int { return s.live }, 2},
		{"resident memory", func(s sample) int { return s.resident }, 12},
	} {
		var medians [3]int
		for i := range medians {
			var values []int
			for _, s := range samples[i*third:][:third] {
				values = append(values, measure.of(s))
			}
			slices.Sort(values)
			medians[i] = values[third/2]
		}
		t.Logf("%s in each third of %d collections: %v MiB", measure.name, len(samples), medians)
		if *duration < time.Minute {
			measure.slack *= 2 // a short run ends before the buffers have reached their size
		}
		if medians[2] > medians[1]+measure.slack {
			t.Errorf("the %s has grown from %d to %d MiB", measure.name, medians[1], medians[2])
		}
	}
}
