package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/sql"
)

// addConstraint binds unique or check. One without a name gets the one that PostgreSQL would give it.
func addConstraint(b *queryBinder, t *catalog.Relation, c sql.Constraint) error {
	if c.Name.Text != "" && hasConstraint(t, c.Name.Text) {
		return sql.Errorf(c.Name.Pos, sql.DuplicateObject, "table %s has two constraints named %q", t.Name, c.Name.Text)
	}
	if c.Check != nil {
		return addCheck(b, t, c)
	}
	var columns []int
	for _, name := range c.Unique {
		col, err := columnOf(t, name)
		if err != nil {
			return err
		}
		if slices.Contains(columns, col) {
			return sql.Errorf(name.Pos, sql.DuplicateColumn, "column %q is repeated", name.Text)
		}
		columns = append(columns, col)
	}
	t.Unique = append(t.Unique, table.Unique{Name: constraintName(t, c, columns, "key"), Columns: columns})
	return nil
}

func addCheck(b *queryBinder, t *catalog.Relation, c sql.Constraint) error {
	binder := b.binder(rowsOf(t))
	binder.Dialect = scalar.SQL
	condition, err := binder.Condition(c.Check)
	if err != nil {
		return err
	}
	if condition.Draws() {
		return sql.Errorf(c.Pos, sql.InvalidTableDefinition, "a check constraint cannot depend on chance")
	}
	namedAfter := condition.Columns()
	if len(namedAfter) > 1 {
		namedAfter = nil
	}
	t.Checks = append(t.Checks, table.Check{Name: constraintName(t, c, namedAfter, "check"), Condition: condition, Written: c.Check})
	return nil
}

func constraintName(t *catalog.Relation, c sql.Constraint, columns []int, ending string) string {
	if c.Name.Text != "" {
		return c.Name.Text
	}
	stem := strings.Join(slices.Concat([]string{t.Name}, t.Schema.Pick(columns).Names(), []string{ending}), "_")
	name := stem
	for n := 1; hasConstraint(t, name); n++ {
		name = stem + strconv.Itoa(n)
	}
	return name
}

func hasConstraint(t *catalog.Relation, name string) bool {
	return slices.ContainsFunc(t.Unique, func(u table.Unique) bool { return strings.EqualFold(u.Name, name) }) ||
		slices.ContainsFunc(t.Checks, func(c table.Check) bool { return strings.EqualFold(c.Name, name) })
}
