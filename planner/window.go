package planner

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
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
	r = b.add(&operators.Node{Name: "window", Detail: describeWindow(step), Spec: &def, Unbounded: def.Unbounded}, r)
	b.query.window = plannedWindow{r.node, &def}
	r.windowed = windowed{expires: true, batched: def.Batches, reorders: def.Reorders, strays: def.Strays}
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
		return rows{}, window.Definition{}, sql.Errorf(step.Pos, sql.SyntaxError,
			"these rows already come from a window, so they cannot go into another").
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
	if isEventWindow(step) {
		return window.Definition{}, sql.Errorf(step.Name.Pos, sql.FeatureNotSupported,
			"window %s keeps no rows, so it cannot be joined or named", step.Name.Text).
			WithHint("insert its aggregates into a stream first, or use externalTimeBatch")
	}
	return window.Define(window.Call{Step: step, Schema: r.schema(), Binder: b.binder(r), Others: eventWindows,
		Condition: func(text *sql.Literal) (*window.Condition, error) { return b.windowCondition(r, text) }})
}

func describeWindow(step sql.Step) string {
	return step.Name.Text + "(" + formatAll(step.Args) + ")"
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
		Schema: schema, Spec: &def, Unbounded: def.Unbounded}).node
	return b.declare(s.Name.Pos, relation)
}
