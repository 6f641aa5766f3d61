package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const allConnected = "select distinct state from freshet.connectors"

// says stops a server and checks its log.
func (p *process) says(t *testing.T, parts ...string) {
	t.Helper()
	said := p.End(syscall.SIGTERM)
	for _, part := range parts {
		if !strings.Contains(said, part) {
			t.Errorf("the log lacks %q:\n%s", part, said)
		}
	}
}

const followedLog = "@source(type = 'file', file.uri = 'app.log') define stream S (n long);"

func TestFileRotatedBeforeItsFirstRow(t *testing.T) {
	for name, rotate := range map[string]func() error{
		"renamed": func() error { return errors.Join(appendLines("app.log", "1", "2"), os.Rename("app.log", "app.log.1")) },
		"copied":  func() error { return appendLines("app.log.1", "n", "1", "2") },
	} {
		t.Run(name, func(t *testing.T) {
			inDirectoryWith(t, map[string]string{"q.sql": followedLog, "app.log": "n\n", "app.log.1": "n\n0\n"})
			p := spawn(t, "q.sql --data data")
			p.await(t, allConnected, "connected")
			p.End(os.Kill)
			must(t, errors.Join(os.Rename("app.log.1", "app.log.2"), rotate()))
			save(t, "app.log", "n\n3\n")
			spawn(t, "q.sql --data data").await(t, "select n from S", "1, 2, 3")
		})
	}
}

func TestLateLinesAndTouchedFiles(t *testing.T) {
	const all = "select n from S"
	inDirectoryWith(t, map[string]string{"q.sql": followedLog, "app.log": "n\n1\n"})
	p := spawn(t, "q.sql --data data")
	p.await(t, all, "1")
	must(t, errors.Join(os.Rename("app.log", "app.log.1"), appendLines("app.log", "n", "2")))
	p.await(t, all, "1, 2")
	must(t, appendLines("app.log.1", "3"))
	p.await(t, all, "1, 2, 3")
	p.End(os.Kill)

	// The oldest file gets one more line, and so is the last to have changed.
	must(t, errors.Join(os.Rename("app.log.1", "app.log.2"), os.Rename("app.log", "app.log.1"), appendLines("app.log", "n", "5"),
		appendLines("app.log.2", "4"), os.Chtimes("app.log.2", time.Time{}, time.Now().Add(time.Minute))))
	spawn(t, "q.sql --data data").await(t, all, "1, 2, 3, 4, 5")
}

const sunkRows = "@sink(type = 'file', file.uri = 'out/s.csv') define stream S (n long);"

func TestFileSinkThroughARotationAndACrash(t *testing.T) {
	for name, test := range map[string]struct{ left, rotated, current string }{
		"nothing had been written": {"", "n\n1\n", "n\n22\n33\n44\n"},
		"a row was cut":            {"2", "n\n1\n22\n", "n\n33\n44\n"},
		"two rows were written":    {"22\n33\n", "n\n1\n22\n33\n", "n\n44\n"},
		"another wrote":            {"other\n", "n\n1\nother\n", "n\n22\n33\n44\n"},
	} {
		t.Run(name, func(t *testing.T) {
			inDirectoryWith(t, map[string]string{"q.sql": sunkRows})
			p := spawn(t, "q.sql --data data")
			p.rows(t, "insert into S values (1); checkpoint")
			must(t, errors.Join(os.RemoveAll("out"), os.WriteFile("out", nil, 0o666))) // so that the next rows wait
			p.rows(t, "insert into S values (22), (33), (44)")
			p.End(os.Kill)
			must(t, errors.Join(os.Remove("out"), os.Mkdir("out", 0o777)))
			save(t, "out/s.csv.1", "n\n1\n"+test.left)
			spawn(t, "q.sql --data data").await(t, "select rows from freshet.connectors", "3")
			if rotated, current := fileText(t, "out/s.csv.1"), fileText(t, "out/s.csv"); rotated != test.rotated || current != test.current {
				t.Errorf("the files have %q and %q", rotated, current)
			}
		})
	}
}

func TestFileSinkLogsANewFileBeforeItWritesIt(t *testing.T) {
	inDirectoryWith(t, map[string]string{"q.sql": sunkRows})
	p := spawn(t, "q.sql --data data")
	p.rows(t, "insert into S values (1); checkpoint")
	must(t, os.Rename("out/s.csv", "out/s.csv.1"))
	p.rows(t, "insert into S values (2)")
	p.await(t, "select rows from freshet.connectors", "2")
	p.End(os.Kill) // mostly before the progress is logged
	p = spawn(t, "q.sql --data data")
	p.rows(t, "insert into S values (3); checkpoint")
	if got := fileText(t, "out/s.csv"); got != "n\n2\n3\n" {
		t.Errorf("the new file has %q", got)
	}
}

func TestFileSinkAppendsOnlyUnderItsOwnHeader(t *testing.T) {
	inDirectoryWith(t, map[string]string{
		"q.sql": "@sink(type = 'file', file.uri = 's.csv') define stream S (a long, b long); insert into S values (3, 4);",
		"s.csv": "\"A\",\"B\"\r\n1,2",
	})
	command(t, "run q.sql", 0, "")
	if got := fileText(t, "s.csv"); got != "\"A\",\"B\"\r\n1,2\n3,4\n" {
		t.Errorf("the file has %q", got)
	}
	save(t, "s.csv", "b,a\n")
	command(t, "run q.sql", 1, `s.csv does not start with the header "a,b"`)
}

func TestAKeyedTableTakesTheLatestRowOfItsSource(t *testing.T) {
	inDirectoryWith(t, map[string]string{
		"q.sql":     "@source(type = 'file', file.uri = 'rates.csv') @PrimaryKey('ccy') define table Rates (ccy string, rate double);",
		"rates.csv": "ccy,rate\nEUR,1.1\nGBP,1.3\n,9\nEUR,1.2\n",
	})
	command(t, "run q.sql --out Rates=-", 0, "EUR,1.2 GBP,1.3")
	p := spawn(t, "q.sql --data data")
	p.await(t, "select * from Rates", "EUR 1.2, GBP 1.3")
	p.refuses(t, "insert into Rates values ('EUR', 2)", "duplicate key")
	p.End(os.Kill)
	p = spawn(t, "q.sql --data data")
	p.expect(t, "select * from Rates; select count(*) from freshet.rejected", "EUR 1.2, GBP 1.3, 1")
	save(t, "rates.csv", "ccy,rate\nGBP,1.4\n")
	p.await(t, "select * from Rates", "EUR 1.2, GBP 1.4")
}

func TestFileSinkSyncsTheFoldersOfANewFile(t *testing.T) {
	strace, err := exec.LookPath("strace")
	if err != nil {
		t.Skip("strace is not installed")
	}
	self, err := os.Executable()
	must(t, err)
	inDirectoryWith(t, map[string]string{"q.sql": sunkRows + "insert into S values (1);"})
	cmd := exec.Command(strace, "-f", "-y", "-e", "trace=fsync", self, "run", "q.sql")
	cmd.Env = append(os.Environ(), asCommand+"=1")
	calls, err := cmd.CombinedOutput()
	if strings.Contains(string(calls), "not permitted") {
		t.Skip("this system lets no process be traced")
	}
	must(t, err)
	dir, err := os.Getwd()
	must(t, err)
	for _, path := range []string{"", "/out", "/out/s.csv"} {
		if !strings.Contains(string(calls), filepath.Base(dir)+path+">") {
			t.Errorf("%s was not synced:\n%s", dir+path, calls)
		}
	}
}
