package bind

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/join"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/sql"
)

// bindWindowJoin binds a window join with its where and its selection.
//
// The join computes the aggregates itself, over the pairs of each left row. So the selection is first bound
// over both sides, and its aggregates are then moved into the join, which leaves a selection without any.
func bindWindowJoin(b *queryBinder, in *sql.JoinInput, q *sql.StreamQuery) (rows, error) {
	p, w, unbounded, err := bindJoinWindow(b, in, q)
	if err != nil {
		return rows{}, err
	}
	s := newSelectionBinder(b, p.both, q)
	s.calls.PerRow = true
	if err := s.bind(); err != nil {
		return rows{}, err
	}
	// A where on left columns alone passes all pairs of a window or none, so it can come afterwards.
	after, read := q.Where, slices.Clone(s.Columns)
	if q.Where != nil {
		where, err := b.binder(p.both).Condition(q.Where)
		if err != nil {
			return rows{}, err
		}
		read = append(read, where)
		if p.reads(join.Right, where) {
			w.Where = where
			after = nil
		}
	}
	perRow := slices.ContainsFunc(s.Calls, func(c *aggregate.Call) bool { return c.PerRow })
	w.Calls = s.Calls
	w.PerPair = perRow || p.reads(join.Right, s.Columns...)
	w.Steps = s.NeedsSteps()
	if p.reads(join.Right, s.GroupBy...) {
		w.GroupBy = slices.Clone(s.GroupBy)
	}
	read = append(read, s.GroupBy...)
	s.ungroup()
	if perRow || !p.canSlide(&w) {
		read = append(read, aggregate.Arguments(w.Calls)...)
	} else {
		slideAggregates(b, p, &w)
	}

	fields := p.windowOutput(&w, s, read)
	node := &plan.Node{Op: w, Unbounded: unbounded}
	if q.GroupBy != nil {
		node.Groups = [][]plan.Origin{p.leftColumnsAmong(q.GroupBy)}
	}
	s.r, err = b.filter(addJoin(b, p, node, fields), after)
	if err != nil {
		return rows{}, err
	}
	s.Input = s.r.schema()
	s.Calls = nil
	return addSelection(b, s), nil
}

// leftColumnsAmong returns the columns of the left side that some expressions are the bare names of.
func (p *joinBinder) leftColumnsAmong(list []sql.Expr) []plan.Origin {
	var columns []plan.Origin
	for _, named := range p.both.namedColumns(list) {
		if port, col := p.place(named.Column); port == join.Left {
			columns = append(columns, plan.Origin{Port: port, Column: col})
		}
	}
	return columns
}

// ungroup has the columns of a selection compute the keys that they read, so that it needs no groups.
func (s *selectionBinder) ungroup() {
	width, keys := len(s.Input), s.GroupBy
	for i, e := range s.Columns {
		s.Columns[i] = e.Replace(func(part *scalar.Expr) *scalar.Expr {
			switch col, bare := part.AsColumn(); {
			case !bare || col < width:
				return nil
			case col < width+len(keys):
				return keys[col-width]
			default:
				return scalar.Column(col-len(keys), part.Type)
			}
		})
	}
	s.GroupBy = nil
}

// windowOutput has the join emit the columns that some expressions read, and then its
// aggregates. It moves the expressions of the join and of the selection over to those.
func (p *joinBinder) windowOutput(w *join.Window, s *selectionBinder, read []*scalar.Expr) []field {
	width := len(p.both.fields)
	columns := slices.DeleteFunc(plan.ColumnsOf(read...), func(i int) bool { return i >= width })
	fields := p.output(columns)
	for _, f := range aggregate.Schema(w.Calls) {
		fields = append(fields, unnamedField(f.Name, f.Type))
	}
	move := func(i int) int {
		place, _ := slices.BinarySearch(columns, i)
		return place + max(i-width, 0)
	}
	moveAll := func(list []*scalar.Expr) {
		for i, e := range list {
			list[i] = e.Remap(move)
		}
	}
	moveAll(s.Columns)
	moveAll(w.GroupBy)
	if !w.Sliding {
		for _, call := range w.Calls {
			moveAll(call.Args)
		}
	}
	if w.Where != nil {
		w.Where = w.Where.Remap(move)
	}
	w.Spec = p.spec
	return fields
}

// bindJoinWindow binds the sides and the options of a window join.
func bindJoinWindow(b *queryBinder, in *sql.JoinInput, q *sql.StreamQuery) (p *joinBinder, w join.Window, unbounded string, err error) {
	if q.Section != nil || q.Let != nil || q.Time != nil {
		return nil, w, "", sql.Errorf(in.Pos, sql.SyntaxError, "a window join cannot be followed by a cross section or let").
			WithHint("insert its rows into a stream, and read that in a second query")
	}
	p, err = bindJoinSides(b, in)
	if err != nil {
		return nil, w, "", err
	}
	w, unbounded = p.window(defaultDelay(b))
	if err := p.options.done(); err != nil || w.SincePrevious {
		return p, w, unbounded, err
	}
	var errLow, errHigh error
	w.Low, errLow = b.constants().duration(in.Window.Low, "the start of a window")
	w.High, errHigh = b.constants().duration(in.Window.High, "the end of a window")
	err = cmp.Or(errLow, errHigh)
	if err == nil && w.Low > w.High {
		err = sql.Errorf(in.Window.Pos, sql.InvalidParameterValue, "the window ends at %s, before it starts at %s",
			sql.Format(in.Window.High), sql.Format(in.Window.Low)).WithHint("the past is negative, as in: between -5 sec and 0 sec")
	}
	return p, w, unbounded, err
}

// reads reports whether any of some expressions over p.both reads a column of a side.
func (p *joinBinder) reads(port int, list ...*scalar.Expr) bool {
	return slices.ContainsFunc(plan.ColumnsOf(list...), func(i int) bool {
		side, _ := p.place(i)
		return i < len(p.both.fields) && side == port
	})
}

// canSlide reports whether the aggregates of one window can be carried on to the next.
func (p *joinBinder) canSlide(w *join.Window) bool {
	return w.Where == nil && w.GroupBy == nil && !aggregate.Lasting(w.Calls) && !p.reads(join.Left, aggregate.Arguments(w.Calls)...)
}

// slideAggregates has the arguments of the calls computed once for each right row, before the join.
func slideAggregates(b *queryBinder, p *joinBinder, w *join.Window) {
	args := aggregate.Arguments(w.Calls)
	for i, arg := range args {
		args[i] = arg.Remap(func(i int) int { return i - len(p.sides[join.Left].fields) })
	}
	right := &p.spec.Sides[join.Right]
	p.sides[join.Right], w.Arguments = b.compute(p.sides[join.Right], args...)
	schema := p.sides[join.Right].schema()
	w.Sliding = true
	right.Derived = len(schema) - len(right.Schema)
	right.Schema = schema
}
