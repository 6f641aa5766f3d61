package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/freshet-sql/freshet/internal/testkit/spawned"
)

// asCommand makes the test binary the command, so that tests have real processes to kill.
const asCommand = "FRESHET_TEST_AS_COMMAND"

var recordingBinary = flag.String("binary", "", "the `program` that serves in place of this build; scripts/record-format sets it")

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

// process is a server of its own.
type process struct{ *spawned.Process }

func spawn(t *testing.T, flags string, env ...string) *process {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.Command(cmp.Or(*recordingBinary, self), strings.Fields("serve --listen 127.0.0.1:0 --clock manual "+flags)...)
	cmd.Env = append(append(os.Environ(), asCommand+"=1", passwordVariable+"=", secretVariable+"="), env...)
	p, err := spawned.Start(cmd, spawned.Listening, nil)
	must(t, err)
	t.Cleanup(func() {
		if said := p.End(os.Kill); strings.Contains(said, "DATA RACE") {
			t.Error(said)
		}
	})
	return &process{p}
}

func (p *process) connect(ctx context.Context) (*pgconn.PgConn, error) {
	return p.connectWith(ctx, nil)
}

func (p *process) connectWith(ctx context.Context, notify pgconn.NoticeHandler) (*pgconn.PgConn, error) {
	url, err := p.URL()
	if err != nil {
		return nil, err
	}
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	config.OnNotice = notify
	return pgconn.ConnectConfig(ctx, config)
}

// ask runs statements, and returns their rows a line each.
func (p *process) ask(ctx context.Context, text string) (string, error) {
	return p.askWith(ctx, text, nil)
}

func (p *process) askWith(ctx context.Context, text string, notify pgconn.NoticeHandler) (string, error) {
	conn, err := p.connectWith(ctx, notify)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, text).ReadAll()
	var rows []string
	for _, result := range results {
		for _, row := range result.Rows {
			rows = append(rows, strings.Trim(fmt.Sprintf("%s", row), "[]"))
		}
	}
	return strings.Join(rows, "\n"), err
}

func (p *process) rows(t *testing.T, text string) string {
	t.Helper()
	rows, err := p.ask(t.Context(), text)
	must(t, err)
	return rows
}

// expect compares the rows of statements, with commas between them.
func (p *process) expect(t *testing.T, text, want string) {
	t.Helper()
	if got := strings.ReplaceAll(p.rows(t, text), "\n", ", "); got != want {
		t.Errorf("%s\n got %s\nwant %s", text, got, want)
	}
}

func (p *process) refuses(t *testing.T, text, says string) {
	t.Helper()
	if _, err := p.ask(t.Context(), text); err == nil || !strings.Contains(err.Error(), says) {
		t.Errorf("%s: got %v, want %q", text, err, says)
	}
}

// await asks until the rows are as wanted, with commas between them.
func (p *process) await(t *testing.T, text, want string) {
	t.Helper()
	var got string
	defer func() {
		if got != want {
			t.Logf("got %s\nconnectors: %s", got, p.rows(t, "select * from freshet.connectors"))
		}
	}()
	eventually(t, text+" gives "+want, func() bool {
		got = strings.ReplaceAll(p.rows(t, text), "\n", ", ")
		return got == want
	})
}

// command runs a command line here, and checks its status and what it says.
func command(t *testing.T, line string, status int, says ...string) {
	t.Helper()
	var stdout, stderr strings.Builder
	got := execute(t.Context(), strings.Fields(line), nil, &stdout, &stderr)
	said := strings.Join(strings.Fields(stdout.String()+stderr.String()), " ")
	for _, part := range says {
		if got != status || !strings.Contains(said, part) {
			t.Errorf("freshet %s: status %d, want %d and %q in:\n%s%s", line, got, status, part, &stdout, &stderr)
		}
	}
}
