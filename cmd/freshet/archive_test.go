package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestArchivesHaveEachRowOnce(t *testing.T) {
	inDirectoryWith(t, map[string]string{"q.sql": `
		@sink(type = 'file', file.uri = 'lake/key={{sym}}/ticks.parquet', roll = '1 sec')
		@sink(type = 'file', file.uri = 'lake/{{sym}}.csv.gz')
		define stream Ticks (n long, sym string);`})
	must(t, os.Mkdir("lake", 0o777))
	const flags = "q.sql --data data --files lake"
	var p *process
	for round := range 4 {
		p = spawn(t, flags)
		p.await(t, "select count(*) from freshet.connectors where state = 'connected'", "2")
		p.rows(t, fmt.Sprintf("insert into Ticks select n, (array['A', '../up', '', null])[n %% 4 + 1] from generate_series(%d, %d) as n",
			round*1000+1, round*1000+1000))
		if round < 3 {
			p.End(os.Kill)
		}
	}
	const summary = "select count(*) || ' ' || count(distinct n) from "
	p.await(t, summary+"read_parquet('*/*.parquet') where key is not distinct from sym", "4000 4000")
	p.End(os.Interrupt)
	spawn(t, flags).expect(t, summary+"read_csv('*.csv.gz', columns => 'n long, sym string')", "4000 4000")
	if escaped, _ := filepath.Glob("up*"); escaped != nil {
		t.Errorf("a value has led to %q", escaped)
	}
}

func TestSQLOverFiles(t *testing.T) {
	inDirectoryWith(t, map[string]string{"secret.csv": "word\nhush\n"})
	for name, text := range map[string]string{
		"lake/day=2024-03-04/t.csv": "sym;size\nA;1\nB;NA\n",
		"lake/day=2024-03-05/t.csv": "sym;size\nA;4\n",
		"lake/day=2024-03-06/t.csv": "sym;size\nA;many\n",
		"lake/names.jsonl":          `{"sym": "A", "name": "Acme"}` + "\n" + `{"sym": "B", "name": "Bolt"}`,
	} {
		must(t, os.MkdirAll(filepath.Dir(name), 0o777))
		save(t, name, text)
	}
	must(t, os.Symlink("../secret.csv", "lake/link.csv"))
	must(t, os.Symlink("..", "lake/up"))
	p := spawn(t, "--files lake")
	const trades = "read_csv('day=*/t.csv', null => 'NA', separator = ';')"
	p.expect(t, "select name || sum(size) from "+trades+" join read_json('names.jsonl') using (sym) "+
		"where day < '2024-03-06' and size > 0 group by name", "Acme5")
	p.expect(t, "select count(*) from "+trades+" as t where t.day = '2024-03-04'", "2")
	p.expect(t, "create table T as select * from read_csv('day=*/t.csv', columns => 'sym string, size string'); select count(*) from T", "4")
	p.refuses(t, "select * from "+trades, "day=2024-03-06/t.csv: line 2: column size")
	p.refuses(t, "delete from T where sym in (select sym from read_json('names.jsonl'))", "cannot be used here")
	p.refuses(t, "select * from read_csv('day=*/t.csv', colour => 'red')", `no option "colour"`)
	p.refuses(t, "select * from read_parquet('*.parquet')", "no file matches")
	p.refuses(t, "select * from read_csv('day=2024-03-04')", "not a file")
	for _, path := range []string{"../secret.csv", "../*.csv", "link.csv", "l*.csv", "up/*.csv"} {
		p.refuses(t, "select * from read_csv('"+path+"')", "not under the directory")
	}
	spawn(t, "").refuses(t, "select * from read_csv('secret.csv')", "may not use the server's files")
}
