package api

import (
	"net/http"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/sql"
)

type catalogResponse struct {
	User      string     `json:"user"`
	ReadOnly  bool       `json:"readOnly"`
	Relations []relation `json:"relations"`
	Queries   []query    `json:"queries"`
	Keywords  []string   `json:"keywords"` // as names, they need quotes
}

type relation struct {
	Name    string       `json:"name"`
	Kind    catalog.Kind `json:"kind"`
	BuiltIn bool         `json:"builtIn"`
	Columns []field      `json:"columns"`
	// These are only of a relation that is computed from others.
	Inputs []string `json:"inputs,omitempty"`
	Text   string   `json:"text,omitempty"`
}

type query struct {
	Name      string   `json:"name"`
	Partition string   `json:"partition,omitempty"`
	Inputs    []string `json:"inputs,omitempty"`
	Target    string   `json:"target,omitempty"`
	Text      string   `json:"text"`
}

func serveCatalog(r *request) error {
	definitions := r.server.service.Catalog()
	response := catalogResponse{User: r.options.User, ReadOnly: r.options.ReadOnly, Queries: []query{}, Keywords: sql.QuotedWords()}
	for _, defined := range definitions.Relations() {
		response.Relations = append(response.Relations, relationOf(defined))
	}
	for _, defined := range definitions.Queries() {
		q := query{Name: defined.Name, Inputs: defined.Inputs, Target: defined.Target, Text: defined.Text}
		if defined.Definition.Kind == catalog.Partition {
			q.Partition = defined.Definition.Name
		}
		response.Queries = append(response.Queries, q)
	}
	writeJSON(r.w, http.StatusOK, response)
	return nil
}

func relationOf(r *catalog.Relation) relation {
	described := relation{Name: r.Name, Kind: r.Kind, BuiltIn: r.IsBuiltIn(), Columns: fieldsOf(r.Schema)}
	d := r.Definition
	// The annotations of a stream or table can hold a connector's password, so psql does not get their text either.
	if r.Kind == catalog.Stream || r.Kind == catalog.Table {
		return described
	}
	described.Text = d.Text
	for _, used := range d.Uses {
		for _, input := range used.Relations {
			if !slices.Contains(d.Targets, input) && !slices.Contains(described.Inputs, input.Name) {
				described.Inputs = append(described.Inputs, input.Name)
			}
		}
	}
	return described
}
