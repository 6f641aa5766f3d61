package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

const (
	tradesStream = "define stream Trades (ts long, sym string, price double);\n"
	copyTrades   = tradesStream + "from Trades select * insert into Out;\n"
	twoStreams   = `define stream A (ts long, n long); define stream B (ts long, n long);
		from A#window.tumble(ts, 1 hour) select count() as rows insert into CountA;
		from B#window.tumble(ts, 1 hour) select count() as rows insert into CountB;
		from A select ts, n insert into Out; from B select ts, n insert into Out;`
)

var runInputs = map[string]string{
	"t.csv":        "ts,sym,price\n1000,a,1.5\n1000,b,2\n3500,a,3\n",
	"bad.csv":      "ts,sym,price\n1,a,1\n2,b,x\n3,c,3\n",
	"worse.csv":    "ts,sym,price\n1,a,x\n2,b,y\n3,c,3\n",
	"hopeless.csv": "ts,sym,price\n" + strings.Repeat("1,a,x\n", 10_000) + strings.Repeat("1,a,1\n", 20_000),
	"odd.jsonl":    `{"ts": 9007199254740993, "price": "NaN", "extra": {"a": 1}}`,
	"doubt.csv":    "ts;sym;price\n1;a;1,234\n",
	"names.json":   `[{"sym":"a","name":"Alpha"},{"sym":"a","name":"Again"}]`,
	"a-2.csv":      "ts,n\n1,1\n2,2\n",
	"a-10.csv":     "ts,n\n,3\n5,4\n",
	"b.csv":        "ts,n\n2,10\n3,20\n",
}

// inFolder runs a command line, split at spaces, among the input files and q.sql.
func inFolder(t *testing.T, query, line string) (status int, stdout, stderr string) {
	t.Helper()
	if _, err := os.Stat("q.sql"); err != nil {
		inDirectoryWith(t, runInputs)
	}
	save(t, "q.sql", query)
	var out, errOut strings.Builder
	status = execute(t.Context(), strings.Fields(line), strings.NewReader(runInputs["t.csv"]), &out, &errOut)
	return status, out.String(), errOut.String()
}

