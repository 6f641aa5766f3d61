package planner

import (
	"github.com/freshet-sql/freshet/internal/column"
	"github.com/freshet-sql/freshet/internal/scalar"
	"github.com/freshet-sql/freshet/operators"
	"github.com/freshet-sql/freshet/sql"
)

// selection plans the clauses from select to the output rate. Only rows of the wanted kinds leave it.
func (b *builder) selection(r rows, q *sql.StreamQuery) (rows, error) {
	if q.GroupBy != nil || q.OrderBy != nil || q.Limit != nil || q.Offset != nil || q.Rate != nil {
		return rows{}, unsupported(q.Position(), "grouping")
	}
	if r.expires {
		r = b.add(&operators.Node{Name: "keep kinds", New: wantedKinds(q).New}, r)
	}
	values, fields, err := b.selectList(r, q.Items, b.binder(r))
	if err != nil {
		return rows{}, err
	}
	return b.filter(b.project(r, values, fields), q.Having)
}

// selectList binds the items of a select over the rows, and names them. No items are select *.
func (b *builder) selectList(r rows, items []sql.SelectItem, binder *scalar.Binder) (values []*scalar.Expr, fields []field, err error) {
	if items == nil {
		items = []sql.SelectItem{{Expr: &sql.Star{}}}
	}
	for _, item := range items {
		if star, ok := item.Expr.(*sql.Star); ok {
			columns, err := r.star(star)
			if err != nil {
				return nil, nil, err
			}
			for _, i := range columns {
				values, fields = append(values, r.column(i)), append(fields, field{Field: r.fields[i].Field})
			}
			continue
		}
		value, err := binder.Bind(item.Expr)
		if err != nil {
			return nil, nil, err
		}
		values, fields = append(values, value), append(fields, field{Field: column.Field{Name: itemName(item), Type: value.Type}})
	}
	return values, fields, nil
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
