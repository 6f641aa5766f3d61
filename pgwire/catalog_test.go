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
		cmd := server.psql("", "-P", "tuples_only=off", "-c", command) // only the server's own test can skip
		t.Run(command, func(t *testing.T) {
			out, err := cmd.CombinedOutput()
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

// Database browsers such as DBeaver ask for an oid and then for all columns, so that names repeat.
func TestABrowserWalksTheCatalog(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	c.exec("create table Symbols (sym text primary key, lot int default 100)")
	for _, step := range []struct {
		query string
		rows  int
	}{
		{`select db.oid, db.* from pg_catalog.pg_database db where datallowconn and not datistemplate order by db.datname`, 1},
		{`select n.oid, n.*, d.description from pg_catalog.pg_namespace n
			left outer join pg_catalog.pg_description d on d.objoid = n.oid and d.objsubid = 0 and d.classoid = 'pg_namespace'::regclass
			order by nspname`, 4},
		{`select c.oid, c.*, d.description, pg_catalog.pg_get_expr(c.relpartbound, c.oid), pg_catalog.pg_get_partkeydef(c.oid)
			from pg_catalog.pg_class c
			left outer join pg_catalog.pg_description d on d.objoid = c.oid and d.objsubid = 0 and d.classoid = 'pg_class'::regclass
			where c.relnamespace = 2200 and c.relkind not in ('i', 'I', 'c')`, 1},
		{`select c.relname, a.*, pg_catalog.pg_get_expr(ad.adbin, ad.adrelid, true), dep.objid from pg_catalog.pg_attribute a
			inner join pg_catalog.pg_class c on a.attrelid = c.oid
			left outer join pg_catalog.pg_attrdef ad on a.attrelid = ad.adrelid and a.attnum = ad.adnum
			left outer join pg_depend dep on dep.refobjid = a.attrelid and dep.deptype = 'i' and dep.classid = dep.refclassid
			where not a.attisdropped and c.oid = 'symbols'::regclass order by a.attnum`, 2},
		{`select c.oid, c.*, t.relname, case when c.contype = 'c' then substring(pg_get_constraintdef(c.oid), 7) end
			from pg_catalog.pg_constraint c inner join pg_catalog.pg_class t on t.oid = c.conrelid order by c.oid`, 1},
		{`select t.oid, t.*, c.relkind, format_type(nullif(t.typbasetype, 0), t.typtypmod) from pg_catalog.pg_type t
			left outer join pg_catalog.pg_class c on c.oid = t.typrelid where t.typname = 'int4'`, 1},
	} {
		wantEqual(t, c.exec(step.query), fmt.Sprint("SELECT ", step.rows))
	}
}
