package rules

import (
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/planner/lower"
	"github.com/freshet-sql/freshet/sql"
)

var rewrite = flag.Bool("rewrite", false, "write the plans into the golden files, for the diff to be read")

// TestGolden applies each rule by itself to the queries in testdata/NAME.sql, and compares the plans with NAME.golden.
func TestGolden(t *testing.T) {
	for _, rule := range All() {
		t.Run(rule.Name, func(t *testing.T) {
			path := "testdata/" + strings.ReplaceAll(rule.Name, " ", "-")
			got := plansOf(t, path+".sql", rule)
			if *rewrite {
				must(t, os.WriteFile(path+".golden", []byte(got), 0o666))
			}
			want, err := os.ReadFile(path + ".golden")
			must(t, err)
			if got != string(want) {
				t.Errorf("the plans differ from %s.golden; -rewrite shows how:\n%s", path, got)
			}
		})
	}
}

func plansOf(t *testing.T, path string, rule Rule) string {
	script, err := os.ReadFile(path)
	must(t, err)
	statements, err := sql.Parse(&sql.Source{Text: string(script)})
	must(t, err)
	var text strings.Builder
	c := catalog.New()
	for _, statement := range statements {
		bound, err := bind.Definition(c, statement, nil, catalog.Lineage{})
		must(t, err)
		if _, isQuery := statement.(*sql.StreamQuery); !isQuery && bound.Plan.Definition.Kind != catalog.Partition {
			lower.Plan(bound.Plan)
			c = c.With(bound.Plan.Definition)
			continue
		}
		before, after := bound.Plan.String(), rule.Apply(bound.Plan).String()
		if after == before {
			after = "     no change\n"
		}
		text.WriteString(statement.Text() + "\n  before\n" + before + "  after\n" + after + "\n")

		again, err := bind.Definition(c, statement, nil, catalog.Lineage{})
		must(t, err)
		if !reflect.DeepEqual(bound.Plan, again.Plan) {
			t.Errorf("the rule has changed the plan that it was given, or plans cannot be compared: %s", statement.Text())
		}
	}
	return text.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(sql.Report(err))
	}
}
