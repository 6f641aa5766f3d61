package sql

import "github.com/pingcap/tidb/pkg/parser/ast"

func (c *converter) query(node ast.Node) *Select {
	c = &converter{rewriter: c.rewriter} // named windows do not reach into a subquery
	q := &Select{}
	if set, ok := node.(*ast.SetOprStmt); ok {
		c.with(q, set.With)
		q.Body = c.setOperations(set.SelectList.Selects)
		c.windows = nil
		return c.finish(q, set.OrderBy, set.Limit)
	}
	single := node.(*ast.SelectStmt)
	c.with(q, single.With)
	q.Body = c.term(single).body
	return c.finish(q, single.OrderBy, single.Limit)
}

// finish adds the order and the limit. Parentheses around a query matter only if both sides of them have such clauses.
func (c *converter) finish(q *Select, order *ast.OrderByClause, limit *ast.Limit) *Select {
	if inner, ok := q.Body.(*Select); ok && q.With == nil && order == nil && limit == nil {
		return inner
	}
	q.Body = withoutParentheses(q.Body)
	q.Pos, q.OrderBy = firstPosition(q.Body), c.orderBy(order)
	if limit != nil {
		l := unload[rowLimit](c.node(limit.Count))
		q.Limit, q.Offset, q.WithTies = l.limit, l.offset, l.ties
		if q.WithTies && q.OrderBy == nil {
			panic(Errorf(l.limit.Position(), SyntaxError, "with ties needs an order by"))
		}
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

func (c *converter) with(q *Select, clause *ast.WithClause) {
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

// setOperations groups tidb's flat list from the left, with intersect binding tighter.
func (c *converter) setOperations(selects []ast.Node) SelectBody {
	var root SelectBody
	last := &root // the operand that an intersect would take
	for _, node := range selects {
		s := node.(*ast.SelectStmt)
		term := c.term(s)
		body := withoutParentheses(term.body)
		if s.OrderBy != nil || s.Limit != nil {
			panic(Errorf(body.Position(), SyntaxError,
				"a query with order by or limit needs parentheses before union, intersect or except"))
		}
		if root == nil {
			root = body
			continue
		}
		set := setOperators[*s.AfterSetOperator]
		set.Pos, set.Right = term.setPos, body
		if set.Op == Intersect {
			set.Left, *last = *last, &set
		} else {
			set.Left, root, last = root, &set, &set.Right
		}
	}
	return root
}

// term converts one select, without its with, order by and limit. It leaves its named windows in force.
func (c *converter) term(s *ast.SelectStmt) head {
	c.defineWindows(s.WindowSpecs)
	h := unload[head](c.node(s.Fields.Fields[0].Expr))
	core, ok := h.body.(*SelectCore)
	if !ok {
		return h
	}
	for _, field := range s.Fields.Fields[1:] {
		e := c.node(field.Expr)
		if aliases, ok := e.(*carried[[]Name]); ok {
			core.Items[len(core.Items)-1].Aliases = aliases.value
		} else {
			core.Items = append(core.Items, SelectItem{Expr: e, Alias: c.nameFrom(field.AsName)})
		}
	}
	if s.From != nil {
		core.From = c.fromItem(s.From.TableRefs)
	}
	if s.Where != nil {
		core.Where = c.node(s.Where)
	}
	if s.GroupBy != nil {
		core.GroupBy = c.keys(s.GroupBy.Items)
	}
	if s.Having != nil {
		core.Having = c.node(s.Having.Expr)
	}
	return h
}

func (c *converter) defineWindows(specs []ast.WindowSpec) {
	c.windows = nil
	if len(specs) > 0 {
		c.windows = map[string]*WindowSpec{}
	}
	for _, spec := range specs {
		name := c.nameFrom(spec.Name)
		spec.Name = ast.CIStr{}
		nameWindow(c.windows, name, c.window(name.Pos, &spec))
	}
}

func (c *converter) fromItem(node ast.ResultSetNode) FromItem {
	switch n := node.(type) {
	case *ast.TableSource:
		return c.fromItem(n.Source)
	case *ast.TableName:
		return unload[FromItem](c.markOf(n.Name).leaf)
	case *ast.SelectStmt:
		return unload[FromItem](c.node(n.Fields.Fields[0].Expr))
	}
	n := node.(*ast.Join)
	left := c.fromItem(n.Left)
	if n.Right == nil {
		return left
	}
	right := c.fromItem(n.Right)
	join := &Join{Pos: right.Position()}
	if n.On != nil {
		join = unload[*Join](c.node(n.On.Expr))
	}
	join.Left, join.Right = left, right
	return join
}
