package pgwire_test

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/pgwire"
)

func (s *testServer) psql(login string, args ...string) *exec.Cmd {
	if _, err := exec.LookPath("psql"); err != nil {
		missingClient(s.t, "psql")
	}
	cmd := exec.CommandContext(s.t.Context(), "psql", append([]string{"-XAt", s.address(login)}, args...)...)
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8")
	return cmd
}

func TestPsqlScript(t *testing.T) {
	cmd := serve(t, protected(t)).psql("user=feed password='two words' sslmode=require channel_binding=require")
	cmd.Stdin = strings.NewReader(`define stream S (k string, x int);
define function twice(x long) return long { let y = x; y * 2 };
partition with (k of S) begin
  from S select k, twice(sum(x)) as total insert into Out;
end;
\copy S from stdin csv
a,1
a,2
\.
\set FETCH_COUNT 1
select * from Out;
\unset FETCH_COUNT
\copy Out to stdout csv header
select totl from Out;
`)
	out, err := cmd.CombinedOutput()
	must(t, err)
	wantContains(t, string(out), `CREATE PARTITION
COPY 2
a|2
a|6
k,total
a,2
a,6
ERROR:  `)
	wantContains(t, string(out), "LINE 1: select totl from Out;\n               ^\nHINT:  did you mean \"total\"?")
}

func TestPsqlInterruptsASubscription(t *testing.T) {
	server := serve(t, pgwire.Config{})
	server.connect().exec("define stream S (x int)")
	cmd := server.psql("", "-c", "subscribe S")
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	var said strings.Builder
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		said.WriteString(lines.Text())
		if strings.Contains(lines.Text(), "copy (subscribe S) to stdout") {
			must(t, cmd.Process.Signal(os.Interrupt))
		}
	}
	if cmd.Wait() == nil {
		t.Error("psql reports success")
	}
	wantContains(t, said.String(), "canceling statement due to user request")
}
