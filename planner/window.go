package planner

import (
	"errors"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/operators/window"
	"github.com/freshet-sql/freshet/sql"
)

// window plans one of Siddhi's windows as a step of an input.
func (b *builder) window(r rows, step sql.Step) (rows, error) {
	r, def, err := b.prunedWindow(r, step)
	if err != nil {
		return rows{}, err
	}
	if q := b.query.syntax; def.Batches && q != nil {
		if !wantedKinds(q).Has(column.Expired) {
			def.Emits &^= row.ExpiredRows // the reset that follows them does their work
		}
		b.warnOfPartialBatch(q)
	}
	open := func(ctx operators.Context) (operators.Operator, error) { return def.New(ctx) } // as narrow leaves it
	r = b.add(&operators.Node{Name: "window", Detail: describeWindow(step), New: open, Unbounded: def.Unbounded}, r)
	b.query.window = plannedWindow{r.node, &def}
	r.expires, r.batched, r.reorders, r.strays = true, def.Batches, def.Reorders, def.Strays
	return r, nil
}

// plannedWindow is a window step that is in the plan.
type plannedWindow struct {
	node *operators.Node
	def  *window.Definition
}

// narrow tells a window that its expired rows only leave the aggregates of a selection. It does
// not if an argument can fail, since the rejection would show the whole row.
func (w plannedWindow) narrow(s *aggregate.Selection) {
	read := []int{}
	for _, e := range slices.Concat(aggregate.Arguments(s.Calls), s.GroupBy) {
		if !neverFails(e) {
			return
		}
		read = append(read, e.Columns()...)
	}
	slices.Sort(read)
	w.def.Retracted = slices.Compact(read)
}

// neverFails reports whether an expression at most adds, subtracts, multiplies and widens, which cannot fail.
func neverFails(e *scalar.Expr) bool {
	name, args := e.AsCall()
	for _, arg := range args {
		if !arg.Type.IsInteger() && !arg.Type.IsFloating() || !neverFails(arg) {
			return false
		}
	}
	return slices.Contains([]string{"", "+", "-", "*"}, name) || name == "::" && e.Type == column.Double
}

// prunedWindow checks a window, and drops from its input the columns that it need not hold.
func (b *builder) prunedWindow(r rows, step sql.Step) (rows, window.Definition, error) {
	if r.expires {
		return rows{}, window.Definition{}, sql.Errorf(step.Pos, sql.SyntaxError, "these rows already come from a window, so they cannot go into another").
			WithHint("insert them into a stream, and put the second window on that")
	}
	def, err := b.windowOver(r, step)
	if err != nil {
		return rows{}, def, err
	}
	if def.TimeColumn >= 0 {
		err = b.useAsTime(r, r.column(def.TimeColumn), step.Pos)
	}
	if err == nil && !def.NeedsWholeRows {
		r = b.prune(r)
		def, err = b.windowOver(r, step)
	}
	return r, def, err
}

func (b *builder) windowOver(r rows, step sql.Step) (window.Definition, error) {
	eventWindows := []string{"tumble", "hop"}
	if slices.ContainsFunc(eventWindows, step.Name.Is) {
		return window.Definition{}, sql.Errorf(step.Name.Pos, sql.FeatureNotSupported, "window %s keeps no rows, so it cannot be joined or named", step.Name.Text).
			WithHint("insert its aggregates into a stream first, or use externalTimeBatch")
	}
	return window.Define(window.Call{Step: step, Schema: r.schema(), Binder: b.binder(r), Others: eventWindows,
		Condition: func(text *sql.Literal) (*window.Condition, error) { return b.windowCondition(r, text) }})
}

func describeWindow(step sql.Step) string {
	return step.Name.Text + "(" + formatAll(step.Args) + ")"
}

// windowCondition binds the text of an expression window. An error in it points at the text.
func (b *builder) windowCondition(r rows, text *sql.Literal) (*window.Condition, error) {
	aggregates := &aggregate.Binder{Rows: b.binder(r), CountNulls: true}
	var test *scalar.Expr
	parsed, err := sql.ParseExpression(&sql.Source{Text: text.Text})
	if err == nil {
		test, err = b.windowBinder(r, aggregates).Condition(parsed)
	}
	if inner, ok := errors.AsType[*sql.Error](err); ok {
		return nil, &sql.Error{Pos: text.Pos, Code: inner.Code, Message: "in the window's condition: " + inner.Message, Hint: inner.Hint}
	}
	condition := &window.Condition{Test: test, Aggregates: aggregates.Calls}
	sql.Walk(parsed, func(e sql.Expr) bool {
		switch e := e.(type) {
		case *sql.Call:
			condition.Bounded = condition.Bounded || e.Name.Is("count") || isStampOf(e, "first")
		case *sql.Column:
			condition.Bounded = condition.Bounded || e.Qualifier.Is("first")
		}
		return true
	})
	return condition, err
}

