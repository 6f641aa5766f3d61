package pgwire_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgproto3/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/freshet-sql/freshet/internal/runtime/engine"
	"github.com/freshet-sql/freshet/internal/runtime/host"
	"github.com/freshet-sql/freshet/pgwire"
	"github.com/freshet-sql/freshet/sql"
)

// patience ends a test that would otherwise hang.
const patience = 2 * time.Minute

// testServer is an empty engine with a manual clock, on a free port of loopback.
type testServer struct {
	t    testing.TB
	port int
	stop func()
}

func serve(t testing.TB, config pgwire.Config) *testServer {
	host := host.New(engine.Options{ManualClock: true})
	server, err := pgwire.Listen("127.0.0.1:0", host, config)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	var serving sync.WaitGroup
	serving.Go(func() { server.Serve(ctx) })
	stop := func() {
		cancel()
		serving.Wait()
		host.Close()
	}
	t.Cleanup(stop)
	return &testServer{t, server.Addr().Port, stop}
}

// address returns a connection string in which the given parts have the last word.
func (s *testServer) address(parts ...string) string {
	return fmt.Sprintf("host=127.0.0.1 port=%d user=tester dbname=any sslmode=disable %s", s.port, strings.Join(parts, " "))
}

type client struct {
	*pgx.Conn
	t       testing.TB
	ctx     context.Context
	notices []string
}

func (s *testServer) tryConnect(parts ...string) (*client, error) {
	config, err := pgx.ParseConfig(s.address(parts...))
	if err != nil {
		s.t.Fatal(err)
	}
	c := &client{t: s.t, ctx: s.t.Context()}
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { c.notices = append(c.notices, n.Message+" "+n.Hint) }
	c.Conn, err = pgx.ConnectConfig(c.ctx, config)
	if err == nil {
		s.t.Cleanup(func() { c.Close(context.Background()) })
	}
	return c, err
}

func (s *testServer) connect(parts ...string) *client {
	s.t.Helper()
	c, err := s.tryConnect(parts...)
	if err != nil {
		s.t.Fatal(err)
	}
	return c
}

// exec runs statements that must succeed, and returns the last one's tag.
func (c *client) exec(text string, args ...any) string {
	c.t.Helper()
	tag, err := c.Exec(c.ctx, text, args...)
	if err != nil {
		c.t.Fatalf("%s: %v", text, err)
	}
	return tag.String()
}

// fails runs statements that must fail with a code.
func (c *client) fails(code sql.Code, text string, args ...any) pgconn.PgError {
	c.t.Helper()
	_, err := c.Exec(c.ctx, text, args...)
	return wantCode(c.t, err, code)
}

// wantRows compares a result, written as cells between commas and rows between spaces.
func (c *client) wantRows(query, want string) {
	c.t.Helper()
	results, err := c.PgConn().Exec(c.ctx, query).ReadAll()
	if err != nil {
		c.t.Fatalf("%s: %v", query, err)
	}
	var rows []string
	for _, row := range results[len(results)-1].Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, string(cell))
		}
		rows = append(rows, strings.Join(cells, ","))
	}
	wantEqual(c.t, strings.Join(rows, " "), want)
}

func wantEqual[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func wantCode(t testing.TB, err error, code sql.Code) pgconn.PgError {
	t.Helper()
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || e.Code != string(code) {
		t.Fatalf("got error %v, want SQLSTATE %s", err, code)
	}
	return *e
}

func wantContains(t testing.TB, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%q is not in:\n%s", part, text)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rawClient sends single messages.
type rawClient struct {
	net.Conn
	t        testing.TB
	frontend *pgproto3.Frontend
}

func (s *testServer) dial() *rawClient {
	socket, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", s.port))
	must(s.t, err)
	s.t.Cleanup(func() { socket.Close() })
	must(s.t, socket.SetDeadline(time.Now().Add(patience)))
	return &rawClient{socket, s.t, pgproto3.NewFrontend(pgproto3.NewChunkReader(socket), socket)}
}

func (s *testServer) logIn() *rawClient {
	c := s.dial()
	c.exchange(&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersionNumber, Parameters: map[string]string{"user": "tester"}})
	return c
}

func (c *rawClient) send(messages ...pgproto3.FrontendMessage) {
	for _, m := range messages {
		must(c.t, c.frontend.Send(m))
	}
}

// next describes the next message in a word, or returns "closed".
func (c *rawClient) next() string {
	message, err := c.frontend.Receive()
	switch m := message.(type) {
	case *pgproto3.DataRow:
		return string(m.Values[0])
	case *pgproto3.CopyData:
		return strings.TrimSpace(string(m.Data))
	case *pgproto3.ErrorResponse:
		return m.Severity + ":" + m.Code
	}
	if err != nil {
		return "closed"
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", message), "*pgproto3.")
}

// exchange sends messages, and describes the answers up to ReadyForQuery.
func (c *rawClient) exchange(messages ...pgproto3.FrontendMessage) string {
	c.send(messages...)
	var words []string
	for {
		word := c.next()
		if word == "ReadyForQuery" {
			return strings.Join(words, " ")
		}
		words = append(words, word)
		if word == "closed" {
			return strings.Join(words, " ")
		}
	}
}
