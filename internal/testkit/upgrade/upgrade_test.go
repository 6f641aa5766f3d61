// Package upgrade_test checks that this build goes on from a release, with both as real processes.
// It takes minutes, so it runs only through scripts/check-upgrade.
package upgrade_test

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/freshet-sql/freshet/internal/testkit/spawned"
)

var (
	oldBinary = flag.String("old", "", "the `program` of the release")
	newBinary = flag.String("new", "", "the `program` that replaces it")
)

func needBinaries(t *testing.T) {
	if *oldBinary == "" || *newBinary == "" {
		t.Skip("scripts/check-upgrade runs this")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve starts a server, which is killed at the end of the test. It does not wait for it.
func serve(t *testing.T, binary string, flags ...string) *spawned.Process {
	t.Helper()
	command := exec.Command(binary, append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	server, err := spawned.Start(command, spawned.Listening, nil)
	must(t, err)
	t.Cleanup(func() {
		said := server.End(os.Kill)
		if t.Failed() {
			t.Logf("%s said:\n%s", command, said)
		}
	})
	return server
}

func connect(ctx context.Context, server *spawned.Process) (*pgconn.PgConn, error) {
	select {
	case <-server.Ready:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	url, err := server.URL()
	if err != nil {
		return nil, err
	}
	return pgconn.Connect(ctx, url)
}
