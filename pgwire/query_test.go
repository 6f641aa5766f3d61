package pgwire_test

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgproto3/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/freshet-sql/freshet/pgwire"
	"github.com/freshet-sql/freshet/sql"
)

const allTypes = `define stream A (b bool, i int, l long, f float, d double, s string, ts timestamp,
	day date, t time, o object, ls long[], ss string[])`

func sampleRow() []any {
	return []any{true, int32(-7), int64(9007199254740993), float32(1.5), 0.1, "it's\t\"naïve\"\n",
		time.Date(2024, 3, 4, 9, 30, 0, 1000, time.UTC).Local(), time.Date(1999, 12, 31, 0, 0, 0, 0, time.UTC),
		pgtype.Time{Microseconds: 1_500_000, Valid: true}, map[string]any{"a": []any{1.0}},
		[]any{int64(1), nil}, []any{"", "a,b"}}
}

func (c *client) wantSampleAndNulls(query string, args ...any) {
	c.t.Helper()
	rows, _ := c.Query(c.ctx, query, args...)
	got, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) ([]any, error) { return row.Values() })
	must(c.t, err)
	for _, row := range got {
		if ts, ok := row[6].(time.Time); ok {
			row[6] = ts.Local()
		}
	}
	if want := [][]any{sampleRow(), make([]any, len(sampleRow()))}; !reflect.DeepEqual(got, want) {
		c.t.Fatalf("got %#v\nwant %#v", got, want)
	}
}

func TestEveryTypeInBothFormats(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	c.exec(allTypes)
	const insert = "insert into A values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)"
	wantEqual(t, c.exec(insert, sampleRow()...), "INSERT 0 1")
	c.exec(insert, make([]any, len(sampleRow()))...)
	c.wantSampleAndNulls("select * from A")
	c.wantSampleAndNulls("select * from A", pgx.QueryResultFormats{pgx.TextFormatCode})
	c.wantSampleAndNulls("select * from A", pgx.QueryResultFormats{pgx.BinaryFormatCode})
}

func TestAWholeNumericParameterKeepsAllItsDigits(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	c.exec("create table T (id bigint)")
	id := pgtype.Numeric{Int: big.NewInt(1234567890123456789), Valid: true}
	for _, format := range []int16{pgtype.TextFormatCode, pgtype.BinaryFormatCode} {
		run := func(query string, oid uint32, param any) string {
			data, err := c.TypeMap().Encode(oid, format, param, nil)
			must(t, err)
			result := c.PgConn().ExecParams(c.ctx, query, [][]byte{data}, []uint32{oid}, []int16{format}, nil).Read()
			must(t, result.Err)
			return fmt.Sprintf("%s", result.Rows)
		}
		c.exec("truncate T; insert into T values (1234567890123456790)")
		run("insert into T values ($1)", pgtype.NumericOID, id)
		wantEqual(t, run("select id from T where id = $1", pgtype.NumericOID, id), "[[1234567890123456789]]")
		wantEqual(t, run("select id from T where id = any($1)", pgtype.NumericArrayOID, []pgtype.Numeric{id, {}}), "[[1234567890123456789]]")
		wantEqual(t, run("select $1", pgtype.NumericOID, id), "[[1.2345678901234568e+18]]") // its column was described as a double
	}
}

func TestParameterTypesAreInferred(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	c.exec(allTypes)
	for query, want := range map[string][]uint32{
		"select $1": {pgtype.TextOID},
		"select * from A where ts > $1 and d < $2 limit $3": {pgtype.TimestamptzOID, pgtype.Float8OID, pgtype.Int8OID},
		"select * from A where l = any($1)":                 {pgtype.Int8ArrayOID},
		"declare c cursor for subscribe A where i = $1":     {pgtype.Int4OID},
		"from A[s == $1] select count() as n":               {pgtype.TextOID},
	} {
		description, err := c.Prepare(c.ctx, "", query)
		must(t, err)
		wantEqual(t, query+fmt.Sprint(description.ParamOIDs), query+fmt.Sprint(want))
	}
}

func TestErrorHasCodePositionAndHint(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	c.exec("define stream T (price double)")
	e := c.fails(sql.UndefinedColumn, "select 'é', prise from T")
	wantEqual(t, e.Position, 13)
	wantContains(t, e.Hint, "price")
	c.fails(sql.DivisionByZero, "insert into T values (1); select 1 / 0; insert into T values (2)")
	c.wantRows("select * from T", "1")
	must(t, c.Ping(c.ctx))
}

func TestPortalIsSuspendedAndLastsForTheTransaction(t *testing.T) {
	c := serve(t, pgwire.Config{}).logIn()
	open := []pgproto3.FrontendMessage{
		&pgproto3.Parse{Query: "select generate_series(1, 3)"}, &pgproto3.Bind{DestinationPortal: "p"},
		&pgproto3.Execute{Portal: "p", MaxRows: 2}, &pgproto3.Sync{},
	}
	wantEqual(t, c.exchange(open...), "ParseComplete BindComplete 1 2 PortalSuspended")
	wantEqual(t, c.exchange(open[2:]...), "ERROR:34000")
	c.exchange(&pgproto3.Query{String: "begin"})
	c.exchange(open...)
	wantEqual(t, c.exchange(open[2:]...), "3 CommandComplete")
}

