package incremental

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/chunks"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/incremental"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/lower/oneoff"
	"github.com/freshet-sql/freshet/planner/plan/relation"
)

// A node that has no operator of its own is cut out of the plan, with its subqueries as far as they read
// outer columns. Scans stand in for all that lies below, which is lowered as usual and becomes its inputs.

// excerpt is such a part of a plan.
type excerpt struct{ plan *relation.Plan }

// Lower implements incremental.Query.
func (e excerpt) Lower(exec *relational.Exec, inputs []*column.Batch) (relational.Operator, error) {
	snapshots := lists.Map(inputs, func(b *column.Batch) chunks.Rows { return chunks.Of(b) })
	program, err := oneoff.Lower(e.plan, oneoff.Input{Exec: exec, Snapshots: snapshots})
	return program.Root, err
}

// keyed is an input of a recomputed node, and the columns that tell which of its rows belong together.
type keyed struct {
	*step
	key []int
}

// readsRelations reports whether the rows of n can change.
func (l *lowering) readsRelations(n relation.Node) bool {
	if known, ok := l.changeable[n]; ok {
		return known
	}
	_, reads := n.(*relation.Scan)
	reads = reads || slices.ContainsFunc(n.Inputs(), l.readsRelations)
	reads = reads || slices.ContainsFunc(n.Exprs(), func(e *scalar.Expr) bool { return e != nil && e.ReadsClock() })
	for _, call := range l.subqueriesIn(n.Exprs()...) {
		reads = reads || l.readsRelations(l.plan.CalledBy(call).Root)
	}
	l.changeable[n] = reads
	return reads
}

// standIn returns a scan of a numbered input that has the rows of s, with their columns in ascending order.
func (l *lowering) standIn(s *step, port int) *relation.Scan {
	source := &relation.Source{Name: s.source, Schema: l.columns.Pick(s.columns())}
	rowID, arrival := l.newColumn("id", column.Long), l.newColumn("stamp", column.Long)
	return relation.New(&relation.Scan{Source: source, Snapshot: port, IDs: s.columns(), RowID: rowID, Arrival: arrival})
}

// cutter makes an excerpt.
type cutter struct {
	*lowering
	inputs     []keyed
	firstID    int // the column that has the ids of the first input, or relation.NoColumn
	subqueries []*relation.Subquery
	done       map[relation.Node]relation.Node
}

func (l *lowering) newCutter() *cutter {
	return &cutter{lowering: l, firstID: relation.NoColumn, done: map[relation.Node]relation.Node{}}
}

// addInput returns the node that stands for a new input.
func (c *cutter) addInput(in keyed) relation.Node {
	in.step = c.arrange(in.step, in.columns())
	scan := c.standIn(in.step, len(c.inputs))
	needed := in.columns()
	if len(c.inputs) == 0 {
		c.firstID = scan.RowID
		needed = needed.Plus(relation.Columns{scan.RowID})
	}
	c.inputs = append(c.inputs, in)
	n := relation.Narrowed(scan, needed)
	if len(in.order) > 0 {
		return relation.New(&relation.Sort{Input: n, Order: c.sortKeys(in.order)})
	}
	return n
}

// cut returns n with inputs in place of its parts that can change and that are the same for all outer rows.
// keyOf gives the values by which such a part is keyed.
func (c *cutter) cut(n relation.Node, keyOf func(relation.Node) []*scalar.Expr) relation.Node {
	if c.done[n] != nil {
		return c.done[n]
	}
	if len(n.Outer()) == 0 && c.readsRelations(n) {
		var in keyed
		in.step, in.key = c.withValues(c.lower(n), n.Columns(), keyOf(n))
		c.done[n] = c.addInput(in)
		return c.done[n]
	}
	c.cutSubqueries(n, keyOf)
	c.done[n] = relation.WithInputs(n, lists.Map(n.Inputs(), func(input relation.Node) relation.Node { return c.cut(input, keyOf) })...)
	return c.done[n]
}

// cutSubqueries takes over the subqueries that n itself calls.
func (c *cutter) cutSubqueries(n relation.Node, keyOf func(relation.Node) []*scalar.Expr) {
	c.refuseClock(n.Exprs())
	for _, call := range c.subqueriesIn(n.Exprs()...) {
		sub := *c.plan.CalledBy(call)
		if !slices.ContainsFunc(c.subqueries, func(other *relation.Subquery) bool { return other.Name == sub.Name }) {
			sub.Root = c.cut(sub.Root, keyOf)
			c.subqueries = append(c.subqueries, &sub)
		}
	}
}

func noKey(relation.Node) []*scalar.Expr { return nil }

// constant lowers a node whose rows never change.
func (l *lowering) constant(n relation.Node) *step {
	c := l.newCutter()
	spec, layout := c.finish(c.cut(n, noKey), n.Columns())
	return l.add("constant rows", l.names().Columns(layout), spec, layout)
}

// recompute lowers a node over the given inputs. Its rows for one key depend only on the inputs' rows with that key.
func (l *lowering) recompute(n relation.Node, needed relation.Columns, inputs ...keyed) *step {
	c := l.newCutter()
	root := relation.WithInputs(n, lists.Map(inputs, c.addInput)...)
	c.cutSubqueries(n, noKey)
	if len(c.inputs) > len(inputs) { // any row of a subquery may matter to any key
		for i := range c.inputs {
			c.inputs[i].key = nil
		}
	}
	spec, layout := c.finish(root, needed)
	return c.addRecompute(n, spec, layout)
}

