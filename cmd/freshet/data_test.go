package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const totals = `define stream S (n long);
define table Limits (most long);
insert into Limits values (5);
update Limits set most = most + 1;
@info(name = 'total') from S select sum(n) as total insert into Totals;
@info(name = 'number') from S select count() as number insert into Numbers;
`

func TestEditedQueriesKeepWhatIsUnchanged(t *testing.T) {
	inDirectoryWith(t, map[string]string{
		"first.sql": totals,
		"restyled.sql": "-- A comment.\n" + strings.ReplaceAll(totals, " select ",
			"\n  SELECT ") + "from S select max(n) as most insert into Most;",
		"changed.sql": strings.Replace(totals, "count() as number", "count() as number, 'new' as tag group by n", 1),
	})
	p := spawn(t, "first.sql --data data")
	p.rows(t, "@info(name = 'mine') from Numbers select sum(number) as n insert into Mine; insert into S values (10)")
	spawn(t, "--data data").refuses(t, "select 1", "in use by another process")
	p.End(os.Kill)

	p = spawn(t, "restyled.sql --data data")
	p.expect(t, "insert into S values (20); select * from Limits; select * from Totals; select * from Mine; select * from Most",
		"6, 10, 30, 1, 3, 20")
	command(t, "check --data data restyled.sql", 0, "query total unchanged keeps", "query mine made by a client keeps", "ok")
	command(t, "check --data data changed.sql", 1, "query total unchanged keeps",
		"query number changed loses", "stream Most removed loses", "query mine uses one")
	if said := p.End(syscall.SIGTERM); !p.Cmd.ProcessState.Success() {
		t.Error(said)
	}

	spawn(t, "changed.sql --data data").refuses(t, "select 1", "query number (changed)")
	spawn(t, "--data data --clock real").refuses(t, "select 1", "--clock manual")
	p = spawn(t, "changed.sql --data data --drop-changed")
	p.expect(t, "insert into S values (30); select * from Totals; select * from Numbers; select * from Mine", "10, 30, 60, 1 , 2 , 1 new, 1, 3, 4")
	p.refuses(t, "select * from Most", "does not exist")
	p.End(os.Kill)

	spawn(t, "--data data").expect(t, "select * from Limits; select * from Numbers", "6, 1 , 2 , 1 new")
	command(t, "serve --drop-changed", 2, "needs a directory")
	command(t, "serve first.sql --data other --in S=rows.csv", 2, "@source(type = 'file', file.uri = 'rows.csv', tailing = 'false')")
}

func TestSnapshotsOfOneQuery(t *testing.T) {
	const stream, query = "define stream S (n long);", "@info(name = 'total') @snapshot(dir = 'DIR', every = 2) from S select sum(n) as total insert into Totals;"
	in := func(dir string) string { return strings.Replace(query, "DIR", dir, 1) }
	inDirectoryWith(t, map[string]string{"total.sql": stream + in("root/saved")})
	spawn(t, "total.sql").refuses(t, "select 1", "does not exist")
	must(t, os.MkdirAll("root/saved", 0o700))
	must(t, os.Symlink(t.TempDir(), "root/link"))
	p := spawn(t, "total.sql")
	for n := range 5 {
		p.rows(t, fmt.Sprintf("insert into S values (%d)", n+1))
	}
	p.refuses(t, "drop query total;"+in("root/saved"), "may not use the server's files")
	if files, _ := filepath.Glob("root/saved/*"); fmt.Sprint(files) != "[root/saved/total.old root/saved/total.snapshot]" {
		t.Errorf("got %v", files)
	}

	p = spawn(t, "--files root --data data")
	p.refuses(t, stream+in("../root/.."), "not under")
	p.refuses(t, in("link"), "not under")
	p.refuses(t, strings.Replace(in("saved"), "'total'", "'../total'", 1), "that of a file")
	p.refuses(t, strings.TrimPrefix(in("saved"), "@info(name = 'total')"), "with a name")
	p.refuses(t, strings.Replace(in("saved"), "sum(", "max(", 1), "another query")
	must(t, os.WriteFile("root/saved/total.snapshot", []byte("damaged"), 0o600))
	p.expect(t, in("saved")+"insert into S values (100); select * from Totals", "103")
	p.End(os.Kill)

	must(t, os.RemoveAll("root/saved"))
	spawn(t, "--data data").expect(t, "insert into S values (100); select * from Totals", "103, 203")
}

