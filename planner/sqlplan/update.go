package sqlplan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/operators/relational"
	"github.com/freshet-sql/freshet/operators/table"
	"github.com/freshet-sql/freshet/sql"
)

func targetName(relation sql.RelationName, alias sql.Name) sql.Name {
	if alias.Text != "" {
		return alias
	}
	return relation.Name
}

func sourceOf(q query, name sql.Name) source {
	return source{q, []*namedTable{{name: name, columns: q.outputs}}}
}

// newHandle makes the plan one for the engine, whose first column names the row to change.
func (p *Plan) newHandle() int {
	p.InEngine, p.columns = true, []int{p.planner.newColumn("row", column.Long)}
	return p.columns[0]
}

// chosenRows returns the rows of the target that a statement changes, each
// beside the first row of the other tables that goes with it.
func (p *Plan) chosenRows(relation sql.RelationName, alias sql.Name, others sql.FromItem, where sql.Expr) (rows source, err error) {
	if p.Target, err = p.planner.env.Relation(relation); err != nil {
		return source{}, err
	}
	handle, outputs := p.newHandle(), p.planner.newOutputs(p.Target.Schema)
	target := &targetRows{columnsOf{made: append(ids{handle}, idsOf(outputs)...)}, p.Target}
	rows = sourceOf(query{target, outputs}, targetName(relation, alias))
	if others != nil {
		right, err := p.planner.from(others, p.common, p.common)
		if err != nil {
			return source{}, err
		}
		if rows, err = together(rows, right, others.Position()); err != nil {
			return source{}, err
		}
		rows.node = newInnerJoin(target, right.node, nil)
	}
	conditions, err := p.planner.newClause("where", p.common.inner(rows)).conditions(where)
	if rows.node = newFilter(rows.node, conditions); others != nil {
		rows.node = newDistinct(rows.node, ids{handle})
	}
	return rows, err
}

func (p *Plan) planDelete(s *sql.Delete) (err error) {
	if p.common, err = p.planner.with(s.With, s.Recursive, nil); err != nil {
		return err
	}
	rows, err := p.chosenRows(s.Table, s.Alias, s.Using, s.Where)
	if err != nil {
		return err
	}
	p.deletes = true
	return p.returning(s.Returning, rows)
}

func (p *Plan) planUpdate(s *sql.Update) (err error) {
	if p.common, err = p.planner.with(s.With, s.Recursive, nil); err != nil {
		return err
	}
	rows, err := p.chosenRows(s.Table, s.Alias, s.From, s.Where)
	if err != nil {
		return err
	}
	target := rows.tables[0]
	row, err := p.assignments(p.planner.newClause("update", p.common.inner(rows)), s.Set, target.columns)
	if err != nil {
		return err
	}
	updated := p.planner.converted(query{rows.node, target.columns}, row)
	p.columns = append(p.columns, idsOf(updated.outputs)...)
	rows.node, rows.outputs = updated.node, slices.Concat(updated.outputs, rows.outputs[len(row):])
	target.columns = updated.outputs
	return p.returning(s.Returning, rows)
}

// assignments returns every column of an updated row.
func (p *Plan) assignments(c *clause, set []sql.Assignment, old []output) ([]*scalar.Expr, error) {
	columns, err := p.targetColumns(mapped(set, func(a sql.Assignment) sql.Name { return a.Column }))
	if err != nil {
		return nil, err
	}
	row := mapped(idsOf(old), c.read)
	for i, col := range columns {
		if qualifier := set[i].Table; qualifier.Text != "" && c.scope.table(qualifier) != c.scope.tables[0] {
			return nil, sql.Errorf(qualifier.Pos, sql.UndefinedTable, "set can change only %s, not %s", p.Target.Name, qualifier.Text)
		}
		if row[col], err = p.valueFor(c, col, set[i].Value); err != nil {
			return nil, err
		}
	}
	return row, nil
}

func (p *Plan) returning(list []sql.SelectItem, rows source) error {
	if p.node = rows.node; len(list) == 0 {
		return nil
	}
	items, err := p.planner.newClause("returning", p.common.inner(rows)).selectList(list)
	if err != nil {
		return err
	}
	names := mapped(items, func(it item) output { return output{name: it.name} })
	return p.yield(p.planner.converted(query{rows.node, names}, mapped(items, func(it item) *scalar.Expr { return it.value })))
}

// targetRows reads the live table that a statement changes. Its columns are the handle, then the table's.
type targetRows struct {
	columnsOf
	relation *Relation
}

func (n *targetRows) place(id int) int { return id - n.made[1] }

func (n *targetRows) build(b *builder, need ids, conditions []*scalar.Expr) *stream {
	layout := need.plus(readBy(conditions...).among(n.made)).plus(n.made[:1])
	op := &relational.TableRows{Table: b.table, Columns: mapped(layout[1:], n.place), Types: b.types(layout)}
	how, find := n.lookup(conditions)
	if b.table != nil {
		op.Handles = find(b.table)
	}
	return b.filter(&stream{op: op, layout: layout, rows: len(op.Handles), label: label(how)}, need, conditions)
}

// lookup narrows the rows down by the primary key or an index, if the conditions compare it with constants.
func (n *targetRows) lookup(conditions []*scalar.Expr) (how string, find func(*table.Table) []int32) {
	equal, low, high := n.constants(conditions)
	by := func(columns []int) string {
		return fmt.Sprintf("look up %s by %s", n.relation.Name, strings.Join(n.relation.Schema.Pick(columns).Names(), ", "))
	}
	for _, index := range append([][]int{n.relation.Key}, n.relation.Indexes...) {
		if len(index) > 0 && !slices.ContainsFunc(index, func(col int) bool { return equal[col].Null }) {
			key := column.NewBatch(n.relation.Schema.Pick(index))
			key.AppendRow(mapped(index, func(col int) column.Value { return equal[col] })...)
			return by(index), func(t *table.Table) []int32 { return t.Equal(nil, 0, index, key, 0) }
		}
	}
	for _, index := range n.relation.Indexes {
		if col := index[0]; !low[col].Null || !high[col].Null {
			return by(index[:1]), func(t *table.Table) []int32 { return t.Between(nil, col, low[col], high[col]) }
		}
	}
	return "scan " + n.relation.Name, func(t *table.Table) []int32 { return t.Scan(nil) }
}

// constants returns, by column, a value that it must equal and the bounds that it must be within, or nulls.
func (n *targetRows) constants(conditions []*scalar.Expr) (equal, low, high []column.Value) {
	equal = mapped(n.relation.Schema.Types(), column.NullOf)
	low, high = slices.Clone(equal), slices.Clone(equal)
	for _, condition := range conditions {
		c, ok := asComparison(condition, n.made[1:])
		if !ok {
			continue
		}
		id, bare := c.indexed.AsColumn()
		value, known := c.given.AsConstant()
		switch {
		case !bare || !known || value.Type == column.Interval:
		case c.op == sql.Eq:
			equal[n.place(id)] = value
		case c.op == sql.Gt || c.op == sql.Ge:
			low[n.place(id)] = value
		case c.op == sql.Lt || c.op == sql.Le:
			high[n.place(id)] = value
		}
	}
	return equal, low, high
}
