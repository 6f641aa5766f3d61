package pgwire_test

import (
	"cmp"
	stdsql "database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/freshet-sql/freshet/pgwire"
)

// driver is a program in testdata/clients, which takes a port and prints "ok".
type driver struct {
	name    string
	probe   []string // succeeds if the driver is installed
	command []string
}

func drivers() []driver {
	jar := cmp.Or(os.Getenv("FRESHET_TEST_JDBC"), "/usr/share/java/postgresql.jar")
	python := cmp.Or(os.Getenv("FRESHET_TEST_PYTHON"), "/usr/bin/python3")
	list := []driver{
		{"JDBC", []string{"javap", "-cp", jar, "org.postgresql.Driver"},
			[]string{"java", "-Duser.timezone=America/New_York", "-cp", jar, "Jdbc.java"}},
		{"node-postgres", []string{"node", "-e", "require('pg'); require('pg-copy-streams')"}, []string{"node", "node.mjs"}},
		{"knex", []string{"node", "-e", "require('pg'); require('knex')"}, []string{"node", "knex.mjs"}},
	}
	cache, _ := os.UserCacheDir()
	withADBC := cmp.Or(os.Getenv("FRESHET_TEST_ADBC_PYTHON"), filepath.Join(cache, "freshet-ci/adbc/bin/python"))
	list = append(list, driver{"ADBC", []string{withADBC, "-c", "import adbc_driver_postgresql, pyarrow"}, []string{withADBC, "drivers.py", "adbc"}})
	for _, module := range [][2]string{
		{"psycopg2", ""}, {"psycopg", ""}, {"asyncpg", ""}, {"sqlalchemy", ", psycopg2"}, {"pandas", ", sqlalchemy, psycopg2"},
		{"pgcli", ""},
	} {
		list = append(list, driver{module[0], []string{python, "-c", "import " + module[0] + module[1]},
			[]string{python, "drivers.py", module[0]}})
	}
	return list
}

func runClient(t *testing.T, words ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir = "testdata/clients"
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// missingClient skips a test, or fails it where all clients are meant to be installed.
func missingClient(t testing.TB, name string) {
	if os.Getenv("FRESHET_TEST_ALL_CLIENTS") != "" {
		t.Fatalf("%s is not installed", name)
	}
	t.Skipf("%s is not installed", name)
}

func TestDrivers(t *testing.T) {
	for _, d := range drivers() {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			if _, err := runClient(t, d.probe...); err != nil {
				missingClient(t, d.name)
			}
			out, err := runClient(t, append(d.command, strconv.Itoa(serve(t, pgwire.Config{}).port))...)
			if err != nil {
				t.Fatalf("%v:\n%s", err, out)
			}
			wantContains(t, "\n"+out, "\nok\n")
		})
	}
}

func TestBackendPIDIsThatOfTheConnection(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	c.wantRows("select pg_backend_pid()", strconv.Itoa(int(c.PgConn().PID())))
}

func TestDatabaseSQL(t *testing.T) {
	db, err := stdsql.Open("pgx", serve(t, pgwire.Config{}).address())
	must(t, err)
	defer db.Close()
	_, err = db.Exec("define stream S (sym string, price double, ts timestamp)")
	must(t, err)
	moment := time.Date(2024, 2, 29, 9, 30, 0, 1000, time.UTC)
	tx, err := db.Begin()
	must(t, err)
	_, err = tx.Exec("insert into S values ($1, $2, $3)", "A", nil, moment)
	must(t, err)
	must(t, tx.Commit())

	var price stdsql.NullFloat64
	var ts time.Time
	must(t, db.QueryRow("select price, ts from S where sym = $1", "A").Scan(&price, &ts))
	wantEqual(t, price.Valid, false)
	wantEqual(t, ts.UTC(), moment)

	var columns string
	must(t, db.QueryRow("select string_agg(attname, ' ' order by attnum) from pg_attribute where attrelid = $1::regclass",
		"s").Scan(&columns))
	wantEqual(t, columns, "sym price ts")
	_, err = db.Exec("select 1 / $1", 0)
	wantCode(t, err, "22012")
}