func TestRunOnFiles(t *testing.T) {
	all := runInputs["t.csv"]
	for name, c := range map[string]struct {
		query, flags   string
		status         int
		stdout, stderr string
	}{
		"prints what nothing reads": {copyTrades, "--in trades=t.csv", 0, all, "3 rows in, 3 out, 0 rejected in "},
		"stdin and no names":        {copyTrades, "--in - --out - -o format=jsonl -o Out:format=csv", 0, all, "3 rows in"},
		"merged on time": {twoStreams, "--in A=a-*.csv --in B=b.csv --out Out=-",
			0, "ts,n\n1,1\n2,2\n,3\n2,10\n3,20\n5,4\n", "rejected 1 row of A as null time"},
		"ties follow the flags": {twoStreams, "--in B=b.csv --in A=a-2.csv --out Out=-", 0, "ts,n\n1,1\n2,10\n2,2\n3,20\n", ""},
		"no times, one after another": {"define stream S (ts long, n long); from S select n insert into Out;",
			"--in S=b.csv --in S=a-2.csv", 0, "n\n10\n20\n1\n2\n", ""},
		"several on stdout": {twoStreams, "--in A=a-2.csv --out CountA=- --out Out=-",
			0, "stream,ts,n\nOut,1,1\nOut,2,2\nstream,rows\nCountA,2\n", ""},
		"tables first": {tradesStream + `@PrimaryKey('sym') define table Names (sym string, name string);
			from Trades as t lookup join Names as n on t.sym == n.sym select name insert into Out;`,
			"--in Trades=t.csv --in Names=names.json --out Out=- -o null=none", 0, "name\nAlpha\nnone\nAlpha\n", "1 row as duplicate key"},
		"a table as output": {tradesStream + "define table T (sym string); from Trades[price > 2] select sym insert into T;",
			"--in t.csv --out T=-", 0, "sym\na\n", ""},
		"selects wait for the input": {tradesStream + "select count(*) as n from Trades; from Trades select sym insert into Out; select max(sym) as m from Out;",
			"--in t.csv", 0, "n\n3\nm\nb\n", ""},
		"a forgotten input":                {twoStreams, "--in A=a-2.csv --out CountA=-", 0, "rows\n2\n", "notice: B has no input"},
		"an input without its flag":        {twoStreams, "--in A=a-2.csv B=b.csv", 2, "", "B=b.csv is no query file"},
		"the query as an output":           {copyTrades, "--in t.csv --out ./q.sql", 2, "", "would overwrite a query file"},
		"a hopeless start":                 {copyTrades, "--in hopeless.csv --out t.out", 1, "", "cannot be read; the first is line 2"},
		"JSON keeps longs and stays valid": {copyTrades, "--in odd.jsonl -o format=jsonl", 0, `{"ts":9007199254740993,"sym":null,"price":"NaN"}` + "\n", ""},
		"no input":                         {copyTrades + "insert into Trades values (1, 'a', 2);", "", 0, "ts,sym,price\n1,a,2\n", "0 rows in, 1 out"},
		"the clock waits": {tradesStream + "from Trades#window.delay(1 sec) select sym insert into Out;",
			"--in t.csv", 0, "sym\n", "query1: "},
		"replay": {tradesStream + "from Trades#window.timeBatch(1 sec) select eventTimestamp() as at, count() as n insert into Out;",
			"--in t.csv --replay ts", 0, "at,n\n1000,2\n3500,1\n", ""},
		"paced replay": {tradesStream + "from Trades#window.delay(1 sec) select sym insert into Out;",
			"--in t.csv --replay ts --speed 50", 0, "sym\na\nb\n", ""},
		"a time is a batch": {tradesStream + "from Trades cross section by sym select sum(price) as s insert into Out;",
			"--in t.csv --replay Trades:ts", 0, "s\n3.5\n5\n", ""},
		"a bad row": {copyTrades, "--in bad.csv", 0, "ts,sym,price\n1,a,1\n3,c,3\n",
			`bad.csv:3: column price: "x" is not a valid double`},
		"listed": {copyTrades + "select reason, data from freshet.rejected;",
			"--in bad.csv --out o.csv", 0, "reason,data\nunreadable,\"\"\"2,b,x\"\"\"\n", "1 rejected"},
		"strict":     {copyTrades, "--in bad.csv --strict", 1, "ts,sym,price\n1,a,1\n", "freshet: bad.csv:3: column price"},
		"mostly bad": {copyTrades, "--in worse.csv --out o.csv", 1, "", "worse.csv: 2 of 3 rows cannot be read; the first is line 2"},
		"ambiguous": {copyTrades, "--in doubt.csv --out o.csv", 1, "",
			"decimal=comma or decimal=point\nhint: options of input are set with --in-option"},
		"settled":       {copyTrades, "--in doubt.csv -i decimal=comma", 0, "ts,sym,price\n1,a,1.234\n", ""},
		"no such file":  {copyTrades, "--in Trades=none.csv", 1, "", "cannot read none.csv"},
		"no match":      {copyTrades, "--in Trades=x*.csv", 1, "", "no file matches x*.csv"},
		"own input":     {copyTrades, "--in t.csv --out ./t.csv", 1, "", "it is an input or another output"},
		"no partitions": {copyTrades, "--in t.csv --out {partition}.csv", 1, "", "no query says"},
		"bad query":     {copyTrades + "select prise from Out;", "--in t.csv", 1, "", `q.sql:3:8: `},
		"bad stream":    {copyTrades, "--in Trade=t.csv", 2, "", `did you mean "Trades"?`},
		"bad option":    {copyTrades, "--in t.csv -i zone=Mars", 2, "", "Europe/Berlin"},
		"bad replay":    {copyTrades, "--in t.csv --replay time", 2, "", "no stream with an --in has that column"},
	} {
		t.Run(name, func(t *testing.T) {
			status, stdout, stderr := inFolder(t, c.query, "run q.sql "+c.flags)
			if status != c.status || stdout != c.stdout || !strings.Contains(stderr, c.stderr) {
				t.Errorf("status %d, stdout\n%s\nstderr\n%s", status, stdout, stderr)
			}
		})
	}
}

func TestRunWritesWhatItReads(t *testing.T) {
	for _, name := range []string{"o.tsv", "new/o.csv.gz", "o.jsonl.zst", "o.json", "o.parquet"} {
		inFolder(t, copyTrades, "run q.sql --in t.csv --out "+name)
		_, definition, _ := inFolder(t, "", "infer --name Trades "+name)
		if _, stdout, stderr := inFolder(t, definition+"from Trades select * insert into Out;",
			"run q.sql --in "+name); stdout != runInputs["t.csv"] {
			t.Errorf("%s with\n%s gives\n%s%s", name, definition, stdout, stderr)
		}
	}
}

func TestInferredNamesAreSafe(t *testing.T) {
	inFolder(t, "", "help")
	save(t, "7 odd-names.csv", "from,null,a b,\"x`); drop stream S; --\",${HOME},select\n1,2,3,4,5,6\n")
	var definition strings.Builder
	execute(t.Context(), []string{"infer", "7 odd-names.csv"}, nil, &definition, io.Discard)
	_, stdout, stderr := inFolder(t, definition.String()+"from Input7OddNames select * insert into Out;",
		"run q.sql --in 7*.csv -o header=false")
	if stdout != "1,2,3,4,5,6\n" {
		t.Errorf("%s gives\n%s%s", &definition, stdout, stderr)
	}
}

func TestLogicalBatchesDoNotDependOnTheFile(t *testing.T) {
	inFolder(t, "", "help")
	var text strings.Builder
	for row := range 10_000 {
		fmt.Fprintf(&text, "{\"ts\":%d,\"sym\":\"a\",\"price\":%[1]d,\"filler\":%q}\n", row+1, strings.Repeat("x", row%200))
	}
	save(t, "long.jsonl", text.String())
	_, stdout, stderr := inFolder(t,
		tradesStream+"from Trades cross section by sym select max(price) as p insert into Out;", "run q.sql --in long.jsonl")
	if stdout != "p\n4096\n8192\n10000\n" {
		t.Errorf("got\n%s%s", stdout, stderr)
	}
}

