package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/sql"
)

// maxProblems is how many errors of a text are reported.
const maxProblems = 100

type sqlRequest struct {
	SQL     string   `json:"sql"`
	Params  []string `json:"params"`
	MaxRows int      `json:"maxRows"` // of each result that has an end; 0 is no limit
	// Preview, unless it is 0, allows only reads. A streaming query loses its target, and
	// runs once over so many of the latest rows of each input.
	Preview int `json:"preview"`
}

// event is a line of the answer to an sqlRequest. Each statement gives Columns and Rows if it
// returns rows, and then Done or Error. A Notice may come at any point.
type event struct {
	Columns   []field         `json:"columns,omitzero"`
	Live      bool            `json:"live,omitempty"`
	Rows      json.RawMessage `json:"rows,omitempty"`
	Done      string          `json:"done,omitempty"`
	Truncated bool            `json:"truncated,omitempty"`
	Notice    *problem        `json:"notice,omitempty"`
	Error     *problem        `json:"error,omitempty"`
}

type field struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

func fieldsOf(schema column.Schema) []field {
	fields := make([]field, len(schema))
	for i, f := range schema {
		fields[i] = field{Name: f.Name, Type: f.Type.String()}
	}
	return fields
}

// appendRows appends a JSON array of rows. Values are in the text that psql shows, since
// JavaScript's numbers would round a long or a decimal.
func appendRows(dst []byte, b *column.Batch) []byte {
	var text []byte
	dst = append(dst, '[')
	for row := range b.Len() {
		if row > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, '[')
		for i := range b.Cols {
			if i > 0 {
				dst = append(dst, ',')
			}
			value := b.Cols[i].Value(row)
			if value.Null {
				dst = append(dst, "null"...)
				continue
			}
			text = value.AppendText(text[:0])
			dst = column.AppendJSONString(dst, string(text))
		}
		dst = append(dst, ']')
	}
	return append(dst, ']')
}

// script runs the statements of one request, and sends their events.
type script struct {
	sqlRequest
	w       http.ResponseWriter
	session *session.Session
	rows    []byte // scratch
}

func serveSQL(r *request) error {
	body, err := readJSON[sqlRequest](r)
	if err != nil {
		return err
	}
	if body.MaxRows < 0 || body.Preview < 0 {
		return errorf(sql.InvalidParameterValue, "maxRows and preview cannot be below zero")
	}
	source := &sql.Source{Text: body.SQL}
	s := &script{sqlRequest: body, w: r.w}
	r.options.ReadOnly = r.options.ReadOnly || body.Preview > 0
	r.options.Notify = func(notice *sql.Error) { _ = s.send(event{Notice: problemOf(notice, source)}) } // the next event fails too
	s.session = r.newSession()
	defer s.session.Close()

	r.w.Header().Set("Content-Type", "application/x-ndjson")
	if err := s.run(r.ctx, source); err != nil {
		_ = s.send(event{Error: problemOf(err, source)}) // a client that has left cannot be told
	}
	return nil
}

