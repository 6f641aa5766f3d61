package sql

// PostgreSQL's on conflict, returning, update ... from and delete ... using are not in tidb's
// grammar. So a write is parsed here, and tidb gets the queries and joins inside it.

func (p *parser) insert() *Insert {
	p.expect("insert", "into")
	s := &Insert{Table: p.relationName()}
	if p.accept("as") {
		s.Alias = p.name()
	}
	if !p.atSubquery() {
		s.Columns = p.optionalNames()
	}
	if p.at("overriding") {
		p.needsLevel(Level2, "overriding system value")
		p.expect("overriding", "system", "value")
		s.Overriding = true
	}
	switch {
	case len(s.Columns) == 0 && p.at("default", "values"):
		pos := p.pos()
		p.expect("default", "values")
		s.Query = &Select{span: span{Pos: pos}, Body: &Values{Pos: pos, Rows: [][]Expr{{&Default{Pos: pos}}}}}
	case p.at("values") && p.findOuter("union", "intersect", "except", "order", "limit", "offset", "fetch") < 0:
		s.Query = &Select{span: span{Pos: p.pos()}, Body: p.values(p.insertedCell)}
	case p.atAny("select", "with", "values", "table", "("):
		s.Query = p.sqlQuery()
	default:
		panic(p.suggest(p.expected("values or a query"), "values", "select"))
	}
	if p.at("on") {
		s.OnConflict = p.onConflict()
	}
	s.Returning = p.returning()
	return s
}

// writeAfterWith parses a with clause and the write that it serves. That of an insert moves to its query.
func (p *parser) writeAfterWith() Statement {
	query := p.sqlWith()
	switch p.keyword() {
	case "update":
		s := p.update()
		s.With, s.Recursive = query.With, query.Recursive
		return s
	case "merge":
		s := p.sqlMerge()
		s.With, s.Recursive = query.With, query.Recursive
		return s
	case "delete":
		s := p.delete()
		s.With, s.Recursive = query.With, query.Recursive
		return s
	}
	s := p.insert()
	query.Pos = s.Query.Pos
	query.Body = withoutParentheses(s.Query)
	s.Query = query
	return s
}

// insertedCell parses a cell of insert ... values. There may be millions, most of them bare constants.
func (p *parser) insertedCell() Expr {
	p.cellStart = p.index
	if literal := p.constant(); literal != nil && p.atAny(",", ")") {
		return literal
	}
	p.index = p.cellStart
	return p.valueOrDefault()
}

func (p *parser) valueOrDefault() Expr {
	if pos := p.pos(); p.accept("default") {
		return &Default{Pos: pos}
	}
	return p.sqlExpr()
}

func (p *parser) onConflict() *OnConflict {
	c := &OnConflict{Pos: p.pos()}
	p.expect("on", "conflict")
	if p.accept("on", "constraint") {
		c.Constraint = p.name()
	} else {
		c.Columns = p.optionalNames()
	}
	p.expect("do")
	if p.choose("nothing", "update") == "update" {
		c.Set = p.sqlAssignments()
		c.Where = p.sqlWhere()
	}
	return c
}

func (p *parser) sqlAssignments() []Assignment {
	p.expect("set")
	var list []Assignment
	for more := true; more; more = p.accept(",") {
		if p.then("[") {
			list = append(list, p.partAssignment())
			continue
		}
		if !p.at("(") {
			list = append(list, p.assignment(p.valueOrDefault))
			continue
		}
		columns := p.names()
		p.expect("=")
		p.accept("row")
		if p.atSubquery() {
			p.needsLevel(Level2, "setting several columns from one subquery")
			list = append(list, Assignment{Columns: columns, Value: &Subquery{Pos: p.pos(), Query: p.parenthesisedQuery()}})
			continue
		}
		pos := p.pos()
		values := parenthesised(p, p.valueOrDefault)
		if len(values) != len(columns) {
			panic(Errorf(pos, SyntaxError, "number of columns does not match number of values"))
		}
		for i, column := range columns {
			list = append(list, Assignment{Column: column, Value: values[i]})
		}
	}
	return list
}

// partAssignment parses column[i] = value.
func (p *parser) partAssignment() Assignment {
	p.needsLevel(Level2, "setting a part of a column")
	a := Assignment{Column: p.name()}
	for p.accept("[") {
		a.Path = append(a.Path, p.sqlExpr())
		p.expect("]")
	}
	p.expect("=")
	a.Value = p.sqlExpr()
	return a
}

func (p *parser) sqlWhere() Expr {
	if !p.accept("where") {
		return nil
	}
	return p.sqlExpr()
}

func (p *parser) returning() []SelectItem {
	if !p.accept("returning") {
		return nil
	}
	return commaList(p, p.sqlSelectItem)
}

func (p *parser) update() *Update {
	p.expect("update")
	s := &Update{Table: p.tableName()}
	if !p.at("set") {
		s.Alias = p.alias()
	}
	s.Set = p.sqlAssignments()
	if p.at("from") {
		s.From = p.sqlFrom()
	}
	s.Where = p.sqlWhere()
	s.Returning = p.returning()
	return s
}

func (p *parser) delete() *Delete {
	p.expect("delete", "from")
	s := &Delete{Table: p.tableName(), Alias: p.alias()}
	if p.at("using") {
		s.Using = p.sqlFrom()
	}
	s.Where = p.sqlWhere()
	s.Returning = p.returning()
	return s
}
