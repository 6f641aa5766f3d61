package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/freshet-sql/freshet/internal/server/feed"
)

// progressInterval also keeps the bar off runs too short to need one.
const progressInterval = 250 * time.Millisecond

// progress is a bar on the last line of a terminal, which other output pushes down.
type progress struct {
	terminal *os.File // nil if there is to be no bar

	mu      sync.Mutex
	shown   bool
	midLine bool // other output has begun a line
}

// newProgress has the command's output to a terminal clear the bar first.
func newProgress(cmd *cobra.Command, quiet bool) *progress {
	p := &progress{}
	if stderr := asTerminal(cmd.ErrOrStderr()); stderr != nil && !quiet && os.Getenv("TERM") != "dumb" {
		p.terminal = stderr
		cmd.SetErr(aboveBar{p, stderr})
		if stdout := asTerminal(cmd.OutOrStdout()); stdout != nil {
			cmd.SetOut(aboveBar{p, stdout})
		}
	}
	return p
}

func asTerminal(out io.Writer) *os.File {
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return file
	}
	return nil
}

type aboveBar struct {
	*progress
	out io.Writer
}

func (a aboveBar) Write(text []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.clear()
	if len(text) > 0 {
		a.midLine = text[len(text)-1] != '\n'
	}
	return a.out.Write(text)
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprint(p.terminal, "\r\x1b[K")
	}
	p.shown = false
}

// follow draws the bar until stop is called.
func (p *progress) follow(f *feed.Feed, began time.Time) (stop func()) {
	if p.terminal == nil {
		return func() {}
	}
	done := make(chan struct{})
	var drawer sync.WaitGroup
	drawer.Go(func() {
		for tick := time.Tick(progressInterval); ; {
			select {
			case <-done:
				p.draw("")
				return
			case <-tick:
				rows, part := f.Progress()
				p.draw(progressLine(rows, part, time.Since(began)))
			}
		}
	})
	return func() {
		close(done)
		drawer.Wait()
	}
}

func (p *progress) draw(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
	if line == "" || p.midLine {
		return
	}
	if width, _, err := term.GetSize(int(p.terminal.Fd())); err == nil && width > 0 {
		line = line[:min(len(line), width-1)]
	}
	fmt.Fprint(p.terminal, line)
	p.shown = true
}

func progressLine(rows int64, part float64, elapsed time.Duration) string {
	const width = 20
	if rows == 0 {
		return ""
	}
	line := fmt.Sprintf("%s rows, %s rows/s", humanize.Comma(rows), humanize.Comma(int64(float64(rows)/elapsed.Seconds())))
	if part <= 0 {
		return line
	}
	left := time.Duration(float64(elapsed) * (1 - part) / part).Round(time.Second)
	return fmt.Sprintf("[%-*s] %3.0f%%  %s, %s left", width, strings.Repeat("=", int(part*width)), 100*part, line, left)
}
