package planner

import (
	"math"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/sql"
)

// selection plans the clauses from select to offset. Only rows of the wanted kinds leave it.
func (b *builder) selection(r rows, q *sql.StreamQuery) (rows, error) {
	s := b.newSelecting(r, q)
	s.calls.CountNulls, s.calls.PerRow = usesOnlySiddhi(q), true
	if err := s.bind(); err != nil {
		return rows{}, err
	}
	return b.addSelection(s), nil
}

// addSelection puts a bound selection in the plan.
func (b *builder) addSelection(s *selecting) rows {
	r, q := s.r, s.q
	if len(s.Calls) == 0 && len(s.GroupBy) == 0 && s.Having == nil && !s.NeedsSteps() {
		if r.expires {
			r = b.keepKinds(r, wantedKinds(q))
		}
		return b.project(r, s.Columns, s.fields)
	}
	if b.query.window.node == r.node && !wantedKinds(q).Has(column.Expired) {
		b.query.window.narrow(&s.Selection)
	}
	selector := aggregate.Selector{Selection: s.Selection, Removal: s.removal(), Kinds: wantedKinds(q), Purge: b.query.purge}
	selector.EnterLast = hasExpressionWindow(q)
	node := &operators.Node{Name: "select", Detail: s.describe(), New: selector.New}
	if len(s.Calls) > 0 {
		node.Name = "aggregate"
	}
	if keeper := slices.IndexFunc(s.Calls, (*aggregate.Call).KeepsRows); keeper >= 0 && !r.expires {
		node.Unbounded = s.Calls[keeper].Name + " keeps values for ever; a window lets them go"
	} else if len(s.GroupBy) > 0 && len(s.Calls) > 0 && (!r.expires || aggregate.Lasting(s.Calls)) {
		node.Unbounded = b.keepsEvery("group")
	}
	return b.addNamed(node, s.fields, r)
}

// keepsEvery says why state by key has no bound, unless the query has a @purge.
func (b *builder) keepsEvery(what string) string {
	if b.query.purge > 0 {
		return ""
	}
	return "it keeps every " + what + "; @purge forgets idle ones"
}

func usesOnlySiddhi(q *sql.StreamQuery) bool {
	if q.Let != nil || q.Time != nil || q.Where != nil || q.Output != nil && q.Output.PartitionBy != nil {
		return false
	}
	switch in := q.Input.(type) {
	case *sql.StreamInput:
		return hasOnlySiddhiSteps(in)
	case *sql.JoinInput:
		return in.Engine == sql.SiddhiJoin && hasOnlySiddhiSteps(in.Left) && hasOnlySiddhiSteps(in.Right)
	case *sql.MergeInput:
		return false
	}
	return true
}

func hasOnlySiddhiSteps(in *sql.StreamInput) bool {
	return !slices.ContainsFunc(in.Steps, func(step sql.Step) bool {
		return step.Namespace.Is("reorder") && (step.Name.Is("bounded") || step.Name.Is("guard"))
	})
}

// hasExpressionWindow reports whether a query reads one stream through an expression window.
func hasExpressionWindow(q *sql.StreamQuery) bool {
	in, plain := q.Input.(*sql.StreamInput)
	return plain && slices.ContainsFunc(in.Steps, func(step sql.Step) bool {
		return step.Kind == sql.WindowStep && step.Name.Is("expression")
	})
}

// removal says how rows will leave the aggregates.
func (s *selecting) removal() aggregate.Removal {
	in, plain := s.q.Input.(*sql.StreamInput)
	ownWindow := plain && slices.ContainsFunc(in.Steps, isWindow)
	switch {
	case !s.r.expires || s.b.isOnDemand(s.q):
		return aggregate.Never
	case s.r.batched && ownWindow && !wantedKinds(s.q).Has(column.Expired): // the window then sends only a reset
		return aggregate.Never
	case !plain || s.r.strays || slices.ContainsFunc(slices.Concat(aggregate.Arguments(s.Calls), s.GroupBy), (*scalar.Expr).Volatile):
		return aggregate.Unmatched
	case s.r.reorders:
		return aggregate.AnyOrder
	}
	return aggregate.OldestFirst
}

// misplaced explains a call that only a selection can bind, and returns nil for anything else.
func misplaced(binder *scalar.Binder, e sql.Expr) error {
	call, ok := e.(*sql.Call)
	if !ok {
		return nil
	}
	owner := ""
	switch sql.FoldCall(call.Name.Text) {
	case "sectiontime":
		owner = "a cross section"
	case "windowstarttime", "windowendtime":
		owner = "#window.tumble or #window.hop, and in let"
	}
	switch {
	case owner != "" && binder.User(call.Name.Text) == nil:
		return sql.Errorf(call.Pos, sql.UndefinedFunction, "%s() has a value only in the selection of %s", call.Name.Text, owner)
	case (&aggregate.Binder{Rows: binder}).Is(call):
		return sql.Errorf(call.Pos, sql.GroupingError, "%s is an aggregate, and cannot be used here", call.Name.Text).
			WithHint("aggregates go in select, having and order by, and not inside one another")
	case letFunctionNamed(call) != nil && !scalar.IsFunction(call.Name.Text) && binder.User(call.Name.Text) == nil:
		return sql.Errorf(call.Pos, sql.UndefinedFunction, "%s works only in a let column", call.Name.Text).
			WithHint("put it before select, as in: %s", letFunctionNamed(call).example)
	}
	return nil
}

