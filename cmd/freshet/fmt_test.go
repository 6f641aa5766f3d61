package main

import (
	"os"
	"testing"
)

func TestFmt(t *testing.T) {
	const (
		messy = "SELECT  1 AS One; -- why\n--| one\n--| 1\nselec 2;\n--! syntax\nadvance  clock by ${STEP};"
		tidy  = "select 1 as One; -- why\n--| one\n--| 1\nselec 2;\n--! syntax\nadvance  clock by ${STEP};\n"
		bad   = "SELECT  1;\nselect (;\n"
	)
	inDirectoryWith(t, map[string]string{"messy.sql": messy, "bad.sql": bad})
	want := func(name, text string) {
		t.Helper()
		if got := fileText(t, name); got != text {
			t.Errorf("%s has %q, want %q", name, got, text)
		}
	}
	command(t, "fmt --check messy.sql", 1, "messy.sql")
	want("messy.sql", messy)
	command(t, "fmt .", 1, "bad.sql:2:9", "messy.sql")
	want("bad.sql", bad)
	want("messy.sql", tidy)
	command(t, "fmt --check messy.sql", 0)
	command(t, "fmt missing.sql", 1, "missing.sql")
	command(t, "fmt", 2, "needs a file")
}

func TestFmtKeepsWhatAServerStored(t *testing.T) {
	inDirectoryWith(t, map[string]string{"totals.sql": `DEFINE STREAM S(n LONG); DEFINE TABLE Seen(n LONG); INSERT INTO Seen VALUES(1);
		FROM S#window.time(1   HOUR) SELECT SUM(n)AS total INSERT INTO Totals;`})
	p := spawn(t, "totals.sql --data data")
	p.rows(t, "insert into S values (10)")
	p.End(os.Kill)
	command(t, "fmt totals.sql", 0, "totals.sql")
	spawn(t, "totals.sql --data data").expect(t, "insert into S values (20); select * from Totals; select * from Seen", "10, 30, 1")
}

func TestCasesPassAfterFmt(t *testing.T) {
	copied := t.TempDir()
	must(t, os.CopyFS(copied, os.DirFS("../../queries")))
	t.Chdir(copied)
	command(t, "fmt .", 0)
	command(t, "fmt --check .", 0)
	command(t, "test .", 0, " 0 failed")
}
