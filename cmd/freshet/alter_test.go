//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

const editedFile = `@source(type = 'file', file.uri = 'fills.jsonl') @retain(rows = 100)
define stream Fills (account string, qty long);
@sink(type = 'file', file.uri = 'breaches.csv') define stream Breaches (total long);
from Fills select count() as n insert into Counts;
@backfill from Fills select sum(qty) as total having total > 1000 insert into Breaches;
`

func TestEditedFilesKeepStateAndPositions(t *testing.T) {
	fill := func(qty int) {
		must(t, appendLines("fills.jsonl", fmt.Sprintf(`{"account": "a", "qty": %d, "desk": "rates"}`, qty)))
	}
	text := editedFile
	edit := func(replacements ...string) {
		text = strings.NewReplacer(replacements...).Replace(text)
		save(t, "q.sql", text)
	}
	inDirectoryWith(t, map[string]string{"q.sql": text})
	fill(700)
	fill(400)
	p := spawn(t, "q.sql --data data")
	p.await(t, "select total from Breaches", "1100")
	p.End(os.Kill)

	// The queries have no names, and one comes before them.
	edit("rows = 100", "rows = 200", "total > 1000", "total > 500", "@source(", "@sink(type = 'file', file.uri = 'copy.jsonl') @source(",
		"from Fills select count", "from Fills select max(qty) as most insert into Most; from Fills select count")
	command(t, "check --data data q.sql", 0, "stream Fills changed keeps", "kept fills/aggregate by (): sum(qty)")
	p = spawn(t, "q.sql --data data")
	fill(1)
	p.await(t, "select total from Breaches", "1100, 1101")

	edit("qty long)", "qty long, desk string)", "(total long)", "(total long, desk string)", "as total having", "as total, desk having")
	must(t, p.Cmd.Process.Signal(syscall.SIGHUP))
	p.await(t, "select count(*) from information_schema.columns where column_name = 'desk'", "2")
	fill(2)
	p.await(t, "select * from Breaches", "1100 , 1101 , 1103 rates")

	// Nothing of a change is applied if a part of it would lose state.
	edit("total > 500", "total > 9000", "as n insert", "as n group by account insert")
	must(t, p.Cmd.Process.Signal(syscall.SIGHUP))
	eventually(t, "the log has the refusal", func() bool { return strings.Contains(p.SaidSoFar(), "would lose their state") })
	fill(3)
	p.await(t, "select max(total) from Breaches", "1106")
	eventually(t, "the sink has each row once", func() bool { return fileText(t, "breaches.csv") == "total\n1100\n1101\n1103\n1106\n" })

	// Files that have not been edited leave a client's alter as it is.
	edit("total > 9000", "total > 500", "as n group by account insert", "as n insert")
	p.rows(t, "alter query query1 as from Fills select 10 * count() as n insert into Counts")
	p.End(os.Kill)
	p = spawn(t, "q.sql --data data")
	fill(4)
	p.await(t, "select max(n) from Counts; select count(*) from Fills", "60, 6")
}

func TestADoubtfulMatchIsRefused(t *testing.T) {
	const two = "define stream S (n long); from S[n > 1] select sum(n) as v insert into Out; from S[n < 0] select sum(n) as v insert into Out;"
	inDirectoryWith(t, map[string]string{
		"two.sql": two, "one.sql": strings.Replace(two, "n > 1", "n > 2", 1), "both.sql": strings.ReplaceAll(two, "S[n", "S[2 * n"),
	})
	p := spawn(t, "two.sql --data data")
	p.rows(t, "insert into S values (5)")
	command(t, "check --data data one.sql", 0, "query query1 changed keeps")
	command(t, "check --data data both.sql", 1, "name it with @info")
}

func TestAlterOnShards(t *testing.T) {
	flags := "--shards 3 --data " + t.TempDir()
	p := spawn(t, flags)
	p.rows(t, `@shard(by = k) define stream S (k long, v long);
		define stream Alerts (k long, total long);
		@info(name = 'sums') from S select k, sum(v) as total group by k insert into Sums;
		@info(name = 'copy') from S select * insert into Copies;
		@info(name = 'big') from S select k, sum(v) as total group by k having total > 99 insert into Alerts;
		insert into S select n, n from generate_series(1, 8) as g(n)`)
	for i, step := range [][2]string{
		{`alter query big as from S select k, sum(v) as total, count() as n group by k having total > 14 insert into Alerts;
			insert into S select n, n from generate_series(1, 8) as g(n); select * from Alerts`, "8 16 1"},
		{`alter stream S add column note string default 'old'; insert into S values (1, 1, 'new');
			select note, count(*) from S group by 1 order by 1; select * from Copies where k = 1`, "new 1, old 16, 1 1, 1 1, 1 1"},
		{`alter stream S rename column note to remark; select count(remark) from S`, "17"},
		{`alter query sums as @info(name = 'totals') from S select k, sum(v) as total group by k insert into Totals;
			insert into S values (2, 1, 'x'); select * from Totals`, "2 5"},
		{`alter query totals as @warmup from S select k, max(v) as total group by k, remark insert into Totals;
			insert into S values (7, 1, 'old'); select * from Totals order by k`, "2 5, 7 7"},
		{`alter stream Alerts add column level int default 3; insert into S values (8, 1, 'x'); select * from Alerts where total = 17`, "8 17 2 3"},
	} {
		p.expect(t, step[0], step[1])
		if i%2 == 1 {
			p.End(os.Kill)
			p = spawn(t, flags)
		}
	}
	p.refuses(t, "alter query big as from S select max(k) as k, sum(v) as total, count() as n insert into Alerts", "between shards")
}
