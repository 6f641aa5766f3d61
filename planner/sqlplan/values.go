package sqlplan

import (
	"fmt"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

func (p *planner) values(list *sql.Values, outer *namespace) (query, error) {
	schema := make(column.Schema, len(list.Rows[0]))
	if len(schema) > maxColumns {
		return query{}, sql.Errorf(list.Pos, sql.ProgramLimitExceeded, "a row can have at most %d columns", maxColumns)
	}
	c := p.newClause("values", outer.inner(source{}))
	n := &relation.Values{Rows: column.NewBatch(schema)}
	outputs := make([]output, len(schema))
	for col := range schema {
		cells, err := c.binder.BindAll(lists.Map(list.Rows, func(row []sql.Expr) sql.Expr { return row[col] })...)
		if err != nil {
			return query{}, err
		}
		cells, err = c.binder.Unify(cells...)
		if err != nil {
			return query{}, err
		}
		name := fmt.Sprintf("column%d", col+1)
		outputs[col] = output{name: name, id: p.columnLike(cells[0], name)}
		n.Rows.Cols[col].Type = cells[0].Type
		for _, cell := range cells {
			appendCell(n, col, cell)
		}
	}
	return valuesQuery(n, outputs), nil
}

func appendCell(n *relation.Values, col int, value *scalar.Expr) {
	cells := &n.Rows.Cols[col]
	if constant, ok := value.AsConstant(); ok {
		cells.Append(constant)
		return
	}
	n.Computed = append(n.Computed, relation.Cell{Row: cells.Len(), Column: col, Value: value})
	cells.AppendNull()
}

// valuesQuery gives columns to rows that have all their cells.
func valuesQuery(n *relation.Values, outputs []output) query {
	n.IDs = idsOf(outputs)
	return query{relation.New(n), outputs}
}
