//go:build unix

// Package postgres runs a private PostgreSQL, for tests and benchmarks that compare with it or connect to it.
package postgres

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/freshet-sql/freshet/internal/testkit/spawned"
)

// nobody is the user who runs PostgreSQL in place of root, whom it refuses.
const nobody = 65534

// User is the superuser of every cluster that is made here. It needs no password.
const User = "postgres"

// Server is an empty PostgreSQL on loopback, in UTC, which sorts text by code point.
type Server struct {
	Port int
	bin  string
}

// Start runs a server until the test ends. Each setting is name=value.
// If PostgreSQL is not installed the test is skipped, or fails where FRESHET_TEST_ALL_CLIENTS is set.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	bin, err := Find()
	if err != nil && os.Getenv("FRESHET_TEST_ALL_CLIENTS") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	// Unlike a test's own directory, this one can be reached by another user, and is short enough for a socket.
	dir, err := os.MkdirTemp("", "postgres")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	s := &Server{Port: spawned.ReservePort(t), bin: bin}
	usual := []string{"listen_addresses=127.0.0.1", "port=" + strconv.Itoa(s.Port), "fsync=off", "timezone=UTC"}
	process, err := Launch(bin, dir, append(usual, settings...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { process.End(syscall.SIGQUIT) })
	return s
}

// URL returns the address of the database postgres.
func (s *Server) URL() string {
	return fmt.Sprintf("postgresql://%s@127.0.0.1:%d/postgres?sslmode=disable", User, s.Port)
}

// Program returns the path of one that comes with the server, such as pg_dump.
func (s *Server) Program(name string) string { return filepath.Join(s.bin, name) }

// Find returns the directory of PostgreSQL's programs: Debian's, or else that of the initdb on the path.
func Find() (bin string, err error) {
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); debian != nil {
		return filepath.Dir(debian[len(debian)-1]), nil
	}
	initdb, err := exec.LookPath("initdb")
	if err != nil {
		return "", errors.New("PostgreSQL is not installed: found no initdb")
	}
	return filepath.Dir(initdb), nil
}

// Launch makes a cluster in an empty directory, and returns its server once that is ready.
// The server has a socket in the directory, and no TCP port unless the settings give it one.
func Launch(bin, dir string, settings ...string) (*spawned.Process, error) {
	owner := &syscall.SysProcAttr{}
	if os.Geteuid() == 0 {
		owner.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(dir, nobody, nobody); err != nil {
			return nil, err
		}
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, name), append(args, "-D", dir)...)
		cmd.SysProcAttr = owner
		cmd.Dir = dir
		return cmd
	}
	initdb := command("initdb", "-U", User, "-A", "trust", "--locale=C", "--encoding=UTF8", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w: %s", err, out)
	}
	args := []string{"-h", "", "-k", dir}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	process, err := spawned.Start(command("postgres", args...), "ready to accept connections", nil)
	if err != nil {
		return nil, err
	}
	if _, err := process.Await(); err != nil {
		return nil, err
	}
	return process, nil
}
