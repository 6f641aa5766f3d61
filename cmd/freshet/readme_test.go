package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func readme(t *testing.T) string {
	t.Chdir("../..")
	return fileText(t, "README.md")
}

// untilItSays runs a command line for the rest of the test, and returns what it printed up to a line with some text.
func untilItSays(t *testing.T, text string, args ...string) (said string) {
	ctx, stop := context.WithCancel(t.Context())
	reader, writer := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		execute(ctx, args, nil, writer, writer)
		writer.Close()
	}()
	t.Cleanup(func() {
		stop()
		<-done
	})
	defer reader.Close()
	for lines := bufio.NewScanner(reader); lines.Scan(); {
		said += lines.Text() + "\n"
		if strings.Contains(lines.Text(), text) {
			return said
		}
	}
	t.Fatalf("freshet %s ended with:\n%s", args, said)
	return said
}

var psqlLine = regexp.MustCompile(`psql -h \S+ -p (\d+)(?: -c '(.*)')?`)

func psql(t *testing.T, port, statement string) string {
	t.Helper()
	if _, err := exec.LookPath("psql"); err != nil {
		t.Skip("psql is not installed")
	}
	out, err := exec.Command("psql", "-X", "-h", "127.0.0.1", "-p", port, "-c", statement).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", statement, err, out)
	}
	return strings.TrimSpace(regexp.MustCompile(` +\n`).ReplaceAllString(string(out), "\n"))
}

func TestReadmeCommand(t *testing.T) {
	line := regexp.MustCompile(`go run ./cmd/freshet (.*)`).FindStringSubmatch(readme(t))[1]
	var out, summary strings.Builder
	if status := execute(t.Context(), strings.Fields(line), nil, &out, &summary); status != 0 {
		t.Fatal(&summary)
	}
	for _, want := range []string{
		"2026-01-05 09:30:02.1+00,ACME,50,100,-0.02",              // priced against a quote that came late
		"2026-01-05 09:30:00+00,BOLT,20.01,20.08,20.01,20.08,500", // with a trade that came after the next bar's first
		"2026-01-05 09:30:10+00,2,35.04",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is not in:\n%s", want, &out)
		}
	}
}

func TestReadmeTranscript(t *testing.T) {
	t.Setenv(passwordVariable, "")
	transcript := regexp.MustCompile("(?s)```console\n=> (.*?)```").FindStringSubmatch(readme(t))[1]
	port := psqlLine.FindStringSubmatch(untilItSays(t, "psql", "serve", "--listen", "127.0.0.1:0"))[1]
	for exchange := range strings.SplitSeq(transcript, "\n=> ") {
		statement, want, _ := strings.Cut(exchange, ";\n")
		if got := psql(t, port, statement); got != strings.TrimSpace(want) {
			t.Errorf("%s\ngives\n%s\nand not\n%s", statement, got, want)
		}
	}
}

func TestManualLinks(t *testing.T) {
	readme(t)
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)[#)]`).FindAllStringSubmatch(string(text), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s links to %s: %v", page, link[1], err)
			}
		}
	}
}

func TestDemoTour(t *testing.T) {
	t.Chdir(t.TempDir())
	tour := psqlLine.FindAllStringSubmatch(untilItSays(t, "Ctrl-C", "demo", "--port", "0"), -1)
	for _, line := range tour {
		if !strings.Contains(line[2], "subscribe") { // which has no end
			psql(t, line[1], line[2])
		}
	}
	for ticks := time.Tick(100 * time.Millisecond); !strings.Contains(psql(t, tour[0][1], tour[1][2]), "ACME"); {
		<-ticks
	}
}
