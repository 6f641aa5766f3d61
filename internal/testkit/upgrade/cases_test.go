package upgrade_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/internal/server/casefile"
	"github.com/freshet-sql/freshet/internal/testkit/spawned"
	"github.com/freshet-sql/freshet/sql"
)

const queries = "../../../queries/"

var (
	isInput = regexp.MustCompile(`(?i)^(insert into \S+( \(.*\))? values|advance clock)`)
	// These belong to a connection or describe the running process, so a restart changes them.
	notStored = regexp.MustCompile(`(?im)^(declare|prepare|set|begin)\b|freshet\.operators|explain|random|uuid`)
)

// TestCases cuts each query file in the middle of its input. The release runs the first half and is stopped.
// This build then runs the second half on its directory, and must give what it gives without a stop.
func TestCases(t *testing.T) {
	needBinaries(t)
	paths, err := casefile.Find(queries)
	must(t, err)
	var passed, changed atomic.Int32
	t.Cleanup(func() {
		fmt.Printf("%d cases went on as if unbroken; %d differ between the builds even without a stop\n", passed.Load(), changed.Load())
		if passed.Load() == 0 {
			t.Error("no case has passed")
		}
	})
	for i, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		c, usable := cutInHalf(string(text))
		if !usable {
			continue
		}
		// SIGTERM leaves a checkpoint, and SIGKILL a log.
		stop := []os.Signal{syscall.SIGTERM, syscall.SIGTERM, os.Kill}[i%3]
		t.Run(strings.TrimPrefix(path, queries), func(t *testing.T) {
			t.Parallel()
			want := c.unbroken(t, *newBinary)
			got := c.upgraded(t, stop)
			if got == want {
				passed.Add(1)
				return
			}
			if c.unbroken(t, *oldBinary) != want {
				changed.Add(1)
				t.Skip("the builds differ even without a stop")
			}
			t.Errorf("after %v the second half gave\n%s\nand without a stop\n%s", stop, got, want)
		})
	}
}

// halves is the statements of a case, before and after its cut.
type halves struct{ first, second []string }

func cutInHalf(text string) (c halves, usable bool) {
	var statements []string
	var inputs []int
	for parsed := range sql.Statements(&sql.Source{Text: text}) {
		statement := text[parsed.Start:parsed.End]
		if isInput.MatchString(statement) {
			inputs = append(inputs, len(statements))
		}
		statements = append(statements, statement)
	}
	if len(inputs) < 2 || notStored.MatchString(strings.Join(statements, "\n")) {
		return halves{}, false
	}
	cut := inputs[len(inputs)/2]
	return halves{statements[:cut], statements[cut:]}, true
}

// unbroken returns the transcript of the second half, from a server that has also run the first.
func (c halves) unbroken(t *testing.T, binary string) string {
	server := serve(t, binary, "--clock", "manual")
	defer server.End(os.Kill)
	transcript(t, server, c.first)
	return transcript(t, server, c.second)
}

func (c halves) upgraded(t *testing.T, stop os.Signal) string {
	flags := []string{"--clock", "manual", "--data", t.TempDir()}
	old := serve(t, *oldBinary, flags...)
	transcript(t, old, c.first)
	old.End(stop)
	return transcript(t, serve(t, *newBinary, flags...), c.second)
}

// transcript runs statements, and returns their rows and which of them failed.
func transcript(t *testing.T, server *spawned.Process, statements []string) string {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	conn, err := connect(ctx, server)
	must(t, err)
	defer conn.Close(ctx)
	var text strings.Builder
	for _, statement := range statements {
		results, err := conn.Exec(ctx, statement).ReadAll()
		if conn.IsClosed() {
			t.Fatalf("%s: %v", statement, err)
		}
		if err != nil {
			fmt.Fprintln(&text, "failed:", statement)
			continue
		}
		for _, result := range results {
			for _, row := range result.Rows {
				for _, cell := range row {
					if cell == nil {
						text.WriteString("NULL ")
					} else {
						fmt.Fprintf(&text, "%q ", cell)
					}
				}
				text.WriteString("\n")
			}
		}
	}
	return text.String()
}
