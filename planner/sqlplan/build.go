package sqlplan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/sql"
)

// node is a step of a bound query.
type node interface {
	reach() *columnsOf
	// build returns the rows that meet the conditions, with at least the needed columns.
	build(b *builder, need ids, conditions []*scalar.Expr) *stream
}

// columnsOf says which columns a node has, and which it reads from enclosing queries.
type columnsOf struct{ made, outer ids }

func (c *columnsOf) reach() *columnsOf { return c }

// over describes a node that has the columns of its inputs, adds some and evaluates expressions.
func over(inputs []node, adds ids, evaluates ...*scalar.Expr) columnsOf {
	made, outer := slices.Clone(adds), readBy(evaluates...)
	for _, input := range inputs {
		made, outer = append(made, input.reach().made...), append(outer, input.reach().outer...)
	}
	made = setOf(made...)
	return columnsOf{made, setOf(outer...).minus(made)}
}

// only says whether, of the node's columns, a condition reads none but the given ones.
func (c *columnsOf) only(columns ids) func(*scalar.Expr) bool {
	return func(e *scalar.Expr) bool {
		own := readBy(e).among(c.made)
		// Moving random() < 0.5 would change how often it is drawn.
		return own.within(columns) && (len(own) > 0 || !e.Volatile())
	}
}

// stream is an operator with what its reader has to know.
type stream struct {
	op     relational.Operator
	layout []int // the column at each place; never empty
	outer  ids
	rows   int // a guess

	label  func() string // nil for a step that explain leaves out
	inputs []*stream
}

// then returns a stream that reads s, and has its columns and rows.
func (s *stream) then(label func() string) *stream {
	return &stream{layout: s.layout, outer: s.outer, rows: s.rows, label: label, inputs: []*stream{s}}
}

func (s *stream) columns() ids { return setOf(s.layout...) }

// builder turns nodes into operators.
type builder struct {
	*planner
	snapshots [][]*column.Batch
	cells     map[int]*column.Value // of the columns that are read as outer values
	shared    map[*commonTable]*stream
	table     *table.Table // the target of Changes
	err       error        // the first
}

// build holds conditions on outer values back from a node that reads none, so
// that its rows are computed and indexed once for all outer rows.
func (b *builder) build(n node, need ids, conditions []*scalar.Expr) *stream {
	made := n.reach().made
	need = need.among(made)
	own, correlated := split(conditions, func(e *scalar.Expr) bool { return readBy(e).within(made) })
	if len(correlated) == 0 || len(n.reach().outer) > 0 || isProduct(n, own) {
		return n.build(b, need, conditions)
	}
	return b.filter(n.build(b, need.plus(readBy(correlated...).among(made)), own), need, correlated)
}

// exactly builds a query with the given columns in their order.
func (b *builder) exactly(n node, layout []int) *stream {
	return b.arrange(b.build(n, setOf(layout...), nil), layout)
}

func (b *builder) cell(id int) *column.Value {
	if b.cells[id] == nil {
		null := column.NullOf(b.columns[id].Type)
		b.cells[id] = &null
	}
	return b.cells[id]
}

// compile prepares e for rows with a layout, and notes in reader which outer values it takes.
func (b *builder) compile(e *scalar.Expr, layout []int, reader *stream) *relational.Expr {
	if e == nil {
		return nil
	}
	columns := e.Columns()
	compiled := &relational.Expr{}
	for _, id := range columns {
		operand := relational.Operand{Column: slices.Index(layout, id)}
		if operand.Column < 0 {
			operand.Outer, reader.outer = b.cell(id), reader.outer.plus(ids{id})
		}
		compiled.Operands = append(compiled.Operands, operand)
	}
	if _, bare := e.AsColumn(); !bare {
		var err error
		compiled.Program, err = scalar.Compile(e.Remap(func(id int) int { return slices.Index(columns, id) }))
		b.err = cmp.Or(b.err, err)
	}
	return compiled
}

func (b *builder) compileAll(list []*scalar.Expr, layout []int, reader *stream) []*relational.Expr {
	return mapped(list, func(e *scalar.Expr) *relational.Expr { return b.compile(e, layout, reader) })
}

// places returns where some columns are in a layout.
func (b *builder) places(layout, columns []int) []int {
	return mapped(columns, func(id int) int {
		place := slices.Index(layout, id)
		if place < 0 && b.err == nil {
			b.err = sql.Errorf(sql.Pos{}, sql.InternalError, "the plan has lost column %q", b.columns[id].Name)
		}
		return place
	})
}