// run stops at the first statement that fails, and runs none if one does not parse.
func (s *script) run(ctx context.Context, source *sql.Source) error {
	statements, err := sql.Parse(source)
	if err != nil {
		return err
	}
	for _, statement := range statements {
		if query, ok := statement.(*sql.StreamQuery); ok && query.Input != nil && s.Preview > 0 {
			statement, err = previewOf(query, s.Preview)
			if err != nil {
				return err
			}
		}
		if err := s.runStatement(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// previewOf returns a query without its target, and with @recent as its one annotation.
// It is parsed from its own text, since that is what a shard is sent.
func previewOf(query *sql.StreamQuery, rows int) (sql.Statement, error) {
	preview := *query
	preview.Output = nil
	preview.Annotations = nil
	statements, err := sql.Parse(&sql.Source{Text: fmt.Sprintf("@recent(%d) %s", rows, sql.Print(&preview))})
	if err != nil {
		return nil, err
	}
	return statements[0], nil
}

func (s *script) runStatement(ctx context.Context, statement sql.Statement) error {
	params := make([]column.Value, len(s.Params))
	for i, text := range s.Params {
		params[i] = column.StringValue(text)
	}
	ctx, done := s.session.Interruptible(ctx)
	defer done()
	result, err := s.session.Exec(ctx, statement, params...)
	if e, ok := errors.AsType[*sql.Error](err); ok && e.Code == sql.ReadOnlySQLTransaction && s.Preview > 0 {
		return errorf(e.Code, "a chart or preview can only read")
	}
	if err != nil {
		return err
	}
	defer result.Close()
	switch {
	case result.Copy != nil && result.Copy.From:
		return errorf(sql.FeatureNotSupported, "copy from stdin has no input here").
			WithHint("load the file on the console's Import page, or post it to /api/load")
	case result.Live && s.Preview > 0:
		return errorf(sql.FeatureNotSupported, "a subscription has no end, so it has no preview").
			WithHint("write from and the name of the stream")
	case result.Schema == nil:
		return s.send(event{Done: result.Tag()})
	}
	if err := s.send(event{Columns: fieldsOf(result.Schema), Live: result.Live}); err != nil {
		return err
	}
	if _, streams := statement.(*sql.StreamQuery); streams && s.Preview > 0 && s.MaxRows > 0 {
		return s.sendLastRows(ctx, result)
	}
	return s.sendRows(ctx, result)
}

// sendLastRows cuts a result at its start, since the latest rows are those that a preview is for.
func (s *script) sendLastRows(ctx context.Context, result *session.Result) error {
	all := column.NewBatch(result.Schema)
	err := result.Each(ctx, func(b *column.Batch) error {
		all.AppendAll(b)
		return nil
	})
	if err != nil {
		return err
	}
	first := max(all.Len()-s.MaxRows, 0)
	var view column.Batch
	for from := first; from < all.Len(); from += column.BatchRows {
		if err := s.sendBatch(view.View(all, from, min(from+column.BatchRows, all.Len()))); err != nil {
			return err
		}
	}
	return s.send(event{Done: result.Tag(), Truncated: first > 0})
}

func (s *script) sendBatch(b *column.Batch) error {
	s.rows = appendRows(s.rows[:0], b)
	return s.send(event{Rows: s.rows})
}

func (s *script) sendRows(ctx context.Context, result *session.Result) error {
	left := session.AllRows
	if s.MaxRows > 0 && !result.Live {
		left = s.MaxRows
	}
	for left > 0 {
		b, err := result.Next(ctx, left)
		if err != nil {
			return err
		}
		if b == nil {
			return s.send(event{Done: result.Tag()})
		}
		left -= b.Len()
		if err := s.sendBatch(b); err != nil {
			return err
		}
	}
	tag := result.Tag()
	more, err := result.Next(ctx, 1)
	if err != nil {
		return err
	}
	return s.send(event{Done: tag, Truncated: more != nil})
}

// send writes an event at once. It gives up on a client that has stopped reading.
func (s *script) send(e event) error {
	connection := http.NewResponseController(s.w)
	if err := connection.SetWriteDeadline(time.Now().Add(stallTimeout)); err != nil {
		return err
	}
	if err := json.NewEncoder(s.w).Encode(e); err != nil {
		return err
	}
	if err := connection.Flush(); err != nil {
		return err
	}
	return connection.SetWriteDeadline(time.Time{})
}

type textRequest struct {
	SQL string `json:"sql"`
}

type checkResponse struct {
	Problems []*problem `json:"problems"`
}

// serveCheck lists the errors of a text, and runs nothing.
func serveCheck(r *request) error {
	body, err := readJSON[textRequest](r)
	if err != nil {
		return err
	}
	rehearsal := session.NewRehearsal(r.server.service, r.options)
	defer rehearsal.Close()

	source := &sql.Source{Text: body.SQL}
	response := checkResponse{Problems: []*problem{}}
	for parsed := range sql.Statements(source) {
		if err := rehearsal.Check(parsed); err != nil {
			response.Problems = append(response.Problems, problemOf(err, source))
		}
		if len(response.Problems) == maxProblems || r.ctx.Err() != nil {
			break
		}
	}
	writeJSON(r.w, http.StatusOK, response)
	return nil
}
