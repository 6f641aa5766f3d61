package planner

import (
	"math"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/operators/columns"
	"github.com/freshet-sql/freshet/operators/row"
	"github.com/freshet-sql/freshet/sql"
)

// letting binds the let clause of a query. A column is bound when it is first needed.
type letting struct {
	b    *builder
	r    rows
	q    *sql.StreamQuery
	plan *columns.Plan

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
	grouping  *columns.Grouping // if it has state
}

// let plans the time clause and the let columns. The caller applies where and the selection.
func (b *builder) let(r rows, q *sql.StreamQuery) (rows, error) {
	if _, merged := q.Input.(*sql.MergeInput); merged && q.Let == nil && q.Time.From == nil && q.Annotations.Find("parallel") == nil {
		return r, nil
	}
	l := &letting{b: b, r: r, q: q, plan: columns.NewPlan(r.schema()), named: map[string]*letColumn{}}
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
		if r, err = b.currentOnly(r, in, "let"); err != nil {
			return rows{}, err
		}
	}
	node := &operators.Node{Name: "let", Detail: l.describe(), New: l.plan.New}
	if l.plan.Slice == 0 && slices.ContainsFunc(l.groupings, letGrouping.Lasts) {
		node.Unbounded = b.keepsEvery("group")
	}
	if call := slices.IndexFunc(l.calls, func(c letCall) bool { return c.hoards }); call >= 0 && l.plan.Slice == 0 {
		node.Unbounded = l.calls[call].call.Name.Text + " keeps values for ever; a window lets them go"
	}
	if l.plan.Independent() && b.partition == nil && l.q.Rate == nil {
		node.Slice = l.plan.SliceOf
	}
	l.warnOfSlices()
	b.groupings = append(b.groupings, l.groupings...)
	return b.addNamed(node, fields, r), nil
}

// currentOnly drops expired rows. A window that is written for that purpose is refused. in may be nil.
func (b *builder) currentOnly(r rows, in *sql.StreamInput, clause string) (rows, error) {
	if !r.expires {
		return r, nil
	}
	if in != nil && slices.ContainsFunc(in.Steps, isWindow) {
		step := in.Steps[slices.IndexFunc(in.Steps, isWindow)]
		return rows{}, sql.Errorf(step.Pos, sql.FeatureNotSupported,
			"%s takes each row once, so it cannot follow #window.%s", clause, step.Name.Text).
			WithHint("give a column its own window, as in over (last 10 rows), or use two queries")
	}
	r = b.keepKinds(r, row.CurrentRows)
	r.expires, r.batched, r.reorders, r.strays = false, false, false, false
	return r, nil
}

// waitingLimit reads @limit(waiting = N).
func waitingLimit(q *sql.StreamQuery) (int, error) {
	limit := q.Annotations.Find("limit")
	if limit == nil {
		return columns.MaxWaiting, nil
	}
	if err := checkKeys(limit, "waiting"); err != nil {
		return 0, err
	}
	const most = 1 << 30
	n, err := annotatedCount(limit, "waiting", columns.MaxWaiting)
	if err == nil && (n == 0 || n > most) {
		return 0, sql.Errorf(limit.Pos, sql.InvalidParameterValue, "the limit on waiting rows must be from 1 to %d", most)
	}
	return int(n), err
}

func (l *letting) bindTime() (err error) {
	p, clause := l.plan, l.q.Time
	p.Purge = l.b.query.purge
	if p.Waiting, err = waitingLimit(l.q); err != nil || clause == nil {
		return err
	}
	if p.Time, err = l.b.timeColumn(l.r, clause.Column); err != nil || clause.From == nil {
		return err
	}
	if p.From, err = l.instant(clause.From); err != nil || clause.To == nil {
		return err
	}
	if p.To, err = l.instant(clause.To); err == nil && p.To < p.From {
		return wrongArgument(clause.To, "the end of between", "after its start")
	}
	return err
}

// instant reads a bound of the time clause as microseconds.
func (l *letting) instant(e sql.Expr) (int64, error) {
	value, err := l.b.constant(e, "a bound of the time")
	if err != nil {
		return 0, err
	}
	wanted := column.Timestamp
	if l.plan.RowTime().Type == column.Time {
		wanted = column.Time
	}
	if value.Type == column.String {
		text := value.Text
		if value, err = column.Parse(wanted, text); err != nil && l.plan.RowTime().Type.IsInteger() {
			value, err = column.Parse(column.Long, text)
		}
	}
	tick := value.Type.Tick()
	if err != nil || tick == 0 || (value.Type == column.Time) != (wanted == column.Time) ||
		math.Abs(float64(value.Word)*float64(tick)) > 1<<61 {
		return 0, wrongArgument(e, "a bound of the time", "a "+wanted.String())
	}
	return value.Word * tick, nil
}

