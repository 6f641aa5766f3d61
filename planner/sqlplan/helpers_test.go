package sqlplan

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/chunks"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/sql"
)

type row []column.Value

// The columns of every test table: id counts from 0, and the others may be null.
const (
	colID = iota
	colK
	colV
	colS
	colF
)

var testSchema = column.Schema{
	{Name: "id", Type: column.Long}, {Name: "k", Type: column.Long}, {Name: "v", Type: column.Long},
	{Name: "s", Type: column.String}, {Name: "f", Type: column.Double},
}

var null = column.NullOf(column.Long)

func long(n int) column.Value { return column.LongValue(int64(n)) }

func randomRows(rng *rand.Rand, n, keys, values int) []row {
	rows := make([]row, n)
	for i := range rows {
		text := make([]byte, rng.IntN(4))
		for j := range text {
			text[j] = "ab"[rng.IntN(2)]
		}
		rows[i] = row{
			long(i), long(rng.IntN(keys)), long(rng.IntN(values) - values/2),
			column.StringValue(string(text)), column.DoubleValue(float64(rng.IntN(9)-4) / float64(rng.IntN(3))),
		}
		if col := 1 + rng.IntN(16); col < len(testSchema) {
			rows[i][col] = column.NullOf(testSchema[col].Type)
		}
	}
	return rows
}

// database has tables of testSchema, with the primary key id and an index on v.
type database map[string][]*column.Batch

// cut returns rows in batches of random sizes.
func cut(rng *rand.Rand, rows []row) (batches []*column.Batch) {
	for most := len(rows); len(rows) > 0; {
		b, n := column.NewBatch(testSchema), min(1+rng.IntN(most), len(rows))
		for _, r := range rows[:n] {
			b.AppendRow(r...)
		}
		batches, rows = append(batches, b), rows[n:]
	}
	return batches
}

func (db database) plan(text string, params *scalar.Params) (*Plan, Input, error) {
	statements, err := sql.Parse(&sql.Source{Text: text})
	if err != nil {
		return nil, Input{}, err
	}
	plan, err := New(statements[0], Environment{Params: params, Relation: func(name sql.RelationName) (*Relation, error) {
		return &Relation{Name: name.String(), Schema: testSchema, Key: []int{colID}, Indexes: [][]int{{colV}}}, nil
	}})
	if err != nil {
		return nil, Input{}, err
	}
	return plan, Input{Snapshots: lists.Map(plan.Reads, func(r *Relation) chunks.Rows { return chunks.Of(db[r.Name]...) })}, nil
}

func (db database) mustPlan(t testing.TB, text string) (*Plan, Input) {
	t.Helper()
	plan, in, err := db.plan(text, nil)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return plan, in
}

func drain(ctx context.Context, plan *Plan, in Input) (all []row, err error) {
	rows := plan.Query(in)
	defer rows.Close()
	for {
		b, err := rows.Next(ctx)
		if b == nil {
			return all, err
		}
		for i := range b.Len() {
			all = append(all, lists.Map(b.Cols, func(v column.Vector) column.Value { return v.Value(i) }))
		}
	}
}

func (r row) String() string { return strings.Join(lists.Map(r, column.Value.String), " ") }

// expect runs a query and compares its rows, in order only if it ends with an order by.
func (db database) expect(t *testing.T, text string, want []row) {
	t.Helper()
	plan, in := db.mustPlan(t, text)
	rows, err := drain(t.Context(), plan, in)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	got, wanted := lists.Map(rows, row.String), lists.Map(want, row.String)
	if strings.LastIndex(text, "order by") <= strings.LastIndex(text, ")") {
		slices.Sort(got)
		slices.Sort(wanted)
	}
	for i := range max(len(got), len(wanted)) {
		if i >= len(got) || i >= len(wanted) || got[i] != wanted[i] {
			t.Fatalf("%s\nfrom row %d: got %q of %d, want %q of %d",
				text, i, got[i:min(i+3, len(got))], len(got), wanted[i:min(i+3, len(wanted))], len(wanted))
		}
	}
}

func problem(err error) sql.Error {
	if e, ok := errors.AsType[*sql.Error](err); ok {
		return *e
	}
	return sql.Error{}
}
