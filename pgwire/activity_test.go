package pgwire_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/pgwire"
	"github.com/freshet-sql/freshet/sql"
)

// start runs a statement beside the test, and returns where its error will come.
func (c *client) start(text string) <-chan error {
	ended := make(chan error, 1)
	go func() {
		_, err := c.Exec(c.ctx, text)
		ended <- err
	}()
	return ended
}

// await waits until a query has a row.
func (c *client) await(query string) {
	c.t.Helper()
	for deadline := time.Now().Add(patience); c.exec(query) == "SELECT 0"; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("%s still has no row", query)
		}
	}
}

func TestActivityShowsAndEndsOtherConnections(t *testing.T) {
	server := serve(t, pgwire.Config{})
	operator, board := server.connect(), server.connect("application_name=board")
	const ofBoard = " from pg_stat_activity where application_name = 'board'"
	operator.wantRows("select pid, usename, client_addr, state, xact_start is null"+ofBoard,
		fmt.Sprint(board.PgConn().PID(), ",tester,127.0.0.1,idle,t"))
	board.exec("begin")
	operator.wantRows("select state, query, xact_start is null"+ofBoard, "idle in transaction,begin,f")

	sleeping := board.start("select pg_sleep(100)")
	operator.await("select 1" + ofBoard + " and state = 'active' and query = 'select pg_sleep(100)'")
	operator.wantRows("select pg_cancel_backend(pid)"+ofBoard, "t")
	wantCode(t, <-sleeping, sql.QueryCanceled)

	operator.wantRows("select pg_terminate_backend(pid)"+ofBoard, "t")
	operator.await("select 1 from pg_stat_database where numbackends = 1")
	operator.wantRows(fmt.Sprintf("select pg_cancel_backend(%d)", board.PgConn().PID()), "f")
}

func TestReadOnlyUsersControlOnlyTheirOwnConnections(t *testing.T) {
	users := pgwire.NewUsers()
	must(t, users.Read("users", "feed read-write a\nviewer read-only b"))
	server := serve(t, pgwire.Config{Users: users})
	feed, viewer := server.connect("user=feed password=a"), server.connect("user=viewer password=b")
	feed.exec("select 'private'")
	viewer.wantRows("select query from pg_stat_activity where usename = 'feed'", "<insufficient privilege>")
	viewer.fails(sql.InsufficientPrivilege, "select pg_terminate_backend(pid) from pg_stat_activity where usename = 'feed'")
	feed.exec("create table T (a int)")
	viewer.exec("prepare sneak as insert into T values (1)")
	viewer.fails(sql.ReadOnlySQLTransaction, "execute sneak")
}

func TestAdvisoryLocks(t *testing.T) {
	server := serve(t, pgwire.Config{})
	a, b := server.connect(), server.connect()
	a.exec("select pg_advisory_lock(7), pg_advisory_lock(7)")
	b.wantRows("select pg_try_advisory_lock(7), pg_try_advisory_lock(7, 0), pg_advisory_unlock(7)", "f,t,f")
	a.wantRows("select pg_advisory_unlock(7)", "t")
	b.exec("set statement_timeout = 20")
	b.fails(sql.QueryCanceled, "select pg_advisory_lock(7)")
	b.exec("reset statement_timeout; begin")

	waiting := b.start("select pg_advisory_xact_lock(7)")
	a.wantRows("select pg_advisory_unlock(7)", "t")
	must(t, <-waiting)
	b.exec("select pg_advisory_unlock_all()")
	a.wantRows("select pg_try_advisory_lock(7), pg_try_advisory_lock(7, 0)", "f,t")
	b.exec("commit")
	a.wantRows("select pg_try_advisory_lock(7)", "t")

	waiting = b.start("select pg_advisory_lock(7)")
	must(t, a.Close(a.ctx))
	must(t, <-waiting)
	b.fails(sql.ProgramLimitExceeded, "select pg_advisory_lock(n) from generate_series(1, 2000) n")
}