func (l *letting) bindSlices() (err error) {
	parallel := l.q.Annotations.Find("parallel")
	switch {
	case parallel == nil:
		return nil
	case l.q.Time == nil || l.q.Time.To == nil:
		return sql.Errorf(parallel.Pos, sql.InvalidParameterValue, "@parallel cuts an interval into slices, so it needs time ... between").
			WithHint("write from S time ts between '2024-01-01' and '2024-02-01'")
	case len(parallel.Elements) != 1 || parallel.Value("") == nil:
		return sql.Errorf(parallel.Pos, sql.InvalidParameterValue, "@parallel needs the length of a slice").
			WithHint("write @parallel(240 min)")
	}
	l.plan.Slice, err = annotatedDuration(parallel, "")
	return err
}

// warnOfSlices names the columns whose values differ from those of a run without @parallel.
func (l *letting) warnOfSlices() {
	p := l.plan
	for _, c := range l.columns {
		g := c.grouping
		if p.Slice == 0 || g == nil || g.FitsSlices(p.From, p.To, p.Slice) {
			continue
		}
		l.b.warn(c.Name.Pos, "column %s reaches across the slices of @parallel, each of which starts empty, so its values change",
			c.Name.Text).
			WithHint("give it a window of time that divides the slices, or remove @parallel")
	}
}

func (l *letting) declare() error {
	if len(l.q.Let) > maxColumns {
		return tooManyColumns(l.q.Let[maxColumns].Name.Pos)
	}
	for _, written := range l.q.Let {
		name := written.Name
		if l.named[sql.Fold(name.Text)] != nil ||
			slices.ContainsFunc(l.r.fields, func(f field) bool { return !f.shadowed && name.Is(f.Name) }) {
			return sql.Errorf(name.Pos, sql.DuplicateColumn, "there is already a column %q", name.Text).WithHint("choose another name")
		}
		c := &letColumn{LetColumn: written}
		l.columns, l.named[sql.Fold(name.Text)] = append(l.columns, c), c
	}
	return nil
}

func (l *letting) bindColumns() error {
	for _, c := range l.columns {
		if err := l.bind(c, c.Name.Pos); err != nil {
			return err
		}
	}
	return nil
}

// bind plans a column, if it has not been, for a reference at pos.
func (l *letting) bind(c *letColumn, pos sql.Pos) error {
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
	l.path, l.plan.Owner = append(l.path, c), c.Name.Text
	defer func() { l.path, l.plan.Owner = l.path[:len(l.path)-1], owner }()

	s := letScope{letting: l, column: c}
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
func (l *letting) lookup(e sql.Expr) *letColumn {
	if c, ok := e.(*sql.Column); ok && c.Qualifier.Text == "" {
		return l.named[sql.Fold(c.Name.Text)]
	}
	return nil
}

func (l *letting) resolve(name *sql.Column) (*scalar.Expr, error) {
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
func (l *letting) outputs() (values []*scalar.Expr, fields []field, err error) {
	var reads []sql.Expr
	named := map[string]bool{}
	for _, e := range laterClauses(l.q) {
		sql.Walk(e, func(e sql.Expr) bool {
			if name, ok := e.(*sql.Column); ok {
				named[sql.Fold(name.Name.Text)] = true
				if c := l.lookup(name); c != nil && c.structure != nil && err == nil && aliased(l.q.Items, name) == sql.Expr(name) {
					err = notAValue(name)
				}
			}
			call, ok := e.(*sql.Call)
			if ok = ok && (letScope{letting: l}).readsStructure(call); ok {
				reads = append(reads, call)
			}
			return !ok
		})
	}
	wanted := func(name string) bool { return l.q.Items == nil || named[sql.Fold(name)] || l.b.query.selectsAll() }
	for i, f := range l.r.fields {
		if f.origin = nil; f.spelled != nil || wanted(f.Name) {
			values, fields = append(values, l.r.column(i)), append(fields, f)
		}
	}
	for _, c := range l.columns {
		if c.value != nil && wanted(c.Name.Text) {
			values, fields = append(values, c.value), append(fields, field{Field: column.Field{Name: c.Name.Text, Type: c.value.Type}})
		}
	}
	for i := 0; i < len(reads) && err == nil; i++ {
		var value *scalar.Expr
		if value, err = (letScope{letting: l}).binder().Bind(reads[i]); err == nil {
			values = append(values, value)
			fields = append(fields, spelledField(reads[i], value.Type))
		}
	}
	return values, fields, err
}

// describe spells the clause for explain, with the columns of each grouping together.
func (l *letting) describe() string {
	var parts []string
	if l.q.Time != nil {
		parts = append(parts, "time "+l.q.Time.Column.Name.Text)
	}
	list := func(g *columns.Grouping, over string) {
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