func TestAfterAnErrorMessagesAreSkippedUntilSync(t *testing.T) {
	c := serve(t, pgwire.Config{}).logIn()
	wantEqual(t, c.exchange(&pgproto3.Parse{Query: "select nope"}, &pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Sync{}), "ERROR:42703")
	wantEqual(t, c.exchange(&pgproto3.Parse{Query: "-- nothing"}, &pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Sync{}),
		"ParseComplete BindComplete EmptyQueryResponse")
}

func TestPreparedStatementNoticesAChangedStream(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	c.exec("define stream S (x int)")
	c.exec("select * from S limit $1", 1)
	c.exec("drop stream S; define stream S (x string)")
	c.fails(sql.FeatureNotSupported, "select * from S limit $1", 1)
	c.exec("select * from S limit $1", 1)
}

func TestCancelAndTimeout(t *testing.T) {
	const endless = "select count(*) from generate_series(1, 1000000) a, generate_series(1, 1000000) b where a + b < 0"
	c := serve(t, pgwire.Config{}).connect("options='-c statement_timeout=20'")
	wantContains(t, c.fails(sql.QueryCanceled, endless).Message, "timeout")
	c.fails(sql.QueryCanceled, "select pg_sleep(1000)")
	c.exec("set statement_timeout = 0")

	pending := c.PgConn().Exec(c.ctx, "select generate_series(1, 1000000000000)")
	pending.NextResult() // the statement has started
	must(t, c.PgConn().CancelRequest(c.ctx))
	wantContains(t, wantCode(t, pending.Close(), sql.QueryCanceled).Message, "user request")
	c.wantRows("select 1", "1")
}

func TestTimeZoneShowsInTimestamps(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	c.wantRows("set time zone 'Asia/Kolkata'; select timestamptz '2024-01-01 00:00:00.5+00'", "2024-01-01 05:30:00.5+05:30")
	wantEqual(t, c.PgConn().ParameterStatus("TimeZone"), "Asia/Kolkata")
}

func TestStatementCutAtSemicolons(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	c.exec("define stream S (k string, x int)")
	pieces := []string{"partition with (k of S) begin from S select k, sum(x) as total insert into #T", "from #T insert into Out", "end"}
	for _, piece := range pieces {
		must(t, c.PgConn().ExecParams(c.ctx, piece, nil, nil, nil, nil).Read().Err)
	}
	c.wantRows("insert into S values ('a', 1), ('b', 2), ('a', 3); select * from Out", "a,1 b,2 a,4")

	c.exec(pieces[0])
	wantContains(t, strings.Join(c.notices, "\n"), "rollback discards it")
	c.exec("rollback")
	c.wantRows("select 1", "1")

	c.exec(pieces[0])
	c.fails(sql.ProgramLimitExceeded, strings.Repeat("from S insert into Out;", 20_000))
}

// The left side has 300 times with 1000 symbols, the right one 200 times with 500.
func TestEquiJoinWithTwoWriters(t *testing.T) {
	server := serve(t, pgwire.Config{})
	c := server.connect()
	c.exec(`define stream L (ts long, sym string, price double);
		define stream R (ts long, sym string, val double);
		from L equi join R on L.sym == R.sym time ts with (garbage_size = 5000)
		select L.ts, L.sym, price, val insert into Out`)
	sides := []struct {
		stream         string
		times, symbols int
		err            error
	}{{stream: "L", times: 300, symbols: 1000}, {stream: "R", times: 200, symbols: 500}}
	var writers sync.WaitGroup
	for i := range sides {
		side, writer := &sides[i], server.connect()
		writers.Go(func() {
			var batch pgx.Batch
			for ts := range side.times {
				batch.Queue("insert into "+side.stream+" select $1::bigint, 'A' || n, $1::bigint * 1000 + n from generate_series(1, $2::int) n", ts, side.symbols)
			}
			side.err = writer.SendBatch(writer.ctx, &batch).Close()
		})
	}
	writers.Wait()
	must(t, errors.Join(sides[0].err, sides[1].err))
	c.wantRows("select count(*), count(*) filter (where price = val) from Out", "100000,100000")
}

func BenchmarkInsertOneRow(b *testing.B) {
	c := serve(b, pgwire.Config{}).connect()
	c.exec("define stream T (ts long, sym string, price double)")
	b.ReportAllocs()
	for b.Loop() {
		c.exec("insert into T values ($1, $2, $3)", 1, "ACME", 1.5)
	}
}

func TestAsManyParametersAsTheProtocolCounts(t *testing.T) {
	c := serve(t, pgwire.Config{}).connect()
	values := slices.Repeat([][]byte{[]byte("7")}, sql.MaxParams)
	result := c.PgConn().ExecParams(c.ctx, "select $65535::int + 1", values, nil, nil, nil).Read()
	must(t, result.Err)
	wantEqual(t, string(result.Rows[0][0]), "8")
	c.fails(sql.UndefinedParameter, "select $65536")
}
