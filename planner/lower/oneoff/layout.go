package oneoff

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// lowering holds what the operators of one plan share. After an error it goes on, and its operators are dropped.
type lowering struct {
	Input
	columns column.Schema         // those of the plan, then those that only operators need
	cells   map[int]*column.Value // where the present value of each outer column is
	shared  map[*relation.Shared]*step
	rounds  map[int]*relational.WorkingTable // by the Round of their recursion
	err     error                            // the first
}

func (l *lowering) newColumn(t column.Type) int {
	l.columns = append(l.columns, column.Field{Type: t})
	return len(l.columns) - 1
}

func (l *lowering) names() relation.Names { return relation.Names(l.columns) }

func (l *lowering) title(n relation.Node) func() string {
	return func() string { return l.names().Title(n) }
}

func (l *lowering) types(layout []int) []column.Type { return l.columns.Pick(layout).Types() }

func (l *lowering) cell(id int) *column.Value {
	if l.cells[id] == nil {
		null := column.NullOf(l.columns[id].Type)
		l.cells[id] = &null
	}
	return l.cells[id]
}

func (l *lowering) dependencies(s *step) relational.Dependencies {
	return relational.Dependencies{Outer: lists.Map(s.outer, l.cell)}
}

func (l *lowering) lost(id int) {
	if l.err == nil {
		l.err = sql.Errorf(sql.Pos{}, sql.InternalError, "the plan has lost column %q", l.columns[id].Name)
	}
}

// places returns where some columns are in a layout.
func (l *lowering) places(layout, columns []int) []int {
	places := make([]int, len(columns))
	for i, id := range columns {
		places[i] = slices.Index(layout, id)
		if places[i] < 0 {
			l.lost(id)
		}
	}
	return places
}

// kept returns the needed columns of a layout, or one to count the rows by.
func kept(layout []int, needed relation.Columns) []int {
	columns, _ := lists.Split(layout, needed.Has)
	if len(columns) == 0 {
		return layout[:1]
	}
	return columns
}

// compile prepares e, which may be nil, for rows with a layout. It adds the outer columns that e reads to those of reader.
func (l *lowering) compile(e *scalar.Expr, layout []int, reader *step) *relational.Expr {
	if e == nil {
		return nil
	}
	columns := e.Columns()
	compiled := &relational.Expr{}
	for _, id := range columns {
		operand := relational.Operand{Column: slices.Index(layout, id)}
		if operand.Column < 0 {
			operand.Outer = l.cell(id)
			reader.outer = reader.outer.Plus(relation.Columns{id})
		}
		compiled.Operands = append(compiled.Operands, operand)
	}
	if _, bare := e.AsColumn(); !bare {
		program, err := scalar.Compile(e.Remap(func(id int) int { return slices.Index(columns, id) }))
		compiled.Program = program
		l.err = cmp.Or(l.err, err)
	}
	return compiled
}

func (l *lowering) compileAll(list []*scalar.Expr, layout []int, reader *step) []*relational.Expr {
	return lists.Map(list, func(e *scalar.Expr) *relational.Expr { return l.compile(e, layout, reader) })
}

// arrange gives s the columns of layout, in that order. With none it leaves s as it is.
func (l *lowering) arrange(s *step, layout []int) *step {
	return l.project(s, layout, func(int) *scalar.Expr { return nil })
}

// project is arrange where valueOf has an expression for the columns that s lacks, and nil for the others.
func (l *lowering) project(s *step, layout []int, valueOf func(id int) *scalar.Expr) *step {
	if len(layout) == 0 || slices.Equal(layout, s.layout) {
		return s
	}
	values := lists.Map(layout, func(id int) *scalar.Expr {
		if value := valueOf(id); value != nil {
			return value
		}
		return scalar.Column(id, l.columns[id].Type)
	})
	out := s.then(nil)
	out.layout = layout
	if slices.EqualFunc(values, s.layout, isColumn) {
		out.op = s.op // only the ids change
		return out
	}
	if _, computed := lists.Split(values, isBare); len(computed) > 0 {
		out.label = func() string { return "compute " + l.names().Exprs(computed) }
	}
	out.op = &relational.Project{Input: s.op, Columns: l.compileAll(values, s.layout, out)}
	return out
}

func isBare(e *scalar.Expr) bool {
	_, bare := e.AsColumn()
	return bare
}

func isColumn(e *scalar.Expr, id int) bool {
	read, bare := e.AsColumn()
	return bare && read == id
}

// withValues returns s with the needed columns and the given values, and the place of each of those values.
func (l *lowering) withValues(s *step, needed relation.Columns, values []*scalar.Expr) (*step, []int) {
	layout, _ := lists.Split(s.layout, needed.Has)
	computed := map[int]*scalar.Expr{}
	columns := make([]int, len(values))
	for i, value := range values {
		id, bare := value.AsColumn()
		if !bare || !slices.Contains(s.layout, id) {
			id = l.newColumn(value.Type)
			computed[id] = value
		}
		if !slices.Contains(layout, id) {
			layout = append(layout, id)
		}
		columns[i] = id
	}
	s = l.project(s, layout, func(id int) *scalar.Expr { return computed[id] })
	return s, l.places(s.layout, columns)
}
