package web

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/internal/server/connector"
)

// moment is long enough for an answer that should not come.
const moment = 100 * time.Millisecond

const (
	head    = "POST / HTTP/1.1\r\nHost: test\r\nContent-Length: 2\r\n\r\n"
	request = head + "{}"
)

func lower[T any](t *testing.T, limit *T, to T) {
	was := *limit
	*limit = to
	t.Cleanup(func() { *limit = was })
}

// testSource is an endpoint on a port of loopback, whose messages wait until the test takes them.
type testSource struct {
	*endpoint
	t       *testing.T
	address string
}

func listen(t *testing.T) *testSource {
	e := newEndpoint(t.Context(), &Gate{})
	socket, err := e.gate.Listen("127.0.0.1:0", false)
	if err != nil {
		t.Fatal(err)
	}
	server := Serve(socket, e)
	t.Cleanup(func() { Shutdown(server) })
	return &testSource{e, t, socket.Addr().String()}
}

func (s *testSource) send(text string) *net.TCPConn {
	conn, err := net.Dial("tcp", s.address)
	if err == nil {
		_, err = io.WriteString(conn, text)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { conn.Close() })
	return conn.(*net.TCPConn)
}

func (s *testSource) take() connector.Message {
	s.t.Helper()
	select {
	case m := <-s.messages:
		return m
	case <-time.After(time.Minute):
		s.t.Fatal("no request has been read")
		return connector.Message{}
	}
}

func (s *testSource) expectNone() {
	s.t.Helper()
	select {
	case m := <-s.messages:
		m.Done(connector.Receipt{})
		s.t.Error("a request past the limit has been read")
	case <-time.After(moment):
	}
}

func (s *testSource) expectAnswer(conn net.Conn, status int, says string) {
	s.t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != status || !strings.Contains(string(body), says) {
		s.t.Errorf("got %s %q, want %d %q", response.Status, body, status, says)
	}
}

func TestAConnectionPastTheLimitWaits(t *testing.T) {
	lower(t, &maxConnections, 2)
	s := listen(t)
	idle := s.send("")
	s.send("")
	waiting := s.send(request)
	s.expectNone()
	idle.Close()
	s.take().Done(connector.Receipt{Rows: 1})
	s.expectAnswer(waiting, http.StatusOK, `"accepted":1`)
}

func TestARequestPastTheLimitWaitsAndIsNotTimedMeanwhile(t *testing.T) {
	lower(t, &requestTimeout, 10*moment)
	s := listen(t)
	var held []connector.Message
	for range maxRequests {
		s.send(request)
		held = append(held, s.take())
	}
	const size = 64 << 10 // more than is read with the header
	waiting := s.send(strings.Replace(head, ": 2", fmt.Sprint(": ", size), 1) + strings.Repeat(" ", size))
	time.Sleep(requestTimeout)
	s.expectNone()
	for _, m := range held {
		m.Done(connector.Receipt{})
	}
	s.take().Done(connector.Receipt{Rows: 1})
	s.expectAnswer(waiting, http.StatusOK, `"accepted":1`)
}

func TestASlowRequestIsRefused(t *testing.T) {
	lower(t, &requestTimeout, moment)
	s := listen(t)
	s.expectAnswer(s.send(head+"{"), http.StatusRequestTimeout, "took longer")
}

func TestAClientThatClosesItsSideIsStillAnswered(t *testing.T) {
	s := listen(t)
	conn := s.send(request)
	if err := conn.CloseWrite(); err != nil {
		t.Fatal(err)
	}
	time.Sleep(moment)
	s.take().Done(connector.Receipt{Rows: 1})
	s.expectAnswer(conn, http.StatusOK, `"accepted":1`)
}
