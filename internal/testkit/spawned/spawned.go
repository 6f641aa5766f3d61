// Package spawned runs a server as a process of its own, for tests and benchmarks.
package spawned

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// Listening is what freshet serve says before its address, once it takes clients.
const Listening = "listening on "

// Build compiles the command into a directory, with the race detector if this program has it.
func Build(dir string) (binary string, err error) {
	binary = filepath.Join(dir, "freshet")
	args := []string{"build", "-o", binary}
	if HasRaceDetector() {
		args = append(args, "-race")
	}
	args = append(args, "github.com/freshet-sql/freshet/cmd/freshet")
	if said, err := exec.Command("go", args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, said)
	}
	return binary, nil
}

// HasRaceDetector reports whether this program has it.
func HasRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Process is a server that has been started. One goroutine follows its stderr, and alone writes the
// private fields: address and listens before Ready is closed, and said under mu.
type Process struct {
	Cmd   *exec.Cmd
	Ready chan struct{} // closed once it has said that it is, or has ended
	Ended chan struct{} // closed once Cmd has its ProcessState

	address string
	listens bool

	mu   sync.Mutex
	said strings.Builder
}

// Start runs a server, which says some words on stderr when it is ready.
// follow, if given, sees each line there, and reports whether to keep it.
func Start(cmd *exec.Cmd, words string, follow func(line string) bool) (*Process, error) {
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{Cmd: cmd, Ready: make(chan struct{}), Ended: make(chan struct{})}
	go p.watch(stderr, words, follow)
	return p, nil
}

func (p *Process) watch(stderr io.Reader, words string, follow func(string) bool) {
	ready := sync.OnceFunc(func() { close(p.Ready) })
	defer ready()
	defer close(p.Ended)
	lines := bufio.NewReader(stderr)
	for {
		line, err := lines.ReadString('\n')
		if follow == nil || follow(line) {
			p.mu.Lock()
			p.said.WriteString(line)
			p.mu.Unlock()
		}
		if _, rest, found := strings.Cut(line, words); found && !p.listens {
			p.address = strings.TrimSpace(rest)
			p.listens = true
			ready()
		}
		if err != nil {
			_ = p.Cmd.Wait() // how it ended is in ProcessState
			return
		}
	}
}

// Await waits until the server is ready, and returns the rest of the line that said so.
func (p *Process) Await() (address string, err error) {
	<-p.Ready
	if !p.listens {
		return "", fmt.Errorf("the server has ended:\n%s", p.Said())
	}
	return p.address, nil
}

// URL waits until a Freshet server is ready, and returns its connection string.
func (p *Process) URL() (string, error) {
	address, err := p.Await()
	return "postgres://test@" + address + "?sslmode=disable", err
}

// Said waits until the server has ended, and returns what it wrote to stderr.
func (p *Process) Said() string {
	<-p.Ended
	return p.SaidSoFar()
}

// SaidSoFar is Said without waiting.
func (p *Process) SaidSoFar() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.said.String()
}

// HasEnded does not wait.
func (p *Process) HasEnded() bool {
	select {
	case <-p.Ended:
		return true
	default:
		return false
	}
}

// End sends a signal, and then does what Said does.
func (p *Process) End(signal os.Signal) string {
	_ = p.Cmd.Process.Signal(signal) // it may have ended already
	return p.Said()
}
