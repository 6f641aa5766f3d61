package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/format"
	"github.com/freshet-sql/freshet/internal/data/format/codec"
	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/sql"
)

// maxListedRejects is how many of a file's unreadable rows are described. All are counted.
const maxListedRejects = 20

// upload is the body of a request that holds a file, which may take as long as it keeps coming.
type upload struct{ r *request }

func (u upload) Read(p []byte) (int, error) {
	if err := context.Cause(u.r.ctx); err != nil {
		return 0, err
	}
	connection := http.NewResponseController(u.r.w)
	if err := connection.SetReadDeadline(time.Now().Add(stallTimeout)); err != nil {
		return 0, err
	}
	return u.r.Body.Read(p)
}

// fileOptions reads the parameters option=NAME=VALUE, which are those of --in-option.
func fileOptions(r *request) (options format.Options, err error) {
	for _, option := range r.URL.Query()["option"] {
		name, value, _ := strings.Cut(option, "=")
		if err := options.Set(name, value); err != nil {
			return options, errorf(sql.InvalidParameterValue, "%v", err)
		}
	}
	return options, nil
}

func unreadableFile(err error) error {
	return errorf(sql.BadCopyFileFormat, "cannot read the file: %v", err)
}

type inferResponse struct {
	Columns []field  `json:"columns"`
	Notes   []string `json:"notes,omitempty"`
}

// serveInfer says which columns a file has.
func serveInfer(r *request) error {
	if r.options.ReadOnly { // Parquet is copied to a temporary file, and only a writer may fill the disk
		return errorf(sql.ReadOnlySQLTransaction, "permission denied: user %q is read-only", r.options.User)
	}
	options, err := fileOptions(r)
	if err != nil {
		return err
	}
	schema, notes, err := codec.Infer(upload{r}, options)
	// A browser takes an answer before the end of its upload for a failure.
	_, _ = io.Copy(io.Discard, upload{r})
	if err != nil {
		return unreadableFile(err)
	}
	writeJSON(r.w, http.StatusOK, inferResponse{Columns: fieldsOf(schema), Notes: notes})
	return nil
}

type loadResponse struct {
	Loaded     bool     `json:"loaded"`
	Rows       int      `json:"rows"` // that could be read
	Unreadable int      `json:"unreadable"`
	Rejects    []reject `json:"rejects,omitempty"`
	Warnings   []string `json:"warnings,omitempty"`
}

type reject struct {
	Line   int64  `json:"line"`
	Detail string `json:"detail"`
	Text   string `json:"text"`
}

// serveLoad copies a file into a stream or table. If a row is unreadable it loads none, unless told to skip those.
func serveLoad(r *request) error {
	parameters := r.URL.Query()
	options, err := fileOptions(r)
	if err != nil {
		return err
	}
	statements, err := sql.Parse(&sql.Source{Text: "copy " + sql.Backquote(parameters.Get("into")) + " from stdin"})
	if err != nil {
		return errorf(sql.InvalidParameterValue, "the parameter into must name a stream or table")
	}
	s := r.newSession()
	defer s.Close()
	ctx, done := s.Interruptible(r.ctx)
	defer done()
	result, err := s.Exec(ctx, statements[0])
	if err != nil {
		return err
	}
	defer result.Close()
	schema, err := schemaInFile(result.Schema, parameters["column"])
	if err != nil {
		return err
	}
	response, err := readFile(ctx, upload{r}, schema, options, result.Copy)
	if err != nil {
		return err
	}
	response.Loaded = response.Unreadable == 0 || parameters.Get("unreadable") == "skip"
	if response.Loaded {
		if err := result.Copy.Commit(ctx); err != nil {
			return err
		}
	}
	writeJSON(r.w, http.StatusOK, response)
	return nil
}

// schemaInFile gives the target's columns the names that they have in the file, if those are others.
func schemaInFile(target column.Schema, names []string) (column.Schema, error) {
	if len(names) > 0 && len(names) != len(target) {
		return nil, errorf(sql.InvalidParameterValue, "the target has %d columns, and the request names %d", len(target), len(names))
	}
	schema := slices.Clone(target)
	for i, name := range names {
		schema[i].Name = name
	}
	return schema, nil
}

// readFile adds the readable rows of a file to a copy.
func readFile(ctx context.Context, file io.Reader, schema column.Schema, options format.Options, into *session.Copy) (loadResponse, error) {
	var response loadResponse
	reader, err := codec.NewReader(ctx, file, schema, options)
	if err != nil {
		return response, unreadableFile(err)
	}
	defer reader.Close()
	for {
		block, err := reader.Next(ctx)
		if errors.Is(err, io.EOF) {
			return response, nil
		}
		if err != nil {
			return response, unreadableFile(err)
		}
		response.count(block)
		if err := into.Add(&block.Rows); err != nil {
			return response, err
		}
	}
}

func (l *loadResponse) count(block *format.Block) {
	l.Rows += block.Rows.Len()
	l.Unreadable += len(block.Rejects)
	room := maxListedRejects - len(l.Rejects)
	for _, r := range block.Rejects[:min(room, len(block.Rejects))] {
		l.Rejects = append(l.Rejects, reject{Line: r.Line, Detail: r.Detail(), Text: r.Text})
	}
	for _, warning := range block.Warnings {
		if !slices.Contains(l.Warnings, warning) {
			l.Warnings = append(l.Warnings, warning)
		}
	}
}
