package main

import (
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

const barsQuery = `define stream Trades (sym string, price double);
@info(name = 'dear') from Trades[price > ${LEAST}] insert into Dear;
insert into Trades values ('A', 1), ('B', 200);
select * from Dear;
--| sym | price
--| B   | 200
`

func TestExitStatusAndMessages(t *testing.T) {
	t.Setenv("LEAST", "100")
	t.Setenv(passwordVariable, "")
	inDirectoryWith(t, map[string]string{
		"good.sql":  barsQuery,
		"wrong.sql": strings.Replace(barsQuery, "| 200", "| 201", 1),
		"traps.siddhi": "define stream S (k int, x int);\nfrom every a=S -> b=S select a.x insert into T;\n" +
			"from S#window.lengthBatch(3) select sum(x) as total having total < 9 insert into U;\n" +
			"from a=S<2> -> a=S within 1 min select a.x insert into V;",
		"bad.sql": "define stream S (price double);\nfrom S select prise insert into T;\nselect * from T;\nselec 1;\nfrom Nope insert into U;",
	})
	for _, test := range []struct {
		line   string
		status int
		says   string
	}{
		{"test --mode all good.sql", 0, "1 passed, 0 failed"},
		{"test .", 1, "- B   | 201\n+ B   | 200\n\n1 passed, 2 failed"},
		{"test --update wrong.sql", 0, "updated wrong.sql\n1 passed"},
		{"test absent", 1, "absent"},
		{"test", 2, "needs a file"},
		{"test --mode fast .", 2, "--mode is"},
		{"check good.sql", 0, "ok"},
		{"check bad.sql", 1, "^^^^^\nhint: did you mean \"price\"?\nbad.sql:4:1: "},
		{"check bad.sql", 1, "bad.sql:5:6: "},
		{"check traps.siddhi", 0, "traps.siddhi:2:1: warning: the state of query1 has no bound: its pattern has no within"},
		{"check traps.siddhi", 0, "partial aggregates"},
		{"check traps.siddhi", 0, "write a[0].x or a[last].x"},
		{"check traps.siddhi", 0, "the name means the first"},
		{"run traps.siddhi", 0, "partial aggregates"},
		{"explain good.sql", 0, "query dear"},
		{"explain --format mermaid good.sql", 0, "flowchart"},
		{"explain --format dot good.sql", 2, "--format is"},
		{"serve --listen 127.0.0.1:0 bad.sql", 1, "bad.sql:4:1"},
		{"serve --listen :0", 2, "without a password"},
		{"serve --max-backlog lots", 2, "like 500KB"},
		{"serve --tls-key key.pem", 2, "tls-cert"},
		{"completion bash", 0, "__start_freshet"},
		{"__complete test --mode r", 0, "restore"},
		{"version", 0, runtime.Version()},
		{"sevre", 2, "serve"},
		{"--help", 0, "Exit status"},
	} {
		var out strings.Builder
		if status := execute(t.Context(), strings.Fields(test.line), nil, &out, &out); status != test.status ||
			!strings.Contains(out.String(), test.says) {
			t.Errorf("freshet %s: status %d, want %d and %q in:\n%s", test.line, status, test.status, test.says, &out)
		}
	}
}

func TestServeUntilStopped(t *testing.T) {
	t.Setenv("LEAST", "100")
	inDirectoryWith(t, map[string]string{"bars.sql": barsQuery})
	ctx := t.Context()
	p := spawn(t, "bars.sql", passwordVariable+"=secret")
	address, err := p.Await()
	must(t, err)
	if _, err := pgx.Connect(ctx, "postgres://anyone:guess@"+address); err == nil {
		t.Error("a wrong password was accepted")
	}
	conn, err := pgx.Connect(ctx, "postgres://anyone:secret@"+address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	var sym string
	if err := conn.QueryRow(ctx, "select sym from Dear").Scan(&sym); err != nil || sym != "B" {
		t.Errorf("got %q, %v", sym, err)
	}
	if said := p.End(syscall.SIGTERM); !p.Cmd.ProcessState.Success() {
		t.Errorf("a stop is no failure:\n%s", said)
	}
}