// kept returns the needed columns of a layout, or one to count the rows by.
func kept(layout []int, need ids) []int {
	if columns, _ := split(layout, need.has); len(columns) > 0 {
		return columns
	}
	return layout[:1]
}

func (b *builder) types(layout []int) []column.Type { return b.columns.Pick(layout).Types() }

// arrange gives s the columns of layout, in that order. With none it leaves s as it is.
func (b *builder) arrange(s *stream, layout []int) *stream {
	return b.project(s, layout, nil)
}

// project is arrange where some of the columns are computed.
func (b *builder) project(s *stream, layout []int, computed map[int]*scalar.Expr) *stream {
	if len(layout) == 0 || slices.Equal(layout, s.layout) {
		return s
	}
	var shown []*scalar.Expr
	values := mapped(layout, func(id int) *scalar.Expr {
		e := computed[id]
		if e == nil {
			return b.read(id)
		}
		if _, bare := e.AsColumn(); !bare {
			shown = append(shown, e)
		}
		return e
	})
	out := s.then(nil)
	if slices.EqualFunc(values, s.layout, isColumn) {
		out.op, out.layout = s.op, layout
		return out
	}
	if len(shown) > 0 {
		out.label = func() string { return "compute " + b.describe(shown, ", ") }
	}
	out.op, out.layout = &relational.Project{Input: s.op, Columns: b.compileAll(values, s.layout, out)}, layout
	return out
}

func isColumn(e *scalar.Expr, id int) bool {
	read, bare := e.AsColumn()
	return bare && read == id
}

// withValues returns s with the needed columns and the given values, and where each of those is.
func (b *builder) withValues(s *stream, need ids, values []*scalar.Expr) (*stream, []int) {
	layout, _ := split(s.layout, need.has)
	computed := map[int]*scalar.Expr{}
	columns := mapped(values, func(e *scalar.Expr) int {
		id, bare := e.AsColumn()
		if !bare || !slices.Contains(s.layout, id) {
			id = b.newColumn("", e.Type)
			computed[id] = e
		}
		if !slices.Contains(layout, id) {
			layout = append(layout, id)
		}
		return id
	})
	s = b.project(s, layout, computed)
	return s, b.places(s.layout, columns)
}

// filter applies conditions. Those on outer values search an index of the rows.
func (b *builder) filter(s *stream, need ids, conditions []*scalar.Expr) *stream {
	if len(conditions) == 0 {
		return s
	}
	columns := s.columns()
	own, correlated := split(conditions, func(e *scalar.Expr) bool { return readBy(e).within(columns) })
	if reads := readBy(correlated...); len(correlated) > 0 && reads.meets(columns) && !reads.meets(s.outer) {
		return b.join(b.oneRow(), b.filter(s, need.plus(reads), own), need, pairing{conditions: correlated})
	}
	out := s.then(func() string { return "filter " + b.describe(conditions, " and ") })
	out.layout, out.rows = kept(s.layout, need), (s.rows+2)/3
	out.op = &relational.Filter{Input: s.op, Conditions: b.compileAll(conditions, s.layout, out), Output: b.places(s.layout, out.layout)}
	return out
}

func (b *builder) oneRow() *stream {
	return &stream{op: relational.OneRow{}, layout: []int{b.newColumn("", column.Bool)}, rows: 1}
}

func (b *builder) dependencies(s *stream) relational.Dependencies {
	return relational.Dependencies{Outer: mapped(s.outer, b.cell)}
}

func (b *builder) describe(list []*scalar.Expr, separator string) string {
	return strings.Join(mapped(list, func(e *scalar.Expr) string { return e.Describe(b.columns) }), separator)
}

func (b *builder) names(columns []int) string { return b.describe(mapped(columns, b.read), ", ") }

func label(text string) func() string { return func() string { return text } }

// explain writes a line for each step, above and left of its inputs.
func (s *stream) explain(out *strings.Builder, depth int, seen map[*stream]bool) {
	if s.label != nil {
		out.WriteString(strings.Repeat("  ", depth) + s.label() + "\n")
		depth++
	}
	if !seen[s] {
		seen[s] = true
		for _, input := range s.inputs {
			input.explain(out, depth, seen)
		}
	}
}
