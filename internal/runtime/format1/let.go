package format1

import (
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/state"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/let"
	"github.com/freshet-sql/freshet/sql"
)

// readLet reads a let clause: its groupings with their open windows, and then by partition the rows that wait.
//
// The release wrote groupings and their functions in the order in which it bound them: the columns as they
// are written, each when it is first needed. Binding still goes that way, and the inventory records it.
func readLet(r *reader, plan *let.Plan) {
	inventory := plan.Inventory()
	r.table("sequence number").set(0, "value", r.Int())
	groupings := make([]*groupingReader, len(inventory.Groupings))
	for i, g := range inventory.Groupings {
		groupings[i] = newGroupingReader(r, g, inventory.Buffers)
		groupings[i].readGroups()
	}
	r.eachPartition(func(part int32) {
		r.words(r.table("progress"), part, "newest", "watermark", "next end", "last end", "slice end", "closed early")
		for _, buffer := range inventory.Buffers {
			r.repeat(func() { readWaitingRow(r, buffer, part, groupings) })
		}
	})
}

func readWaitingRow(r *reader, buffer let.BufferState, part int32, groupings []*groupingReader) {
	rows := buffer.ID + "/rows"
	row := r.row(r.table(rows))
	r.table(buffer.ID+"/queue").push(part, row)
	r.ints(r.table(rows+"/arrived"), row, "value")
	if failure := r.Text(); failure != "" {
		failures := r.table(rows + "/failure")
		failures.setValue(failures.addItem(row), "value", column.StringValue(failure))
	}
	for _, i := range buffer.Groupings {
		g := groupings[i]
		window := g.readWindow()
		r.table(rows+"/window "+g.id).set(row, "value", int64(window))
	}
}

// groupingReader reads the groups and the windows of one over clause.
type groupingReader struct {
	*reader
	id        string
	functions []func(window int32) // each reads one function's state, in the release's order
}

func newGroupingReader(r *reader, g let.GroupingState, buffers []let.BufferState) *groupingReader {
	gr := &groupingReader{reader: r, id: g.ID}
	for _, f := range g.Functions {
		gr.functions = append(gr.functions, functionReader(r, g.ID+"/windows/"+f.ID, f))
	}
	for _, buffer := range buffers {
		if id := g.ID + "/windows/arrivals " + buffer.ID; r.has(id) {
			gr.functions = append(gr.functions, func(window int32) { r.ints(r.table(id), window, "rows") })
		}
	}
	return gr
}

func (g *groupingReader) readGroups() {
	path := g.id + "/groups"
	keys, groups := g.table(path), g.table(path+"/open window")
	g.eachKey(keys, func(group int32) {
		g.words(groups, group, "due")
		if g.has(path + "/last end") {
			g.words(g.table(path+"/last end"), group, "value")
		}
		if g.Bool() {
			window := g.readWindow()
			groups.set(group, "window", int64(window))
		}
	})
	g.idle(keys, g.table(path+"/timeout"))
	g.idle(keys, g.table(path+"/idle"))
}

// readWindow returns the place of a window. The release wrote a window where it was first
// mentioned, by its group or by a row, after a 0. From then on it wrote the window's place plus one.
func (g *groupingReader) readWindow() int32 {
	if known := g.Int(); known != 0 {
		return int32(known - 1)
	}
	path := g.id + "/windows"
	window := g.table(path).add()
	g.table(path).setBool(window, "taken", true)
	g.words(g.table(path+"/extent"), window, "first", "last")
	g.ints(g.table(path+"/extent"), window, "rows")
	if g.has(path + "/last end") {
		g.words(g.table(path+"/last end"), window, "value")
	}
	for _, read := range g.functions {
		read(window)
	}
	return window
}

// functionReader returns what reads a function's state for one window. The pieces under its path tell its kind.
func functionReader(r *reader, path string, f let.FunctionState) func(window int32) {
	switch {
	case f.Columns != nil:
		return slidingReader(r, path, f)
	case f.Calls != nil:
		return r.aggregates(path, f.Calls, false).read
	case r.has(path + "/values"):
		return itemsReader(r, r.table(path+"/values"), "value")
	case r.has(path + "/elements"):
		return itemsReader(r, r.table(path+"/elements"), "value")
	case r.has(path + "/pairs"):
		return itemsReader(r, r.table(path+"/pairs"), "key", "value")
	}
	values, isSet := r.table(path+"/value"), r.table(path+"/is set")
	return func(window int32) {
		hasValue := r.Bool()
		isSet.setBool(window, "value", hasValue)
		values.set(window, "value", 0)
		if hasValue {
			r.cell(values, window, "value")
		}
	}
}

// itemsReader returns what reads a count, and that many items with the given columns.
func itemsReader(r *reader, items *table, columns ...string) func(window int32) {
	return func(window int32) {
		r.repeat(func() {
			item := items.addItem(window)
			for _, name := range columns {
				r.cell(items, item, name)
			}
		})
	}
}

// slidingReader returns what reads the aggregates that outlast their rows, and then the rows.
func slidingReader(r *reader, path string, f let.FunctionState) func(window int32) {
	var lasting aggregateReader
	for i, id := range aggregate.IDs(f.Calls) {
		if f.Calls[i].IsLasting() {
			lasting.calls = append(lasting.calls, r.callReaders(path+"/"+id+"/", f.Calls[i])...)
		}
	}
	rows, members := r.table(path+"/rows"), r.table(path+"/members")
	return func(window int32) {
		lasting.read(window)
		r.repeat(func() {
			row := readSlidingRow(r, rows, f.Columns)
			members.set(members.addItem(window), "row", int64(row))
		})
	}
}

// readSlidingRow reads a row in which the release repeated a column for each call that reads it.
func readSlidingRow(r *reader, rows *table, columns []int) int32 {
	if !r.Bool() {
		r.Fail(column.ErrDamaged)
	}
	row, b := rows.add(), rows.Rows()
	b.Meta = append(b.Meta, column.Meta{Stamp: r.Word(), ID: r.Int()})
	for _, col := range columns {
		b.Cols[col].Set(int(row), r.Value(b.Cols[col].Type))
	}
	return row
}

// readMerge reads which inputs have ended, and then by partition the times so far and the rows that wait.
func readMerge(r *reader, spec let.Merge) {
	var names state.Names
	var inputs []string
	for _, stream := range spec.Streams {
		input := "from " + names.Unique(sql.Fold(stream))
		inputs = append(inputs, input)
		r.table(input+"/ended").setBool(0, "value", r.Bool())
	}
	r.eachPartition(func(part int32) {
		r.words(r.table("watermark"), part, "value")
		for _, input := range inputs {
			r.words(r.table(input+"/newest"), part, "value")
		}
		r.repeat(func() {
			row := r.row(r.table("rows"))
			r.table("queue").push(part, row)
			r.ints(r.table("rows/arrival"), row, "port")
			r.words(r.table("rows/arrival"), row, "since")
		})
	})
}

// readDivide reads the names of the streams that an output partition has added.
func readDivide(r *reader) {
	streams := r.table("streams")
	r.repeat(func() { streams.setValue(streams.addItem(0), "value", column.StringValue(r.Text())) })
}
