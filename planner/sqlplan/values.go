package sqlplan

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/sql"
)

// values is rows that are written out.
type values struct {
	columnsOf
	rows     *column.Batch
	computed []computedCell
}

type computedCell struct {
	row, column int
	value       *scalar.Expr
}

// add appends a value to a column.
func (n *values) add(col int, value *scalar.Expr) {
	v := &n.rows.Cols[col]
	if constant, ok := value.AsConstant(); ok {
		v.Append(constant)
		return
	}
	n.computed = append(n.computed, computedCell{v.Len(), col, value})
	v.AppendNull()
}

func (p *planner) valuesQuery(n *values, schema column.Schema) query {
	outputs := p.newOutputs(schema)
	n.columnsOf = over(nil, idsOf(outputs), mapped(n.computed, func(cell computedCell) *scalar.Expr { return cell.value })...)
	return query{n, outputs}
}

func (p *planner) values(list *sql.Values, outer *scope) (query, error) {
	c, schema := p.newClause("values", outer.inner(source{})), make(column.Schema, len(list.Rows[0]))
	if len(schema) > maxColumns {
		return query{}, sql.Errorf(list.Pos, sql.ProgramLimitExceeded, "a row can have at most %d columns", maxColumns)
	}
	n := &values{rows: column.NewBatch(schema)}
	for col := range schema {
		cells, err := c.binder.BindAll(mapped(list.Rows, func(row []sql.Expr) sql.Expr { return row[col] })...)
		if err != nil {
			return query{}, err
		}
		if cells, err = c.binder.Unify(cells...); err != nil {
			return query{}, err
		}
		schema[col] = column.Field{Name: fmt.Sprintf("column%d", col+1), Type: cells[0].Type}
		n.rows.Cols[col].Type = cells[0].Type
		for _, cell := range cells {
			n.add(col, cell)
		}
	}
	return p.valuesQuery(n, schema), nil
}

func (n *values) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	s := &stream{layout: n.made, rows: n.rows.Len(), label: func() string { return fmt.Sprintf("values (%d rows)", n.rows.Len()) }}
	s.op = &relational.Values{Rows: n.rows, Computed: mapped(n.computed, func(cell computedCell) relational.ComputedCell {
		return relational.ComputedCell{Row: cell.row, Column: cell.column, Expr: b.compile(cell.value, nil, s)}
	})}
	return b.filter(s, need, conditions)
}

// isAll reports whether the given columns are the node's, in order.
func (n *values) isAll(columns []int) bool { return slices.Equal(n.made, columns) }
