package pgwire_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/pgwire"
)

const described = `define stream Trades (sym string, price double);
	@Index('venue') create table Symbols (sym text primary key, venue text not null default 'X');
	define window Recent (sym string) length(5);
	define function twice(x long) return long { x * 2 }`

func TestPsqlDescribes(t *testing.T) {
	server := serve(t, pgwire.Config{})
	server.connect().exec(described)
	for command, want := range map[string]string{
		`\d`:            "public|Recent|view|tester\npublic|Symbols|table|tester\npublic|Trades|table|tester\n",
		`\d Trades`:     "sym|text|||\nprice|double precision|||\n",
		`\d "Trades"`:   "price|double precision",
		`\d+ Symbols`:   "venue|text||not null|'X'|plain|||\nIndexes:\n    \"Symbols_pkey\" PRIMARY KEY, hash (sym)\n    \"Symbols_venue_idx\" hash (venue)\n",
		`\d+ Recent`:    "define window Recent (sym string) length(5)",
		`\dt+ tr*`:      "public|Trades|table|tester|permanent|heap|0 bytes|stream\n",
		`\di`:           "public|Symbols_pkey|index|tester|Symbols\n",
		`\dv freshet.*`: "freshet|queries|view|tester\n",
		`\df`:           "public|twice|bigint|x bigint|func\n",
		`\df+ sqrt`:     "pg_catalog|sqrt||x|func|",
		`\da median`:    "pg_catalog|median|",
		`\sf twice`:     "{ x * 2 }",
		`\dn`:           "freshet|tester\npublic|tester\n",
		`\l+`:           "any|tester|UTF8|C|C|",
		`\du`:           "tester||{}\n",
		`\dp Trades`:    "public|Trades|table|||\n",
		`\dT+ int8`:     "pg_catalog|bigint|int8|8|",
	} {
		t.Run(command, func(t *testing.T) {
			out, err := server.psql("", "-P", "tuples_only=off", "-c", command).CombinedOutput()
			wantContains(t, string(out), want)
			must(t, err)
		})
	}
}

// psql completes no name with a capital, so one that is found by its start comes in lower case.
func TestNamesAreCompletedInLowerCase(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	c.exec(described)
	const names = `select c.relname, null::pg_catalog.text from pg_catalog.pg_class c
		where c.relkind in ('r') and c.relname like '%s' and c.relnamespace = 2200 limit 1000`
	c.wantRows(fmt.Sprintf(names, "tr%"), "trades,")
	c.wantRows(fmt.Sprintf(names, "Tr%"), "Trades,")
	c.wantRows(fmt.Sprintf(names, "%"), "Trades, Symbols,")
}

func TestEveryCatalogTableCanBeRead(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	c.exec(described)
	var script string
	must(t, c.QueryRow(c.ctx, `select string_agg('select * from ' || table_schema || '.' || table_name, ';')
		from information_schema.tables`).Scan(&script))
	wantContains(t, script, "pg_catalog.pg_class")
	c.exec(script)
}

func TestCatalogOfManyStreams(t *testing.T) {
	const streams = 1500 // their columns fill more than one batch
	server := serve(t, pgwire.Config{})
	var script strings.Builder
	for i := range streams {
		fmt.Fprintf(&script, "define stream S%d (a int, b int, c int);", i)
	}
	c := server.connect()
	c.exec(script.String())
	c.wantRows(`select count(distinct oid), count(*) filter (where attislocal) from pg_class join pg_attribute on attrelid = oid
		where relnamespace = 'public'::regnamespace`, "1500,4500")
	out, err := server.psql("", "-c", `\d s1499`).CombinedOutput()
	must(t, err)
	wantEqual(t, string(out), "a|integer|||\nb|integer|||\nc|integer|||\n")
}
