package aggregate

import (
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/sql"
)

var trades = column.Schema{{Name: "sym", Type: column.String}, {Name: "price", Type: column.Double}, {Name: "qty", Type: column.Int}}

// bound is an expression around one aggregate call.
type bound struct {
	calls []*Call
	outer *scalar.Expr
}

func bind(t *testing.T, text string) bound {
	t.Helper()
	statements, err := sql.Parse(&sql.Source{Text: "select " + text})
	var written sql.Expr
	if err == nil {
		written = statements[0].(*sql.Select).Body.(*sql.SelectCore).Items[0].Expr
	} else {
		written, err = sql.ParseExpression(&sql.Source{Text: text})
	}
	if err != nil {
		t.Fatal(sql.Report(err))
	}
	calls := &Binder{PerRow: true, Rows: &scalar.Binder{Dialect: scalar.SQL, Column: func(c *sql.Column) (*scalar.Expr, error) {
		i := trades.Index(c.Name.Text)
		return scalar.Column(i, trades[i].Type), nil
	}}}
	outer, err := (&scalar.Binder{Dialect: scalar.SQL, Intercept: func(e sql.Expr) (*scalar.Expr, error) {
		call, ok := e.(*sql.Call)
		if !ok || !calls.Is(call) {
			return nil, nil
		}
		place, err := calls.Bind(call)
		if err != nil {
			return nil, err
		}
		return scalar.Column(place, calls.Calls[place].Type), nil
	}}).Bind(written)
	if err != nil {
		t.Fatal(sql.Report(err))
	}
	return bound{calls.Calls, outer}
}

func evaluate(t *testing.T, rows *column.Batch, expressions ...*scalar.Expr) *column.Batch {
	t.Helper()
	out := &column.Batch{Meta: slices.Clone(rows.Meta)}
	for _, e := range expressions {
		program, err := scalar.Compile(e)
		if err != nil {
			t.Fatal(err)
		}
		out.Cols = append(out.Cols, program.Eval(rows, new(scalar.Env)).Clone())
	}
	return out
}

// afresh computes the calls over some rows, as the given row sees them, with nothing ever removed.
func (b bound) afresh(args *column.Batch, rows []int32, asking int) *column.Batch {
	set, out := NewSet(b.calls, Never, new(scalar.Env)), column.NewBatch(Schema(b.calls))
	picked := new(column.Batch)
	picked.ResetLike(args)
	picked.Gather(args, rows)
	set.Add(picked, make([]int32, len(rows)))
	set.ResultsFor(new(column.Batch).View(args, asking, asking+1), []int32{0}, out.Cols)
	out.Meta = make([]column.Meta, 1)
	return out
}

func exampleRows() *column.Batch {
	rows := column.NewBatch(trades)
	for i, sym := range []string{"A", "B", "A", "C"} {
		rows.AppendRow(column.StringValue(sym), column.DoubleValue([]float64{10, 20, 60, 30}[i]), column.IntValue([]int32{1, 3, 4, 2}[i]))
	}
	rows.Meta = make([]column.Meta, 4)
	return rows
}

func TestExamples(t *testing.T) {
	rows := exampleRows()
	for _, f := range Functions() {
		b := bind(t, f.Example)
		got := evaluate(t, b.afresh(evaluate(t, rows, Arguments(b.calls)...), []int32{0, 1, 2, 3}, 3), b.outer).Cols[0].Value(0)
		want, err := column.Parse(got.Type, f.Result)
		if err != nil || got.String() != want.String() && !(got.Type == column.Double && math.Abs(got.Float()-want.Float()) < 1e-12) {
			t.Errorf("%s is %s, not %s", f.Example, got, f.Result)
		}
	}
}

func randomTrades(random *rand.Rand, n int) *column.Batch {
	rows := column.NewBatch(trades)
	prices := []float64{0.1, 0.2, 0.3, 7, 7, 19.99, 250.5, 1e18, 1e-9}
	for i := range n {
		cells := []column.Value{column.StringValue(string(rune('A' + random.IntN(4)))),
			column.DoubleValue(prices[random.IntN(len(prices))]), column.IntValue(random.Int32N(6))}
		if random.IntN(40) == 0 {
			cells[1] = column.DoubleValue([]float64{math.NaN(), math.Inf(1), math.Inf(-1), -3}[random.IntN(4)])
		}
		if col := random.IntN(20); col < len(cells) {
			cells[col] = column.NullOf(cells[col].Type)
		}
		rows.AppendRow(cells...)
		rows.Meta = append(rows.Meta, column.Meta{ID: int64(i)})
	}
	return rows
}

// Whatever has entered and left a slot, and however often it was saved, it gives what its rows alone give.
func TestHistoryLeavesNoTrace(t *testing.T) {
	calls := []string{"min(sym)", "max(price)", "first(sym)", "last(sym)", "sum(qty)", "avg(price)", "count(price)", "arg_min(price, sym)",
		"sum(distinct price)", "min(distinct qty)", "max(qty) filter (where sym <> 'A')",
		"top_k(sym, 3)", "rank(sym)", "k_random_rows(qty, 2)",
		"first(qty order by sym desc)", "count(distinct sym) filter (where qty > 1)", "shortest_path(qty, 5 - qty, 1, qty, 2)"}
	for _, f := range library {
		if !f.lasting {
			calls = append(calls, f.example)
		}
	}
	for i, text := range calls {
		for _, removal := range []Removal{Never, OldestFirst, AnyOrder, Unmatched} {
			checkHistory(t, text, removal, rand.New(rand.NewPCG(uint64(i), uint64(removal))))
		}
	}
}