// windowBinder binds over the columns of window.ConditionSchema and the aggregates after them.
func (b *builder) windowBinder(r rows, aggregates *aggregate.Binder) *scalar.Binder {
	width := len(r.fields)
	ends := rows{fields: slices.Concat(r.fields, r.fields)}
	for i := range width {
		ends.fields[i].qualifiers = append([]string{"last"}, r.fields[i].qualifiers...)
		ends.fields[width+i].qualifiers, ends.fields[width+i].shadowed = []string{"first"}, true
	}
	binder := b.binder(ends)
	return intercepting(binder, func(e sql.Expr) (*scalar.Expr, error) {
		call, ok := e.(*sql.Call)
		switch {
		case ok && aggregates.Is(call):
			place, err := aggregates.Bind(call)
			if err != nil {
				return nil, err
			}
			return scalar.Column(2*width+1+place, aggregates.Calls[place].Type), nil
		case ok && isStampOf(call, "first"):
			return scalar.Column(2*width, column.Long), nil
		case ok && isStampOf(call, "last"):
			return binder.Apply(call.Pos, call.Name.Text)
		}
		return nil, nil
	})
}

// isStampOf reports whether a call is eventTimestamp(name).
func isStampOf(call *sql.Call, name string) bool {
	if sql.FoldCall(call.Name.Text) != "eventtimestamp" || len(call.Args) != 1 {
		return false
	}
	c, ok := call.Args[0].(*sql.Column)
	return ok && c.Name.Is(name)
}

// callsAggregate reports whether any of the expressions does.
func (b *builder) callsAggregate(list ...sql.Expr) bool {
	return slices.ContainsFunc(list, (&aggregate.Binder{Rows: b.binder(rows{})}).Contains)
}

// aggregatesRows reports whether a query has an aggregate.
func (b *builder) aggregatesRows(q *sql.StreamQuery) bool {
	return b.callsAggregate(q.Having) ||
		slices.ContainsFunc(q.Items, func(item sql.SelectItem) bool { return b.callsAggregate(item.Expr) }) ||
		slices.ContainsFunc(q.OrderBy, func(item sql.OrderItem) bool { return b.callsAggregate(item.Expr) })
}

// warnOfPartialBatch warns of a having that can pass midway through a batch and fail at its end.
func (b *builder) warnOfPartialBatch(q *sql.StreamQuery) {
	if q.Having != nil && !b.staysTrue(q, q.Having) {
		b.warn(q.Having.Position(), "having is tested after each row of a batch, so a group that fails it at the end can still emit partial aggregates").
			WithHint("insert the aggregates into a stream and filter that, or use #window.tumble")
	}
}

// staysTrue reports whether a condition, once met, is met by the rest of its group's batch.
// It is if it reads no aggregate, or only asks that a count or a maximum be large, or a minimum small.
func (b *builder) staysTrue(q *sql.StreamQuery, condition sql.Expr) bool {
	if !b.readsAggregate(q, condition) {
		return true
	}
	binary, ok := condition.(*sql.Binary)
	if !ok {
		return false
	}
	large, small := binary.Left, binary.Right
	switch binary.Op {
	case sql.And, sql.Or:
		return b.staysTrue(q, binary.Left) && b.staysTrue(q, binary.Right)
	case sql.Lt, sql.Le:
		large, small = small, large
	case sql.Gt, sql.Ge:
	default:
		return false
	}
	isOneOf := func(e sql.Expr, names ...string) bool {
		call, ok := selectedAs(q, e).(*sql.Call)
		return !b.readsAggregate(q, e) || ok && slices.Contains(names, sql.FoldCall(call.Name.Text))
	}
	return isOneOf(large, "count", "distinctcount", "max") && isOneOf(small, "min")
}

func (b *builder) readsAggregate(q *sql.StreamQuery, e sql.Expr) (found bool) {
	sql.Walk(e, func(e sql.Expr) bool {
		switch e.(type) {
		case *sql.Column, *sql.Call:
			found = found || b.callsAggregate(selectedAs(q, e))
		}
		return !found
	})
	return found
}

// selectedAs returns the item of the select list that a bare name stands for, or else e itself.
func selectedAs(q *sql.StreamQuery, e sql.Expr) sql.Expr {
	if c, ok := e.(*sql.Column); ok {
		return aliased(q.Items, c)
	}
	return e
}

func (b *builder) defineWindow(s *sql.DefineWindow) error {
	schema, err := schemaOf(s.Columns)
	if err != nil || b.repeats(s.Name, catalog.Window, schema, s.Annotations) {
		return err
	}
	if err := b.checkAnnotations(s.Annotations); err != nil {
		return err
	}
	relation := &catalog.Relation{Name: s.Name.Text, Kind: catalog.Window, Schema: schema, Annotations: s.Annotations}
	def, err := b.windowOver(rows{fields: fieldsAs(relation, sql.Name{})}, s.Window)
	if err != nil {
		return err
	}
	def.Emits, relation.Batches, relation.Reorders = kindsOf(s.Events), def.Batches, def.Reorders
	relation.Strays = def.Strays || !def.Emits.Has(column.Current)
	relation.Node = b.add(&operators.Node{Name: "window", Detail: s.Name.Text + " " + describeWindow(s.Window),
		Schema: schema, New: def.New, Unbounded: def.Unbounded}).node
	return b.declare(s.Name.Pos, relation)
}
