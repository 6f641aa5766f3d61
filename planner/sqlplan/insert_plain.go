package sqlplan

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// PlainRows returns the rows of an insert that only gives literals or parameters for all columns of
// its target, in order. A plan would cost more than the write. For any other insert it returns nil.
func PlainRows(s *sql.Insert, target column.Schema, params *scalar.Params) *column.Batch {
	written := s.Rows()
	if written == nil || s.OnConflict != nil || len(s.Returning) > 0 || len(s.Columns) > 0 && len(s.Columns) != len(target) {
		return nil
	}
	for col, name := range s.Columns {
		if target.Index(name.Text) != col {
			return nil
		}
	}
	rows := column.NewBatch(target)
	for _, row := range written {
		if len(row) != len(target) {
			return nil
		}
		for col, e := range row {
			value, ok := plainValue(e, target[col].Type, params)
			if !ok {
				return nil
			}
			rows.Cols[col].Append(value)
		}
	}
	return rows
}

// plainValue reads the common cases of a value of type t without the binder. It leaves all errors to that.
func plainValue(e sql.Expr, t column.Type, params *scalar.Params) (column.Value, bool) {
	switch e := e.(type) {
	case *sql.Param:
		if params != nil && e.Index >= 1 && e.Index <= len(params.Values) {
			return params.Values[e.Index-1], params.Values[e.Index-1].Type == t
		}
	case *sql.Literal:
		switch e.Kind {
		case sql.NullLiteral:
			return column.NullOf(t), true
		case sql.BoolLiteral:
			return column.BoolValue(e.Bool), t == column.Bool
		case sql.IntLiteral, sql.LongLiteral:
			if t == column.Double {
				return column.DoubleValue(float64(e.Int)), true
			}
			return column.Value{Type: t, Word: e.Int}, t == column.Long || t == column.Int && e.Kind == sql.IntLiteral
		case sql.DoubleLiteral:
			if t.IsDecimal() {
				value, err := column.Parse(t, e.Text)
				return value, err == nil
			}
			return column.DoubleValue(e.Float), t == column.Double
		case sql.StringLiteral:
			value, err := column.Parse(t, strings.Clone(e.Text)) // a kept row must not hold on to the statement
			return value, err == nil
		}
	}
	return column.Value{}, false
}
