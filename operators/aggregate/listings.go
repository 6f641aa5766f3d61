package aggregate

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/scalar"
	"github.com/freshet-sql/freshet/sql"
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
		text = rows.Cols[1].Value(last[name]).AppendJSON(append(column.AppendJSONString(text, name), ':'))
	}
	return column.Value{Type: column.Object, Text: string(append(text, '}'))}, nil
}

func listDrawdown(rows *column.Batch) (column.Value, error) {
	peak, worst := math.Inf(-1), 0.0
	for row := range rows.Len() {
		x := rows.Cols[0].Value(row).Float()
		if peak = max(peak, x); peak > 0 || math.IsNaN(peak) {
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
			if random.Uint64()%uint64(values.Len()-row) < uint64(k-len(drawn)) {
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
			*column.At(&starts, n), longest[row] = row, n+1
		}
		var chosen []int32
		for row := range int32(values.Len()) {
			if longest[row] == len(starts)-len(chosen) && (len(chosen) == 0 || follows(row, chosen[len(chosen)-1])) {
				chosen = append(chosen, row)
			}
		}
		return pickedArray(values, chosen), nil
	}
}

// listUser hands the rows to a user's aggregate, as an array for each argument.
func listUser(body *scalar.Expr, arguments int, env *scalar.Env) listing {
	program, err := scalar.Compile(body)
	return func(rows *column.Batch) (column.Value, error) {
		if err != nil {
			return null, err
		}
		arrays := column.Batch{Cols: make([]column.Vector, arguments), Meta: rows.Meta[:1]}
		for i := range arrays.Cols {
			array := arrayOf(&rows.Cols[i])
			arrays.Cols[i] = column.Vector{Type: array.Type, Texts: []string{array.Text}}
		}
		result := program.Eval(&arrays, env)
		if failures := program.Failures(); len(failures) > 0 {
			return null, failures[0].Err
		}
		return result.Value(0), nil
	}
}

// newTop is the state for the k greatest or least values.
func newTop(c *Call, removal Removal, greatest bool) state {
	h, k := newSorted(c, removal, 0, greatest), int(c.setting.Word)
	if removal == Never {
		h.limit = max(k, 1)
	}
	h.finish = func(t *tree) (column.Value, error) {
		var packed []byte
		for i := range min(k, t.Len()) {
			packed = column.PackElement(packed, h.valueAt(t, i))
		}
		return column.Value{Type: c.Type, Text: string(packed)}, nil
	}
	return h
}

// newQuantile is the state for the value at a share, or at each of an array of shares, of
// the way through the sorted values. A share is a part of whole.
func newQuantile(c *Call, removal Removal, shares column.Value, whole float64, discrete bool) state {
	h := newSorted(c, removal, 0, c.descending)
	at := func(t *tree, share column.Value) column.Value {
		switch {
		case share.Null:
			return column.NullOf(c.Type.Elem())
		case discrete:
			return h.valueAt(t, max(int(math.Ceil(share.Float()*float64(t.Len())/whole))-1, 0))
		}
		place, fraction := math.Modf(share.Float() * float64(t.Len()-1) / whole)
		below := h.valueAt(t, int(place))
		if fraction == 0 {
			return between(below, below, 0)
		}
		return between(below, h.valueAt(t, int(place)+1), fraction)
	}
	h.finish = func(t *tree) (column.Value, error) {
		if shares.Null || !shares.Type.IsArray() {
			return at(t, shares), nil
		}
		var packed []byte
		for share := range shares.Elements() {
			packed = column.PackElement(packed, at(t, share))
		}
		return column.Value{Type: c.Type, Text: string(packed)}, nil
	}
	return h
}

func between(a, b column.Value, fraction float64) column.Value {
	if a.Type == column.Interval {
		from, to := column.UnpackSpan(a.Text), column.UnpackSpan(b.Text)
		a.Text = from.Add(to.Add(from.Times(-1)).Times(fraction)).Pack()
		return a
	}
	from, to := a.Float(), b.Float()
	if from == to || math.IsInf(from, 0) && !math.IsInf(to, 0) && !math.IsNaN(to) {
		return column.DoubleValue(from)
	}
	return column.DoubleValue(from + float64((to-from)*fraction))
}

// paths is shortest_path. Its arguments are an edge's source, target and weight, then the two ends.
type paths struct {
	*held
	from, to column.Value
}

func newPaths(c *Call, removal Removal) state {
	p := new(paths)
	p.from, _ = c.Args[3].AsConstant()
	p.to, _ = c.Args[4].AsConstant()
	p.held = newListed(c, removal, func(edges *column.Batch) (column.Value, error) {
		return shortestPath(c.pos, edges, p.from, p.to)
	})
	return p
}

func (p *paths) probe(slot int32, in *input, row int) (column.Value, error) {
	p.from, p.to = in.Cols[3].Value(row), in.Cols[4].Value(row)
	return p.result(slot)
}

// shortestPath is Dijkstra's algorithm.
func shortestPath(pos sql.Pos, edges *column.Batch, from, to column.Value) (column.Value, error) {
	if from.Null || to.Null {
		return null, nil
	}
	nodes := column.NewSharedKeys([]column.Type{from.Type})
	sources := slices.Clone(nodes.Slots(edges, []int{0}))
	targets := slices.Clone(nodes.Slots(edges, []int{1}))
	named := column.NewBatch(column.Schema{{Type: from.Type}})
	named.AppendRow(from)
	named.AppendRow(to)
	ends := nodes.Slots(named, []int{0})

	leaving := make([][]int, nodes.Cap())
	for edge, source := range sources {
		if weight := edges.Cols[2].Value(edge); !(weight.Float() >= 0) {
			return null, sql.Errorf(pos, sql.InvalidParameterValue, "shortest_path needs weights of 0 or more, not %s", weight)
		}
		leaving[source] = append(leaving[source], edge)
	}
	type visit struct {
		node     int32
		distance float64
	}
	queue := column.Heap[visit]{Less: func(a, b visit) bool { return a.distance < b.distance }}
	for queue.Push(visit{node: ends[0]}); queue.Len() > 0; {
		at := queue.Pop()
		if at.node == ends[1] {
			return column.DoubleValue(at.distance), nil
		}
		for _, edge := range leaving[at.node] {
			queue.Push(visit{targets[edge], at.distance + edges.Cols[2].Value(edge).Float()})
		}
		leaving[at.node] = nil
	}
	return null, nil
}
