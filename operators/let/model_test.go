package let_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
)

// The model computes each column over the whole input, straight from its definition.

// cell is a long, or nil.
type cell *int64

func of(n int64) cell { return &n }

func show(c cell) string {
	if c == nil {
		return "NULL"
	}
	return strconv.FormatInt(*c, 10)
}

// record is a row with the columns id, ts, p, k and x, and then those of the let.
type record map[string]cell

type modelOver struct {
	by   string // a column, or ""
	kind string
	size int64
}

func (o modelOver) String() string {
	by := ""
	if o.by != "" {
		by = "by " + o.by + " "
	}
	return by + map[string]string{
		"every": fmt.Sprintf("every %d ms", o.size), "rows": fmt.Sprintf("every %d rows", o.size), "gap": fmt.Sprintf("gap %d ms", o.size),
		"until": fmt.Sprintf("until x > %d", o.size), "volume": fmt.Sprintf("until prefix(sum(x)) > %d or window_length() == 5", 3*o.size),
		"last": fmt.Sprintf("last %d ms", o.size), "last rows": fmt.Sprintf("last %d rows", o.size),
	}[o.kind]
}

func (o modelOver) slides() bool { return o.kind == "last" || o.kind == "last rows" }

// ended reports whether a window takes no row from time t on.
func (o modelOver) ended(window []record, t int64) bool {
	last := window[len(window)-1]
	switch o.kind {
	case "every":
		return t/o.size > *last["ts"]/o.size
	case "gap":
		return t-*last["ts"] >= o.size
	case "rows":
		return int64(len(window)) == o.size
	case "until":
		return last["x"] != nil && *last["x"] > o.size
	case "volume":
		total := sum(valuesOf(window, "x"), 0)
		return total != nil && *total > 3*o.size || len(window) == 5
	}
	return false
}

// window returns the window of a row, and the row's place in it.
func (o modelOver) window(rows []record, row record) ([]record, int) {
	var window []record
	at := -1
	for _, r := range rows {
		if o.by != "" && show(r[o.by]) != show(row[o.by]) {
			continue
		}
		if len(window) > 0 && o.ended(window, *r["ts"]) {
			if at >= 0 {
				break
			}
			window = nil
		}
		window = append(window, r)
		if r["id"] == row["id"] {
			at = len(window) - 1
		}
	}
	if !o.slides() {
		return window, at
	}
	window = window[:at+1]
	for o.kind == "last rows" && int64(len(window)) > o.size || o.kind == "last" && *window[0]["ts"] <= *row["ts"]-o.size {
		window = window[1:]
	}
	return window, len(window) - 1
}

func valuesOf(window []record, name string) (values []cell) {
	for _, r := range window {
		values = append(values, r[name])
	}
	return values
}

func present(values []cell) (numbers []int64) {
	for _, v := range values {
		if v != nil {
			numbers = append(numbers, *v)
		}
	}
	return numbers
}

func sum(values []cell, _ int) (total cell) {
	for _, n := range present(values) {
		if total == nil {
			total = of(0)
		}
		*total += n
	}
	return total
}

func pick[T any](list []T, i int, wrap func(T) cell) cell {
	if i < 0 || i >= len(list) {
		return nil
	}
	return wrap(list[i])
}

func same(c cell) cell { return c }

func sorted(values []cell) []int64 { return slices.Sorted(slices.Values(present(values))) }

type modelFunction struct {
	text           string // with @ for its argument
	waits, carries bool
	value          func(values []cell, at int) cell
}

var modelFunctions = []modelFunction{
	{"sum(@)", true, false, sum},
	{"count(@)", true, false, func(v []cell, _ int) cell { return of(int64(len(present(v)))) }},
	{"min(@)", true, false, func(v []cell, _ int) cell { return pick(sorted(v), 0, of) }},
	{"last(@)", true, false, func(v []cell, _ int) cell { return pick(present(v), len(present(v))-1, of) }},
	{"reverse(@)", true, false, func(v []cell, at int) cell { return v[len(v)-1-at] }},
	{"sort(@)", true, false, func(v []cell, at int) cell { return pick(sorted(v), at, of) }},
	{"rank(@)", true, false, func(v []cell, at int) cell {
		return pick(present(v[at:at+1]), 0, func(n int64) cell { return of(int64(slices.Index(sorted(v), n) + 1)) })
	}},
	{"if(window_end(), window_length(), @)", true, false, func(v []cell, at int) cell {
		if at == len(v)-1 {
			return of(int64(len(v)))
		}
		return v[at]
	}},
	{"prefix(sum(@))", false, false, func(v []cell, at int) cell { return sum(v[:at+1], 0) }},
	{"previous(@)", false, false, func(v []cell, at int) cell { return pick(v, at-1, same) }},
	{"previous(@, 2, -1)", false, false, func(v []cell, at int) cell { return append([]cell{of(-1), of(-1)}, v...)[at] }},
	{"scan(1, (3 * acc + coalesce(@, 0)) % 101)", false, true, func(v []cell, at int) cell {
		acc := int64(1)
		for i := range at + 1 {
			acc = (3*acc + append(present(v[i:i+1]), 0)[0]) % 101
		}
		return of(acc)
	}},
}

type modelColumn struct {
	name, argument string
	function       modelFunction
	over           modelOver
}

// randomColumns returns columns that each may read, or group by, those before it.
func randomColumns(r *rand.Rand, kinds []string, nested bool) (list []modelColumn) {
	names := []string{"x", "k"}
	for len(list) == 0 || len(list) < 5 && r.IntN(4) > 0 {
		c := modelColumn{name: fmt.Sprint("c", len(list)), argument: names[r.IntN(len(names))],
			function: modelFunctions[r.IntN(len(modelFunctions))]}
		c.over = modelOver{by: []string{"", "k", "k", names[r.IntN(len(names))]}[r.IntN(4)],
			kind: kinds[r.IntN(len(kinds))], size: 1 + r.Int64N(7)}
		if len(list) > 0 && r.IntN(3) == 0 {
			c.over = list[r.IntN(len(list))].over
		}
		if c.function.waits && c.over.kind == "" || c.function.carries && c.over.slides() {
			continue
		}
		list = append(list, c)
		if nested {
			names = append(names, c.name)
		}
	}
	return list
}

// evaluate adds the columns to the rows of one partition. It returns those that are not late,
// and how many of the first come out before a flush, if no column reads another.
func evaluate(input []record, list []modelColumn) (rows []record, early int) {
	var newest int64
	for _, row := range input {
		if !slices.ContainsFunc(list, func(c modelColumn) bool { return c.over.kind == "every" && c.over.ended([]record{row}, newest) }) {
			rows = append(rows, row)
			newest = max(newest, *row["ts"])
		}
	}
	early = len(rows)
	for _, c := range list {
		for i, row := range rows {
			window, at := c.over.window(rows, row)
			row[c.name] = c.function.value(valuesOf(window, c.argument), at)
			if c.function.waits && !c.over.slides() && !c.over.ended(window, newest) {
				early = min(early, i)
			}
		}
	}
	return rows, early
}
