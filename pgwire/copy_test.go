package pgwire_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/jackc/pgx/v5"

	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/pgwire"
	"github.com/freshet-sql/freshet/sql"
)

func (c *client) copyIn(statement, data string) error {
	_, err := c.PgConn().CopyFrom(c.ctx, strings.NewReader(data), statement)
	return err
}

func TestCopyNumbersASerialColumn(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	c.exec("create table T (id int generated always as identity, name text)")
	for _, load := range [][2]string{{"copy T (name) from stdin", "a\nb\n"}, {"copy T from stdin", "9\tc\n"}} {
		_, err := c.PgConn().CopyFrom(c.ctx, strings.NewReader(load[1]), load[0])
		must(t, err)
	}
	c.wantRows("select * from T", "1,a 2,b 9,c")
}

func TestCopyKeepsEveryTypeInEveryFormat(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	c.exec(allTypes)
	names := strings.Fields("b i l f d s ts day t o ls ss")
	n, err := c.CopyFrom(c.ctx, pgx.Identifier{"A"}, names, pgx.CopyFromRows([][]any{sampleRow(), make([]any, len(names))}))
	must(t, err)
	wantEqual(t, n, 2)
	for _, options := range []string{"", "csv", "with csv header", "binary",
		"(format csv, delimiter ';', null 'NA', force_quote *)", "(header true)"} {
		var data bytes.Buffer
		tag, err := c.PgConn().CopyTo(c.ctx, &data, "copy A to stdout "+options)
		must(t, err)
		wantEqual(t, tag.String(), "COPY 2")
		c.exec("drop stream A;" + allTypes)
		_, err = c.PgConn().CopyFrom(c.ctx, iotest.OneByteReader(&data),
			"copy A from stdin "+strings.Replace(options, ", force_quote *", "", 1))
		must(t, err)
		c.wantSampleAndNulls("select * from A")
	}
}

func TestCopyIsAllOrNothing(t *testing.T) {
	c := serve(t, pgwire.Config{Session: session.Options{MaxQueryBytes: 8 << 20}}).connect()
	c.exec("define stream S (x int, y string); create table T (x int primary key, y text default 'none')")
	many := strings.Repeat("1\ta\n", 100_000)
	wantContains(t, wantCode(t, c.copyIn("copy S from stdin", many+"oops\ta\n"+many), sql.InvalidTextRepresentation).Message, "line 100001")
	wantCode(t, c.copyIn("copy S from stdin", "1\ta\tb\n"), sql.BadCopyFileFormat)
	wantCode(t, c.copyIn("copy S from stdin binary", many), sql.BadCopyFileFormat)
	wantCode(t, c.copyIn("copy S from stdin", strings.Repeat(many, 20)), sql.OutOfMemory)
	wantCode(t, c.copyIn("copy T from stdin", many), sql.UniqueViolation)
	long := strings.Repeat("x", format.MaxRecordBytes+1)
	wantCode(t, c.copyIn("copy S from stdin", "1\t"+long+"\n"), sql.BadCopyFileFormat)
	_, err := c.CopyFrom(c.ctx, pgx.Identifier{"S"}, []string{"y"}, pgx.CopyFromRows([][]any{{long}}))
	wantCode(t, err, sql.BadCopyFileFormat)
	_, err = c.PgConn().CopyFrom(c.ctx,
		io.MultiReader(strings.NewReader(many), iotest.ErrReader(errors.New("gave up"))), "copy S from stdin")
	wantCode(t, err, sql.QueryCanceled)
	c.fails(sql.InsufficientPrivilege, "copy S to 'out.csv'")
	c.wantRows("select (select count(*) from S), (select count(*) from T)", "0,0")

	must(t, c.copyIn("copy T (x) from stdin", "1\n2\n\\.\n"))
	must(t, c.copyIn("copy S (y, x) from stdin csv", "a,3"))
	must(t, c.copyIn("copy S from stdin", ""))
	c.wantRows("select * from T union all select * from S", "1,none 2,none 3,a")
}

func TestLargeCopyIsOneBatch(t *testing.T) {
	const rows = 50_000
	c := serve(t, pgwire.Config{}).connect()
	c.exec("define stream S (k int); from S cross section by k select count() as n insert into Out")
	_, err := c.CopyFrom(c.ctx, pgx.Identifier{"S"}, []string{"k"}, pgx.CopyFromSlice(rows, func(i int) ([]any, error) {
		return []any{i % 7}, nil
	}))
	must(t, err)
	c.wantRows("select * from Out", "7")
}

func BenchmarkCopyIn(b *testing.B) {
	const rows = 200_000
	c := serve(b, pgwire.Config{}).connect()
	c.exec("define stream T (ts timestamp, sym string, price double, size long)")
	data := strings.Repeat("2024-03-04 09:30:00.123,ACME,101.25,300\n", rows)
	for b.Loop() {
		must(b, c.copyIn("copy T from stdin csv", data))
	}
	b.ReportMetric(float64(b.N*rows)/b.Elapsed().Seconds(), "rows/s")
}
