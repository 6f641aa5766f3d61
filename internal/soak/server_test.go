package soak_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// server is a process of freshet serve.
type server struct {
	process *exec.Cmd
	data    string
	url     string
	began   time.Time
	ended   chan struct{} // closed at the end of its log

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
	binary := filepath.Join(t.TempDir(), "freshet")
	if said, err := exec.Command("go", "build", "-o", binary, "../../cmd/freshet").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	s := &server{data: t.TempDir(), began: time.Now(), ended: make(chan struct{})}
	s.process = exec.CommandContext(t.Context(), binary, "serve", "testdata/soak.sql", "--listen", "127.0.0.1:0",
		"--data", s.data, "--checkpoint-every", min(checkpointEvery, 5*time.Second).String())
	s.process.Env = append(os.Environ(), "GODEBUG=gctrace=1", "FRESHET_PASSWORD=")
	log, err := s.process.StderrPipe()
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { <-s.ended })
	address := make(chan string, 1)
	go s.read(t, log, address)
	select {
	case listening := <-address:
		s.url = "postgres://soak@" + listening + "?sslmode=disable"
	case <-s.ended:
		t.Fatal("the server did not start")
	}
	return s
}

func (s *server) read(t *testing.T, log io.Reader, address chan<- string) {
	defer close(s.ended)
	for lines := bufio.NewScanner(log); lines.Scan(); {
		line := lines.Text()
		if _, listening, ok := strings.Cut(line, "listening on "); ok {
			address <- listening
		} else if match := collection.FindStringSubmatch(line); match != nil {
			s.note(match[1])
		} else {
			t.Log(line)
		}
	}
}

func (s *server) note(live string) {
	var now sample
	now.live, _ = strconv.Atoi(live)
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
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
	if err := s.process.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	<-s.ended
	if err := s.process.Wait(); err != nil {
		t.Errorf("the server ended with %v", err)
	}
	busy := s.process.ProcessState.UserTime() + s.process.ProcessState.SystemTime()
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
