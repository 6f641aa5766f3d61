package freshet_test

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/freshet-sql/freshet"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	ctx := context.Background()
	engine, err := freshet.Open(freshet.Options{})
	check(err)
	defer engine.Close()

	check(engine.Exec(ctx, `
		define stream Trades (ts timestamp, sym string, price double);
		from Trades#reorder:bounded(ts, 1 sec)#window.tumble(ts, 1 min)
		select sym, first(price) as open, last(price) as close group by sym
		insert into Bars;`))
	bars, err := engine.Subscribe(ctx, "Bars")
	check(err)
	defer bars.Close()

	bell := time.Date(2026, 1, 5, 14, 30, 0, 0, time.UTC)
	check(engine.Append(ctx, "Trades",
		[]any{bell.Add(500 * time.Millisecond), "ACME", 10.5},
		[]any{bell, "ACME", 10.0})) // late, but within the second
	check(engine.Exec(ctx, "flush"))

	var sym string
	var first, last float64
	bars.Next()
	check(bars.Scan(&sym, &first, &last))
	fmt.Println(sym, first, last)
	// Output: ACME 10 10.5
}

func ExampleEngine_AppendColumns() {
	ctx := context.Background()
	engine, err := freshet.Open(freshet.Options{})
	check(err)
	defer engine.Close()

	check(engine.Exec(ctx, "define stream Readings (room string, celsius double)"))
	check(engine.AppendColumns(ctx, "Readings",
		freshet.Strings([]string{"lab", "hall", "lab", "lab"}),
		freshet.Doubles([]float64{21, 18, 0, 24}).WithNulls([]bool{2: true})))

	rows, err := engine.Query(ctx, "select room, avg(celsius) from Readings group by room having avg(celsius) > $1", 20)
	check(err)
	for rows.Next() {
		var room string
		var mean float64
		check(rows.Scan(&room, &mean))
		fmt.Println(room, mean)
	}
	check(rows.Err())
	// Output: lab 22.5
}

func init() {
	check(freshet.RegisterFunction("fahrenheit", "Converts from Celsius.", func(c float64) float64 { return c*9/5 + 32 }))
	check(freshet.RegisterAggregate("midrange", "Halfway between the least and the greatest value.",
		func(xs []float64) float64 { return (slices.Min(xs) + slices.Max(xs)) / 2 }))
}

// This uses fahrenheit and midrange, which the program's init function has registered.
func ExampleRegisterAggregate() {
	engine, err := freshet.Open(freshet.Options{})
	check(err)
	defer engine.Close()

	rows, err := engine.Query(context.Background(), "select midrange(fahrenheit(c)) from (values (0), (null), (10), (100)) as t (c)")
	check(err)
	defer rows.Close()
	var mid float64
	rows.Next()
	check(rows.Scan(&mid))
	fmt.Println(mid)
	// Output: 122
}