// selecting binds a query's selection. Its Extras are read as functions without arguments.
type selecting struct {
	aggregate.Selection
	fields []field // of the columns that come out
	calls  aggregate.Binder

	b       *builder
	r       rows
	q       *sql.StreamQuery
	groupBy []sql.Expr
	items   *scalar.Binder
}

func (b *builder) newSelecting(r rows, q *sql.StreamQuery, extras ...column.Field) *selecting {
	s := &selecting{Selection: aggregate.Selection{Input: r.schema(), Extras: extras, Limit: aggregate.NoLimit}, b: b, r: r, q: q}
	s.calls.Rows = b.binder(r)
	s.items = intercepting(b.binder(r), s.special)
	s.items.Column = func(c *sql.Column) (*scalar.Expr, error) {
		i, err := r.find(c)
		if err != nil {
			return nil, err
		}
		return s.column(i), nil
	}
	return s
}

// intercepting has a binder ask first before the hook that it has.
func intercepting(binder *scalar.Binder, first func(sql.Expr) (*scalar.Expr, error)) *scalar.Binder {
	second := binder.Intercept
	binder.Intercept = func(e sql.Expr) (*scalar.Expr, error) {
		if bound, err := first(e); bound != nil || err != nil || second == nil {
			return bound, err
		}
		return second(e)
	}
	return binder
}

func (s *selecting) bind() error {
	if max(len(s.q.Items), len(s.q.GroupBy), len(s.q.OrderBy)) > maxColumns {
		return tooManyColumns(s.q.Position())
	}
	for _, step := range []func() error{s.bindGroups, s.bindItems, s.bindHaving, s.bindOrder, s.bindLimits} {
		if err := step(); err != nil {
			return err
		}
	}
	s.Calls = s.calls.Calls
	return nil
}

func (s *selecting) bindGroups() (err error) {
	for _, key := range s.q.GroupBy {
		if name, ok := key.(*sql.Column); ok && s.Input.Index(name.Name.Text) < 0 {
			key = aliased(s.q.Items, name)
		}
		if _, ok := key.(*sql.Literal); ok {
			return sql.Errorf(key.Position(), sql.GroupingError, "group by %s would make one group of all rows", sql.Format(key)).
				WithHint("in a streaming query, name the column")
		}
		s.groupBy = append(s.groupBy, key)
	}
	s.GroupBy, err = s.b.bindAll(s.r, s.groupBy)
	return err
}

// aliased returns the expression that is selected under a name, or else the name.
func aliased(items []sql.SelectItem, name *sql.Column) sql.Expr {
	for _, item := range items {
		if name.Qualifier.Text == "" && item.Alias.Is(name.Name.Text) {
			return item.Expr
		}
	}
	return name
}

// column reads a column of the input, from the group's key if it is part of that.
func (s *selecting) column(i int) *scalar.Expr {
	plain := s.r.column(i)
	if key := slices.IndexFunc(s.GroupBy, func(key *scalar.Expr) bool { return scalar.Equal(key, plain) }); key >= 0 {
		return s.key(key)
	}
	return plain
}

func (s *selecting) key(i int) *scalar.Expr { return scalar.Column(len(s.Input)+i, s.GroupBy[i].Type) }

func (s *selecting) result(place int) *scalar.Expr {
	return scalar.Column(len(s.Input)+len(s.GroupBy)+len(s.Extras)+place, s.calls.Calls[place].Type)
}

// special binds what is not computed from a row's columns: keys, extras and aggregates.
func (s *selecting) special(e sql.Expr) (*scalar.Expr, error) {
	if _, bare := e.(*sql.Column); bare {
		return nil, nil
	}
	if key := slices.IndexFunc(s.groupBy, func(key sql.Expr) bool { return sql.Equal(key, e) }); key >= 0 {
		return s.key(key), nil
	}
	call, ok := e.(*sql.Call)
	if !ok {
		return nil, nil
	}
	for i, extra := range s.Extras {
		if sql.FoldCall(call.Name.Text) == sql.FoldCall(extra.Name) && len(call.Args) == 0 {
			return scalar.Column(len(s.Input)+len(s.GroupBy)+i, extra.Type), nil
		}
	}
	if !s.calls.Is(call) {
		return nil, nil
	}
	place, err := s.calls.Bind(call)
	if err != nil {
		return nil, err
	}
	return s.result(place), nil
}

func (s *selecting) bindItems() error {
	items := s.q.Items
	if items == nil {
		items = []sql.SelectItem{{Expr: &sql.Star{}}}
	}
	for _, item := range items {
		if err := s.bindItem(item); err != nil {
			return err
		}
	}
	s.Width = len(s.Columns)
	return nil
}