// recomputeRows lowers a node that takes each row of its first input by itself.
func (l *lowering) recomputeRows(n relation.Node, s *step, needed relation.Columns) *step {
	correlation := l.correlationOf(n, s.columns())
	s, key := l.withValues(s, s.columns(), correlation.outer)
	c := l.newCutter()
	inputs := []relation.Node{c.addInput(keyed{unordered(s), key})}
	for _, input := range n.Inputs()[1:] {
		inputs = append(inputs, c.cut(input, correlation.keyOf))
	}
	c.cutSubqueries(n, correlation.keyOf)
	spec, layout := c.finish(relation.WithInputs(n, inputs...), needed.Plus(s.orderColumns()))
	spec.EachRow = len(c.inputs) == 1
	spec.Rejects = spec.EachRow && s.isStreamed(n.Exprs()...)
	out := c.addRecompute(n, spec, layout)
	out.order = s.order
	if spec.EachRow {
		out.appends = s.appends
		out.floors = floorsAmong(s, layout)
	}
	return out
}

// finish returns the operator for a root over the inputs so far, and its columns.
func (c *cutter) finish(root relation.Node, needed relation.Columns) (incremental.Recompute, []int) {
	layout := root.Columns().Among(needed)
	more := map[int]*scalar.Expr{}
	if len(layout) == 0 {
		layout = relation.Columns{c.newColumn("row", column.Bool)}
		more[layout[0]] = scalar.Constant(column.BoolValue(true))
	}
	id := c.firstID
	if !root.Columns().Has(id) {
		id = c.newColumn("id", column.Long)
		more[id] = scalar.Constant(column.NullOf(column.Long))
	}
	query := relation.Query{Root: relation.Extended(root, more), Outputs: append(slices.Clone(layout), id)}
	return incremental.Recompute{
		Inputs: lists.Map(c.inputs, func(in keyed) incremental.Input { return c.inputOf(in.step, in.key) }),
		Query:  excerpt{&relation.Plan{Query: query, Subqueries: c.subqueries, Columns: slices.Clip(c.columns)}},
		Schema: c.schemaOf(layout),
	}, layout
}

func (c *cutter) addRecompute(n relation.Node, spec incremental.Recompute, layout []int) *step {
	name := "compute again"
	scope := "for all rows"
	if spec.EachRow {
		name = "compute"
		scope = "for each row"
	} else if len(c.inputs) > 0 && len(c.inputs[0].key) > 0 {
		scope = "for each " + c.names().Columns(c.inputs[0].key) + " that changes"
	}
	out := c.add(name, scope+": "+c.names().Title(n), spec, layout, lists.Map(c.inputs, func(in keyed) *step { return in.step })...)
	out.appends = out.isConstant
	if out.grows && !spec.EachRow {
		out.node.Unbounded = "it keeps all rows that come from " + out.source + ", to compute them again"
	}
	return out
}

// correlation is values of the outer row that all changeable parts of some subqueries are filtered by.
type correlation struct {
	outer []*scalar.Expr
	parts map[relation.Node][2][]*scalar.Expr // the outer values that each part is compared with, and its own
}

func (c correlation) keyOf(part relation.Node) []*scalar.Expr {
	compared := c.parts[part]
	return lists.Map(c.outer, func(outer *scalar.Expr) *scalar.Expr { return compared[1][indexOfEqual(compared[0], outer)] })
}

func indexOfEqual(list []*scalar.Expr, e *scalar.Expr) int {
	return slices.IndexFunc(list, func(other *scalar.Expr) bool { return scalar.Equal(other, e) })
}

// correlationOf looks at the subqueries of n and at its inputs after the first, which has the given columns.
func (l *lowering) correlationOf(n relation.Node, columns relation.Columns) correlation {
	c := correlation{parts: map[relation.Node][2][]*scalar.Expr{}}
	isFirst, isPlain := true, true
	seen := map[relation.Node]bool{}
	var visit func(n relation.Node, above []*scalar.Expr)
	visitSubqueries := func(n relation.Node) {
		for _, e := range l.subqueriesIn(n.Exprs()...) {
			sub := l.plan.CalledBy(e)
			_, args := e.AsCall()
			isPlain = isPlain && slices.EqualFunc(args[:len(sub.Params)], sub.Params, isColumn)
			visit(sub.Root, nil)
		}
	}
	visit = func(n relation.Node, above []*scalar.Expr) {
		switch {
		case !l.readsRelations(n):
		case seen[n]:
			isPlain = false
		case len(n.Outer()) == 0:
			c.parts[n], _ = equalities(above, n.Columns())
			if isFirst {
				c.outer = c.parts[n][0]
			}
			isFirst = false
			c.outer, _ = lists.Split(c.outer, func(outer *scalar.Expr) bool {
				return indexOfEqual(c.parts[n][0], outer) >= 0 && relation.ReadBy(outer).Within(columns)
			})
		default:
			visitSubqueries(n)
			var conditions []*scalar.Expr
			if filter, ok := n.(*relation.Filter); ok {
				conditions = filter.Conditions
			}
			for _, input := range n.Inputs() {
				visit(input, conditions)
			}
		}
		seen[n] = true
	}
	visitSubqueries(n)
	for _, input := range n.Inputs()[1:] {
		visit(input, nil)
	}
	if !isPlain {
		c.outer = nil
	}
	return c
}
