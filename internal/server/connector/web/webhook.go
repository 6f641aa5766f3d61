package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/freshet-sql/freshet/internal/server/connector"
)

const (
	maxBatchRows = 4096
	// answerBytes is how much of an answer is read, so that its connection can be used again.
	answerBytes = 64 << 10
)

// refusals are the answers that say a body will never be taken. Any other failure is tried again.
var refusals = []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}

// headerBreak parts the items of Siddhi's "'name:value','name:value'".
var headerBreak = regexp.MustCompile(`'\s*,\s*'`)

// plainAuthorization finds among those items an Authorization without a variable.
var plainAuthorization = regexp.MustCompile(`(?i)(^|')\s*authorization\s*:[^'{]*('|$)`)

type webhook struct {
	url, method    string
	header         http.Header
	user, password string
	batchRows      int
	client         http.Client
	singly         int // rows to send one by one, to find those that made a batch be refused
}

func newSink(s *connector.Settings) connector.Sink {
	h := &webhook{
		url:       s.URL("publisher.url", "http", "https").String(),
		method:    s.Choice("method", http.MethodPost, http.MethodPut, http.MethodPatch),
		header:    readHeaders(s),
		user:      s.Text("basic.auth.username", "username"),
		password:  s.Secret("basic.auth.password", "password"),
		batchRows: s.Int("batch.size", 1, 1, maxBatchRows),
	}
	h.client.Timeout = time.Duration(s.Int("socket.idle.timeout", 30_000, 1, 3_600_000)) * time.Millisecond
	h.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse } // it would lose the body
	return h
}

func readHeaders(s *connector.Settings) http.Header {
	header, text := http.Header{}, strings.Trim(s.Text("headers"), "' ")
	if text == "" {
		return header
	}
	for _, item := range headerBreak.Split(text, -1) {
		name, value, found := strings.Cut(item, ":")
		if name = strings.TrimSpace(name); !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			s.Refuse("headers", `headers are written "'name:value','name:value'"`)
		}
		header.Add(name, strings.TrimSpace(value))
	}
	if header.Get("Authorization") != "" {
		s.Secret("headers")
	}
	if plainAuthorization.MatchString(s.Written("headers")) {
		s.Refuse("headers", "Authorization must come from the environment, since definitions are shown and stored").
			WithHint("write 'Authorization:Bearer ${VARIABLE}'")
	}
	return header
}

func (h *webhook) Open(context.Context, connector.Progress) error {
	h.client.Transport = http.DefaultTransport.(*http.Transport).Clone()
	return nil
}

func (h *webhook) Close() { h.client.CloseIdleConnections() }

func (h *webhook) Write(ctx context.Context, rows *connector.Rows) (int, error) {
	n := min(rows.Len(), h.batchRows)
	if h.singly > 0 {
		n = 1
	}
	status, err := h.send(ctx, rows, n)
	if err != nil {
		return 0, err
	}
	cause, refused := fmt.Errorf("the answer was %d %s", status, http.StatusText(status)), slices.Contains(refusals, status)
	switch {
	case refused && n > 1:
		h.singly = n
		return h.Write(ctx, rows)
	case refused:
		rows.Refuse(0, cause)
	case status/100 != 2:
		return 0, cause
	}
	h.singly = max(h.singly-1, 0)
	return n, nil
}

func (h *webhook) send(ctx context.Context, rows *connector.Rows, n int) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, h.method, h.url, bytes.NewReader(h.body(rows, n)))
	if err != nil {
		return 0, err
	}
	if request.Header = h.header.Clone(); request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", rows.ContentType())
	}
	if request.Header.Set(connector.RowIDHeader, rows.ID(0)); h.user != "" {
		request.SetBasicAuth(h.user, h.password)
	}
	response, err := h.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return 0, failure.Err // without the URL, whose path may be a secret
	} else if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, answerBytes) // only the status counts
	return response.StatusCode, nil
}

func (h *webhook) body(rows *connector.Rows, n int) []byte {
	if h.batchRows == 1 {
		return rows.Message(0)
	}
	if rows.ContentType() != "application/json" {
		return rows.AppendLines(rows.AppendHeader(nil), 0, n)
	}
	body := []byte{'['}
	for row := range n {
		body = append(append(body, rows.Message(row)...), ',')
	}
	body[len(body)-1] = ']'
	return body
}