func TestRunGoesOnFromASnapshot(t *testing.T) {
	inDirectoryWith(t, map[string]string{
		"q.sql": `define stream S (ts long, n long, unread string);
			@info(name = 'total') @snapshot(dir = '.', every = 2)
			from S#reorder:bounded(ts, 5) select sum(n) as total insert into Totals;`,
		"monday.csv": "ts,n,unread\n10,1,a\n20,2,b\n", "tuesday.csv": "ts,n,unread\n19,10,c\n",
	})
	command(t, "run q.sql --in monday.csv", 0, "total 1 3 2 rows in")
	// The snapshot is from before the flush, so the row that waited then still does.
	command(t, "run q.sql --in tuesday.csv", 0, "total 11 13 1 row in")
	spawn(t, "q.sql").expect(t, "insert into S values (30, 100, 'd'); flush; select * from Totals", "3, 103")
}

func TestAStopWaitsForSinksOnlySoLong(t *testing.T) {
	inDirectoryWith(t, map[string]string{"out": "", "q.sql": "@sink(type = 'file', file.uri = 'out/s.csv') define stream S (n long);"})
	p := spawn(t, "q.sql --data data --drain-timeout 10ms")
	p.rows(t, "insert into S values (1)")
	if said := p.End(syscall.SIGTERM); !p.Cmd.ProcessState.Success() || !strings.Contains(said, "no checkpoint was written") {
		t.Error(said)
	}
	must(t, os.Remove("out"))
	spawn(t, "q.sql --data data").await(t, "select rows from freshet.connectors", "1")
}

func TestAStopWritesACheckpointThoughTimersFeedASink(t *testing.T) {
	for _, shards := range []string{"0", "2"} {
		inDirectoryWith(t, map[string]string{"q.sql": `define trigger Ticks at every 1 ms;
			@sink(type = 'file', file.uri = 'out.csv') define stream Out (n long);
			from Ticks select count() as n insert into Out;`})
		for range 3 {
			p := spawn(t, "q.sql --data data --clock real --shards "+shards)
			p.await(t, "select rows > 0 from freshet.connectors", "t")
			if said := p.End(syscall.SIGTERM); !p.Cmd.ProcessState.Success() || strings.Contains(said, "WARN") {
				t.Fatal(said)
			}
		}
		for i, line := range strings.Fields(fileText(t, "out.csv"))[1:] {
			if line != fmt.Sprint(i+1) {
				t.Fatalf("row %d of the sink is %s", i+1, line)
			}
		}
	}
}

func TestReplayRunsOtherQueries(t *testing.T) {
	inDirectoryWith(t, map[string]string{
		"totals.sql":  totals + "from S select random() as r insert into Dice;",
		"batches.sql": "from S#window.timeBatch(1 sec) select sum(n) as n insert into Seconds;",
		"derived.sql": "from Totals[total > 2] select total * 2 as twice insert into Out; select * from Limits;",
		"other.sql":   "define stream S (n string); from S insert into Out;",
	})
	p := spawn(t, "totals.sql --data data --keep-log 1GB")
	dice := p.rows(t, `insert into S values (1), (2); checkpoint; advance clock by 1500 ms; insert into S values (4); checkpoint;
		insert into Limits values (7); checkpoint; select * from Dice`)
	command(t, "replay data batches.sql", 0, "n 3 4 replayed 3 rows")
	command(t, "replay data batches.sql --flush=false", 0, "n 3 replayed")
	command(t, "replay data derived.sql", 0, "twice 6 14 most 6 7 replayed")
	command(t, "replay data totals.sql --out Limits=-", 0, "most 6 7 replayed")
	command(t, "replay data totals.sql --out Dice=-", 0, strings.ReplaceAll(dice, "\n", " "))
	command(t, "replay data other.sql", 0, "do not fit")
	command(t, "replay absent batches.sql", 1, "absent")
	p.End(os.Kill)
	p = spawn(t, "--data data")
	p.rows(t, "insert into S values (8); checkpoint; insert into S values (16); checkpoint")
	command(t, "replay data batches.sql", 0, "n 16 warning: the log begins at 2020-01-01 00:00:01 UTC")
}
