package table

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

type record [3]column.Value

var schema = column.Schema{{Name: "id", Type: column.Long}, {Name: "tag", Type: column.String}, {Name: "score", Type: column.Double}}

func open(primaryKey ...int) *Table {
	op, _ := Definition{Name: "T", Schema: schema, PrimaryKey: primaryKey}.New(stateOnly{set: state.NewSet(state.OnlySlotZero)})
	return op.(*Table)
}

// stateOnly is all the context that a table needs while no query writes to it.
type stateOnly struct {
	operators.Context
	set *state.Set
}

func (c stateOnly) State() *state.Set { return c.set }

// reloaded returns a new table with the saved state of another.
func reloaded(t *testing.T, old *Table) *Table {
	fresh := open(old.def.PrimaryKey...)
	err := fresh.ctx.State().Load(old.ctx.State().Save())
	if err != nil {
		t.Fatal(err)
	}
	return fresh
}

// The table is mostly of three tags, so a lookup goes through the sorted index once it has grown.
func TestLatestGivesTheLastRowsOfAKey(t *testing.T) {
	const id, tag = 0, 1
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 1))
		table := open()
		var rows []record
		for step := range 150 {
			var changes Changes
			changes, rows = randomChanges(r, table, rows)
			more := randomRecord(r)
			rows = append(rows, more)
			err := errors.Join(table.Apply(changes), table.Insert(batchOf(more)))
			if err != nil {
				t.Fatal(err)
			}

			columns, time, limit := [][]int{nil, {tag}}[r.IntN(2)], []int{-1, id}[r.IntN(2)], 1+r.IntN(12)
			key := column.StringValue(string(rune('a' + r.IntN(3))))
			want := slices.DeleteFunc(slices.Clone(rows), func(rec record) bool {
				return columns != nil && rec[tag] != key || time == id && rec[id].Null
			})
			if time == id {
				slices.SortStableFunc(want, func(a, b record) int { return column.Compare(a[id], b[id]) })
			}
			slices.Reverse(want)
			want = want[:min(limit, len(want))]

			keys := column.NewBatch(schema.Pick([]int{tag}))
			keys.AppendRow(key)
			got := recordsIn(operators.CopyRows(schema, table.Store(), table.Latest(nil, columns, time, keys, 0, limit)))
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d, step %d: got %v, want %v", seed, step, got, want)
			}
		}
	}
}

func batchOf(records ...record) *column.Batch {
	b := column.NewBatch(schema)
	for _, r := range records {
		b.AppendRow(r[:]...)
	}
	return b
}

func recordsIn(batches ...*column.Batch) (records []record) {
	for _, b := range batches {
		for row := range b.Len() {
			records = append(records, record{b.Cols[0].Value(row), b.Cols[1].Value(row), b.Cols[2].Value(row)})
		}
	}
	return records
}

func randomRecord(r *rand.Rand) record {
	scores := []float64{0, math.Copysign(0, -1), 1, 2.5, -3, math.Inf(1), math.NaN()}
	rec := record{column.LongValue(r.Int64N(40)), column.StringValue(string(rune('a' + r.IntN(3)))),
		column.DoubleValue(scores[r.IntN(len(scores))])}
	if col := r.IntN(20); col < len(rec) {
		rec[col] = column.NullOf(rec[col].Type)
	}
	return rec
}

// randomChanges returns some changes, and the rows that they would leave.
func randomChanges(r *rand.Rand, t *Table, rows []record) (c Changes, after []record) {
	var updated []record
	for i, handle := range t.Scan(nil) {
		switch r.IntN(2*len(rows) + 2) {
		case 0:
			c.Delete = append(c.Delete, handle)
		case 1, 2:
			changed := randomRecord(r)
			c.Update = append(c.Update, handle)
			updated = append(updated, changed)
			after = append(after, changed)
		default:
			after = append(after, rows[i])
		}
	}
	inserted := []record{randomRecord(r), randomRecord(r)}[r.IntN(3):]
	c.Updated = batchOf(updated...)
	c.Insert = batchOf(inserted...)
	return c, append(after, inserted...)
}

func keysAreSound(rows []record, key []int) bool {
	seen := map[record]bool{}
	for _, row := range rows {
		var picked record
		for _, col := range key {
			picked[col] = row[col]
			if row[col].Null {
				return false
			}
		}
		if len(key) > 0 && seen[picked] {
			return false
		}
		seen[picked] = true
	}
	return true
}

func checkLookups(t *testing.T, r *rand.Rand, table *Table, rows []record) {
	t.Helper()
	col, low, high := r.IntN(len(schema)), randomRecord(r), randomRecord(r)
	var equal, between []int32
	for i, handle := range table.Scan(nil) {
		cell := rows[i][col]
		if column.Compare(cell, low[col]) == 0 {
			equal = append(equal, handle)
		}
		if !cell.Null && (low[col].Null || column.Compare(cell, low[col]) >= 0) && column.Compare(cell, high[col]) <= 0 {
			between = append(between, handle)
		}
	}
	key := &column.Batch{Cols: batchOf(low).Cols[col:]}
	if got := table.Equal(nil, 0, []int{col}, key, 0); !slices.Equal(got, equal) {
		t.Fatalf("%s = %v: the index finds %v, a scan %v", schema[col].Name, low[col], got, equal)
	}
	if got := table.Between(nil, col, low[col], high[col]); !slices.Equal(got, between) {
		t.Fatalf("%s from %v to %v: the index finds %v, a scan %v", schema[col].Name, low[col], high[col], got, between)
	}
}

func TestTableActsLikeAList(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 0))
		key := [][]int{nil, {0}, {1, 0}}[seed%3]
		table := open(key...)
		var rows []record
		for step := range 400 {
			earlier, earlierRows := table.Snapshot(), rows
			changes, after := randomChanges(r, table, rows)
			err := table.Apply(changes)
			if sound := keysAreSound(after, key); sound != (err == nil) {
				t.Fatalf("seed %d, step %d: error %v for rows %v", seed, step, err, after)
			} else if sound {
				rows = after
			}
			if step%97 == 0 {
				table = reloaded(t, table)
			}
			if got := recordsIn(table.Snapshot()...); !slices.Equal(got, rows) {
				t.Fatalf("seed %d, step %d: got %v, want %v", seed, step, got, rows)
			}
			if !slices.Equal(recordsIn(earlier...), earlierRows) {
				t.Fatalf("seed %d, step %d: an earlier snapshot changed", seed, step)
			}
			checkLookups(t, r, table, rows)
		}
	}
}

func numbered(id int) record {
	return record{column.LongValue(int64(id)), column.StringValue("a"), column.DoubleValue(0)}
}

func TestTakenKeyIsUniqueViolation(t *testing.T) {
	var failure *sql.Error
	if err := open(0).Insert(batchOf(numbered(1), numbered(1))); !errors.As(err, &failure) || failure.Code != sql.UniqueViolation {
		t.Fatalf("got %v", err)
	}
}

func TestSnapshotCopiesOnlyWhatChanged(t *testing.T) {
	table := open(0)
	for id := range 3 * column.BatchRows {
		if err := table.Insert(batchOf(numbered(id))); err != nil {
			t.Fatal(err)
		}
	}
	before := table.Snapshot()
	middle := table.FindKey(batchOf(numbered(column.BatchRows+5)), 0)
	if err := table.Apply(Changes{Delete: []int32{middle}}); err != nil {
		t.Fatal(err)
	}
	after := table.Snapshot()
	if after[0] != before[0] || after[2] != before[2] || after[1].Len() != column.BatchRows-1 {
		t.Fatal("a delete should copy its own page and no other")
	}
}
