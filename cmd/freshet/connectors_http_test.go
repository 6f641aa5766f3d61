package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/internal/server/connector"
	"github.com/freshet-sql/freshet/internal/testkit/spawned"
)

type takenRequest struct {
	*http.Request
	body string
	at   time.Time
}

// receive starts a receiver. answer, if set, is told how many requests came before.
func receive(t *testing.T, answer func(w http.ResponseWriter, before int)) (url string, next func() takenRequest) {
	requests := make(chan takenRequest, 100)
	turn := make(chan int, 1)
	turn <- 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		before := <-turn
		defer func() { turn <- before + 1 }()
		body, _ := io.ReadAll(r.Body) // a part will not match either
		requests <- takenRequest{r, string(body), time.Now()}
		if answer != nil {
			answer(w, before)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, func() takenRequest {
		t.Helper()
		select {
		case r := <-requests:
			return r
		case <-time.After(patience):
			t.Fatal("no request has come")
			return takenRequest{}
		}
	}
}

func TestABatchIsSentAgainAsItWasAndWhenAsked(t *testing.T) {
	t.Parallel()
	url, next := receive(t, func(w http.ResponseWriter, before int) {
		if before == 0 {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	p := spawn(t, "--allow-network")
	p.rows(t, "@sink(type = 'http', publisher.url = '"+url+"', batch.size = 10) define stream S (n long); insert into S values (1), (2)")
	first := next()
	p.rows(t, "insert into S values (3)")
	second, third := next(), next()
	id := first.Header.Get(connector.RowIDHeader)
	sink := strings.TrimSuffix(id, "1..2")
	if want := fmt.Sprintf(`[{"event":{"n":1},"id":"%s1"},{"event":{"n":2},"id":"%[1]s2"}]`, sink); first.body != want {
		t.Errorf("the batch %s is %s", id, first.body)
	}
	if second.body != first.body || second.Header.Get(connector.RowIDHeader) != id || third.Header.Get(connector.RowIDHeader) != sink+"3" {
		t.Errorf("after %s came %s and %s", first.body, second.body, third.body)
	}
	if pause := second.at.Sub(first.at); pause < time.Second {
		t.Errorf("the pause was %v", pause)
	}
}

func TestABatchOfJSONLines(t *testing.T) {
	t.Parallel()
	url, next := receive(t, nil)
	spawn(t, "--allow-network").rows(t, "@sink(type = 'http', publisher.url = '"+url+"', batch.size = 10, @map(type = 'jsonl'))"+
		"define stream S (n long); insert into S values (1), (2)")
	if r := next(); r.body != "{\"n\":1}\n{\"n\":2}\n" || r.Header.Get("Content-Type") != "application/x-ndjson" {
		t.Errorf("got %q with %v", r.body, r.Header)
	}
}

func TestColumnsInAURLAndInHeaders(t *testing.T) {
	t.Parallel()
	url, next := receive(t, nil)
	p := spawn(t, "--allow-network")
	p.rows(t, `@sink(type = 'http', publisher.url = '`+url+`/s/{{s}}?q={{s}}', headers = "'Key:{{s}}','Host:alerts.example'")
		define stream S (s string); insert into S values ('..'), ('a' || chr(10) || 'B: c'), ('a/b?c&d e')`)
	const escaped = "a%2Fb%3Fc%26d%20e"
	if r := next(); r.RequestURI != "/s/"+escaped+"?q="+escaped || r.Header.Get("Key") != "a/b?c&d e" || r.Host != "alerts.example" {
		t.Errorf("got %s%s with %v", r.Host, r.RequestURI, r.Header)
	}
	p.await(t, "select count(*) from freshet.rejected", "2")
}

func TestHeadersOfARequestAsColumns(t *testing.T) {
	t.Parallel()
	url := fmt.Sprint("http://127.0.0.1:", spawned.ReservePort(t))
	p := spawn(t, "--allow-network")
	p.rows(t, "@source(type = 'http', receiver.url = '"+url+"', @map(type = 'csv', @attributes(site = 'trp:header.x-site', n = '1', s = '0')))"+
		"define stream S (site int, n long, s string)")
	p.await(t, allConnected, "connected")
	if status, text := fetch(http.MethodPost, url, "a,1\nb,2", "X-Site", "7"); status != http.StatusOK {
		t.Fatal(status, text)
	}
	if status, text := fetch(http.MethodPost, url, "c,3", "X-Site", "seven"); status != http.StatusBadRequest || !strings.Contains(text, "column site") {
		t.Error(status, text)
	}
	p.expect(t, "select * from S", "7 1 a, 7 2 b")
}
