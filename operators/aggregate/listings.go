package aggregate

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"sort"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
)

func arrayOf(values *column.Vector) column.Value {
	return column.Value{Type: column.ArrayOf(values.Type), Text: string(column.PackArray(nil, values))}
}

func pickedArray(values *column.Vector, rows []int32) column.Value {
	picked := column.Vector{Type: values.Type}
	picked.Gather(values, rows)
	return arrayOf(&picked)
}

func listArray(rows *column.Batch) (column.Value, error) { return arrayOf(&rows.Cols[0]), nil }

// uniqueArray keeps the first of equal values. New keys get the slots 0, 1 and so on.
func uniqueArray(values *column.Vector) column.Value {
	seen := column.NewSharedKeys([]column.Type{values.Type})
	var firsts []int32
	for row, slot := range seen.Slots(&column.Batch{Cols: []column.Vector{*values}}, []int{0}) {
		if int(slot) == len(firsts) {
			firsts = append(firsts, int32(row))
		}
	}
	return pickedArray(values, firsts)
}

func listUnion(rows *column.Batch) (column.Value, error) {
	elements := column.Vector{Type: rows.Cols[0].Type.Elem()}
	for _, set := range rows.Cols[0].Texts {
		elements.Unpack(set)
	}
	return uniqueArray(&elements), nil
}

func listJoined(rows *column.Batch) (column.Value, error) {
	var text []byte
	for row, part := range rows.Cols[0].Texts {
		if row > 0 && len(rows.Cols) == 1 {
			text = append(text, ',')
		} else if row > 0 {
			text = append(text, rows.Cols[1].Value(row).Text...)
		}
		text = append(text, part...)
	}
	return column.StringValue(string(text)), nil
}

func listJSON(rows *column.Batch) (column.Value, error) {
	text := []byte{'['}
	for row := range rows.Len() {
		if row > 0 {
			text = append(text, ',')
		}
		text = rows.Cols[0].Value(row).AppendJSON(text)
	}
	return column.Value{Type: column.Object, Text: string(append(text, ']'))}, nil
}

// listJSONObject keeps the last value of a repeated name, as jsonb does.
func listJSONObject(rows *column.Batch) (column.Value, error) {
	var names []string
	last := map[string]int{}
	for row := range rows.Len() {
		name := rows.Cols[0].Value(row).String()
		if _, repeated := last[name]; !repeated {
			names = append(names, name)
		}
		last[name] = row
	}
	text := []byte{'{'}
	for i, name := range names {
		if i > 0 {
			text = append(text, ',')
		}
		text = column.AppendJSONString(text, name)
		text = append(text, ':')
		text = rows.Cols[1].Value(last[name]).AppendJSON(text)
	}
	return column.Value{Type: column.Object, Text: string(append(text, '}'))}, nil
}

func listDrawdown(rows *column.Batch) (column.Value, error) {
	peak, worst := math.Inf(-1), 0.0
	for row := range rows.Len() {
		x := rows.Cols[0].Value(row).Float()
		peak = max(peak, x)
		if peak > 0 || math.IsNaN(peak) {
			worst = max(worst, (peak-x)/peak)
		}
	}
	return column.DoubleValue(worst), nil
}

// listRandom draws k rows. The draw follows from the seed and the rows, so asking
// again, or after a restart, gives the same.
func listRandom(k int, env *scalar.Env) listing {
	return func(rows *column.Batch) (column.Value, error) {
		values := &rows.Cols[0]
		hash := fnv.New64a()
		hash.Write(column.PackArray(nil, values))
		random := rand.NewPCG(env.Seed^uint64(rows.Meta[0].ID), hash.Sum64())
		var drawn []int32
		for row := range values.Len() {
			// Selection sampling: each row's chance is the draws to go over the rows to go.
			ticket := random.Uint64() % uint64(values.Len()-row)
			if ticket < uint64(k-len(drawn)) {
				drawn = append(drawn, int32(row))
			}
		}
		return pickedArray(values, drawn), nil
	}
}

// listMonotonic finds the longest subsequence that strictly rises, if direction is 1,
// or falls, if it is -1. Of equally long ones it takes that with the earliest rows.
func listMonotonic(direction int) listing {
	return func(rows *column.Batch) (column.Value, error) {
		values := &rows.Cols[0]
		follows := func(later, earlier int32) bool {
			return column.Compare(values.Value(int(later)), values.Value(int(earlier)))*direction > 0
		}
		longest := make([]int, values.Len()) // by the row that it starts at
		var starts []int32                   // by length - 1: the start that is easiest to precede
		for row := int32(values.Len()) - 1; row >= 0; row-- {
			n := sort.Search(len(starts), func(i int) bool { return !follows(starts[i], row) })
			*column.At(&starts, n) = row
			longest[row] = n + 1
		}
		var chosen []int32
		for row := range int32(values.Len()) {
			isLongEnough := longest[row] == len(starts)-len(chosen)
			if isLongEnough && (len(chosen) == 0 || follows(row, chosen[len(chosen)-1])) {
				chosen = append(chosen, row)
			}
		}
		return pickedArray(values, chosen), nil
	}
}

// listing is a function of all the rows of a slot, of which there is at least one.
type listing func(rows *column.Batch) (column.Value, error)

// newListed is the accumulator for a listing.
func newListed(c *Call, removal Removal, of listing) *held {
	h := newHeld(c, removal)
	rows := column.NewBatch(c.argumentSchema())
	var handles []int32
	h.finish = func(t *tree) (column.Value, error) {
		handles = handles[:0]
		rows.Reset()
		t.Scan(func(it item) bool {
			handles = append(handles, it.row)
			rows.Meta = append(rows.Meta, column.Meta{ID: h.store.ID(it.row)})
			return true
		})
		h.store.Gather(rows.Cols, handles)
		return of(rows)
	}
	return h
}

// newReplay holds rows, and for each result puts them through an accumulator from which none
// is removed. That gives every function removal and an order by.
func newReplay(c *Call, removal Removal, inner accumulator) accumulator {
	inner.grow(1)
	var order []int32
	var in input
	h := newListed(c, removal, func(rows *column.Batch) (column.Value, error) {
		order = order[:0]
		for row := range rows.Len() {
			order = append(order, int32(row))
		}
		column.SortRows(c.orderBy, rows, order)
		in.Batch = *rows
		defer inner.reset(0)
		for _, row := range order {
			inner.add(0, &in, int(row))
		}
		return inner.result(0)
	})
	h.empty, _ = inner.result(0)
	return h
}
