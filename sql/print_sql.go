package sql

func (p *printer) query(q *Select) {
	p.with(q.With, q.Recursive)
	p.selectBody(q.Body)
	printList(p, " order by ", q.OrderBy, p.orderItem)
	if q.WithTies {
		p.exprAfter(" offset ", q.Offset)
		p.text(" fetch first ")
		p.parenthesisedIf(true, q.Limit)
		p.text(" rows with ties")
		return
	}
	p.exprAfter(" limit ", q.Limit)
	p.exprAfter(" offset ", q.Offset)
}

func (p *printer) with(tables []CommonTable, recursive bool) {
	prefix := "with "
	if recursive {
		prefix = "with recursive "
	}
	printList(p, prefix, tables, func(table CommonTable) {
		p.name(table.Name)
		printParenthesised(p, " ", table.Columns, p.name)
		p.text(" as ")
		p.subquery(table.Query)
	})
	p.textIf(len(tables) > 0, " ")
}

func (p *printer) selectBody(body SelectBody) {
	switch body := body.(type) {
	case *Select:
		p.subquery(body)
	case *Values:
		printList(p, "values ", body.Rows, func(row []Expr) { p.bracketed("(", row, ")") })
	case *SetOperation:
		p.setOperand(body.Left, setRank(body))
		p.text(" ", string(body.Op), " ")
		p.textIf(body.All, "all ")
		p.setOperand(body.Right, setRank(body)+1)
	case *SelectCore:
		p.text("select")
		p.textIf(body.Distinct, " distinct")
		printParenthesised(p, " distinct on ", body.DistinctOn, p.expr)
		printList(p, " ", body.Items, p.selectItem)
		p.fromAfter(" from ", body.From)
		p.exprAfter(" where ", body.Where)
		printList(p, " group by ", body.GroupBy, p.groupKey)
		p.exprAfter(" having ", body.Having)
	}
}

// setRank is higher for the set operation that binds tighter.
func setRank(set *SetOperation) int {
	if set.Op == Intersect {
		return 2
	}
	return 1
}

func (p *printer) setOperand(body SelectBody, least int) {
	if set, ok := body.(*SetOperation); ok && setRank(set) < least {
		body = &Select{Body: set}
	}
	p.selectBody(body)
}

func (p *printer) selectItem(item SelectItem) {
	// At the end of an item, the unit of 5 sec would be an alias.
	endsInDuration := false
	if p.style == sqlStyle && item.Alias.Text == "" && item.Aliases == nil {
		Walk(item.Expr, func(e Expr) bool {
			literal, ok := e.(*Literal)
			endsInDuration = ok && literal.Kind == DurationLiteral
			return true
		})
	}
	p.parenthesisedIf(endsInDuration, item.Expr)
	p.nameAfter(" as ", item.Alias)
	printParenthesised(p, " as ", item.Aliases, p.name)
}

func (p *printer) groupKey(key Expr) {
	if call, ok := key.(*Call); ok && call.Name.Text == GroupingSets && len(call.Args) > 0 {
		printParenthesised(p, GroupingSets+" ", call.Args, p.groupKey)
	} else if row, ok := key.(*Row); ok && len(row.Fields) == 0 {
		p.text("()")
	} else {
		p.expr(key)
	}
}

// fromAfter writes a prefix and the tables of a from clause, or nothing for nil.
func (p *printer) fromAfter(prefix string, from FromItem) {
	if join, ok := from.(*Join); ok && isCrossJoin(join) {
		p.fromAfter(prefix, join.Left)
		prefix, from = ", ", join.Right
	}
	p.textIf(from != nil, prefix)
	p.fromItem(from)
}

func isCrossJoin(join *Join) bool { return join.On == nil && join.Using == nil && !join.Natural }

func (p *printer) fromItem(item FromItem) {
	switch item := item.(type) {
	case *TableRef:
		p.relation(item.Table)
		p.tableAlias(item.Alias)
	case *DerivedTable:
		p.textIf(item.Lateral, "lateral ")
		p.subquery(item.Query)
		p.tableAlias(item.Alias)
	case *FunctionTable:
		p.call(item.Call)
		p.textIf(item.Ordinality, " with ordinality")
		p.tableAlias(item.Alias)
		p.textIf(item.Definitions != nil && item.Alias.Name.Text == "", " as")
		printParenthesised(p, " ", item.Definitions, p.columnDef)
	case *Join:
		p.join(item)
	}
}

func (p *printer) tableAlias(alias TableAlias) {
	p.nameAfter(" as ", alias.Name)
	printParenthesised(p, " ", alias.Columns, p.name)
}

var joinKindWords = []string{InnerJoin: "", LeftJoin: " left", RightJoin: " right", FullJoin: " full"}

func (p *printer) join(join *Join) {
	p.fromItem(join.Left)
	p.textIf(isCrossJoin(join), " cross")
	p.textIf(join.Asof, " asof")
	p.textIf(join.Natural, " natural")
	p.text(joinKindWords[join.Kind])
	p.text(" join ")
	_, nested := join.Right.(*Join)
	p.textIf(nested, "(")
	p.fromItem(join.Right)
	p.textIf(nested, ")")
	p.exprAfter(" on ", join.On)
	printParenthesised(p, " using ", join.Using, p.name)
}

func (p *printer) insert(s *Insert) {
	p.text("insert into ")
	p.relation(s.Table)
	p.nameAfter(" as ", s.Alias)
	printParenthesised(p, " ", s.Columns, p.name)
	p.textIf(s.Overriding, " overriding system value")
	p.text(" ")
	p.query(s.Query)
	if conflict := s.OnConflict; conflict != nil {
		p.text(" on conflict")
		printParenthesised(p, " ", conflict.Columns, p.name)
		p.nameAfter(" on constraint ", conflict.Constraint)
		p.textIf(conflict.Set == nil, " do nothing")
		printList(p, " do update set ", conflict.Set, p.assignment)
		p.exprAfter(" where ", conflict.Where)
	}
	printList(p, " returning ", s.Returning, p.selectItem)
}

func (p *printer) assignment(a Assignment) {
	p.qualifier(a.Table, ".")
	p.nameAfter("", a.Column)
	printParenthesised(p, "", a.Columns, p.name)
	for _, step := range a.Path {
		p.bracketed("[", []Expr{step}, "]")
	}
	// A from or an on outside brackets tells which dialect an update is in.
	p.operand(" = ", a.Value, writtenOther)
}

func (p *printer) update(s *Update) {
	p.with(s.With, s.Recursive)
	p.text("update ")
	p.relation(s.Table)
	p.nameAfter(" as ", s.Alias)
	printList(p, " set ", s.Set, p.assignment)
	p.fromAfter(" from ", s.From)
	p.exprAfter(" where ", s.Where)
	printList(p, " returning ", s.Returning, p.selectItem)
}

func (p *printer) delete(s *Delete) {
	p.with(s.With, s.Recursive)
	p.text("delete from ")
	p.relation(s.Table)
	p.nameAfter(" as ", s.Alias)
	p.fromAfter(" using ", s.Using)
	p.exprAfter(" where ", s.Where)
	printList(p, " returning ", s.Returning, p.selectItem)
}