func (s *selecting) bindItem(item sql.SelectItem) error {
	add := func(name string, value *scalar.Expr) {
		s.Columns, s.fields = append(s.Columns, value), append(s.fields, field{Field: column.Field{Name: name, Type: value.Type}})
	}
	if star, ok := item.Expr.(*sql.Star); ok {
		columns, err := s.r.star(star)
		for _, i := range columns {
			add(s.Input[i].Name, s.column(i))
		}
		return err
	}
	if len(item.Aliases) > 0 {
		call, ok := item.Expr.(*sql.Call)
		if !ok || !s.calls.Is(call) {
			return sql.Errorf(item.Aliases[0].Pos, sql.SyntaxError, "only an aggregate with several results takes a list of names")
		}
		places, err := s.calls.BindResults(call, len(item.Aliases))
		for i, place := range places {
			add(item.Aliases[i].Text, s.result(place))
		}
		return err
	}
	value, err := s.items.Bind(item.Expr)
	if err == nil {
		add(itemName(item), value)
	}
	return err
}

func itemName(item sql.SelectItem) string {
	if item.Alias.Text != "" {
		return item.Alias.Text
	}
	switch e := item.Expr.(type) {
	case *sql.Column:
		return e.Name.Text
	case *sql.Call:
		return e.Name.Text
	}
	return sql.Format(item.Expr)
}

// place returns where a value is among the columns, adding it after those that come out if it is new.
func (s *selecting) place(value *scalar.Expr) int {
	if i := slices.IndexFunc(s.Columns, func(have *scalar.Expr) bool { return scalar.Equal(have, value) }); i >= 0 {
		return i
	}
	s.Columns = append(s.Columns, value)
	return len(s.Columns) - 1
}

// afterItems binds over the columns. A name means a selected column before one of the input.
func (s *selecting) afterItems() *scalar.Binder {
	read := func(value *scalar.Expr, err error) (*scalar.Expr, error) {
		if value == nil {
			return nil, err
		}
		return scalar.Column(s.place(value), value.Type), nil
	}
	binder := intercepting(s.b.binder(s.r), func(e sql.Expr) (*scalar.Expr, error) { return read(s.special(e)) })
	binder.Column = func(c *sql.Column) (*scalar.Expr, error) {
		selected := rows{fields: s.fields}
		if i := selected.schema().Index(c.Name.Text); i >= 0 && c.Qualifier.Text == "" {
			return selected.column(i), nil
		}
		return read(s.items.Column(c))
	}
	return binder
}

func (s *selecting) bindHaving() (err error) {
	if s.q.Having != nil {
		s.Having, err = s.afterItems().Condition(s.q.Having)
	}
	return err
}

func (s *selecting) bindOrder() error {
	for _, item := range s.q.OrderBy {
		key, err := s.afterItems().Bind(item.Expr)
		if err != nil {
			return err
		}
		place, bare := key.AsColumn()
		if literal, ok := item.Expr.(*sql.Literal); ok {
			if place = int(literal.Int) - 1; literal.Kind != sql.IntLiteral || place < 0 || place >= s.Width {
				return sql.Errorf(literal.Pos, sql.InvalidColumnReference,
					"order by %s is not the position of a selected column", sql.Format(literal))
			}
		} else if !bare {
			place = s.place(key.Replace(s.computed))
		}
		s.OrderBy = append(s.OrderBy, column.SortKey{Column: place, Desc: item.Desc, NullsFirst: item.Nulls == sql.NullsFirst})
	}
	return nil
}

// computed gives, for a read of one of the columns, the expression that computes it.
func (s *selecting) computed(e *scalar.Expr) *scalar.Expr {
	if col, bare := e.AsColumn(); bare {
		return s.Columns[col]
	}
	return nil
}

func (s *selecting) bindLimits() error {
	read := func(e sql.Expr, what string, to *int) error {
		if e == nil {
			return nil
		}
		n, err := notNegative(s.b.integer)(e, what)
		*to = int(min(n, math.MaxInt32))
		return err
	}
	if err := read(s.q.Limit, "the limit", &s.Limit); err != nil {
		return err
	}
	return read(s.q.Offset, "the offset", &s.Offset)
}

// describe spells the selection for explain.
func (s *selecting) describe() string {
	text := strings.Join(rows{fields: s.fields}.schema().Names(), ", ")
	clause := func(name string, list ...sql.Expr) {
		if len(list) > 0 && list[0] != nil {
			text += " " + name + " " + formatAll(list)
		}
	}
	clause("group by", s.q.GroupBy...)
	clause("having", s.q.Having)
	for i, item := range s.q.OrderBy {
		if i == 0 {
			clause("order by", item.Expr)
		} else {
			clause("then", item.Expr)
		}
		if item.Desc {
			text += " desc"
		}
	}
	clause("limit", s.q.Limit)
	clause("offset", s.q.Offset)
	return text
}

func formatAll(list []sql.Expr) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = sql.Format(e)
	}
	return strings.Join(texts, ", ")
}
