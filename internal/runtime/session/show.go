package session

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/sql"
)

var showCommand = named("show")

// listings has what show can list beside settings.
var listings = map[string]func(*catalog.Catalog) *Result{
	"streams":      listRelations(catalog.Stream, catalog.Trigger),
	"tables":       listRelations(catalog.Table, catalog.Section, catalog.Window, catalog.Aggregation),
	"views":        listRelations(catalog.View, catalog.MaterializedView),
	"windows":      listRelations(catalog.Window),
	"triggers":     listRelations(catalog.Trigger),
	"aggregations": listRelations(catalog.Aggregation),
	"queries":      listQueries,
	"functions":    listFunctions,
}

func listRelations(kinds ...catalog.Kind) func(*catalog.Catalog) *Result {
	return func(c *catalog.Catalog) *Result {
		var rows [][]string
		for _, r := range c.Relations() {
			if slices.Contains(kinds, r.Kind) && !r.IsBuiltIn() {
				rows = append(rows, []string{r.Name, string(r.Kind), r.Schema.String()})
			}
		}
		return textResult(showCommand, []string{"name", "kind", "columns"}, rows)
	}
}

func listQueries(c *catalog.Catalog) *Result {
	var rows [][]string
	for _, q := range c.Queries() {
		rows = append(rows, []string{q.Name, strings.Join(q.Inputs, ", "), q.Target, strings.Join(strings.Fields(q.Text), " ")})
	}
	return textResult(showCommand, []string{"name", "inputs", "target", "text"}, rows)
}

func listFunctions(c *catalog.Catalog) *Result {
	var rows [][]string
	for _, d := range c.Definitions() {
		if d.Function != nil {
			rows = append(rows, []string{d.Name, d.Text})
		}
	}
	return textResult(showCommand, []string{"name", "text"}, rows)
}

func (s *Session) show(statement *sql.Show) (*Result, error) {
	if list := listings[statement.Name.Text]; list != nil {
		return list(s.host.Catalog()), nil
	}
	if statement.Name.Text == "all" {
		var rows [][]string
		for _, setting := range s.allSettings() {
			rows = append(rows, []string{setting.Name, setting.Value})
		}
		return textResult(showCommand, []string{"name", "setting"}, rows), nil
	}
	setting, err := s.setting(statement.Name)
	if err != nil {
		return nil, err
	}
	return textResult(showCommand, []string{setting.Name}, [][]string{{setting.Value}}), nil
}

func (s *Session) describeShow(statement *sql.Show) (column.Schema, error) {
	result, err := s.show(statement)
	if err != nil {
		return nil, err
	}
	return result.Schema, nil
}
