//go:build unix

package pgwire_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/freshet-sql/freshet/internal/testkit/postgres"
	"github.com/freshet-sql/freshet/pgwire"
	"github.com/freshet-sql/freshet/sql"
)

func randomNumeric(random *rand.Rand, whole, places int) string {
	digits := func(count int) (text string) {
		for range count {
			text += string("0012345567899"[random.IntN(13)])
		}
		return text
	}
	return []string{"", "-"}[random.IntN(2)] + "0" + digits(random.IntN(whole+1)) + "." + digits(random.IntN(places+3)) + "0"
}

func TestDecimalsAgreeWithPostgreSQL(t *testing.T) {
	theirs, ours := connectTo(t, postgres.Start(t).URL()), serve(t, pgwire.Config{}).connect()
	random := rand.New(rand.NewPCG(2, 1))
	var rows []string
	for id := range 300 {
		rows = append(rows, fmt.Sprintf("(%d, %s, %s, %s, %d, '\\x%06x')",
			id, randomNumeric(random, 13, 4), randomNumeric(random, 4, 2), randomNumeric(random, 17, 12), random.IntN(2001)-1000, random.IntN(1<<24)))
	}
	const columns = "(id int, a numeric(18,4), b numeric(7,2), c numeric(30,12), n bigint, raw bytea)"
	for _, c := range []*client{theirs, ours} {
		c.exec("create table t " + columns)
		c.exec("insert into t values " + strings.Join(rows, ","))
	}
	compare := func(query string) {
		t.Helper()
		want := theirs.texts(query)
		got := ours.texts(query)
		wantEqual(t, len(got), len(want))
		for row := range want {
			if got[row] != want[row] {
				t.Fatalf("%s: row %d is %s, and in PostgreSQL %s", query, row, got[row], want[row])
			}
		}
	}
	for e := range strings.SplitSeq("a; c; a + b; c - a; a * b; c * b; a * n; b * 1.10; a + 0.00005; -c; abs(a); a % 0.07; c % 3; div(c, 0.3); "+
		"round(a); round(c, 5); round(a, -2); round(b, 4); trunc(c, 3); floor(a); ceil(c); sign(b); a::bigint; c::numeric(22,3); "+
		"round(b / 7, 8); round(n / 1.25::numeric(3,2), 4); (b::float8 / 3)::numeric(9,3); a > c; b = round(b); to_char(b, 'FM99990.0'); "+
		"sum(a) over (order by id); sum(a * n) over (order by id rows 2 preceding); sum(c * n) over (order by id rows 3 preceding); round(avg(b) over (order by id), 6); max(c) over (order by id); "+
		"rank() over (order by c); raw || '\\x00'; substring(raw from 0 for 3); encode(raw, 'escape'); md5(raw); sha256(raw)", ";") {
		compare("select (" + e + ")::text from t order by id")
	}

	// Each of the formats of copy is the same, byte for byte, and reads back.
	for _, format := range []string{"text", "csv", "binary"} {
		var want, got, again bytes.Buffer
		_, err := theirs.PgConn().CopyTo(t.Context(), &want, "copy t to stdout (format "+format+")")
		must(t, err)
		_, err = ours.PgConn().CopyTo(t.Context(), &got, "copy t to stdout (format "+format+")")
		must(t, err)
		ours.exec("create table in_" + format + columns)
		_, err = ours.PgConn().CopyFrom(t.Context(), bytes.NewReader(want.Bytes()), "copy in_"+format+" from stdin (format "+format+")")
		must(t, err)
		_, err = ours.PgConn().CopyTo(t.Context(), &again, "copy in_"+format+" to stdout (format "+format+")")
		must(t, err)
		if !bytes.Equal(got.Bytes(), want.Bytes()) || !bytes.Equal(again.Bytes(), want.Bytes()) {
			t.Errorf("copy in the format %s differs", format)
		}
	}
	compare("select format_type(atttypid, atttypmod) from pg_attribute where attrelid = 't'::regclass and attnum > 0 order by attnum")
}

func TestRefinedTypesAsParameters(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	c.exec("create table t (x decimal(38,18), ts timestamp(9), raw bytea)")
	const digits = "12345678901234567890.123456789012345678"
	var exact pgtype.Numeric
	must(t, exact.Scan(digits))
	at := time.Date(2024, 5, 6, 9, 30, 0, 123456000, time.UTC)
	c.exec("insert into t values ($1, $2, $3)", exact, at, []byte{0, 255})
	c.exec("insert into t values ($1, $2, $3)", "0.1", "2024-05-06 09:30:00.000000001", nil)

	var doubled pgtype.Numeric
	var ts time.Time
	var raw []byte
	must(t, c.QueryRow(t.Context(), "select x * $1, ts, raw from t where x = $2", 2, exact).Scan(&doubled, &ts, &raw))
	text, err := doubled.Value()
	must(t, err)
	wantEqual(t, fmt.Sprintf("%s%v %v", text, ts.Equal(at), raw), "24691357802469135780.246913578024691356true [0 255]")
	wantEqual(t, fmt.Sprint(c.texts("select ts::text from t where x < $1", "0.1000000000000000001")), "[2024-05-06 09:30:00.000000001+00]")
	c.fails(sql.NumericValueOutOfRange, "insert into t (x) values ($1)", "1e20")

	// As psycopg and JDBC do, this client says that its parameter is a numeric.
	result := c.PgConn().ExecParams(t.Context(), "select x + $1, $1 from t where x < 1", [][]byte{[]byte("0.2")}, []uint32{pgtype.NumericOID}, nil, nil).Read()
	must(t, result.Err)
	wantEqual(t, fmt.Sprintf("%s %d", result.Rows[0], result.FieldDescriptions[0].DataTypeOID), "[0.300000000000000000 0.2] 1700")

	_, err = c.CopyFrom(t.Context(), pgx.Identifier{"t"}, []string{"x", "ts"}, pgx.CopyFromRows([][]any{{exact, at}}))
	must(t, err)
	wantEqual(t, fmt.Sprint(c.texts("select count(*)::text from t where x = "+digits+" and ts = '2024-05-06 09:30:00.123456'")), "[2]")
}
