//go:build unix

package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

// nobody is the user who runs PostgreSQL in place of root, whom it refuses.
const nobody = 65534

// server is a running Freshet or PostgreSQL, with one connection.
type server struct {
	cmd  *exec.Cmd
	url  string
	conn *pgconn.PgConn
}

// start runs a server until it has said the words, and returns the rest of their line.
func start(cmd *exec.Cmd, words string) (*server, string, error) {
	stderr, err := cmd.StderrPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return nil, "", err
	}
	var said []string
	for lines := bufio.NewScanner(stderr); lines.Scan(); said = append(said, lines.Text()) {
		if _, rest, found := strings.Cut(lines.Text(), words); found {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return &server{cmd: cmd}, rest, nil
		}
	}
	return nil, "", fmt.Errorf("%s: %w: %s", cmd.Path, cmd.Wait(), strings.Join(said, "\n"))
}

func startFreshet(flags ...string) (*server, error) {
	s, address, err := start(exec.Command(*binary, append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...), "listening on ")
	if err != nil {
		return nil, err
	}
	return s.open("postgres://bench@" + address + "?sslmode=disable")
}

// startPostgres makes a cluster with the default durability, on a socket in its own directory.
func startPostgres(dir string) (*server, error) {
	bin, err := findPostgres()
	if err != nil {
		return nil, err
	}
	data, as := filepath.Join(dir, "postgres"), &syscall.SysProcAttr{}
	if err = os.Mkdir(data, 0o700); os.Geteuid() == 0 {
		as.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		err = errors.Join(err, os.Chmod(dir, 0o711), os.Chown(data, nobody, nobody))
	}
	if err != nil {
		return nil, err
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, name), append(args, "-D", data)...)
		cmd.SysProcAttr, cmd.Dir = as, data
		return cmd
	}
	if out, err := command("initdb", "-U", "bench", "-A", "trust", "--locale=C").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w: %s", err, out)
	}
	s, _, err := start(command("postgres", "-h", "", "-k", data, "-c", "shared_buffers=1GB", "-c", "max_wal_size=8GB"),
		"ready to accept connections")
	if err != nil {
		return nil, err
	}
	return s.open(fmt.Sprintf("host='%s' port=5432 user=bench dbname=postgres", data))
}

func findPostgres() (string, error) {
	if *postgres != "" {
		return *postgres, nil
	}
	if initdb, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(initdb), nil
	}
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); debian != nil {
		return filepath.Dir(debian[len(debian)-1]), nil
	}
	return "", errors.New("found no initdb; install PostgreSQL, or name its bin directory with -postgres")
}

func (s *server) open(url string) (_ *server, err error) {
	s.url = url
	if s.conn, err = s.connect(); err != nil {
		s.stop(syscall.SIGINT)
		return nil, err
	}
	return s, nil
}

func (s *server) connect() (*pgconn.PgConn, error) {
	return pgconn.Connect(context.Background(), s.url)
}

func (s *server) exec(text string) error { return s.conn.Exec(context.Background(), text).Close() }

func (s *server) stop(signal syscall.Signal) {
	_, _ = s.cmd.Process.Signal(signal), s.cmd.Wait() // how it ends does not matter
}
