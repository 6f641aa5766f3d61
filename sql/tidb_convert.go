package sql

import (
	"strconv"

	"github.com/pingcap/tidb/pkg/parser/ast"
)

// converter turns tidb's tree of an outline into ours, with each number replaced by its node.
// It visits the joins in written order, and takes each from the front of the outline's list.
type converter struct{ *outline }

// numberOf reads a number of the outline, which tidb took for a name.
func numberOf(name ast.CIStr) int {
	n, err := strconv.Atoi(name.O)
	if err != nil {
		panic(err)
	}
	return n
}

// putBack returns the node whose number tidb took for a column.
func putBack[T any](list []T, column ast.ExprNode) T {
	return list[numberOf(column.(*ast.ColumnNameExpr).Name.Name)]
}

func (c converter) nameFrom(name ast.CIStr) Name { return c.nameOf(c.tokens[numberOf(name)]) }

func (c converter) query(node ast.ResultSetNode) *Select {
	q := &Select{}
	if set, ok := node.(*ast.SetOprStmt); ok {
		c.with(q, set.With)
		q.Body = c.setOperations(set.SelectList.Selects)
		return c.finish(q, set.OrderBy, set.Limit)
	}
	single := node.(*ast.SelectStmt)
	c.with(q, single.With)
	q.Body = c.operand(single).body
	return c.finish(q, single.OrderBy, single.Limit)
}

// finish adds the order and the limit. Parentheses around a query matter only if both sides of them have such clauses.
func (c converter) finish(q *Select, order *ast.OrderByClause, limit *ast.Limit) *Select {
	if inner, ok := q.Body.(*Select); ok && q.With == nil && order == nil && limit == nil {
		return inner
	}
	q.Body = withoutParentheses(q.Body)
	q.Pos = firstPosition(q.Body)
	if order != nil {
		for _, key := range order.Items {
			q.OrderBy = append(q.OrderBy, putBack(c.keys, key.Expr))
		}
	}
	if limit != nil {
		rows := c.limits[limit.Count.(ast.ValueExpr).GetValue().(uint64)]
		q.Limit, q.Offset, q.WithTies = rows.limit, rows.offset, rows.withTies
	}
	if q.WithTies && q.OrderBy == nil {
		panic(Errorf(q.Limit.Position(), SyntaxError, "with ties needs an order by"))
	}
	return q
}

func withoutParentheses(body SelectBody) SelectBody {
	if q, ok := body.(*Select); ok && q.With == nil && q.OrderBy == nil && q.Limit == nil && q.Offset == nil {
		return q.Body
	}
	return body
}

func firstPosition(body SelectBody) Pos {
	if set, ok := body.(*SetOperation); ok {
		return firstPosition(set.Left)
	}
	return body.Position()
}

func (c converter) with(q *Select, clause *ast.WithClause) {
	if clause == nil {
		return
	}
	q.Recursive = clause.IsRecursive
	for _, cte := range clause.CTEs {
		table := CommonTable{Name: c.nameFrom(cte.Name), Query: c.query(cte.Query.Query)}
		for _, column := range cte.ColNameList {
			table.Columns = append(table.Columns, c.nameFrom(column))
		}
		q.With = append(q.With, table)
	}
}

var setOperators = map[ast.SetOprType]SetOperation{
	ast.Union: {Op: Union}, ast.UnionAll: {Op: Union, All: true},
	ast.Except: {Op: Except}, ast.ExceptAll: {Op: Except, All: true},
	ast.Intersect: {Op: Intersect}, ast.IntersectAll: {Op: Intersect, All: true},
}

// setOperations groups tidb's list from the left, with intersect binding tighter.
func (c converter) setOperations(selects []ast.Node) SelectBody {
	var root SelectBody
	rightmost := &root // the operand that an intersect would take
	for _, node := range selects {
		s := node.(*ast.SelectStmt)
		operand := c.operand(s)
		body := withoutParentheses(operand.body)
		if s.OrderBy != nil || s.Limit != nil {
			panic(Errorf(body.Position(), SyntaxError,
				"a query with order by or limit needs parentheses before union, intersect or except"))
		}
		if root == nil {
			root = body
			continue
		}
		set := setOperators[*s.AfterSetOperator]
		set.Pos = operand.operatorPos
		set.Right = body
		if set.Op == Intersect {
			set.Left = *rightmost
			*rightmost = &set
		} else {
			set.Left = root
			root = &set
			rightmost = &set.Right
		}
	}
	return root
}

// operand converts one select, without its with, order by and limit.
func (c converter) operand(s *ast.SelectStmt) operand {
	operand := putBack(c.operands, s.Fields.Fields[0].Expr)
	core, ok := operand.body.(*SelectCore)
	if !ok {
		return operand
	}
	for _, field := range s.Fields.Fields[1:] {
		core.Items = append(core.Items, putBack(c.items, field.Expr))
	}
	if s.From != nil {
		core.From = c.fromItem(s.From.TableRefs)
	}
	if s.Where != nil {
		core.Where = putBack(c.exprs, s.Where)
	}
	if s.GroupBy != nil {
		for _, key := range s.GroupBy.Items {
			core.GroupBy = append(core.GroupBy, putBack(c.exprs, key.Expr))
		}
	}
	if s.Having != nil {
		core.Having = putBack(c.exprs, s.Having.Expr)
	}
	return operand
}

func (c converter) fromItem(node ast.ResultSetNode) FromItem {
	source, ok := node.(*ast.TableSource)
	if !ok {
		return c.join(node.(*ast.Join))
	}
	if table, ok := source.Source.(*ast.TableName); ok {
		return c.tables[numberOf(table.Name)]
	}
	derived := c.tables[numberOf(source.AsName)].(*DerivedTable)
	derived.Query = c.query(source.Source)
	return derived
}

func (c converter) join(node *ast.Join) FromItem {
	left := c.fromItem(node.Left)
	if node.Right == nil {
		return left
	}
	if isComma := node.Tp == ast.CrossJoin; isComma {
		right := c.fromItem(node.Right)
		return &Join{Pos: right.Position(), Left: left, Right: right}
	}
	join := c.joins[0]
	c.joins = c.joins[1:]
	join.Left, join.Right = left, c.fromItem(node.Right)
	if node.On != nil {
		join.On = putBack(c.exprs, node.On.Expr)
	}
	for _, column := range node.Using {
		join.Using = append(join.Using, c.nameFrom(column.Name))
	}
	return join
}
