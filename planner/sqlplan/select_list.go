package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// item is an entry of a select list.
type item struct {
	name  string
	value *scalar.Expr
}

func (c *clause) itemsOf(outputs []output, pos sql.Pos) []item {
	return lists.Map(outputs, func(o output) item { return item{o.name, c.readOutput(o, pos)} })
}

func (c *clause) selectList(list []sql.SelectItem) ([]item, error) {
	var items []item
	for _, entry := range list {
		more, err := c.selectItem(entry)
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
		if len(items) > maxColumns {
			return nil, sql.Errorf(entry.Expr.Position(), sql.ProgramLimitExceeded, "a select list can have at most %d columns", maxColumns)
		}
	}
	return items, nil
}

func (c *clause) selectItem(entry sql.SelectItem) ([]item, error) {
	if star, ok := entry.Expr.(*sql.Star); ok {
		outputs, err := c.names.star(star)
		return c.itemsOf(outputs, star.Position()), err
	}
	if len(entry.Aliases) > 0 {
		return c.severalResults(entry)
	}
	value, err := c.binder.Bind(entry.Expr)
	return []item{{c.itemName(entry), value}}, err
}

// severalResults binds f(x) as (low, high).
func (c *clause) severalResults(entry sql.SelectItem) ([]item, error) {
	call, ok := entry.Expr.(*sql.Call)
	if !ok || call.Over != nil || !c.isAggregate(call) {
		return nil, sql.Errorf(entry.Expr.Position(), sql.SyntaxError, "only an aggregate without over takes a list of names")
	}
	results, err := c.aggregate(call, len(entry.Aliases))
	items := make([]item, len(results))
	for i, value := range results {
		items[i] = item{entry.Aliases[i].Text, value}
	}
	return items, err
}

// itemOrValue binds an entry of order by or distinct on, where a position or a bare name means an item.
func (c *clause) itemOrValue(e sql.Expr, items []item) (*scalar.Expr, error) {
	switch e := e.(type) {
	case *sql.Literal:
		if e.Kind != sql.IntLiteral && e.Kind != sql.LongLiteral {
			return nil, sql.Errorf(e.Pos, sql.SyntaxError, "non-integer constant in %s", c.name)
		}
		if e.Int < 1 || e.Int > int64(len(items)) {
			return nil, sql.Errorf(e.Pos, sql.InvalidColumnReference, "%s position %d is not in select list", c.name, e.Int)
		}
		return items[e.Int-1].value, nil
	case *sql.Column:
		found, _ := lists.Split(items, func(it item) bool { return e.Qualifier.Text == "" && e.Name.Is(it.name) })
		if slices.ContainsFunc(found, func(it item) bool { return !scalar.Equal(it.value, found[0].value) }) {
			return nil, sql.Errorf(e.Pos, sql.AmbiguousColumn, "%s %q is ambiguous", c.name, e.Name.Text)
		}
		if len(found) > 0 {
			return found[0].value, nil
		}
	}
	return c.binder.Bind(e)
}

func (c *clause) orderBy(list []sql.OrderItem, items []item) ([]relation.SortKey, error) {
	return sortKeys(list, func(e sql.Expr) (*scalar.Expr, error) { return c.itemOrValue(e, items) })
}

func sortKeys(list []sql.OrderItem, bind func(sql.Expr) (*scalar.Expr, error)) ([]relation.SortKey, error) {
	keys := make([]relation.SortKey, len(list))
	for i, entry := range list {
		value, err := bind(entry.Expr)
		if err != nil {
			return nil, err
		}
		nullsFirst := entry.Nulls == sql.NullsFirst || entry.Nulls == sql.NullsDefault && entry.Desc
		keys[i] = relation.SortKey{Value: value, Desc: entry.Desc, NullsFirst: nullsFirst}
	}
	return keys, nil
}