func checkHistory(t *testing.T, text string, removal Removal, random *rand.Rand) {
	const slots, rows = 3, 200
	b := bind(t, text)
	args := evaluate(t, randomTrades(random, rows), Arguments(b.calls)...)
	set, declared := declaredSet(b.calls, removal, slots)
	var held [slots][]int32
	for next := int32(0); next < rows; {
		slot, row, kind := random.Int32N(slots), next, column.Current
		if n := len(held[slot]); removal != Never && n > 0 && random.IntN(n+4) > 3 {
			at := random.IntN(n) * int(column.BoolWord(removal >= AnyOrder))
			row, kind = held[slot][at], column.Expired
			held[slot] = slices.Delete(held[slot], at, at+1)
		} else {
			held[slot] = append(held[slot], row)
			next++
		}
		one, out := new(column.Batch).View(args, int(row), int(row)+1), column.NewBatch(Schema(b.calls))
		one.Meta = []column.Meta{{ID: int64(row), Kind: kind}}
		set.Run(one, []int32{slot}, []int32{0}, out.Cols)
		got, want := out.Cols[0].Value(0), b.afresh(args, held[slot], int(row)).Cols[0].Value(0)
		if got.String() != want.String() {
			t.Fatalf("%s with removal %d over the rows %v is %s, not %s", text, removal, held[slot], got, want)
		}
		switch random.IntN(30) {
		case 0:
			set.Reset(slot)
			held[slot] = nil
		case 3:
			declared.ByPartition().Clear(slot)
			held[slot] = nil
		case 1, 2:
			saved := declared.Save()
			set, declared = declaredSet(b.calls, removal, slots)
			load(t, declared, saved)
		}
	}
}

// declaredSet returns an empty Set whose slots are so many partitions, and its state.
func declaredSet(calls []*Call, removal Removal, slots int32) (*Set, *state.Set) {
	declared := state.NewSet(func(yield func(int32) bool) {
		for slot := range slots {
			if !yield(slot) {
				return
			}
		}
	})
	set := NewSet(calls, removal, new(scalar.Env))
	set.Declare(declared.ByPartition())
	return set, declared
}

func load(t *testing.T, into *state.Set, pieces []*state.Piece) {
	t.Helper()
	if into.Err() != nil {
		t.Fatal(into.Err())
	}
	err := into.Load(pieces)
	if err != nil {
		t.Fatal(err)
	}
}

func TestCallsArePlainData(t *testing.T) {
	for _, f := range library {
		first := bind(t, f.example).calls
		second := bind(t, f.example).calls
		if !reflect.DeepEqual(first, second) {
			t.Errorf("%s is not equal to itself", f.example)
		}
	}
}

func TestStateFollowsItsCall(t *testing.T) {
	calls := bind(t, "sum(price) + sum(price * 2) + median(qty)").calls
	set, declared := declaredSet(calls, Never, 1)
	set.Add(evaluate(t, exampleRows(), Arguments(calls)...), make([]int32, 4))

	reversed := []*Call{calls[2], calls[1], calls[0]}
	set, fresh := declaredSet(reversed, Never, 1)
	load(t, fresh, declared.Save())
	out := column.NewBatch(Schema(reversed))
	set.Result(0, out.Cols)
	for i, want := range []float64{2.5, 240, 120} {
		if got := out.Cols[i].Value(0).Float(); got != want {
			t.Errorf("result %d is %v, not %v", i, got, want)
		}
	}
}

func TestSumsAreExact(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		spread := []int{4, 60, 200, 2040}[seed%4]
		var sum exactSum
		var terms []float64
		for range 100 {
			if len(terms) > random.IntN(8) {
				at := random.IntN(len(terms))
				sum.update(terms[at], -1)
				terms = slices.Delete(terms, at, at+1)
			} else {
				terms = append(terms, math.Ldexp(2*random.Float64()-1, min(random.IntN(spread+spread/8)-spread/2, 1024)))
				sum.update(terms[len(terms)-1], 1)
			}
			exact := new(big.Float).SetPrec(2400)
			for _, x := range terms {
				exact.Add(exact, big.NewFloat(x))
			}
			if want, _ := exact.Float64(); sum.float() != want {
				t.Fatalf("seed %d: the sum of %v is %v, not %v", seed, terms, sum.float(), want)
			}
		}
	}
}

func TestSpreadSurvivesALargeMean(t *testing.T) {
	for text, want := range map[string]float64{"var_pop(price + 1e9)": 350, "corr(price - 1e9, qty + 1e9)": 0.8366600265340755,
		"kurtosis(price + 1e5)": 1.5, "kurtosis(price / 1024 + 1e12)": 1.5, "skew(price - 4e15)": 1.190340128278995,
		"stddev(price * 0 + 0.1)": 0} {
		rows := exampleRows()
		b := bind(t, text)
		got := b.afresh(evaluate(t, rows, Arguments(b.calls)...), []int32{0, 1, 2, 3}, 0).Cols[0].Value(0)
		if got.Null || math.Abs(got.Float()-want) > 1e-12*want {
			t.Errorf("%s is %s, not %v", text, got, want)
		}
	}
}
