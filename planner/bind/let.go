package bind

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/let"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/planner/scope"
	"github.com/freshet-sql/freshet/sql"
)

// letBinder binds the let clause of a query. A column is bound when it is first needed.
type letBinder struct {
	b    *queryBinder
	r    rows
	q    *sql.StreamQuery
	plan *let.Plan

	columns   []*letColumn
	named     map[string]*letColumn
	path      []*letColumn // those being bound, each for the one before it
	groupings []letGrouping
	calls     []letCall
}

type letColumn struct {
	sql.LetColumn
	value     *scalar.Expr
	structure *structure
	grouping  *let.Grouping // if it has state
}

// bindLet binds the time clause and the let columns. The caller applies where and the selection.
func bindLet(b *queryBinder, r rows, q *sql.StreamQuery) (rows, error) {
	if _, merged := q.Input.(*sql.MergeInput); merged && q.Let == nil && q.Time.From == nil && q.Annotations.Find("parallel") == nil {
		return r, nil
	}
	l := &letBinder{b: b, r: r, q: q, plan: let.NewPlan(r.schema()), named: map[string]*letColumn{}}
	for _, step := range []func() error{l.bindTime, l.bindSlices, l.declare, l.bindColumns} {
		if err := step(); err != nil {
			return rows{}, err
		}
	}
	values, fields, err := l.outputs()
	if err != nil {
		return rows{}, err
	}
	if err := l.plan.Finish(values); err != nil {
		return rows{}, sql.Errorf(q.Let[0].Name.Pos, sql.InvalidRecursion, "%v", err)
	}
	if in, _ := q.Input.(*sql.StreamInput); l.plan.HasState() || q.Time != nil {
		r, err = currentOnly(b, r, in, "let")
		if err != nil {
			return rows{}, err
		}
	}
	node := &plan.Node{Name: "let", Meaning: "let", Detail: l.describe(), Op: l.plan}
	if l.plan.Slice == 0 && slices.ContainsFunc(l.groupings, letGrouping.Lasts) {
		node.Unbounded = b.keepsEvery("group")
	}
	if call := slices.IndexFunc(l.calls, func(c letCall) bool { return c.keepsValues }); call >= 0 && l.plan.Slice == 0 {
		node.Unbounded = l.calls[call].call.Name.Text + " keeps values for ever; a window lets them go"
	}
	l.warnOfSlices()
	for _, g := range l.groupings {
		node.Groups = append(node.Groups, r.namedColumns(g.written.By))
	}
	for _, value := range values {
		origin := plan.OriginOf(value)
		if origin.Column >= len(r.fields) { // a column that the clause has computed
			origin = plan.Computed
		}
		node.Copies = append(node.Copies, origin)
	}
	return b.addNamed(node, fields, r), nil
}

// currentOnly drops expired rows. A window that is written for that purpose is refused. in may be nil.
func currentOnly(b *queryBinder, r rows, in *sql.StreamInput, clause string) (rows, error) {
	if r.expires && in != nil && slices.ContainsFunc(in.Steps, isWindow) {
		step := in.Steps[slices.IndexFunc(in.Steps, isWindow)]
		return rows{}, sql.Errorf(step.Pos, sql.FeatureNotSupported,
			"%s takes each row once, so it cannot follow #window.%s", clause, step.Name.Text).
			WithHint("give a column its own window, as in over (last 10 rows), or use two queries")
	}
	return b.currentRows(r), nil
}

func (l *letBinder) declare() error {
	if len(l.q.Let) > maxColumns {
		return tooManyColumns(l.q.Let[maxColumns].Name.Pos)
	}
	for _, written := range l.q.Let {
		name := written.Name
		if l.named[sql.Fold(name.Text)] != nil ||
			slices.ContainsFunc(l.r.fields, func(f field) bool { return !f.Shadowed && name.Is(f.Name) }) {
			return sql.Errorf(name.Pos, sql.DuplicateColumn, "there is already a column %q", name.Text).WithHint("choose another name")
		}
		c := &letColumn{LetColumn: written}
		l.columns = append(l.columns, c)
		l.named[sql.Fold(name.Text)] = c
	}
	return nil
}

func (l *letBinder) bindColumns() error {
	for _, c := range l.columns {
		if err := l.bind(c, c.Name.Pos); err != nil {
			return err
		}
	}
	return nil
}

