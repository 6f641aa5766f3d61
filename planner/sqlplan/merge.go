package sqlplan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/planner/internal/lists"
	"github.com/freshet-sql/freshet/planner/plan/relation"
	"github.com/freshet-sql/freshet/sql"
)

// merge joins each row of the source with the rows of the target that it matches. A column says which
// clause takes the pair, and each column of the new row is chosen by that.
func (w *write) merge(s *sql.Merge) (written, error) {
	var err error
	w.common, err = w.with(s.With, s.Recursive, nil)
	if err != nil {
		return written{}, err
	}
	pairs, source, err := w.mergedPairs(s)
	if err != nil {
		return written{}, err
	}
	m := &merging{write: w, pos: s.Position(), target: pairs.tables[0], taker: w.newColumn("clause", column.Int)}
	m.matched = w.newClause("merge", w.common.inner(pairs))
	m.unmatched = w.newClause("merge", w.common.inner(source))
	taker, err := m.chooseClause(s.Clauses)
	if err != nil {
		return written{}, err
	}
	acts, err := m.apply(string(sql.Ge), w.read(m.taker), clauseNumber(0))
	if err != nil {
		return written{}, err
	}
	taken := relation.Filtered(relation.Extended(pairs.node, computed{m.taker: taker}), []*scalar.Expr{acts})

	row, err := m.newRow(s.Clauses)
	if err != nil {
		return written{}, err
	}
	changed := w.converted(query{taken, append(slices.Clone(m.target.columns), output{name: "deleted"})}, row)
	width := len(m.target.columns)
	m.target.columns = changed.outputs[:width:width]
	pairs.query = query{changed.node, slices.Concat(source.outputs, m.target.columns)}
	return written{pairs, changed.outputs}, nil
}

// mergedPairs returns the source joined with the target, which is the first of its tables, and the source alone.
func (w *write) mergedPairs(s *sql.Merge) (pairs, alone source, err error) {
	target, err := w.targetRows(s.Table, s.Alias)
	if err != nil {
		return pairs, alone, err
	}
	alone, err = w.from(s.Source, w.common, w.common)
	if err != nil {
		return pairs, alone, err
	}
	pairs, err = together(target, alone, s.Source.Position())
	if err != nil {
		return pairs, alone, err
	}
	on, err := w.newClause("join conditions", w.common.inner(pairs)).conditions(s.On)
	pairs.node = relation.New(&relation.Join{Left: alone.node, Right: target.node, Conditions: on, KeepLeft: true})
	return pairs, alone, err
}

// merging binds the when clauses of a merge.
type merging struct {
	*write
	pos                sql.Pos
	target             *namedTable
	matched, unmatched *clause // the second cannot name the target
	taker              int     // the column with the number of the clause that takes a pair; null if none acts on it
}

func clauseNumber(i int) *scalar.Expr { return scalar.Constant(column.IntValue(int32(i))) }

func (m *merging) apply(name string, args ...*scalar.Expr) (*scalar.Expr, error) {
	return m.typeRules().Apply(m.pos, name, args...)
}

func (m *merging) clauseFor(when sql.MergeClause) *clause {
	if when.Matched {
		return m.matched
	}
	return m.unmatched
}

// chooseClause returns the value of the column taker.
func (m *merging) chooseClause(clauses []sql.MergeClause) (*scalar.Expr, error) {
	none := scalar.Constant(column.NullOf(column.Int))
	byMatch := map[bool]*scalar.Expr{true: none, false: none}
	for i, when := range slices.Backward(clauses) {
		choice := clauseNumber(i)
		if when.Action == sql.MergeNothing {
			choice = none
		}
		if when.Condition != nil {
			condition, err := m.clauseFor(when).binder.Condition(when.Condition)
			if err != nil {
				return nil, err
			}
			choice, err = m.apply("if", condition, choice, byMatch[when.Matched])
			if err != nil {
				return nil, err
			}
		}
		byMatch[when.Matched] = choice
	}
	isMatched, err := m.hasHandle(m.pos)
	if err != nil {
		return nil, err
	}
	return m.apply("if", isMatched, byMatch[true], byMatch[false])
}

// newRow returns the columns of the target as the clause that takes a pair leaves them, and then whether that deletes it.
func (m *merging) newRow(clauses []sql.MergeClause) ([]*scalar.Expr, error) {
	row := append(lists.Map(idsOf(m.target.columns), m.read), scalar.Constant(column.BoolValue(false)))
	for i, when := range clauses {
		own, err := m.rowOf(when)
		if err != nil {
			return nil, err
		}
		takes, err := m.apply(string(sql.Eq), m.read(m.taker), clauseNumber(i))
		if err != nil {
			return nil, err
		}
		for col, value := range own {
			if value == nil || scalar.Equal(value, row[col]) {
				continue
			}
			row[col], err = m.apply("if", takes, value, row[col])
			if err != nil {
				return nil, err
			}
		}
	}
	return row, nil
}

// rowOf is newRow for one clause. What that leaves as it is may be nil or missing.
func (m *merging) rowOf(when sql.MergeClause) ([]*scalar.Expr, error) {
	switch when.Action {
	case sql.MergeUpdate:
		return m.assignments(m.matched, when.Set, m.target.columns)
	case sql.MergeDelete:
		return append(make([]*scalar.Expr, len(m.target.columns)), scalar.Constant(column.BoolValue(true))), nil
	case sql.MergeInsert:
		return m.insertedRow(when)
	}
	return nil, nil
}

func (m *merging) insertedRow(when sql.MergeClause) ([]*scalar.Expr, error) {
	columns, err := m.filled(when.Columns, len(when.Values), when.Pos)
	if err != nil {
		return nil, err
	}
	row, err := m.defaultsBeside(columns)
	if err != nil {
		return nil, err
	}
	for i, col := range columns {
		row[col], err = m.valueFor(m.unmatched, col, when.Values[i])
		if err != nil {
			return nil, err
		}
	}
	return row, nil
}
