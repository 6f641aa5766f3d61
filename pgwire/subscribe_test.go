package pgwire_test

import (
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgproto3/v2"

	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/pgwire"
	"github.com/freshet-sql/freshet/sql"
)

func (s *testServer) subscribe(to string) *rawClient {
	c := s.logIn()
	c.send(&pgproto3.Query{String: "copy (subscribe " + to + ") to stdout"})
	wantEqual(s.t, c.next(), "CopyOutResponse")
	return c
}

func TestSubscribeByCopy(t *testing.T) {
	server := serve(t, pgwire.Config{})
	writer := server.connect()
	writer.exec("define stream S (x int); insert into S values (10)")
	subscriber := server.subscribe("S where x > 1")
	writer.exec("insert into S values (1), (2)")
	wantEqual(t, subscriber.next(), "2")
	writer.exec("insert into S values (3); drop stream S")
	wantEqual(t, subscriber.next(), "3")
	wantContains(t, subscriber.exchange(), "ERROR")
}

func TestSubscribeByCursor(t *testing.T) {
	server := serve(t, pgwire.Config{})
	writer, c := server.connect(), server.connect()
	writer.exec("define stream S (x int)")
	c.exec("begin; declare live cursor for subscribe S")
	writer.exec("insert into S values (1), (2), (3)")
	c.wantRows("fetch 2 from live", "1 2")
	writer.exec("insert into S values (4)")
	c.wantRows("fetch 100 from live", "3 4")
	c.fails(sql.QueryCanceled, "set statement_timeout = 10; fetch live")
	writer.exec("insert into S values (5)")
	c.wantRows("reset statement_timeout; fetch all from live", "5")
	c.fails(sql.InvalidCursorName, "commit; fetch live")
}

func TestSlowSubscriberIsDisconnected(t *testing.T) {
	server := serve(t, pgwire.Config{Session: session.Options{MaxBacklogBytes: 1 << 20}})
	writer := server.connect()
	writer.exec("@retain(rows = 1) define stream S (text string)")
	subscriber := server.subscribe("S")
	for range 500 { // more than the sockets hold
		writer.exec("insert into S values ($1)", strings.Repeat("x", 100_000))
	}
	word := subscriber.next()
	for word[0] == 'x' {
		word = subscriber.next()
	}
	wantEqual(t, word+" "+subscriber.next(), "FATAL:53200 closed")
	writer.wantRows("select count(*) from S", "1")
}

func TestSubscriberThatLeavesFreesItsConnection(t *testing.T) {
	server := serve(t, pgwire.Config{MaxConnections: 2})
	server.connect().exec("define stream S (x int)")
	subscriber := server.subscribe("S")
	_, err := server.tryConnect()
	wantCode(t, err, sql.TooManyConnections)
	subscriber.Close()
	for err != nil {
		wantCode(t, err, sql.TooManyConnections)
		time.Sleep(50 * time.Millisecond)
		_, err = server.tryConnect()
	}
}

func TestShutdownTellsEveryClient(t *testing.T) {
	server := serve(t, pgwire.Config{})
	server.connect().exec("define stream S (x int)")
	clients := []*rawClient{server.logIn(), server.subscribe("S")}
	server.stop()
	for _, c := range clients {
		wantEqual(t, c.exchange(), "FATAL:57P01 closed")
	}
}