func TestRunPassesRowsOnAndStopsWhenTold(t *testing.T) {
	inFolder(t, copyTrades, "help")
	stdin, typed := io.Pipe()
	printed, stdout := io.Pipe()
	defer typed.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	status := make(chan int)
	go func() {
		status <- execute(ctx, strings.Fields("run q.sql --in - -o header=false"), stdin, stdout, io.Discard)
	}()
	lines := bufio.NewReader(printed)
	for _, row := range []string{"1,a,2\n", "3,b,4\n"} {
		fmt.Fprint(typed, row)
		if got, err := lines.ReadString('\n'); got != row {
			t.Errorf("got %q, %v", got, err)
		}
	}
	interrupt()
	if <-status != exitFailure {
		t.Error("an interrupted run counts as done")
	}
}

func TestProgressLine(t *testing.T) {
	if got := progressLine(5000, 0.25, 2*time.Second); got != "[=====               ]  25%  5,000 rows, 2,500 rows/s, 6s left" {
		t.Error(got)
	}
}

func TestRunWritesAFileForEachPartition(t *testing.T) {
	_, _, stderr := inFolder(t, tradesStream+`from Trades select sym, price insert into Out partition by sym;
		insert into Trades values (1, '../A', 4), (2, 'A', 5), (3, null, 6);`, "run q.sql --in t.csv --out Out=by/{partition}.csv -o header=false")
	for name, want := range map[string]string{"A": "A,5\na,1.5\na,3\n", "b": "b,2\n", "%2E.%2FA": "../A,4\n", "null": ",6\n"} {
		if got, err := os.ReadFile("by/" + name + ".csv"); string(got) != want {
			t.Errorf("%s has %q, %v\n%s", name, got, err, stderr)
		}
	}
}

func TestRunGivesTheSameRowsWhicheverInputIsSlow(t *testing.T) {
	inDirectoryWith(t, map[string]string{"q.sql": twoStreams, "a.csv": "ts,n\n1,1\n2,2\n5,3\n", "b.csv": "ts,n\n2,10\n3,20\n"})
	for slow, flags := range map[string]string{"a.csv": "--in A=- --in B=b.csv", "b.csv": "--in A=a.csv --in B=-"} {
		stdin, pipe := io.Pipe()
		text := fileText(t, slow)
		go func() {
			for line := range strings.Lines(text) {
				time.Sleep(20 * time.Millisecond)
				fmt.Fprint(pipe, line)
			}
			pipe.Close()
		}()
		var out strings.Builder
		status := execute(t.Context(), strings.Fields("run q.sql -q --out Out=- "+flags), stdin, &out, &out)
		if status != 0 || out.String() != "ts,n\n1,1\n2,2\n2,10\n3,20\n5,3\n" {
			t.Errorf("with %s slow, the status is %d and the rows are:\n%s", slow, status, &out)
		}
	}
}

func TestRunReadsTimesWithAnyNumberOfDigits(t *testing.T) {
	const digits = "123456789"
	rows, want := "ts\n2024-03-04T22:30+01:00\n", "ts\n2024-03-04 21:30:00+00\n"
	for n := range len(digits) + 1 {
		rows += strings.TrimSuffix("2024-03-04 21:30:00."+digits[:n], ".") + "Z\n"
		want += strings.TrimSuffix("2024-03-04 21:30:00."+digits[:min(n, 6)], ".") + "+00\n"
	}
	inDirectoryWith(t, map[string]string{"q.sql": "define stream S (ts timestamp); from S insert into Out;", "times.csv": rows})
	command(t, "run q.sql --in times.csv", 0, strings.ReplaceAll(want, "\n", " "))
}

func TestRunSelectsOverAllOfALongInput(t *testing.T) {
	inDirectoryWith(t, map[string]string{"q.sql": "", "long.csv": "n\n" + strings.Repeat("1\n", 1_000_001)})
	_, stdout, stderr := inFolder(t, "define stream S (n long); select sum(n) as total from S;", "run q.sql --in S=long.csv")
	if !strings.Contains(stdout, "1000001") {
		t.Error(stdout, stderr)
	}
}

func TestRunWarnsOfAJoinThatLooksAhead(t *testing.T) {
	inDirectoryWith(t, map[string]string{"q.sql": "", "timed.csv": "ts,sym\n2026-01-05 09:30:00,A\n"})
	const query = `define stream T (ts timestamp, sym string); define stream Q (ts timestamp, sym string);
		from T lookup join Q on T.sym == Q.sym insert into Out;`
	for flags, warns := range map[string]bool{"": true, " --replay ts": false} {
		_, _, stderr := inFolder(t, query, "run q.sql --in Q=timed.csv --in T=timed.csv"+flags)
		if strings.Contains(stderr, "from its future") != warns {
			t.Errorf("with %q: %s", flags, stderr)
		}
	}
}
