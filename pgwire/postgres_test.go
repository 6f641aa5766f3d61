//go:build unix

package pgwire_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/freshet-sql/freshet/internal/testkit/postgres"
	"github.com/freshet-sql/freshet/pgwire"
)

// exported has every type and every kind of definition, and names that need quotes.
const exported = `
	define stream every_type (b bool, i int, l long, f float, d double, s string,
		ts timestamp, day date, t time, span interval, xs double[], o object);
	define window Recent (i int) length(5);
	from every_type select i insert into Recent;
	insert into every_type values (true, -7, 1099511627776, 1.5, 0.1, E'it''s é\\ \t\n', '2024-02-29 09:30:00.123456',
		'2024-02-29', '09:30', '1 day 5 seconds', array[1.5, null], '{"a": [1, null]}');
	insert into every_type (i) values (null);
	@Index('venue') create table Symbols (
		sym text primary key, venue text not null default 'X', "order" long default 5L, "odd name" int[] default array[1],
		unique (sym, venue), check (venue <> ''));
	insert into Symbols (sym) values ('A'), ('B');
	@Index('user', 'Left') create table keywords (id serial, "user" text, Left int, at timestamp default current_timestamp,
		wait interval default 5 sec, ratio float default 1.5f::float, primary key ("user", Left));
	define function twice(x long) return long { x * 2 };
	define aggregate spread(xs double) return double { max(xs) - min(xs) }`

// everyTypeAsText is what PostgreSQL shows for the rows of every_type.
const everyTypeAsText = "t,-7,1099511627776,1.5,0.1,it's é\\ \t\n,2024-02-29 09:30:00.123456+00,2024-02-29,09:30:00," +
	`1 day 00:00:05,{1.5,NULL},{"a": [1, null]} ,,,,,,,,,,,`

func connectTo(t *testing.T, url string) *client {
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { conn.Close(t.Context()) })
	return &client{Conn: conn, t: t, ctx: t.Context()}
}

func (c *client) texts(query string, args ...any) []string {
	c.t.Helper()
	rows, err := c.Query(c.ctx, query, args...)
	must(c.t, err)
	list, err := pgx.CollectRows(rows, pgx.RowTo[string])
	must(c.t, err)
	return list
}

func TestWithPostgres(t *testing.T) {
	peer := postgres.Start(t)
	server := serve(t, pgwire.Config{})
	server.connect().exec(exported)
	run := func(t *testing.T, program string, args ...string) {
		t.Helper()
		if out, err := exec.CommandContext(t.Context(), peer.Program(program), args...).CombinedOutput(); err != nil || len(out) > 0 {
			t.Fatalf("%s: %v\n%s", program, err, out)
		}
	}
	emptyPeer := func(t *testing.T) *client {
		c := connectTo(t, peer.URL())
		c.exec("drop schema public cascade; create schema public")
		return c
	}
	wantRestored := func(c *client) {
		c.wantRows("select * from every_type", everyTypeAsText)
		c.exec(`insert into "Symbols" (sym) values ('C')`)
		c.wantRows(`select * from "Symbols"`, "A,X,5,{1} B,X,5,{1} C,X,5,{1}")
		c.fails("23505", `insert into "Symbols" (sym) values ('A')`)
		c.fails("23502", `insert into "Symbols" (sym, venue) values ('D', null)`)
		c.fails("23514", `insert into "Symbols" (sym, venue) values ('D', '')`)
		c.wantRows(`select indexname from pg_indexes where tablename = 'Symbols' order by 1`, "Symbols_pkey Symbols_sym_venue_key Symbols_venue_idx")
	}

	t.Run("the catalog has PostgreSQL's columns and types", func(t *testing.T) {
		const (
			columns = `select c.relname || '.' || a.attnum || '.' || a.attname from pg_class c join pg_attribute a on a.attrelid = c.oid
				where c.relnamespace = 11 and a.attnum > 0 and c.relname = any(string_to_array($1, ' ')) order by 1`
			types = `select concat_ws(' ', oid, typname, typtype, typcategory = 'A', typinput, typoutput, typreceive, typsend, typreceive = 0)
				from pg_type where typname = any(string_to_array($1, ' ')) order by 1`
		)
		ours, theirs := server.connect(), connectTo(t, peer.URL())
		for query, names := range map[string]string{
			columns: "select relname from pg_class where relnamespace = 11", types: "select typname from pg_type",
		} {
			list := strings.Join(ours.texts(names), " ")
			got, want := ours.texts(query, list), theirs.texts(query, list)
			wantEqual(t, len(got) > 40, true)
			for i := range min(len(got), len(want)) {
				wantEqual(t, got[i], want[i])
			}
			wantEqual(t, len(got), len(want))
		}
	})
	for name, options := range map[string][]string{"copy": {"--format=plain"}, "inserts": {"--column-inserts"}} {
		t.Run("pg_dump with "+name, func(t *testing.T) {
			c, file := emptyPeer(t), filepath.Join(t.TempDir(), "dump")
			run(t, "pg_dump", append(options, "--no-owner", "--file", file, server.address())...)
			run(t, "psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-o", file+".out", "-f", file, peer.URL())
			wantRestored(c)
		})
	}
	t.Run("pg_restore", func(t *testing.T) {
		c, file := emptyPeer(t), filepath.Join(t.TempDir(), "dump")
		run(t, "pg_dump", "--format=custom", "--table=every_type", "--table=symbols", "--file", file, server.address())
		run(t, "pg_restore", "--no-owner", "--dbname", peer.URL(), file)
		wantRestored(c)
	})
	t.Run("postgres_fdw", func(t *testing.T) {
		c := emptyPeer(t)
		c.exec(fmt.Sprintf(`create extension postgres_fdw;
			create server freshet foreign data wrapper postgres_fdw options (host '127.0.0.1', port '%d', fetch_size '1');
			create user mapping for current_user server freshet;
			import foreign schema public from server freshet into public`, server.port))
		c.wantRows("select * from every_type", everyTypeAsText)
		c.wantRows(`select count(*), max(i) from "Recent"`, "2,-7")
		c.wantRows(`select a.sym, b.sym from "Symbols" a join "Symbols" b using (venue) where a.sym = any('{A}') order by 2 desc limit 5`, "A,B A,A")
		c.exec(`insert into "Symbols" (sym, venue) values ('C', 'Y')`)
		c.exec(`update "Symbols" set "order" = "order" + 1 where sym = 'A'`)
		c.exec(`delete from "Symbols" where sym = 'B'`)
		server.connect().wantRows(`select sym, venue, "order" from Symbols order by sym`, "A,X,6 C,Y,")

		// A subquery that runs for each row reads its cursor again from the start.
		c.wantRows(`select n, (select count(*) from "Symbols" where random() < n) from generate_series(1, 2) n`, "1,2 2,2")
		c.exec("analyze every_type")
	})
}
