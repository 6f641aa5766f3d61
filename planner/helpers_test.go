package planner_test

import (
	"testing"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/server/casefile"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/sql"
)

// mustPlan returns the last definition of a script.
func mustPlan(t *testing.T, script string) *catalog.Definition {
	t.Helper()
	statements, err := sql.Parse(&sql.Source{Text: script})
	c := catalog.New()
	for i := 0; err == nil && i < len(statements); i++ {
		var made []*catalog.Definition
		made, err = planner.Define(c, statements[i], nil)
		c = c.With(made...)
	}
	if err != nil {
		t.Fatal(sql.Report(err))
	}
	return c.Definitions()[len(c.Definitions())-1]
}

// runCase runs a script that has its expected results in comments.
func runCase(t *testing.T, script string) error {
	file, err := casefile.Parse(&sql.Source{Text: script})
	if err != nil {
		return err
	}
	return file.RunLocal(t.Context(), casefile.Plain, 0)
}
