package api

import (
	"context"
	"net/http"

	"github.com/freshet-sql/freshet/internal/runtime/session"
	"github.com/freshet-sql/freshet/internal/server/api/blocks"
	"github.com/freshet-sql/freshet/sql"
)

// parseResponse has a diagram, or why the text has none.
type parseResponse struct {
	Diagram *blocks.Diagram `json:"diagram,omitempty"`
	Problem *problem        `json:"problem,omitempty"`
}

func serveParseBlocks(r *request) error {
	body, err := readJSON[textRequest](r)
	if err != nil {
		return err
	}
	source := &sql.Source{Text: body.SQL}
	var response parseResponse
	response.Diagram, err = blocks.Parse(source)
	if err != nil {
		response.Problem = problemOf(err, source)
	}
	writeJSON(r.w, http.StatusOK, response)
	return nil
}

type printResponse struct {
	SQL     string     `json:"sql"`
	Unnamed string     `json:"unnamed"`
	Preview string     `json:"preview"`
	Input   *problem   `json:"input,omitempty"`
	Blocks  []*problem `json:"blocks"`
	Output  *problem   `json:"output,omitempty"`
}

func servePrintBlocks(r *request) error {
	diagram, err := readJSON[blocks.Diagram](r)
	if err != nil {
		return err
	}
	rehearsal := session.NewRehearsal(r.server.service, r.options)
	defer rehearsal.Close()
	review, err := diagram.Review(func(statement sql.Statement) error {
		if err := context.Cause(r.ctx); err != nil {
			return err
		}
		return rehearsal.Try(statement)
	})
	if err != nil {
		return err
	}
	describe := func(err error) *problem {
		if err == nil {
			return nil
		}
		return problemOf(err, nil)
	}
	response := printResponse{
		SQL: review.Text, Unnamed: review.Unnamed, Preview: review.Preview,
		Input: describe(review.Input), Blocks: []*problem{}, Output: describe(review.Output),
	}
	for _, err := range review.Blocks {
		response.Blocks = append(response.Blocks, describe(err))
	}
	writeJSON(r.w, http.StatusOK, response)
	return nil
}
