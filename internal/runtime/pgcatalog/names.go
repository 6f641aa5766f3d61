package pgcatalog

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/data/column"
	"github.com/freshet-sql/freshet/internal/data/scalar"
	"github.com/freshet-sql/freshet/sql"
)

// isColumn reports whether e names a column of this kind in a table of the catalog that the statement reads.
func (v *View) isColumn(e sql.Expr, kind string) bool {
	ref, ok := e.(*sql.Column)
	return ok && slices.ContainsFunc(v.read, func(t *table) bool {
		i := t.schema.Index(ref.Name.Text)
		return i >= 0 && t.kinds[i] == kind
	})
}

// lowered returns e in lower case. Tools fold the names that they search for, while the
// catalog keeps them as they were spelled, so a name is matched in any letter case.
func lowered(e sql.Expr) sql.Expr {
	return &sql.Call{Pos: e.Position(), Name: sql.Name{Text: "lower"}, Args: []sql.Expr{e}}
}

func (v *View) bindBinary(b *scalar.Binder, e *sql.Binary) (*scalar.Expr, error) {
	isEquality := e.Op == sql.Eq || e.Op == sql.Ne
	switch {
	case isEquality && (isReference(e.Left) || isReference(e.Right)):
		left, err := v.bindOperand(b, e.Left)
		if err != nil {
			return nil, err
		}
		right, err := v.bindOperand(b, e.Right)
		if err != nil {
			return nil, err
		}
		return b.Apply(e.Pos, string(e.Op), left, right)
	case isEquality && (v.isColumn(e.Left, procKind) || v.isColumn(e.Right, procKind)):
		return v.bindProcedureEquality(b, e)
	case isEquality && v.isColumn(e.Left, nameKind) != v.isColumn(e.Right, nameKind):
		return b.Bind(&sql.Binary{Pos: e.Pos, Op: e.Op, Left: lowered(e.Left), Right: lowered(e.Right)})
	case (e.Op == "~" || e.Op == "!~") && v.isColumn(e.Left, nameKind):
		return b.Bind(&sql.Binary{Pos: e.Pos, Op: e.Op + "*", Left: e.Left, Right: e.Right})
	}
	return nil, nil
}

func (v *View) bindInList(b *scalar.Binder, e *sql.InList) (*scalar.Expr, error) {
	if !v.isColumn(e.X, nameKind) {
		return nil, nil
	}
	return b.Bind(&sql.InList{Pos: e.Pos, X: lowered(e.X), List: mapped(e.List, lowered), Not: e.Not})
}

func (v *View) bindLike(b *scalar.Binder, e *sql.Like) (*scalar.Expr, error) {
	if e.IgnoreCase || !v.isColumn(e.X, nameKind) {
		return nil, nil
	}
	if pattern, ok := e.Pattern.(*sql.Literal); ok && !e.Not {
		if start, ok := strings.CutSuffix(pattern.Text, "%"); ok && start != "" &&
			!strings.Contains(start, "%") && start == sql.Fold(start) {
			v.completed = append(v.completed, sql.Format(e.X))
		}
	}
	anyCase := *e
	anyCase.IgnoreCase = true
	return b.Bind(&anyCase)
}

// bindColumn gives a column of the result the form that clients expect. A name that was
// found by its start in lower case is in lower case, or psql would not complete it.
func (v *View) bindColumn(b *scalar.Binder, e *sql.Column) (*scalar.Expr, error) {
	switch {
	case v.isColumn(e, vectorKind) && v.isShown(e):
		return bindVectorText(b, e)
	case len(v.completed) > 0 && slices.Contains(v.completed, sql.Format(e)) && v.isShown(e) && v.isUnsorted():
		return b.Bind(lowered(new(*e)))
	}
	return nil, nil
}

// isUnsorted reports whether the statement has no order by, which might have to match a column of a select distinct.
func (v *View) isUnsorted() bool {
	query, ok := v.statement.(*sql.Select)
	return ok && len(query.OrderBy) == 0
}

func bindVectorText(b *scalar.Binder, e *sql.Column) (*scalar.Expr, error) {
	vector, err := b.Column(e)
	if err != nil || !vector.Type.IsArray() {
		return vector, err
	}
	return b.Apply(e.Pos, "array_to_string", vector, scalar.Constant(column.StringValue(" ")))
}

// bindSubscript counts the elements of a vector, and the characters of a name, from 0.
func (v *View) bindSubscript(b *scalar.Binder, e *sql.Subscript) (*scalar.Expr, error) {
	if e.Slice || !v.isColumn(e.X, vectorKind) && !v.isColumn(e.X, nameKind) {
		return nil, nil
	}
	one := &sql.Literal{Pos: e.Pos, Kind: sql.IntLiteral, Int: 1}
	next := &sql.Binary{Pos: e.Pos, Op: sql.Add, Left: e.Index, Right: one}
	if v.isColumn(e.X, nameKind) {
		return b.Bind(&sql.Call{Pos: e.Pos, Name: sql.Name{Text: "substring"}, Args: []sql.Expr{e.X, next, one}})
	}
	return b.Bind(&sql.Call{Pos: e.Pos, Name: sql.Name{Text: "return_value"}, Args: []sql.Expr{e.X, next}})
}
