package sql

// PostgreSQL's on conflict, returning, update ... from and delete ... using are
// not in tidb's grammar. So the outline of a change is read here, and tidb gets
// the queries, joins and expressions inside it.

func (p *parser) insert() *Insert {
	p.expect("insert", "into")
	s := &Insert{Table: p.relationName()}
	if p.accept("as") {
		s.Alias = p.name()
	}
	if !p.atSubquery() {
		s.Columns = p.optionalNames()
	}
	switch {
	case len(s.Columns) == 0 && p.at("default", "values"):
		pos := p.pos()
		p.expect("default", "values")
		s.Query = &Select{span: span{Pos: pos}, Body: &Values{Pos: pos, Rows: [][]Expr{{&Default{Pos: pos}}}}}
	case p.at("values") && p.findOuter("union", "intersect", "except", "order", "limit", "offset", "fetch") < 0:
		s.Query = &Select{span: span{Pos: p.pos()}, Body: p.plainValues()}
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
	r := p.newRewriter()
	r.with()
	r.emptySelect()
	query := r.parse()
	switch p.keyword() {
	case "update":
		s := p.update()
		s.With, s.Recursive = query.With, query.Recursive
		return s
	case "delete":
		s := p.delete()
		s.With, s.Recursive = query.With, query.Recursive
		return s
	}
	s := p.insert()
	query.Pos, query.Body, s.Query = s.Query.Pos, withoutParentheses(s.Query), query
	return s
}

// plainValues reads rows straight from the tokens. Only a cell that is more than a constant costs a call of tidb.
func (p *parser) plainValues() *Values {
	values := &Values{Pos: p.posOf(p.advance())}
	// A cell and its comma are two tokens or more, so the rows can share one array.
	cells := make([]Expr, 0, (len(p.tokens)-p.index)/2)
	for more := true; more; more = p.accept(",") {
		pos, first := p.pos(), len(cells)
		p.expect("(")
		for more := true; more; more = p.accept(",") {
			cells = append(cells, p.valueOrDefault())
		}
		p.endList(")")
		values.addRow(pos, cells[first:len(cells):len(cells)])
	}
	return values
}

func (v *Values) addRow(pos Pos, row []Expr) {
	if len(v.Rows) > 0 && len(row) != len(v.Rows[0]) {
		panic(Errorf(pos, SyntaxError, "values lists must all be the same length: this one has %d, and the first has %d",
			len(row), len(v.Rows[0])))
	}
	v.Rows = append(v.Rows, row)
}

func (p *parser) valueOrDefault() Expr {
	start := p.index
	if literal := p.constant(); literal != nil && p.atAny(",", ")") {
		return literal
	}
	p.index = start
	switch {
	case p.kind() == paramToken && p.then(",", ")"):
		return p.param()
	case p.at("default"):
		return &Default{Pos: p.posOf(p.advance())}
	}
	return p.sqlExpr()
}

func (p *parser) onConflict() *OnConflict {
	c := &OnConflict{Pos: p.pos()}
	p.expect("on", "conflict")
	if p.accept("on", "constraint") {
		p.name() // a table's only constraint of this kind is its primary key
	} else {
		c.Columns = p.optionalNames()
	}
	p.expect("do")
	if p.choose("nothing", "update") == "update" {
		c.Set, c.Where = p.sqlAssignments(), p.sqlWhere()
	}
	return c
}

func (p *parser) sqlAssignments() []Assignment {
	p.expect("set")
	var list []Assignment
	for more := true; more; more = p.accept(",") {
		if !p.at("(") {
			list = append(list, p.assignment(p.valueOrDefault))
			continue
		}
		columns := p.names()
		p.expect("=")
		p.accept("row")
		if p.atSubquery() {
			panic(unsupported(p.pos(), "setting several columns from one subquery").WithHint("use update ... from"))
		}
		pos, values := p.pos(), parenthesised(p, p.valueOrDefault)
		if len(values) != len(columns) {
			panic(Errorf(pos, SyntaxError, "number of columns does not match number of values"))
		}
		for i, column := range columns {
			list = append(list, Assignment{Column: column, Value: values[i]})
		}
	}
	return list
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
	return p.selectPart(func(r *rewriter) { r.selectItems() }).Items
}

func (p *parser) update() *Update {
	p.expect("update")
	s := &Update{Table: p.tableName()}
	if !p.at("set") {
		s.Alias = p.alias()
	}
	s.Set = p.sqlAssignments()
	if p.at("from") {
		s.From = p.selectPart((*rewriter).from).From
	}
	s.Where, s.Returning = p.sqlWhere(), p.returning()
	return s
}

func (p *parser) delete() *Delete {
	p.expect("delete", "from")
	s := &Delete{Table: p.tableName(), Alias: p.alias()}
	if p.at("using") {
		s.Using = p.selectPart((*rewriter).from).From
	}
	s.Where, s.Returning = p.sqlWhere(), p.returning()
	return s
}
