package sqlrules_test

import (
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/chunks"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/planner/rules/sqlrules"
	"github.com/freshet-sql/freshet/planner/sqlplan"
	"github.com/freshet-sql/freshet/sql"
)

var rewrite = flag.Bool("rewrite", false, "write the plans into the golden files, for the diff to be read")

// Every relation has these columns and the same rows: id is unique, k has 5 values and v has a tenth as many as id.
// One that is called s is a stream. The others are tables with the key id and an index on v.
var schema = column.Schema{{Name: "id", Type: column.Long}, {Name: "k", Type: column.Long}, {Name: "v", Type: column.Long}}

const rowsOfEach = 10_000

func source(name sql.RelationName) (*relation.Source, error) {
	if name.String() == "s" {
		return &relation.Source{Name: "s", Schema: schema, Appends: true}, nil
	}
	return &relation.Source{Name: name.String(), Schema: schema, Key: []int{0}, Indexes: [][]int{{2}}}, nil
}

func snapshotsOf(p *relation.Plan) relation.Snapshots {
	rows := column.NewBatch(schema)
	for i := range int64(rowsOfEach) {
		rows.AppendRow(column.LongValue(i), column.LongValue(i%5), column.LongValue(i/10))
	}
	return lists.Map(p.Reads, func(*relation.Source) chunks.Rows { return chunks.Of(rows) })
}

// TestGolden shows what each rule does to the statements in testdata/NAME.sql, once
// the rules before it have run, and compares the plans with NAME.golden.
func TestGolden(t *testing.T) {
	for place, rule := range sqlrules.All(nil) {
		t.Run(rule.Name, func(t *testing.T) {
			path := "testdata/" + strings.ReplaceAll(rule.Name, " ", "-")
			got := plansOf(t, path+".sql", place)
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

func plansOf(t *testing.T, path string, place int) string {
	script, err := os.ReadFile(path)
	must(t, err)
	statements, err := sql.Parse(&sql.Source{Text: string(script)})
	must(t, err)
	var text strings.Builder
	for _, statement := range statements {
		given, rule := planBefore(t, statement, place)
		before, after := given.String(), rule.Apply(given).String()
		if after == before {
			after = "    no change\n"
		}
		text.WriteString(statement.Text() + "\n  before\n" + before + "  after\n" + after + "\n")

		if again, _ := planBefore(t, statement, place); !reflect.DeepEqual(given, again) {
			t.Errorf("the rule has changed the plan that it was given, or plans cannot be compared: %s", statement.Text())
		}
	}
	return text.String()
}

// planBefore returns the rule at a place, and the plan that it is given.
func planBefore(t *testing.T, statement sql.Statement, place int) (*relation.Plan, sqlrules.Rule) {
	bound, err := sqlplan.New(statement, sqlplan.Environment{Relation: source})
	must(t, err)
	rules := sqlrules.All(snapshotsOf(bound.Logical))
	return sqlrules.Apply(bound.Logical, rules[:place]), rules[place]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(sql.Report(err))
	}
}
