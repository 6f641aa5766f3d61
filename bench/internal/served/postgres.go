//go:build unix

package served

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/freshet-sql/freshet/internal/testkit/spawned"
)

var postgres = flag.String("postgres", "", "the directory of initdb and postgres; by default they are looked for")

// Columns are those of Stream, for a table of PostgreSQL.
const Columns = "(ts bigint, sym text, price double precision, size int)"

// nobody is the user who runs PostgreSQL in place of root, whom it refuses.
const nobody = 65534

// StartPostgres makes a cluster with the default durability, on a socket in its own directory.
func StartPostgres(dir string) (*Server, error) {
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
	p, err := spawned.Start(command("postgres", "-h", "", "-k", data, "-c", "shared_buffers=1GB", "-c", "max_wal_size=8GB"),
		"ready to accept connections", nil)
	if err == nil {
		_, err = p.Await()
	}
	if err != nil {
		return nil, err
	}
	return open(p, fmt.Sprintf("host='%s' port=5432 user=bench dbname=postgres", data))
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
