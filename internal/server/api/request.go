package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"
	"unicode/utf16"

	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/sql"
)

// stallTimeout is how long a client may neither send its file nor take its rows.
const stallTimeout = time.Minute

// request is a request that has been let in.
type request struct {
	*http.Request
	w       http.ResponseWriter
	ctx     context.Context // ends when the client leaves or the server stops
	server  *Server
	options session.Options
}

// newSession returns a session of the request's user, which must be closed.
func (r *request) newSession() *session.Session { return session.New(r.server.service, r.options) }

// readJSON reads the whole body, after which the HTTP server watches for the client's leaving.
func readJSON[T any](r *request) (body T, err error) {
	limit := r.server.config.MaxMessageBytes
	text, err := io.ReadAll(http.MaxBytesReader(r.w, r.Body, int64(limit)))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return body, errorf(sql.ProgramLimitExceeded, "the request is over the limit of %d bytes", limit).
			WithHint("start the server with a higher --max-message")
	}
	if err != nil {
		return body, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&body); err != nil {
		return body, errorf(sql.ProtocolViolation, "the body is not the JSON that %s takes: %v", r.URL.Path, err)
	}
	return body, nil
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has left cannot be told
}

func errorf(code sql.Code, format string, args ...any) *sql.Error {
	return sql.Errorf(sql.Pos{}, code, format, args...)
}

// problem is an error or a notice.
type problem struct {
	Code    sql.Code `json:"code"`
	Message string   `json:"message"`
	Hint    string   `json:"hint,omitempty"`
	Place   *place   `json:"place,omitempty"`
}

// place is a range of the request's text, in the UTF-16 units by which JavaScript counts.
type place struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// problemOf describes an error, with its place if that is in source, which may be nil.
func problemOf(err error, source *sql.Source) *problem {
	e, ok := errors.AsType[*sql.Error](err)
	if !ok {
		return &problem{Code: sql.InternalError, Message: err.Error()}
	}
	p := &problem{Code: cmp.Or(e.Code, "00000"), Message: e.Message, Hint: e.Hint}
	if source != nil && e.Pos.Source == source {
		from, to := e.Range()
		p.Place = &place{From: utf16Length(source.Text[:from]), To: utf16Length(source.Text[:to])}
	}
	return p
}

func utf16Length(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

var statusOf = map[sql.Code]int{
	sql.InvalidPassword:        http.StatusUnauthorized,
	sql.InsufficientPrivilege:  http.StatusForbidden,
	sql.ReadOnlySQLTransaction: http.StatusForbidden,
	sql.ProgramLimitExceeded:   http.StatusRequestEntityTooLarge,
	sql.TooManyConnections:     http.StatusServiceUnavailable,
	sql.InternalError:          http.StatusInternalServerError,
}

// refuse answers a request with an error.
func refuse(w http.ResponseWriter, err error) {
	p := problemOf(err, nil)
	writeJSON(w, cmp.Or(statusOf[p.Code], http.StatusBadRequest), event{Error: p})
}
