package sql

func (p *parser) createTable(annotations Annotations) Statement {
	pos := p.posOf(p.advance())
	if p.atView() {
		return p.createView(annotations)
	}
	if p.accept("index") {
		return p.createIndex()
	}
	p.accept("unlogged")
	temporary := p.acceptTemporary()
	if p.kind() == wordToken && !p.at("table") {
		panic(unsupported(pos, "create "+p.lowerName().Text).
			WithHint("there is create table and create view; streams, windows and functions are made with define"))
	}
	p.expect("table")
	table := &DefineTable{Annotations: annotations, Create: true, Temporary: temporary, IfNotExists: p.accept("if", "not", "exists")}
	name := p.relationName()
	if name.Fault || name.Schema.Text != "" && !name.Schema.Is("public") {
		panic(Errorf(name.Name.Pos, InvalidSchemaName, "cannot create %q: tables are made in the schema public", name))
	}
	if p.at("as") || p.at("(") && p.spells(p.tokens[p.peek(0).closer+1], "as") {
		return p.createTableAs(table, name.Name, pos)
	}
	table.Name = name.Name
	return p.tableColumns(table)
}

func (p *parser) acceptTemporary() bool {
	if p.at("local") && p.then("temp", "temporary") {
		p.advance()
	}
	return p.acceptAny("temp", "temporary")
}

// selectInto parses a query, and makes select ... into T ... a create table T as select.
func (p *parser) selectInto() Statement {
	o := &outline{parser: p, intoIndex: p.index + p.findOuter("into")}
	o.query()
	if o.into == nil {
		return o.parse()
	}
	o.into.Query = o.parse()
	return o.into
}

func (p *parser) intoClause() *CreateTableAs {
	p.expect("into")
	s := &CreateTableAs{Head: "create table "}
	if p.acceptTemporary() {
		s.Head = "create temporary table "
	}
	p.accept("table")
	start := p.pos()
	s.Name = p.name()
	s.Head += start.Source.Text[start.Offset:p.tokens[p.index-1].end]
	return s
}

// comment parses the rest of comment on table T is 'text'. Only a relation and a column are kept, to be checked.
func (p *parser) comment() *Needless {
	s := &Needless{Command: "comment"}
	p.expect("on")
	switch {
	case p.accept("column"):
		names := []Name{p.name()}
		for p.accept(".") {
			names = append(names, p.name())
		}
		if len(names) < 2 {
			panic(p.expected("the table's name, a point and the column's"))
		}
		s.Tables = []RelationName{{Name: names[len(names)-2]}}
		s.Columns = names[len(names)-1:]
	case p.acceptAny("table", "view", "stream"):
		s.Tables = []RelationName{p.relationName()}
	default:
		p.index += max(p.findOuter("is"), 0)
	}
	p.expect("is")
	if !p.accept("null") {
		p.stringLiteral()
	}
	return s
}

func (p *parser) createTableAs(table *DefineTable, name Name, start Pos) *CreateTableAs {
	if len(table.Annotations) > 0 {
		start = table.Annotations[0].Pos
	}
	s := &CreateTableAs{Name: name, IfNotExists: table.IfNotExists, Head: start.Source.Text[start.Offset:p.tokens[p.index-1].end]}
	columns := p.optionalNames()
	p.expect("as")
	s.Query = p.sqlQuery()
	pos := s.Query.Pos
	isEmpty := p.accept("with", "no", "data")
	if !isEmpty {
		p.accept("with", "data")
	}
	if columns != nil || isEmpty {
		renamed := &DerivedTable{Pos: pos, Query: s.Query, Alias: TableAlias{Name: name, Columns: columns}}
		s.Query = &Select{span: span{Pos: pos}, Body: selectAll(pos, renamed)}
	}
	if isEmpty {
		s.Query.Limit = wholeLiteral(pos, 0)
	}
	return s
}

func (p *parser) createIndex() *Needless {
	p.accept("concurrently")
	p.accept("if", "not", "exists")
	if !p.at("on") {
		p.name()
	}
	p.expect("on")
	s := &Needless{Command: "create index", Tables: []RelationName{p.relationName()}}
	if p.accept("using") {
		p.name()
	}
	s.Columns = parenthesised(p, func() Name {
		column := p.name()
		p.acceptAny("asc", "desc")
		return column
	})
	return s
}

// tableColumns parses the columns and constraints of define table and create table.
func (p *parser) tableColumns(table *DefineTable) *DefineTable {
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		name := p.constraintName()
		switch pos := p.pos(); {
		case p.accept("primary", "key"):
			p.primaryKey(table, pos, p.names())
		case p.at("unique", "(") || p.at("check", "("):
			table.Constraints = append(table.Constraints, p.constraint(name, p.names))
		case table.Create && p.atLike():
			table.Likes = append(table.Likes, p.likeTable(len(table.Columns)))
		case p.at("foreign", "key"):
			panic(p.unsupportedConstraint())
		default:
			table.Columns = append(table.Columns, p.tableColumn(table))
		}
	}
	p.endList(")")
	return table
}

func (p *parser) tableColumn(table *DefineTable) ColumnDef {
	column := p.columnDef()
	p.expandSerial(&column)
	for {
		name := p.constraintName()
		switch pos := p.pos(); {
		case p.accept("not", "null"):
			column.NotNull = true
		case p.accept("null"):
		case p.accept("primary", "key"):
			p.primaryKey(table, pos, []Name{column.Name})
		case p.accept("default"):
			column.Default = p.sqlExpr()
		case p.at("generated") && column.Identity == nil:
			column.Identity = p.identity()
		case p.accept("constraint"):
			p.name()
		case p.atAny("unique", "check"):
			table.Constraints = append(table.Constraints, p.constraint(name, func() []Name { return []Name{column.Name} }))
		case p.atAny("references", "generated"):
			panic(p.unsupportedConstraint())
		default:
			return column
		}
	}
}

func (p *parser) unsupportedConstraint() *Error {
	return unsupported(p.pos(), "the constraint "+p.keyword()).WithHint("a table can have primary key, unique, check, not null and default")
}

func (p *parser) primaryKey(table *DefineTable, pos Pos, columns []Name) {
	const annotation = "PrimaryKey"
	if table.Annotations.Find(annotation) != nil {
		panic(Errorf(pos, InvalidTableDefinition, "multiple primary keys for table %q are not allowed", table.Name.Text).
			WithHint("a key of several columns is written primary key (a, b)"))
	}
	key := &Annotation{Pos: pos, Name: Name{Pos: pos, Text: annotation}}
	for _, column := range columns {
		key.Elements = append(key.Elements, Element{Value: p.newLiteral(column.Pos, StringLiteral, column.Text)})
	}
	table.Annotations = append(table.Annotations, key)
}