// bind binds a column, if it has not been, for a reference at pos.
func (l *letBinder) bind(c *letColumn, pos sql.Pos) error {
	if c.value != nil || c.structure != nil {
		return nil
	}
	if at := slices.Index(l.path, c); at >= 0 {
		var names []string
		for _, link := range append(l.path[at:], c) {
			names = append(names, link.Name.Text)
		}
		return sql.Errorf(pos, sql.InvalidRecursion, "the columns form a cycle: %s", strings.Join(names, " needs ")).
			WithHint("to use a column's value from the row before, write scan(first value, expression of acc)")
	}
	owner := l.plan.Owner
	l.path = append(l.path, c)
	l.plan.Owner = c.Name.Text
	defer func() { l.path, l.plan.Owner = l.path[:len(l.path)-1], owner }()

	s := letScope{letBinder: l, column: c}
	if c.Over != nil { // Even if no function needs it, its window decides which rows are late.
		if _, err := s.grouping(); err != nil {
			return err
		}
	}
	if call, ok := c.Expr.(*sql.Call); ok && l.structureKind(call) != nil {
		return s.declareStructure(call)
	}
	value, err := s.binder().Bind(c.Expr)
	if err == nil {
		c.value = l.plan.Compute(value)
	}
	return err
}

// lookup returns the let column that an expression names, or nil.
func (l *letBinder) lookup(e sql.Expr) *letColumn {
	if c, ok := e.(*sql.Column); ok && c.Qualifier.Text == "" {
		return l.named[sql.Fold(c.Name.Text)]
	}
	return nil
}

func (l *letBinder) resolve(name *sql.Column) (*scalar.Expr, error) {
	c := l.lookup(name)
	if c == nil {
		all := rows{fields: slices.Clone(l.r.fields)} // for the sake of the suggestion
		for _, c := range l.columns {
			all.fields = append(all.fields, field{Field: column.Field{Name: c.Name.Text}})
		}
		i, err := all.find(name)
		if err != nil {
			return nil, err
		}
		return l.r.column(i), nil
	}
	if err := l.bind(c, name.Pos); err != nil {
		return nil, err
	}
	if c.structure != nil {
		return nil, notAValue(name)
	}
	return c.value, nil
}

// outputs returns what the later clauses may read: input columns, let columns and their own reads of structures.
func (l *letBinder) outputs() (values []*scalar.Expr, fields []field, err error) {
	var reads []sql.Expr
	named := map[string]bool{}
	for _, e := range laterClauses(l.q) {
		sql.Walk(e, func(e sql.Expr) bool {
			if name, ok := e.(*sql.Column); ok {
				named[sql.Fold(name.Name.Text)] = true
				if c := l.lookup(name); c != nil && c.structure != nil && err == nil && selectedAs(l.q, name) == sql.Expr(name) {
					err = notAValue(name)
				}
			}
			call, ok := e.(*sql.Call)
			ok = ok && (letScope{letBinder: l}).readsStructure(call)
			if ok {
				reads = append(reads, call)
			}
			return !ok
		})
	}
	wanted := func(name string) bool { return named[sql.Fold(name)] || SelectsAll(l.q) }
	for i, f := range l.r.fields {
		f.origin = nil
		if f.spelled != nil || wanted(f.Name) {
			values = append(values, l.r.column(i))
			fields = append(fields, f)
		}
	}
	for _, c := range l.columns {
		if c.value != nil && wanted(c.Name.Text) && (!c.Hidden || named[sql.Fold(c.Name.Text)]) {
			values = append(values, c.value)
			fields = append(fields, field{Field: column.Field{Name: c.Name.Text, Type: c.value.Type}, Visibility: scope.Visibility{Hidden: c.Hidden}})
		}
	}
	for i := 0; i < len(reads) && err == nil; i++ {
		var value *scalar.Expr
		value, err = (letScope{letBinder: l}).binder().Bind(reads[i])
		if err == nil {
			values = append(values, value)
			fields = append(fields, spelledField(reads[i], value.Type))
		}
	}
	return values, fields, err
}

// describe spells the clause for explain, with the columns of each grouping together.
func (l *letBinder) describe() string {
	var parts []string
	if l.q.Time != nil {
		parts = append(parts, "time "+l.q.Time.Column.Name.Text)
	}
	list := func(g *let.Grouping, over string) {
		var names []string
		for _, c := range l.columns {
			if c.grouping == g {
				names = append(names, c.Name.Text)
			}
		}
		if names != nil {
			parts = append(parts, strings.Join(names, ", ")+over)
		}
	}
	list(nil, "")
	for _, g := range l.groupings {
		list(g.Grouping, " over ("+describeOver(g.written)+")")
	}
	return strings.Join(parts, "; ")
}
