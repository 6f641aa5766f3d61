package bind

import (
	"math"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/aggregate"
	"github.com/freshet-sql/freshet/sql"
)

// selectionBinder binds a query's selection. Its Extras are read as functions without arguments.
// Until the items are bound Columns is empty; afterwards its first Width have the names in fields.
type selectionBinder struct {
	aggregate.Selection
	fields []field // of the columns that come out
	calls  aggregate.Binder

	b       *queryBinder
	r       rows
	q       *sql.StreamQuery
	groupBy []sql.Expr
	items   *scalar.Binder
}

func newSelectionBinder(b *queryBinder, r rows, q *sql.StreamQuery, extras ...column.Field) *selectionBinder {
	s := &selectionBinder{Selection: aggregate.Selection{Input: r.schema(), Extras: extras, Limit: aggregate.NoLimit}, b: b, r: r, q: q}
	s.calls.Rows = b.binder(r)
	s.calls.Describe = r.meaning
	s.items = intercepting(b.binderReading(r, s.column), s.special)
	return s
}

func (s *selectionBinder) bind() error {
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

func (s *selectionBinder) bindGroups() (err error) {
	for _, key := range s.q.GroupBy {
		if name, ok := key.(*sql.Column); ok && s.Input.Index(name.Name.Text) < 0 {
			key = selectedAs(s.q, name)
		}
		if _, ok := key.(*sql.Literal); ok {
			return sql.Errorf(key.Position(), sql.GroupingError, "group by %s would make one group of all rows", sql.Format(key)).
				WithHint("in a streaming query, name the column")
		}
		if s.extraOf(key) < 0 { // the rows of one window or calculation all have the same
			s.groupBy = append(s.groupBy, key)
		}
	}
	s.GroupBy, err = s.b.binder(s.r).BindAll(s.groupBy...)
	return err
}

// extraOf returns the place of the extra that an expression is, or -1.
func (s *selectionBinder) extraOf(e sql.Expr) int {
	call, ok := e.(*sql.Call)
	return slices.IndexFunc(s.Extras, func(extra column.Field) bool {
		return ok && len(call.Args) == 0 && sql.FoldCall(call.Name.Text) == sql.FoldCall(extra.Name)
	})
}

// column reads a column of the input, from the group's key if it is part of that.
func (s *selectionBinder) column(i int) *scalar.Expr {
	plain := s.r.column(i)
	if key := slices.IndexFunc(s.GroupBy, func(key *scalar.Expr) bool { return scalar.Equal(key, plain) }); key >= 0 {
		return s.key(key)
	}
	return plain
}

func (s *selectionBinder) key(i int) *scalar.Expr {
	return scalar.Column(len(s.Input)+i, s.GroupBy[i].Type)
}

func (s *selectionBinder) result(place int) *scalar.Expr {
	return scalar.Column(len(s.Input)+len(s.GroupBy)+len(s.Extras)+place, s.calls.Calls[place].Type)
}

// special binds what is not computed from a row's columns: keys, extras and aggregates.
func (s *selectionBinder) special(e sql.Expr) (*scalar.Expr, error) {
	if _, bare := e.(*sql.Column); bare {
		return nil, nil
	}
	if key := slices.IndexFunc(s.groupBy, func(key sql.Expr) bool { return sql.Equal(key, e) }); key >= 0 {
		return s.key(key), nil
	}
	if i := s.extraOf(e); i >= 0 {
		return scalar.Column(len(s.Input)+len(s.GroupBy)+i, s.Extras[i].Type), nil
	}
	call, ok := e.(*sql.Call)
	if !ok || !s.calls.Is(call) {
		return nil, nil
	}
	place, err := s.calls.Bind(call)
	if err != nil {
		return nil, err
	}
	return s.result(place), nil
}

func (s *selectionBinder) bindItems() error {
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

func (s *selectionBinder) bindItem(item sql.SelectItem) error {
	add := func(name string, value *scalar.Expr) {
		s.Columns = append(s.Columns, value)
		s.fields = append(s.fields, field{Field: column.Field{Name: name, Type: value.Type}})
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

// place returns where a value is among the columns, adding it after those that come out if it is new.
func (s *selectionBinder) place(value *scalar.Expr) int {
	if i := slices.IndexFunc(s.Columns, func(have *scalar.Expr) bool { return scalar.Equal(have, value) }); i >= 0 {
		return i
	}
	s.Columns = append(s.Columns, value)
	return len(s.Columns) - 1
}

// afterItems binds over the columns. A name means a selected column before one of the input.
func (s *selectionBinder) afterItems() *scalar.Binder {
	placed := func(value *scalar.Expr) *scalar.Expr { return scalar.Column(s.place(value), value.Type) }
	binder := s.b.binderReading(s.r, func(col int) *scalar.Expr { return placed(s.column(col)) })
	return intercepting(binder, func(e sql.Expr) (*scalar.Expr, error) {
		if c, ok := e.(*sql.Column); ok && c.Qualifier.Text == "" {
			if i := slices.IndexFunc(s.fields, func(f field) bool { return c.Name.Is(f.Name) }); i >= 0 {
				return scalar.Column(i, s.fields[i].Type), nil
			}
		}
		value, err := s.special(e)
		if value == nil {
			return nil, err
		}
		return placed(value), nil
	})
}

func (s *selectionBinder) bindHaving() (err error) {
	if s.q.Having == nil {
		return nil
	}
	s.Having, err = s.afterItems().Condition(s.q.Having)
	if err != nil || !s.b.showsHaving {
		return err
	}
	last := &s.Columns[s.Width-1]
	*last, err = conjoin(s.items, *last, s.Having.Replace(s.computed))
	s.Having = nil
	return err
}

func (s *selectionBinder) bindOrder() error {
	for _, item := range s.q.OrderBy {
		key, err := s.afterItems().Bind(item.Expr)
		if err != nil {
			return err
		}
		place, bare := key.AsColumn()
		if literal, ok := item.Expr.(*sql.Literal); ok {
			place = int(literal.Int) - 1
			if literal.Kind != sql.IntLiteral || place < 0 || place >= s.Width {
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
func (s *selectionBinder) computed(e *scalar.Expr) *scalar.Expr {
	if col, bare := e.AsColumn(); bare {
		return s.Columns[col]
	}
	return nil
}

func (s *selectionBinder) bindLimits() error {
	read := func(e sql.Expr, what string, to *int) error {
		if e == nil {
			return nil
		}
		n, err := notNegative(s.b.constants().integer)(e, what)
		*to = int(min(n, math.MaxInt32))
		return err
	}
	if err := read(s.q.Limit, "the limit", &s.Limit); err != nil {
		return err
	}
	return read(s.q.Offset, "the offset", &s.Offset)
}

// describe spells the selection for explain.
func (s *selectionBinder) describe() string {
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
